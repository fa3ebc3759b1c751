// How a place holds a tag. Each standing has an icon and words besides its colour.
import { Ban, CircleHelp, CornerDownRight, EyeOff, Tag } from "lucide-react";
import { useMemo } from "react";
import { useAnswer } from "../../api/hooks";
import { isOffline } from "../../api/offline";
import type { Answer, Schemas } from "../../api/types";
import { usePasted } from "../../explorer/details";
import { grouped } from "../../model/atlas";
import { useDrawnRevision } from "../../model/world";

/** The strongest first. */
export const STANDINGS = {
  own: { label: "Tagged here", colour: "purple", Icon: Tag },
  inherited: { label: "Inherited", colour: "pink", Icon: CornerDownRight },
  masked: { label: "Masked", colour: "teal", Icon: EyeOff },
  possible: { label: "Possible", colour: "yellow", Icon: CircleHelp },
  stopped: { label: "Stopped", colour: "muted", Icon: Ban },
};
export type Standing = keyof typeof STANDINGS;

export const rankOf = (standing: Standing) => Object.keys(STANDINGS).indexOf(standing);

export type Held = Partial<Schemas["Carried"]> & { tag: string; standing: Standing };

export function standingOf(held: { inherited: boolean; masked: boolean }, isCertain: boolean) {
  if (!isCertain) return "possible";
  return held.masked ? "masked" : held.inherited ? "inherited" : "own";
}

/** Pasted SQL has no tags. An exported file has them, but not their paths. */
export const useIsGoverned = () => usePasted() === null && !isOffline;

/** By a column's name, which is empty for the dataset itself. */
export function heldIn({ columns, stopped }: Answer<"tags_of">): Map<string, Held[]> {
  const known = new Set(columns.map((each) => each.column));
  const every = [
    ...columns.flatMap(({ column, tags }) =>
      tags.map((each) => ({ ...each, column, standing: standingOf(each, each.certain) }) as const),
    ),
    ...stopped.map(
      ({ column, tag, reason }) => ({ column, tag, reason, standing: "stopped" }) as const,
    ),
  ].sort((a, b) => rankOf(a.standing) - rankOf(b.standing));
  // A stop may be at a field of a column that still has the tag elsewhere.
  const homeOf = (column: string | null) =>
    known.has(column)
      ? column
      : ([...known].find((each) => column?.startsWith(`${each}.`)) ?? column);
  return grouped(every, ({ column }) => [homeOf(column) ?? ""]);
}

export function useTagsOf(id: string) {
  const answer = useAnswer(
    "tags_of",
    { name: id, revision: useDrawnRevision() },
    { enabled: usePasted() === null },
  );
  const { data } = answer;
  const byColumn = useMemo(() => (data ? heldIn(data) : new Map<string, Held[]>()), [data]);
  return { answer, byColumn };
}
