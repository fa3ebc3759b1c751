// Columns and their edges: from the store, or from pasted SQL that is in no store.
import { useQueries } from "@tanstack/react-query";
import { createContext, use, useMemo } from "react";
import { question, useAnswer, usePlace } from "../api/hooks";
import type { Answer, Column, Edge } from "../api/types";
import { effectOf, joined, pathOf, type Hop, type Path } from "../graph/paths";
import type { Side } from "../model/atlas";
import { startOf } from "../model/names";

export interface Pasted {
  graph: Answer<"sql">;
  texts: Record<string, string>;
}

export const PastedContext = createContext<Pasted | null>(null);
export const usePasted = () => use(PastedContext);

type Shown = { data?: Answer<"show">; isPending: boolean };
const datasetsIn = (results: Shown[]) => ({
  fetched: results.flatMap((each) => each.data?.dataset ?? []),
  isPending: results.some((each) => each.isPending),
});

export function useColumns(ids: string[]) {
  const place = usePlace();
  const pasted = usePasted();
  const queries = (pasted ? [] : ids).map((name) => question(place, "show", { name }));
  const { fetched, isPending } = useQueries({ queries, combine: datasetsIn });
  const nodes = pasted?.graph.nodes ?? fetched;
  const key = ids.join();
  const columns = useMemo(
    (): Map<string, Column[]> =>
      new Map(nodes.filter((node) => key.includes(node.id)).map((node) => [node.id, node.columns])),
    [nodes, key],
  );
  return { columns, isPending };
}

/** Pasted SQL shows all of its columns until one is chosen. */
export function usePath(column: string | null, withRows: boolean) {
  const pasted = usePasted();
  const options = { enabled: column !== null && !pasted };
  const up = useAnswer("trace", { name: column ?? "" }, options);
  const down = useAnswer("impact", { name: column ?? "" }, options);
  const path = useMemo((): Path | undefined => {
    if (pasted && !column)
      return joined(
        pasted.graph.edges.map((edge) => ({ edge, effect: effectOf(edge) })),
        withRows,
      );
    if (!column) return undefined;
    if (pasted)
      return joined(
        (["up", "down"] as const).flatMap((side) => walked(pasted.graph.edges, column, side)),
        withRows,
        startOf(column),
      );
    if (!up.data || !down.data) return undefined;
    // A typed address may spell the column in another case.
    const { id, column: spelt } = up.data.start;
    return pathOf(`${id}.${spelt ?? ""}`, up.data, down.data, withRows);
  }, [pasted, column, withRows, up.data, down.data]);
  const error = up.error ?? down.error;
  return { path, error, isWaiting: column !== null && !path && !error };
}

function walked(edges: Edge[], column: string, side: Side): Hop[] {
  const ends = (edge: Edge) => [
    `${edge.source_id}.${edge.source_column}`,
    `${edge.target_id}.${edge.target_column ?? ""}`,
  ];
  const reached = new Set([column]);
  const hops: Hop[] = [];
  for (const at of reached) {
    if (side === "up") reached.add(`${startOf(at).id}.`);
    for (const edge of edges) {
      const [near, far = ""] = side === "up" ? ends(edge).reverse() : ends(edge);
      if (near !== at) continue;
      hops.push({ edge, side, effect: effectOf(edge) });
      if (edge.target_column) reached.add(far);
    }
  }
  return hops;
}

/** The edges from one dataset into another, with their columns where those are known. */
export function useEdgesBetween(source: string, target: string): Edge[] | undefined {
  const pasted = usePasted();
  const answer = useAnswer("trace", { name: target, depth: 1, steps: true }, { enabled: !pasted });
  return (pasted?.graph.edges ?? answer.data?.edges)?.filter(
    (edge) => edge.source_id === source && edge.target_id === target,
  );
}

export function useCode({ origin, file, line }: Edge) {
  const pasted = usePasted();
  const query = { origin: origin ?? "", file: file ?? "", line: line ?? 1 };
  const answer = useAnswer("code", query, { enabled: !pasted && origin !== null && line !== null });
  return pasted ? { text: pasted.texts[file ?? ""], first_line: 1 } : answer.data;
}
