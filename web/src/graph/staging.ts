// From a selection of datasets to cards and wires.
import type { Dependency, Job, Outline } from "../api/types";
import { grouped, neighbours, shortName, unloaded, type Atlas, type Side } from "../model/atlas";
import { counted, number, spoken } from "../ui/format";
import { groupsOf, isDrawn, type Group, type Grouping } from "./groups";
import type { Card, Scene, Wire } from "./scene";
import type { Selection } from "./selection";

/** Past this many datasets a graph is grouped, whatever was asked for. */
export const MOST_CARDS = 400;
const OPEN_UP_TO = 80;
export const MOST_WIRES = 1_200;
const NEIGHBOURS_AT_FIRST = 12;
const NEIGHBOURS_AT_A_CLICK = 40;
const EFFECTS = ["values", "unknown", "rows", "mention"];

export interface Staging {
  grouping: Grouping;
  withJobs: boolean;
  /** Groups that were opened or closed by hand. */
  toggled: string[];
  /** A `rest` card's id, once for each time that it was clicked. */
  revealed: string[];
  /** Datasets that must have a card of their own. */
  pinned: Set<string>;
}

export function stage(atlas: Atlas, selection: Selection, staging: Staging): Scene {
  const { kept, rests } = withoutCrowds(atlas, selection, staging);
  const datasets = [...atlas.datasets.values()].filter((each) => kept.has(each.id));
  const isLarge = datasets.length > MOST_CARDS;
  const grouping = isLarge && staging.grouping === "none" ? "schema" : staging.grouping;
  const groups = groupsOf(atlas, datasets, grouping, isLarge);
  const inGroups = new Set(groups.flatMap((group) => group.members));
  const jobs = [...atlas.jobs.values()].filter((job) => {
    const touches = [...job.input_ids, ...job.output_ids].some((id) => kept.has(id));
    const isWanted = !isLarge && (staging.withJobs || grouping === "pipeline");
    return inGroups.has(job.id) || (isWanted && touches && isDrawn(job));
  });
  const crowded = new Set(rests.map((card) => card.id));
  const cards = new Map(
    [
      ...datasets.map((each) => datasetCard(atlas, each, selection, crowded)),
      ...jobs.map(jobCard),
    ].map((card) => [card.id, card]),
  );
  const homes = new Map([...cards.keys()].map((id) => [id, id]));
  const frames = [];
  for (const group of groups) {
    const opensAtFirst =
      group.kind === "dashboard"
        ? group.members.includes(selection.focus ?? "")
        : group.kind === "schema" && datasets.length <= OPEN_UP_TO;
    const isOpen = opensAtFirst !== staging.toggled.includes(group.id);
    const inside = group.members.filter((id) => isOpen || !staging.pinned.has(id));
    if (isOpen) frames.push(group);
    else if (inside.length) rests.push(groupCard(atlas, group, inside));
    for (const id of inside) {
      const card = cards.get(id);
      if (isOpen && card) card.frame = group.id;
      else cards.delete(id);
    }
  }
  for (const card of rests) card.members.forEach((id) => homes.set(id, card.id));
  return {
    cards: [...cards.values(), ...rests],
    frames,
    wires: wiresOf(atlas, homes, jobs, selection),
  };
}

/** A dataset with hundreds of neighbours shows a few, and one card for the others. */
function withoutCrowds(atlas: Atlas, { ids, reached }: Selection, { revealed, pinned }: Staging) {
  const kept = new Set(ids);
  const rests = new Map<string, Card>();
  const counts = new Map<string, number>();
  for (const [id, { side, from }] of reached ?? []) {
    if (!ids.has(id) || pinned.has(id)) continue;
    const restId = `rest ${side} ${from}`;
    const count = (counts.get(restId) ?? 0) + 1;
    counts.set(restId, count);
    const room =
      NEIGHBOURS_AT_FIRST +
      NEIGHBOURS_AT_A_CLICK * revealed.filter((each) => each === restId).length;
    if (kept.has(from) && count <= room) continue;
    kept.delete(id);
    if (!kept.has(from)) continue;
    const members = [...(rests.get(restId)?.members ?? []), id];
    const title = `${number(members.length + unloaded(atlas, from, side))} more ${side}stream`;
    rests.set(restId, {
      id: restId,
      role: "rest",
      kind: "schema",
      title,
      subtitle: "Show more",
      members,
    });
  }
  return { kept, rests: [...rests.values()] };
}

