import { TaggedColumns } from "../governance/tags/DatasetTags";
import { useIsGoverned } from "../governance/tags/standing";
import { MarkChips, useMarks } from "../governance/trust/marks";
import { TrustInShort } from "../governance/trust/TrustInShort";
import type { Card } from "../graph/scene";
import { ImpactButton } from "../impact/ImpactButton";
import { neighbours, unloaded } from "../model/atlas";
import { stateOf } from "../model/statuses";
import { useWorld } from "../model/world";
import { WhyButton } from "../monitoring/pieces";
import { PresenceChip } from "../past/marks";
import { href } from "../shell/route";
import { ago, duration, number, spoken } from "../ui/format";
import { datasetAddress, DatasetLink, JobLink } from "../ui/links";
import { Facts } from "../ui/Page";
import { StateChip } from "../ui/states";
import { usePasted } from "./details";

const MOST_LISTED = 200;

export function CardPanel({ card }: { card: Card }) {
  const { atlas, statuses } = useWorld();
  const pasted = usePasted();
  const [dataset, job] = [atlas.datasets.get(card.id), atlas.jobs.get(card.id)];
  const isStored = !pasted && dataset !== undefined && dataset.change !== "removed";
  const isGoverned = useIsGoverned() && isStored;
  const isMarked = useMarks().has(card.id);
  const subject = dataset ?? job;
  if (!subject) return <Members title={card.title} ids={card.members} />;
  const [run, state] = [statuses.runs.get(card.id), stateOf(atlas, statuses, card.id)];
  return (
    <>
      <h2>{subject.name}</h2>
      <Facts
        of={{
          Type: spoken(subject.kind),
          Change: dataset?.change && <PresenceChip change={dataset.change} />,
          Status: state && <StateChip state={state} />,
          "Last run": run?.time && (
            <a href={href("runs", run.run_id)}>
              {ago(run.time)}
              {run.duration === null ? "" : `, ${duration(run.duration)}`}
            </a>
          ),
          Owners: subject.owners.join(", "),
          Marks: isMarked && (
            <span className="row wrap">
              <MarkChips id={card.id} />
            </span>
          ),
          Trust: isGoverned && <TrustInShort id={card.id} />,
          Tags: !isStored && subject.tags.join(", "),
          Lineage: dataset?.partial && "Partly resolved",
        }}
      />
      {!pasted && (
        <div className="row wrap">
          <a
            className="button"
            href={
              dataset ? datasetAddress(atlas, card.id, { tab: "lineage" }) : href("jobs", card.id)
            }
          >
            Open
          </a>
          {dataset?.change !== "removed" && <ImpactButton of={card.id} />}
          {dataset && <WhyButton of={card.id} />}
          {isGoverned && (
            <a
              className="button"
              href={href("reports", dataset.kind === "model" ? "model" : "audit", {
                name: card.id,
              })}
            >
              Reports
            </a>
          )}
        </div>
      )}
      {isStored && <TaggedColumns id={card.id} />}
      <Members
        title="Upstream"
        ids={job?.input_ids ?? neighbours(atlas, card.id, "up")}
        others={unloaded(atlas, card.id, "up")}
      />
      <Members
        title="Downstream"
        ids={job?.output_ids ?? neighbours(atlas, card.id, "down")}
        others={unloaded(atlas, card.id, "down")}
      />
    </>
  );
}

function Members({ title, ids, others = 0 }: { title: string; ids: string[]; others?: number }) {
  const { atlas } = useWorld();
  const unlisted = Math.max(ids.length - MOST_LISTED, 0) + others;
  if (!ids.length) return null;
  return (
    <>
      <h3>
        {title} · {number(ids.length + others)}
      </h3>
      <ul className="links">
        {ids.slice(0, MOST_LISTED).map((id) => {
          const job = atlas.jobs.get(id);
          return (
            <li key={id}>{job ? <JobLink id={id} name={job.name} /> : <DatasetLink id={id} />}</li>
          );
        })}
        {unlisted > 0 && <li className="muted">The table has the other {number(unlisted)}.</li>}
      </ul>
    </>
  );
}
