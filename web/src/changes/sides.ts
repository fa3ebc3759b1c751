// Two texts as rows of lines that belong side by side.
import { diffArrays, diffWordsWithSpace } from "diff";

const CONTEXT = 3;
// Past these many differences, everything between the texts or lines counts as changed.
const [MOST_LINE_EDITS, MOST_WORD_EDITS] = [2_000, 200];

export interface Line {
  number: number;
  text: string;
}

export interface Pair {
  before?: Line;
  after?: Line;
}

export interface Stretch {
  kind: "changed" | "same" | "folded";
  pairs: Pair[];
}

const linesOf = (text: string | null) => (text?.trim() ? text.trimEnd().split(/\r\n?|\n/) : []);

export function stretchesOf(before: string | null, after: string | null): Stretch[] {
  const [old, now] = [linesOf(before), linesOf(after)];
  const parts = diffArrays(old, now, { maxEditLength: MOST_LINE_EDITS }) ?? [
    { value: old, removed: true, added: false },
    { value: now, removed: false, added: true },
  ];
  const counts = { before: 0, after: 0 };
  const stretches: Stretch[] = [];
  for (const { value, added, removed } of parts) {
    const kind = added || removed ? "changed" : "same";
    if (stretches.at(-1)?.kind !== kind) stretches.push({ kind, pairs: [] });
    const { pairs } = stretches.at(-1) as Stretch;
    value.forEach((text, index) => {
      const pair = (pairs[index] ??= {});
      if (!added) pair.before = { number: ++counts.before, text };
      if (!removed) pair.after = { number: ++counts.after, text };
    });
  }
  return stretches.length > 1 ? stretches.flatMap(folded) : stretches;
}

function folded(stretch: Stretch, index: number, all: Stretch[]): Stretch[] {
  const { kind, pairs } = stretch;
  const [from, to] = [index ? CONTEXT : 0, pairs.length - (index < all.length - 1 ? CONTEXT : 0)];
  if (kind === "changed" || to - from <= CONTEXT) return [stretch];
  return [
    { kind, pairs: pairs.slice(0, from) },
    { kind: "folded", pairs: pairs.slice(from, to) },
    { kind, pairs: pairs.slice(to) },
  ];
}

/** Nothing where the lines have too little in common for marks to help. */
export function wordsOf({ before, after }: Pair) {
  if (!before || !after) return undefined;
  const words = diffWordsWithSpace(before.text, after.text, { maxEditLength: MOST_WORD_EDITS });
  return words?.some((each) => !each.added && !each.removed && each.value.trim())
    ? words
    : undefined;
}
