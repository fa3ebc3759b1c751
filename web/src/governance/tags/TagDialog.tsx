import { Waypoints } from "lucide-react";
import { useAnswer, usePlace } from "../../api/hooks";
import { isOffline } from "../../api/offline";
import { nameOf, startOf } from "../../model/names";
import { useWorld } from "../../model/world";
import { href, setParams, useRoute } from "../../shell/route";
import { Dialog } from "../../ui/Dialog";
import { DatasetLink } from "../../ui/links";
import { Loaded } from "../../ui/Notice";
import { StandingIcon, TagChip } from "./chips";
import { colourSetting } from "./colouring";
import { wayTo } from "./places";
import { heldIn, STANDINGS, type Held } from "./standing";
import { AddTag, Overriding } from "./TagEdits";

/** `tags` in the URL is an id or `ID.column`, and `which` the tag whose way is shown. */
export function TagDialog() {
  const { params } = useRoute();
  const { canEdit } = usePlace();
  const name = params.get("tags") ?? "";
  const { id, column } = startOf(name);
  const title = `Tags of ${nameOf(useWorld().atlas.datasets.get(id)?.name ?? id, column)}`;
  const answer = useAnswer("tags_of", { name });
  return (
    <Dialog
      label={title}
      header={<h2 className="grow cut">{title}</h2>}
      onClose={() => setParams({ tags: null, which: null })}
    >
      <div className="dialog-body stack" tabIndex={0}>
        <Loaded answer={answer}>
          {(found) => {
            const byColumn = heldIn(found);
            const tags = column ? [...byColumn.values()].flat() : (byColumn.get("") ?? []);
            const chosen = tags.find((each) => each.tag === params.get("which")) ?? tags[0];
            if (!chosen) return <p className="muted">It has no tags, and none reaches it.</p>;
            return (
              <ul className="entries flush">
                {tags.map((held) => (
                  <li key={`${held.tag} ${held.standing}`} className="stack">
                    <Explained name={name} held={held} isChosen={held === chosen} />
                  </li>
                ))}
              </ul>
            );
          }}
        </Loaded>
      </div>
      {canEdit && answer.data && <AddTag name={name} />}
    </Dialog>
  );
}

function sentenceOf({ standing, inherited, masked, fields, ...held }: Held) {
  const origin = held.origin || "upstream";
  const sentence = {
    own: "Tagged here.",
    inherited: `Inherited from ${origin}.`,
    masked: inherited ? `Masked, and inherited from ${origin}.` : "Tagged here, as masked.",
    possible: `Possible${masked ? ", masked" : ""}: it may come from ${origin}, but column lineage is missing on the way.`,
    stopped: "Stopped here, so it goes no further.",
  }[standing];
  return fields?.length ? `${sentence} Only in ${fields.join(", ")}.` : sentence;
}

function Explained({ name, held, isChosen }: { name: string; held: Held; isChosen: boolean }) {
  const { canEdit } = usePlace();
  const hasPath = held.inherited && !isOffline;
  return (
    <>
      <div className="row tag-reason">
        <TagChip held={held} />
        <p className="grow">
          {sentenceOf(held)} {held.reason && <span className="muted">Reason: {held.reason}</span>}
        </p>
        {hasPath && !isChosen && (
          <button type="button" className="button" onClick={() => setParams({ which: held.tag })}>
            Show its path
          </button>
        )}
      </div>
      {hasPath && isChosen && <Way name={name} tag={held.tag} />}
      {canEdit && <Overriding name={name} held={held} />}
    </>
  );
}

function Way({ name, tag }: { name: string; tag: string }) {
  const answer = useAnswer("tagged", { tag });
  const onGraph = { tab: "lineage", colour: colourSetting(tag), trail: name };
  return (
    <Loaded answer={answer}>
      {(tagged) => (
        <div className="way">
          <ol aria-label={`Path of ${tag}`}>
            {wayTo(tagged, name).map(({ id, name, column, standing, edge }, index) => (
              <li key={index}>
                <StandingIcon standing={standing} size={14} label={STANDINGS[standing].label} />
                <DatasetLink {...{ id, name, column }} />
                {edge && edge.subtype !== "IDENTITY" && (
                  <code className="muted" title={edge.file ?? undefined}>
                    {edge.source_column ? edge.expression : "columns unknown"}
                  </code>
                )}
              </li>
            ))}
          </ol>
          <a className="button" href={href("datasets", startOf(name).id, onGraph)}>
            <Waypoints aria-hidden size={14} />
            Show on the graph
          </a>
        </div>
      )}
    </Loaded>
  );
}
