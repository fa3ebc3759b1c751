// A large space is never loaded whole. Its atlas has what the address names, and what pages ask for.
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useCallback, useMemo, useState } from "react";
import { queryClient, question, usePlace } from "../api/hooks";
import type { Answer, Outline, Query } from "../api/types";
import type { Route } from "../shell/route";
import type { Atlas } from "./atlas";
import { ID } from "./names";

export type Part = Query<"neighbourhood">;
type Gathered = Answer<"neighbourhood">;

// So that a request's address stays under 8 KB.
const IDS_AT_ONCE = 150;
const DRAWN = { limit: 300, widest: 60 };
const LISTED = { limit: 5_000, widest: 0 };
const MORE_AT_A_CLICK = 40;

export function partsNaming(ids: string[]): Part[] {
  return Array.from({ length: Math.ceil(ids.length / IDS_AT_ONCE) }, (_, index) => ({
    names: ids.slice(index * IDS_AT_ONCE, (index + 1) * IDS_AT_ONCE),
    up: 0,
    down: 0,
  }));
}

/** The dataset whose page is open, and the cards that were chosen or expanded. */
export function partsAt({ page, id, params }: Route): Part[] {
  const more = MORE_AT_A_CLICK * params.getAll("more").length;
  const isGraph = params.get("tab") !== "lineage" || !params.has("view");
  const size = isGraph ? { limit: DRAWN.limit + more, widest: DRAWN.widest + more } : LISTED;
  const depth = (side: string) =>
    params.get(side) === "all"
      ? size.limit + 1
      : Math.max(parseInt(params.get(side) ?? "") || 1, 1);
  const own =
    page === "datasets" && id ? { names: [id], up: depth("up"), down: depth("down") } : {};
  const expanded = params.getAll("expand").map((entry) => {
    const [side, name = ""] = entry.split(" ");
    return { names: [name], up: Number(side === "up"), down: Number(side !== "up") };
  });
  const chosen = params.getAll("node").filter((name) => ID.test(name));
  return [own, ...expanded, ...chosen.map((name) => ({ names: [name] }))].map((part) => ({
    ...part,
    ...size,
  }));
}

function joined(answers: Gathered[]): Gathered {
  const once = <Item>(items: Item[], keyOf: (item: Item) => string) =>
    new Map(items.map((item) => [keyOf(item), item]));
  const datasets = once(
    answers.flatMap((each) => each.datasets),
    (each) => each.id,
  );
  const dependencies = once(
    answers.flatMap((each) => each.dependencies).filter((each) => datasets.has(each.source)),
    (each) => `${each.source} ${each.target}`,
  );
  const jobs = once(
    answers.flatMap((each) => each.jobs),
    (each) => each.id,
  );
  return {
    datasets: [...datasets.values()],
    dependencies: [...dependencies.values()],
    jobs: [...jobs.values()],
    icons: answers[0]?.icons ?? {},
    revision: Math.min(...answers.map((each) => each.revision)),
    truncated: answers.some((each) => each.truncated),
  };
}

/** Each part is asked for once, however the others change. */
export function useGathered(parts: Part[], revision: number | undefined, enabled: boolean) {
  const place = { ...usePlace(), revision };
  const asked = (part: Part) => queryClient.fetchQuery(question(place, "neighbourhood", part));
  return useQuery({
    queryKey: [place.space, "gathered", revision, parts],
    queryFn: async () => joined(await Promise.all(parts.map(asked))),
    placeholderData: keepPreviousData,
    enabled,
  });
}

/** The ids that a page has sought in vain since it was opened. */
export function useSought(page: string) {
  const [sought, setSought] = useState({ page, ids: [] as string[] });
  const seek = useMemo(() => {
    const ids = new Set<string>();
    let timer: number | undefined;
    return (id: string) => {
      if (ids.has(id) || !ID.test(id)) return;
      ids.add(id);
      // It is called while a page is drawn, when no state may change.
      clearTimeout(timer);
      timer = setTimeout(() => setSought({ page, ids: [...ids] }));
    };
  }, [page]);
  const parts = useMemo(() => partsNaming(sought.page === page ? sought.ids : []), [sought, page]);
  return { parts, seeking: useCallback((atlas: Atlas) => seekingIn(atlas, seek), [seek]) };
}

function seekingIn(atlas: Atlas, seek: (id: string) => void): Atlas {
  class Seeking extends Map<string, Outline> {
    override get(id: string) {
      if (!super.has(id)) seek(id);
      return super.get(id);
    }
    override has(id: string) {
      return this.get(id) !== undefined;
    }
  }
  return { ...atlas, datasets: new Seeking(atlas.datasets) };
}
