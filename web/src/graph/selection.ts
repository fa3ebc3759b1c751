// Which datasets a view is about.
import type { Outline } from "../api/types";
import { neighbours, pipelineOf, type Atlas, type Side } from "../model/atlas";
import { stateOf } from "../model/statuses";
import type { World } from "../model/world";
import type { Step } from "./trail";

export interface Selection {
  ids: Set<string>;
  focus?: string;
  /** For each dataset around the focus, on which side it lies and through whom it was reached. */
  reached?: Map<string, { side: Side; from: string }>;
  /** What is lit up, unless a column's path is. */
  trail?: Step[];
  /** The trail is a tag's, so its start is no suspect. */
  isTagTrail?: boolean;
}

export const FACETS = {
  source: (dataset: Outline) => dataset.sources,
  type: (dataset: Outline) => [dataset.kind],
  status: (dataset: Outline, { atlas, statuses }: World) =>
    [stateOf(atlas, statuses, dataset.id) ?? []].flat(),
  owner: (dataset: Outline) => dataset.owners,
  tag: (dataset: Outline) => dataset.tags,
};

export type Facet = keyof typeof FACETS;
export const FACET_NAMES = Object.keys(FACETS) as Facet[];

/** Any value of one facet will do, and all facets must agree. */
export function filtered(world: World, params: URLSearchParams): Selection {
  const wanted = FACET_NAMES.map((name) => [name, params.getAll(name)] as const).filter(
    ([, values]) => values.length,
  );
  const ofJob = params.has("job") ? touchedBy(world.atlas, params.get("job") ?? "") : undefined;
  const ids = new Set<string>();
  const { datasets } = world.atlas;
  const own = ofJob && [...ofJob].flatMap((id) => datasets.get(id) ?? []);
  for (const dataset of own ?? datasets.values()) {
    const fits = wanted.every(([name, values]) =>
      FACETS[name](dataset, world).some((value) => values.includes(value)),
    );
    if (fits) ids.add(dataset.id);
  }
  return { ids };
}

function touchedBy(atlas: Atlas, id: string) {
  const own = [...atlas.jobs.values()].filter((job) =>
    [job.id, job.parent_id, pipelineOf(atlas, job).id].includes(id),
  );
  return new Set(own.flatMap((job) => [...job.input_ids, ...job.output_ids]));
}

/** `expanded` holds `up ID` or `down ID` for each dataset whose neighbours were asked for too. */
export function around(
  atlas: Atlas,
  focus: string,
  depths: Record<Side, number>,
  expanded: string[],
): Selection {
  const reached: Selection["reached"] = new Map();

  function spread(from: string[], side: Side) {
    return from.flatMap((id) =>
      neighbours(atlas, id, side).filter((next) => {
        const isNew = next !== focus && !reached?.has(next);
        if (isNew) reached?.set(next, { side, from: id });
        return isNew;
      }),
    );
  }

  for (const side of ["up", "down"] as const) {
    let frontier = [focus];
    for (let depth = 0; depth < depths[side] && frontier.length; depth++)
      frontier = spread(frontier, side);
  }
  for (const entry of expanded) {
    const [side, id = ""] = entry.split(" ");
    if (id === focus || reached.has(id)) spread([id], side === "up" ? "up" : "down");
  }
  return { ids: new Set([focus, ...reached.keys()]), focus, reached };
}
