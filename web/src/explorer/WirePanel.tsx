import { ArrowDown, Trash2 } from "lucide-react";
import { useState } from "react";
import { useEdit, usePlace } from "../api/hooks";
import type { Edge } from "../api/types";
import type { Wire } from "../graph/scene";
import { volumesOf } from "../graph/volumes";
import { useWorld } from "../model/world";
import { PresenceChip } from "../past/marks";
import { setParams } from "../shell/route";
import { counted } from "../ui/format";
import { DatasetLink } from "../ui/links";
import { Middle } from "../ui/Middle";
import { Refused, Waiting } from "../ui/Notice";
import { useEdgesBetween, usePasted } from "./details";
import { Evidence, kindOfEdge } from "./Evidence";

const MOST_LISTED = 100;

export function WirePanel({ wire }: { wire: Wire }) {
  const world = useWorld();
  const [link, ...others] = wire.links;
  const volumes = <p className="muted small">{volumesOf(wire, world).join("; ")}</p>;
  if (others.length) {
    return (
      <>
        <h3>{counted(wire.links.length, "dependency", "dependencies")}</h3>
        <ul className="choices">
          {wire.links.slice(0, MOST_LISTED).map(({ source, target }) => (
            <li key={source + target}>
              <button type="button" onClick={() => setParams({ edge: `${source} > ${target}` })}>
                <Middle text={world.atlas.datasets.get(source)?.name ?? ""} />→
                <Middle text={world.atlas.datasets.get(target)?.name ?? ""} />
              </button>
            </li>
          ))}
        </ul>
      </>
    );
  }
  const [source, target] = link ? [link.source, link.target] : [wire.source, wire.target];
  const jobName = (id: string) => world.atlas.jobs.get(id)?.name;
  return (
    <>
      <div className="ends">
        <DatasetLink id={source} name={jobName(source)} column={wire.sourceRow} />
        <ArrowDown role="img" aria-label="feeds" size={14} />
        <DatasetLink id={target} name={jobName(target)} column={wire.targetRow} />
      </div>
      {link?.change && (
        <p>
          <PresenceChip change={link.change} />
        </p>
      )}
      {volumes}
      {link ? (
        <Between source={source} target={target} column={wire.sourceRow} />
      ) : wire.edges.length ? (
        <Edges edges={wire.edges} />
      ) : (
        <p className="muted">The job's runs name this dataset.</p>
      )}
      {(link || wire.edges.length > 0) && (
        <Removal source={[source, wire.sourceRow]} target={[target, wire.targetRow]} />
      )}
    </>
  );
}

function Between({ source, target, column }: { source: string; target: string; column?: string }) {
  const edges = useEdgesBetween(source, target);
  if (!edges) return <Waiting />;
  const withColumns = edges.filter((edge) =>
    column ? edge.source_column === column : edge.source_column,
  );
  return <Edges edges={withColumns.length ? withColumns : edges} />;
}

/** Those that do the most come first. */
function Edges({ edges }: { edges: Edge[] }) {
  const rank = (edge: Edge) => ["IDENTITY", "MENTION"].indexOf(edge.subtype ?? "");
  const listed = edges.toSorted((a, b) => rank(a) - rank(b)).slice(0, MOST_LISTED);
  const [index, setIndex] = useState(0);
  const chosen = listed[index] ?? listed[0];
  return (
    <>
      {chosen && <Evidence edge={chosen} />}
      {listed.length > 1 && (
        <>
          <h3>{counted(edges.length, "edge")}</h3>
          <ul className="choices">
            {listed.map((edge, position) => (
              <li key={position}>
                <button
                  type="button"
                  aria-pressed={edge === chosen}
                  onClick={() => setIndex(position)}
                >
                  <Middle text={edge.source_column ?? edge.source} />→
                  <span className="grow row">
                    <Middle text={edge.target_column ?? "rows"} />
                  </span>
                  <span className="muted small">{kindOfEdge(edge)}</span>
                </button>
              </li>
            ))}
          </ul>
        </>
      )}
    </>
  );
}

type End = [id: string, column?: string];

function Removal({ source, target }: { source: End; target: End }) {
  const unlink = useEdit("unlink");
  const [isAsking, setAsking] = useState(false);
  const [{ canEdit }, pasted] = [usePlace(), usePasted()];
  if (!canEdit || pasted) return null;
  if (!isAsking) {
    return (
      <div>
        <button type="button" className="button" onClick={() => setAsking(true)}>
          <Trash2 aria-hidden size={14} />
          Remove dependency
        </button>
      </div>
    );
  }
  const named = (end: End) => end.filter(Boolean).join(".");
  const remove = (form: FormData) =>
    unlink.mutate({
      source: named(source),
      target: named(target),
      reason: String(form.get("reason")),
    });
  return (
    <form className="stack" action={remove}>
      <p className="muted small">
        It stays hidden through later scans, until someone adds it again.
      </p>
      <input
        className="input"
        name="reason"
        aria-label="Why it is wrong"
        placeholder="Why it is wrong (optional)"
        autoFocus
      />
      {unlink.error && <Refused error={unlink.error} />}
      <div className="row">
        <button className="button primary" disabled={unlink.isPending}>
          Remove
        </button>
        <button type="button" className="button" onClick={() => setAsking(false)}>
          Cancel
        </button>
      </div>
    </form>
  );
}
