import type { Presence } from "../api/types";
import { WIRE_LOOKS } from "../graph/colouring";
import type { Path } from "../graph/paths";
import type { Selection } from "../graph/selection";
import type { Atlas } from "../model/atlas";
import { PresenceChip } from "../past/marks";
import { setParams } from "../shell/route";
import { Grid } from "../ui/Grid";
import { DatasetLink } from "../ui/links";
import { Middle } from "../ui/Middle";
import { Notice } from "../ui/Notice";

interface End {
  id: string;
  name: string;
  column: string | null;
}

export interface Connection {
  /** The id of its wire. */
  wire: string;
  source: End;
  target: End;
  effect: string;
  learnt: string;
  how: string;
  change?: Presence;
}

/** Those of a column's path if one is followed, else all between the selected datasets. */
export function connectionsOf(
  atlas: Atlas,
  { ids }: Selection,
  path: Path | undefined,
  withRows: boolean,
): Connection[] {
  const end = (id: string, column: string | null = null) => ({
    id,
    name: atlas.datasets.get(id)?.name ?? "",
    column,
  });
  if (path) {
    return path.hops.map(({ edge, effect }) => ({
      wire: `${edge.source_id}.${edge.source_column ?? ""} > ${edge.target_id}.${edge.target_column ?? ""}`,
      source: end(edge.source_id, edge.source_column),
      target: end(edge.target_id, edge.target_column),
      effect,
      learnt: edge.learnt,
      how: edge.expression ?? edge.job ?? "",
    }));
  }
  return atlas.dependencies
    .filter(
      ({ source, target, effect }) =>
        ids.has(source) && ids.has(target) && (withRows || effect === "values"),
    )
    .map((link) => ({
      wire: `${link.source} > ${link.target}`,
      source: end(link.source),
      target: end(link.target),
      effect: link.traced ? link.effect : "unknown",
      learnt: link.learnt.join(", "),
      how: link.jobs.join(", "),
      change: link.change,
    }));
}

export function asCells(rows: Connection[]) {
  const isMarked = rows.some((row) => row.change);
  const ifMarked = (cell?: string) => (isMarked ? [cell] : []);
  return [
    [
      "source",
      "source_column",
      "target",
      "target_column",
      "effect",
      "learnt",
      "how",
      ...ifMarked("change"),
    ],
    ...rows.map(({ source, target, effect, learnt, how, change }) => [
      source.name,
      source.column,
      target.name,
      target.column,
      effect,
      learnt,
      how,
      ...ifMarked(change),
    ]),
  ];
}

const CHANGE = {
  title: "Change",
  width: "90px",
  cell: (row: Connection) => <PresenceChip change={row.change} />,
};

export function Connections({ rows }: { rows: Connection[] }) {
  if (!rows.length)
    return <Notice title="No connections">Nothing here feeds anything else here.</Notice>;
  return (
    <div className="page-body">
      <Grid
        label="Connections"
        rows={rows}
        columns={[
          {
            title: "From",
            width: "minmax(0, 3fr)",
            cell: (row) => <DatasetLink {...row.source} />,
          },
          { title: "To", width: "minmax(0, 3fr)", cell: (row) => <DatasetLink {...row.target} /> },
          ...(rows.some((row) => row.change) ? [CHANGE] : []),
          { title: "Effect", width: "120px", cell: (row) => WIRE_LOOKS[row.effect]?.label },
          {
            title: "How",
            width: "minmax(0, 2fr)",
            cell: (row) => (
              <span className="muted row">
                <Middle text={row.how} />
              </span>
            ),
          },
          {
            title: "Evidence",
            width: "110px",
            cell: (row) => (
              <button
                type="button"
                className="link-button cut"
                onClick={() => setParams({ edge: row.wire, node: null })}
              >
                {row.learnt}
              </button>
            ),
          },
        ]}
      />
    </div>
  );
}
