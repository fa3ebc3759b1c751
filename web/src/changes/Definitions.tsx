import { Undo2 } from "lucide-react";
import { useWorked } from "../api/hooks";
import type { Schemas } from "../api/types";
import { setParams } from "../shell/route";
import { Fold } from "../ui/Fold";
import { moment, number } from "../ui/format";
import { Loaded, Notice } from "../ui/Notice";
import { PAGE_SIZE, Pager, useOffset } from "../ui/Pager";
import { Sql } from "../ui/Sql";
import { Chip } from "../ui/states";
import { SideBySide } from "./SideBySide";

type Version = Schemas["DefinitionVersion"];

export function Definitions({ name }: { name: string }) {
  const asked = { name, limit: PAGE_SIZE };
  const answer = useWorked("versions", { ...asked, offset: useOffset() });
  const newest = useWorked("versions", { ...asked, offset: 0 }).data?.versions;
  const currentOf = ({ side, source }: Version) =>
    newest?.find((each) => each.current && each.side === side && each.source === source);
  return (
    <Loaded answer={answer}>
      {({ versions, total }) =>
        total ? (
          <>
            {versions.map((each, index) => (
              <Definition
                key={`${each.revision} ${each.side} ${each.source}`}
                {...{
                  name,
                  version: each,
                  current: currentOf(each),
                  startsOpen: index === 1 || total === 1,
                }}
              />
            ))}
            <Pager noun="definition" total={total} />
          </>
        ) : (
          <Notice title="No definition">No scanned code or database defines it.</Notice>
        )
      }
    </Loaded>
  );
}

interface Props {
  name: string;
  version: Version;
  current: Version | undefined;
  startsOpen: boolean;
}

function Definition({ name, version, current, startsOpen }: Props) {
  const { revision, learnt, actor, side, source, files, text } = version;
  const label = `Revision ${number(revision)}`;
  const isOld = !version.current && current !== undefined;
  return (
    <article className="panel stack" aria-label={label}>
      <header className="row wrap">
        <div className="entry-title">
          <h2 className="row wrap">
            {label}
            {version.current && <Chip colour="accent">Current</Chip>}
            {side === "catalog" && <Chip>In the database</Chip>}
            {text === null && <Chip colour="red">Removed</Chip>}
          </h2>
          <p className="muted small">
            {actor} · {moment(learnt)} · {files.join(", ") || source}
          </p>
        </div>
        {!version.current && text !== null && (
          <button
            type="button"
            className="button"
            onClick={() => setParams({ rollback: [name, String(revision), source] })}
          >
            <Undo2 aria-hidden size={14} />
            Roll back to this…
          </button>
        )}
      </header>
      {text !== null && (
        <Fold title={isOld ? "Beside the current SQL" : "SQL"} startsOpen={startsOpen}>
          {isOld ? (
            <SideBySide before={text} after={current.text} titles={[label, "Current"]} />
          ) : (
            <Sql text={text} />
          )}
        </Fold>
      )}
    </article>
  );
}
