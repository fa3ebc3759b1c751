// A card's colour always comes with words that say the same.
import { tagPaint, type TagColouring } from "../governance/tags/colouring";
import type { Standing } from "../governance/tags/standing";
import { stateOf } from "../model/statuses";
import type { World } from "../model/world";
import { changeOf, PRESENCES } from "../past/marks";
import { duration, spoken } from "../ui/format";
import { kindColour } from "../ui/kinds";
import { lookOf, STATES } from "../ui/states";
import type { Card, Wire } from "./scene";

export type Colouring = "status" | "duration" | "category" | TagColouring;

export interface Paint {
  colour: string;
  /** For the legend. */
  label: string;
  state?: string;
  kind?: string;
  standing?: Standing;
  /** Its place in the legend. */
  rank?: number;
  text?: string;
}

const WORST_FIRST = ["FAIL", "ABORT", "RUNNING", "COMPLETE", "NEW", "OTHER"];
const SPANS = [
  [10, "teal", "Under 10 s"],
  [60, "blue", "Under 1 min"],
  [600, "purple", "Under 10 min"],
  [Infinity, "red", "10 min or more"],
] as const;

export function paintOf(
  card: Card,
  colouring: Colouring,
  { atlas, statuses }: World,
): Paint | undefined {
  if (card.role === "rest") return undefined;
  if (typeof colouring === "object") return tagPaint(card.members, colouring);
  if (colouring === "category")
    return { colour: kindColour(card.kind), label: spoken(card.kind), kind: card.kind };
  if (colouring === "status") {
    const states = new Set(card.members.map((id) => stateOf(atlas, statuses, id)));
    const state = WORST_FIRST.find((each) => states.has(each));
    return state
      ? {
          colour: lookOf(state).colour,
          label: lookOf(state).label,
          state,
          rank: Object.keys(STATES).indexOf(state),
        }
      : undefined;
  }
  const longest = Math.max(...card.members.map((id) => statuses.runs.get(id)?.duration ?? -1));
  const span = longest < 0 ? undefined : SPANS.find(([limit]) => longest < limit);
  return (
    span && { colour: span[1], label: span[2], rank: SPANS.indexOf(span), text: duration(longest) }
  );
}

export function wireColour({ side, links = [] }: Partial<Wire>) {
  const change = changeOf(links);
  if (change) return PRESENCES[change].colour;
  return side === "up" ? "blue" : side === "down" ? "green" : "wire";
}

export const WIRE_LOOKS: Record<string, { label: string; dashes?: string }> = {
  values: { label: "Values flow" },
  rows: { label: "Joins and filters", dashes: "6 4" },
  unknown: { label: "Columns unknown", dashes: "1.5 3.5" },
  mention: { label: "Only named", dashes: "2 7" },
};