function datasetCard(
  atlas: Atlas,
  dataset: Outline,
  { ids, reached }: Selection,
  crowded: Set<string>,
): Card {
  const { id, kind } = dataset;
  const unseen = (side: Side) =>
    neighbours(atlas, id, side).filter((each) => !ids.has(each)).length +
    (crowded.has(`rest ${side} ${id}`) ? 0 : unloaded(atlas, id, side));
  const subtitle = dataset.group === "no schema" ? spoken(kind) : dataset.group;
  const beyond = reached && { up: unseen("up"), down: unseen("down") };
  const role = dataset.range ? "group" : "dataset";
  return { id, role, kind, title: shortName(dataset), subtitle, members: [id], beyond };
}

function jobCard(job: Job): Card {
  const prefix = `${job.parent}.`;
  const title = job.name.startsWith(prefix) ? job.name.slice(prefix.length) : job.name;
  return {
    id: job.id,
    role: "job",
    kind: "job",
    title,
    subtitle: job.parent ?? spoken(job.kind),
    members: [job.id],
  };
}

function groupCard(atlas: Atlas, { id, kind, title }: Group, members: string[]): Card {
  const tasks = members.filter((each) => atlas.jobs.has(each)).length;
  const shown = (inner: string, noun: string) => {
    const count = members.filter((each) => atlas.datasets.get(each)?.kind === inner).length;
    return count && counted(count, noun);
  };
  const subtitle =
    kind === "dashboard"
      ? [shown("report", "page"), shown("chart", "chart")]
      : [
          tasks && counted(tasks, "task"),
          members.length > tasks && counted(members.length - tasks, "dataset"),
        ];
  return { id, role: "group", kind, title, subtitle: subtitle.filter(Boolean).join(", "), members };
}

function wiresOf(
  atlas: Atlas,
  homes: Map<string, string>,
  jobs: Job[],
  { reached, focus }: Selection,
): Wire[] {
  const wires = new Map<string, Wire>();
  const sideOf = (source: string, target: string) =>
    source === focus
      ? "down"
      : target === focus
        ? "up"
        : (reached?.get(target) ?? reached?.get(source))?.side;

  function connect(from: string, to: string, link?: Dependency) {
    const [source, target] = [homes.get(from), homes.get(to)];
    if (!source || !target || source === target) return;
    const id = `${source} > ${target}`;
    const effect = link ? (link.traced ? link.effect : "unknown") : "values";
    const wire = wires.get(id) ?? {
      id,
      source,
      target,
      effect,
      side: sideOf(from, to),
      links: [],
      edges: [],
    };
    if (link && EFFECTS.indexOf(effect) < EFFECTS.indexOf(wire.effect)) wire.effect = effect;
    if (link) wire.links.push(link);
    wires.set(id, wire);
  }

  const writers = grouped(jobs, (job) => job.output_ids);
  // A dependency that goes round the focus is not its lineage.
  const isBypass = ({ source, target }: Dependency) =>
    reached?.get(source)?.side === "up" &&
    reached.get(target)?.side === "down" &&
    reached.get(target)?.from !== source &&
    reached.get(source)?.from !== target;
  for (const link of atlas.dependencies.filter((each) => !isBypass(each))) {
    const through =
      writers.get(link.target)?.filter((job) => job.input_ids.includes(link.source)) ?? [];
    if (!through.length) connect(link.source, link.target, link);
    for (const job of homes.has(link.source) && homes.has(link.target) ? through : []) {
      connect(link.source, job.id, link);
      connect(job.id, link.target, link);
    }
  }
  for (const job of jobs) {
    job.input_ids.filter((id) => !job.output_ids.includes(id)).forEach((id) => connect(id, job.id));
    job.output_ids.forEach((id) => connect(job.id, id));
  }
  const every = [...wires.values()];
  return every.length > MOST_WIRES
    ? every.toSorted((a, b) => b.links.length - a.links.length).slice(0, MOST_WIRES)
    : every;
}
