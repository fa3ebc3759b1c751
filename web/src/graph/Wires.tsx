// All wires are one SVG with computed ends. React Flow's edges would measure every row on the page.
import { memo } from "react";
import { changeOf, PRESENCES } from "../past/marks";
import { WIRE_LOOKS, wireColour } from "./colouring";
import type { Drawing } from "./drawing";
import type { Wire } from "./scene";

const DENSE = 150;

export interface Hover {
  wire: Wire;
  x: number;
  y: number;
}

interface Props {
  lines: Drawing["lines"];
  /** A wire, or a card whose wires stand out. */
  chosen: string | null;
  onChoose: (wire: Wire) => void;
  onHover: (hover: Hover | null) => void;
}

export const Wires = memo(function Wires({ lines, chosen, onChoose, onHover }: Props) {
  return (
    <svg className={`wires ${lines.length > DENSE ? "dense" : ""}`} aria-hidden>
      {lines.map(({ wire, path, head, middle }) => {
        const change = changeOf(wire.links);
        const isChosen = chosen !== null && [wire.id, wire.source, wire.target].includes(chosen);
        const classes = [
          "wire",
          wire.effect,
          wire.side,
          change,
          wire.isDim && "dim",
          isChosen && "chosen",
        ];
        return (
          <g
            key={wire.id}
            className={classes.filter(Boolean).join(" ")}
            data-wire={wire.id}
            color={`var(--${wireColour(wire)})`}
          >
            <path className="line" d={path} strokeDasharray={WIRE_LOOKS[wire.effect]?.dashes} />
            <path className="head" d={head} />
            {change && (
              <g className="sign" transform={`translate(${middle.x} ${middle.y})`}>
                <circle r={8} />
                <text y={4.5}>{PRESENCES[change].sign}</text>
              </g>
            )}
            <path
              className="grip nopan"
              d={path}
              onClick={() => onChoose(wire)}
              onPointerMove={(event) => onHover({ wire, x: event.clientX, y: event.clientY })}
              onPointerLeave={() => onHover(null)}
            />
          </g>
        );
      })}
    </svg>
  );
});
