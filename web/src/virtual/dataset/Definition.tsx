import { History, Pencil } from "lucide-react";
import { useAnswer, usePlace } from "../../api/hooks";
import { href } from "../../shell/route";
import { Copy } from "../../ui/Copy";
import { DatasetLink } from "../../ui/links";
import { Loaded } from "../../ui/Notice";
import { Sql } from "../../ui/Sql";
import { editorAddress } from "../tables";

export function Definition({ id }: { id: string }) {
  const { canEdit } = usePlace();
  return (
    <Loaded answer={useAnswer("view", { name: id })}>
      {({ name, sql, reads }) => (
        <section className="panel stack" aria-label="Definition">
          <header className="row wrap">
            <h2 className="grow">Definition</h2>
            <Copy text={sql} what="the SQL" />
            <a
              className="button"
              href={href("datasets", id, { tab: "history", show: "definitions" })}
            >
              <History aria-hidden size={14} /> History and rollback
            </a>
            {canEdit && (
              <a className="button" href={editorAddress(name)}>
                <Pencil aria-hidden size={14} /> Edit SQL
              </a>
            )}
          </header>
          <Sql text={sql} />
          {reads.length > 0 && (
            <div className="row wrap view-inputs">
              <span className="muted">Reads</span>
              {reads.map((each) => (
                <DatasetLink key={each.written} id={each.id} name={each.name} />
              ))}
            </div>
          )}
        </section>
      )}
    </Loaded>
  );
}
