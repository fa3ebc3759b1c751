// A column's way through the graph, drawn over a scene.
import type { Column, Edge, Reached } from "../api/types";
import type { Side } from "../model/atlas";
import { startOf } from "../model/names";
import type { Mark, Row, Scene, Wire } from "./scene";

export interface Hop {
  edge: Edge;
  side?: Side;
  effect: string;
}

export interface Path {
  start?: { id: string; column: string };
  hops: Hop[];
  ids: Set<string>;
}

type Walked = { nodes: Pick<Reached, "id" | "column" | "effect">[]; edges: Edge[] };

export const effectOf = (edge: Edge) =>
  edge.subtype === "MENTION"
    ? "mention"
    : edge.target_column
      ? "values"
      : edge.source_column
        ? "rows"
        : "unknown";

/** Upstream it keeps to where values come from, and the columns that pick those datasets' rows. */
export function pathOf(name: string, up: Walked, down: Walked, withRows: boolean): Path {
  const start = startOf(name);
  const effects = ({ nodes }: Walked) =>
    new Map(nodes.map((node) => [`${node.id}.${node.column ?? ""}`, node.effect]));
  const [above, below] = [effects(up).set(name, "values"), effects(down)];
  const carrying = new Set([
    start.id,
    ...up.nodes.filter((node) => node.effect !== "rows").map((node) => node.id),
  ]);
  const hops: Hop[] = [];
  for (const edge of up.edges) {
    const effect = edge.source_column
      ? effectOf(edge)
      : (above.get(`${edge.source_id}.`) ?? "rows");
    const feedsValues = above.get(`${edge.target_id}.${edge.target_column}`) === "values";
    if (edge.target_column ? feedsValues : carrying.has(edge.target_id))
      hops.push({ edge, effect, side: "up" });
  }
  for (const edge of down.edges) {
    const effect = edge.source_column
      ? effectOf(edge)
      : (below.get(`${edge.target_id}.`) ?? "rows");
    hops.push({ edge, effect, side: "down" });
  }
  return joined(hops, withRows, start);
}

export function joined(every: Hop[], withRows: boolean, start?: Path["start"]): Path {
  const hops = every.filter(
    ({ effect, edge }) =>
      effect !== "mention" && (withRows || effect !== "rows") && edge.source_id !== edge.target_id,
  );
  const ends = hops.flatMap(({ edge }) => [edge.source_id, edge.target_id]);
  return { start, hops, ids: new Set(start ? [start.id, ...ends] : ends) };
}

const MARKS: Mark[] = ["picks rows", "renamed", "computed", "aggregated"];

function markOf(edge: Edge): Mark | undefined {
  if (edge.subtype === "AGGREGATION") return "aggregated";
  if (edge.subtype !== "IDENTITY" && edge.subtype !== "UNKNOWN") return "computed";
  const isSame = edge.source_column?.toLowerCase() === edge.target_column?.toLowerCase();
  return isSame || edge.subtype === "UNKNOWN" ? undefined : "renamed";
}

/** Each card on the path shows only the path's columns, and all else recedes. */
export function withPath(scene: Scene, path: Path): Scene {
  const rows = new Map([...path.ids].map((id) => [id, new Map<string, Row>()]));

  function note(id: string, name: string | null, mark?: Mark) {
    const own = rows.get(id);
    if (!name || !own) return;
    const row = own.get(name);
    const isStronger =
      mark &&
      (!row ||
        (mark !== "picks rows" && MARKS.indexOf(mark) > MARKS.indexOf(row.mark ?? "picks rows")));
    if (!row || isStronger) own.set(name, { name, mark });
  }

  if (path.start) note(path.start.id, path.start.column);
  const wires = new Map<string, Wire>();
  const drawn = new Set(scene.cards.map((card) => card.id));
  for (const { edge, effect, side } of path.hops.toSorted(
    (a, b) => +(a.effect === "rows") - +(b.effect === "rows"),
  )) {
    const { source_id: source, target_id: target } = edge;
    if (!drawn.has(source) || !drawn.has(target)) continue;
    note(source, edge.source_column, effect === "rows" ? "picks rows" : undefined);
    note(target, edge.target_column, markOf(edge));
    const id = `${source}.${edge.source_column ?? ""} > ${target}.${edge.target_column ?? ""}`;
    const ends = {
      sourceRow: edge.source_column ?? undefined,
      targetRow: edge.target_column ?? undefined,
    };
    const wire = wires.get(id) ?? {
      id,
      source,
      target,
      ...ends,
      effect,
      side,
      links: [],
      edges: [],
    };
    wire.edges.push(edge);
    wires.set(id, wire);
  }
  const replaced = new Set([...wires.values()].map((wire) => `${wire.source} > ${wire.target}`));
  const isDim = path.start !== undefined;
  return {
    frames: scene.frames,
    cards: scene.cards.map((card) => {
      const own = rows.get(card.id);
      return own ? { ...card, rows: [...own.values()], isOnPath: true } : { ...card, isDim };
    }),
    wires: [
      ...scene.wires.filter((wire) => !replaced.has(wire.id)).map((wire) => ({ ...wire, isDim })),
      ...wires.values(),
    ],
  };
}

/** Opens the cards whose columns are given, and marks unresolved ones on a path. */
export function withColumns(scene: Scene, columns: Map<string, Column[]>): Scene {
  const cards = scene.cards.map((card) => {
    const own = columns.get(card.id);
    if (!own || card.isDim) return card;
    const unresolved = new Set(
      own.filter((each) => each.lineage === "unresolved").map((each) => each.name),
    );
    const rows: Row[] = card.isOnPath
      ? (card.rows ?? [])
      : own.map(({ name, type }) => ({ name, type }));
    return {
      ...card,
      rows: rows.map((row) => ({ ...row, isUnresolved: unresolved.has(row.name) })),
    };
  });
  return { ...scene, cards };
}
