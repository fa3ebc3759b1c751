import { Archive, BadgeCheck, Landmark, Medal } from "lucide-react";
import { useMemo } from "react";
import { useAnswer } from "../../api/hooks";
import type { Schemas } from "../../api/types";
import { usePasted } from "../../explorer/details";
import { spoken } from "../../ui/format";
import { Chip, tone } from "../../ui/states";

export type Marks = Schemas["Marks"];

export const FLAGS = [
  { name: "deprecated", colour: "red", Icon: Archive },
  { name: "certified", colour: "green", Icon: BadgeCheck },
  { name: "authoritative", colour: "blue", Icon: Landmark },
] as const;
export const TIERS: Record<string, string> = { bronze: "orange", silver: "muted", gold: "yellow" };

/** By a dataset's id, from one request for the whole space. */
export function useMarks(): Map<string, Marks> {
  const enabled = usePasted() === null;
  const { data } = useAnswer("marks", {}, { enabled, steady: true });
  return useMemo(
    () => new Map(enabled ? data?.datasets.map((each) => [each.id, each.marks]) : []),
    [data, enabled],
  );
}

function looksOf(marks: Marks) {
  const flags = FLAGS.filter(({ name }) => marks[name]);
  const tier = marks.tier ? [{ name: marks.tier, colour: TIERS[marks.tier], Icon: Medal }] : [];
  return [...flags, ...tier];
}

export function MarkList({ marks }: { marks: Marks }) {
  return looksOf(marks).map(({ name, colour, Icon }) => (
    <Chip key={name} colour={colour}>
      <Icon aria-hidden size={12} />
      {spoken(name)}
    </Chip>
  ));
}

export function MarkChips({ id }: { id: string }) {
  const marks = useMarks().get(id);
  return marks && <MarkList marks={marks} />;
}

export function CardMarks({ marks }: { marks: Marks }) {
  const looks = looksOf(marks);
  const words = spoken(looks.map((each) => each.name).join(", "));
  return (
    <span className="card-marks" role="img" aria-label={words} title={words}>
      {looks.map(({ name, colour = "muted", Icon }) => (
        <span key={name} style={tone(colour)}>
          {name === marks.tier ? spoken(name) : <Icon aria-hidden size="1.15em" />}
        </span>
      ))}
    </span>
  );
}

export function MarksLegend({ ids }: { ids: string[] }) {
  const marks = useMarks();
  const shown = FLAGS.filter(({ name }) => ids.some((id) => marks.get(id)?.[name]));
  return shown.map(({ name, colour, Icon }) => (
    <li key={name}>
      <Icon aria-hidden size={14} color={`var(--${colour})`} />
      {spoken(name)}
    </li>
  ));
}
