import { usePlace } from "../../api/hooks";
import { href } from "../../shell/route";
import { counted } from "../../ui/format";
import { Middle } from "../../ui/Middle";
import { Refused } from "../../ui/Notice";
import { Some } from "../../ui/Some";
import { PlaceTags } from "./chips";
import { useTagsOf } from "./standing";

/** Those of the dataset as a whole. */
export function DatasetTags({ id }: { id: string }) {
  const { answer, byColumn } = useTagsOf(id);
  const { canEdit } = usePlace();
  if (answer.error) return <Refused error={answer.error} />;
  const columns = byColumn.size - Number(byColumn.has(""));
  return (
    <span className="row wrap">
      {answer.data && !byColumn.size && !canEdit && <span className="muted">None</span>}
      <PlaceTags id={id} column="" tags={byColumn.get("")} />
      {columns > 0 && (
        <a className="plain-link" href={href("datasets", id, { tab: "columns" })}>
          {counted(columns, "column")} with tags
        </a>
      )}
    </span>
  );
}

export function TaggedColumns({ id }: { id: string }) {
  const { byColumn } = useTagsOf(id);
  if (!byColumn.size) return null;
  return (
    <section className="titled" aria-label="Tags">
      <h3>Tags</h3>
      <Some of={[...byColumn]} className="lines tagged-columns">
        {([column, tags]) => (
          <>
            {column ? <Middle text={column} /> : <span className="muted">The dataset</span>}
            <span className="row wrap">
              <PlaceTags {...{ id, column, tags }} />
            </span>
          </>
        )}
      </Some>
    </section>
  );
}
