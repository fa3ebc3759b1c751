// A mark has a sign and a word besides its colour.
import type { Dependency, Presence } from "../api/types";
import type { Atlas } from "../model/atlas";
import { number } from "../ui/format";
import { Chip } from "../ui/states";
import "./past.css";

export const PRESENCES = {
  added: { sign: "+", label: "Added", colour: "green" },
  removed: { sign: "−", label: "Removed", colour: "red" },
} as const;

export const EITHER = ["added", "removed"] as const;

/** The change that all of them share. */
export function changeOf(parts: (Pick<Dependency, "change"> | undefined)[]): Presence | undefined {
  const change = parts[0]?.change;
  return parts.every((each) => each?.change === change) ? change : undefined;
}

/** "+ Added" for a dataset, and "+2 −1" for a card that stands for several. */
export function badgeOf(atlas: Atlas, members: string[]) {
  const datasets = members.map((id) => atlas.datasets.get(id));
  const change = changeOf(datasets);
  if (change) return { change, text: `${PRESENCES[change].sign} ${PRESENCES[change].label}` };
  const counts = EITHER.flatMap((kind) => {
    const count = datasets.filter((each) => each?.change === kind).length;
    return count ? PRESENCES[kind].sign + number(count) : [];
  });
  return counts.length ? { change, text: counts.join(" ") } : undefined;
}

export function PresenceChip({ change }: { change: Presence | undefined }) {
  if (!change) return null;
  const { sign, label, colour } = PRESENCES[change];
  return (
    <Chip colour={colour}>
      {sign} {label}
    </Chip>
  );
}
