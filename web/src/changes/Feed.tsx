import { Undo2, Waypoints } from "lucide-react";
import { usePlace, useWorked } from "../api/hooks";
import type { Schemas } from "../api/types";
import { revisionIn } from "../past/moment";
import { href, hrefWith, setParams, useRoute } from "../shell/route";
import { ago, counted, moment, number } from "../ui/format";
import { Loaded, Notice } from "../ui/Notice";
import { Some } from "../ui/Some";
import { SqlFold, Told } from "./pieces";

const ENTRIES = 20;
const OPEN_ENTRIES = 3;

interface Props {
  /** A dataset's name or id. Without one, the feed is the whole space's. */
  name?: string;
  upstream?: boolean;
}

export function Feed({ name, upstream = false }: Props) {
  const { params } = useRoute();
  const { revision } = usePlace();
  const [since, from] = [params.get("since"), revisionIn(params, "until")];
  const until = from === undefined ? revision : Math.min(from, revision ?? from);
  const answer = useWorked("history", { name, upstream, since, until, limit: ENTRIES });
  return (
    <Loaded answer={answer}>
      {({ entries, next }) => (
        <>
          {!entries.length && (
            <Notice title={upstream ? "Nothing changed upstream" : "No changes"}>
              {next ? "Older revisions may have some." : since ? "Try a longer time." : undefined}
            </Notice>
          )}
          {entries.map((entry, index) => (
            <Entry key={entry.revision} entry={entry} name={name} showsSql={index < OPEN_ENTRIES} />
          ))}
          <div className="row">
            {from !== undefined && (
              <a className="button" href={hrefWith({ until: null })}>
                Newest
              </a>
            )}
            {next !== null && (
              <a className="button" href={hrefWith({ until: String(next) })}>
                Older changes
              </a>
            )}
          </div>
        </>
      )}
    </Loaded>
  );
}

interface EntryProps {
  entry: Schemas["HistoryEntry"];
  name?: string;
  showsSql: boolean;
}

function Entry({ entry, name, showsSql }: EntryProps) {
  const { revision, learnt, actor, summary, changes, omitted, sql } = entry;
  const then = { at: String(revision), against: "previous" };
  const isPast = usePlace().revision !== undefined;
  const isEdit = (each: Schemas["SqlChange"]) => each.before !== null && each.after !== null;
  return (
    <article className="panel stack" aria-label={`Revision ${revision}`}>
      <header className="row wrap">
        <div className="entry-title">
          <h2>{summary}</h2>
          <p className="muted small">
            Revision {number(revision)} · {actor} · {moment(learnt)} ({ago(learnt)})
          </p>
        </div>
        <a
          className="button"
          href={
            name ? href("datasets", name, { tab: "lineage", ...then }) : href("lineage", "", then)
          }
        >
          <Waypoints aria-hidden size={14} />
          Graph
        </a>
        {!name && !isPast && (
          <button type="button" className="button" onClick={() => setParams({ undo: then.at })}>
            <Undo2 aria-hidden size={14} />
            Undo…
          </button>
        )}
      </header>
      {changes.length > 0 && (
        <Some of={changes} first={6}>
          {(change) => (
            <Told
              change={change}
              lastSeen={change.kind.endsWith("-removed") ? revision - 1 : undefined}
            />
          )}
        </Some>
      )}
      {omitted > 0 && (
        <a
          className="link-button"
          href={href("changes", "compare", { from: String(revision - 1), to: then.at })}
        >
          {counted(omitted, "more change")}
        </a>
      )}
      {sql.length > 0 && (
        <Some of={sql} first={3} className="stack">
          {(each) => (
            <SqlFold
              sql={each}
              startsOpen={showsSql && (isEdit(each) || (!!name && sql.length === 1))}
            />
          )}
        </Some>
      )}
    </article>
  );
}
