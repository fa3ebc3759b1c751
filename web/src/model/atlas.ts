// The space at the level of datasets and jobs, indexed for drawing.
import type { Answer, Dependency, Job, Outline } from "../api/types";

export type Side = "up" | "down";

export interface Atlas {
  datasets: Map<string, Outline>;
  jobs: Map<string, Job>;
  dependencies: Dependency[];
  /** For each dataset, the dependencies that lead into it (`up`) and out of it (`down`). */
  links: Record<Side, Map<string, Dependency[]>>;
  writers: Map<string, Job[]>;
  icons: Map<string, string>;
}

export function grouped<Item, Key>(items: Iterable<Item>, keysOf: (item: Item) => Key[]) {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    for (const key of keysOf(item)) {
      const group = groups.get(key);
      if (group) group.push(item);
      else groups.set(key, [item]);
    }
  }
  return groups;
}

export function atlasOf(overview: Omit<Answer<"overview">, "revision">, jobs: Job[]): Atlas {
  return {
    datasets: new Map(overview.datasets.map((each) => [each.id, each])),
    jobs: new Map(jobs.map((each) => [each.id, each])),
    dependencies: overview.dependencies,
    links: {
      up: grouped(overview.dependencies, (each) => [each.target]),
      down: grouped(overview.dependencies, (each) => [each.source]),
    },
    writers: grouped(jobs, (job) => job.output_ids),
    icons: new Map(Object.entries(overview.icons)),
  };
}

export function neighbours(atlas: Atlas, id: string, side: Side): string[] {
  return (atlas.links[side].get(id) ?? []).map((link) =>
    side === "up" ? link.source : link.target,
  );
}

/** In a large space, some of them may not be loaded. */
export function degreeOf(atlas: Atlas, dataset: Outline, side: Side) {
  const all = side === "up" ? dataset.upstream : dataset.downstream;
  return Math.max(all ?? 0, atlas.links[side].get(dataset.id)?.length ?? 0);
}

export function unloaded(atlas: Atlas, id: string, side: Side) {
  const dataset = atlas.datasets.get(id);
  return dataset ? degreeOf(atlas, dataset, side) - (atlas.links[side].get(id)?.length ?? 0) : 0;
}

/** The job at the top of the one given: a task's DAG. */
export function pipelineOf(atlas: Atlas, job: Job): Job {
  const seen = new Set<Job>();
  let top = job;
  for (
    let next: Job | undefined = job;
    next && !seen.has(next);
    next = atlas.jobs.get(next.parent_id ?? "")
  ) {
    seen.add(next);
    top = next;
  }
  return top;
}

/** A dataset's name without its group: `orders` of `shop.raw.orders`. */
export function shortName(dataset: Outline) {
  const prefix = [`${dataset.group}.`, `${dataset.group}/`].find((each) =>
    dataset.name.startsWith(each),
  );
  return dataset.name.slice(prefix?.length ?? 0) || dataset.name;
}
