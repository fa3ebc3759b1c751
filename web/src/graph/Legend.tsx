import { TriangleAlert } from "lucide-react";
import { StandingIcon } from "../governance/tags/chips";
import { MarksLegend } from "../governance/trust/marks";
import { useWorld } from "../model/world";
import { EITHER, PresenceChip } from "../past/marks";
import { counted } from "../ui/format";
import { KindIcon } from "../ui/kinds";
import { StateIcon } from "../ui/states";
import { WIRE_LOOKS, wireColour, type Paint } from "./colouring";
import type { Scene } from "./scene";
import { MOST_WIRES } from "./staging";

/** Only what the scene shows. */
export function Legend({ paints, scene }: { paints: Paint[]; scene: Scene }) {
  const { atlas } = useWorld();
  const distinct = [...new Map(paints.map((paint) => [paint.label, paint])).values()];
  distinct.sort((a, b) => (a.rank ?? 0) - (b.rank ?? 0) || a.label.localeCompare(b.label));
  const lit = scene.wires.filter((wire) => !wire.isDim);
  const effects = Object.entries(WIRE_LOOKS).filter(([effect]) =>
    lit.some((wire) => wire.effect === effect),
  );
  const sides = (["up", "down"] as const).filter((side) => lit.some((wire) => wire.side === side));
  const members = scene.cards.flatMap((card) => card.members.map((id) => atlas.datasets.get(id)));
  const links = new Set(scene.wires.flatMap((wire) => wire.links));
  return (
    <ul className="legend" aria-label="Legend">
      {EITHER.map((change) => {
        const datasets = members.filter((each) => each?.change === change).length;
        const wired = [...links].filter((each) => each.change === change).length;
        const counts = [
          datasets && counted(datasets, "dataset"),
          wired && counted(wired, "dependency", "dependencies"),
        ].filter(Boolean);
        return (
          counts.length > 0 && (
            <li key={change}>
              <PresenceChip change={change} />
              {counts.join(", ")}
            </li>
          )
        );
      })}
      {distinct.map(({ label, colour, state, kind, standing }) => (
        <li key={label}>
          {state ? (
            <StateIcon state={state} />
          ) : standing ? (
            <StandingIcon standing={standing} size={14} />
          ) : kind ? (
            <KindIcon kind={kind} icon={atlas.icons.get(kind)} size={14} />
          ) : (
            <Stroke colour={colour} width={6} />
          )}
          {label}
        </li>
      ))}
      <MarksLegend ids={scene.cards.map((card) => card.id)} />
      {sides.map((side) => (
        <li key={side}>
          <Stroke colour={wireColour({ side })} />
          {side === "up" ? "Upstream" : "Downstream"}
        </li>
      ))}
      {effects.map(([effect, { label, dashes }]) => (
        <li key={effect}>
          <Stroke colour="muted" dashes={dashes} />
          {label}
        </li>
      ))}
      {scene.cards.some((card) => atlas.datasets.get(card.id)?.partial) && (
        <li>
          <TriangleAlert aria-hidden size={14} color="var(--orange)" />
          Partly resolved
        </li>
      )}
      {scene.wires.length === MOST_WIRES && (
        <li>Only the busiest connections are drawn. The table has all.</li>
      )}
    </ul>
  );
}

function Stroke({
  colour,
  dashes,
  width = 1.5,
}: {
  colour: string;
  dashes?: string;
  width?: number;
}) {
  return (
    <svg aria-hidden width="22" height="8">
      <path d="M0 4h22" stroke={`var(--${colour})`} strokeWidth={width} strokeDasharray={dashes} />
    </svg>
  );
}
