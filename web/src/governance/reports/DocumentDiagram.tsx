import { useMemo } from "react";
import { bounds, drawn } from "../../graph/drawing";
import type { Card, Scene, Wire } from "../../graph/scene";
import { useArrangement } from "../../graph/useArrangement";
import { useWorld } from "../../model/world";
import { href } from "../../shell/route";
import { number } from "../../ui/format";
import { Middle } from "../../ui/Middle";
import { Failure, Waiting } from "../../ui/Notice";
import type { Diagram } from "./document";

const MOST_BOXES = 150;
const MARGIN = 4;
// Past this it scrolls, since its names would be too small to read.
const LEAST_SCALE = 0.8;

function sceneOf({ boxes, arrows }: Diagram): Scene {
  const cards = boxes.slice(0, MOST_BOXES).map(({ id, label, detail, tone }): Card => ({
    id,
    role: "dataset",
    kind: tone,
    title: label,
    subtitle: detail,
    members: [],
  }));
  const wires = arrows
    .filter(({ source, target }) => source !== target)
    .map(({ source, target, dashed }): Wire => {
      const effect = dashed ? "rows" : "values";
      return { id: `${source} > ${target}`, source, target, effect, links: [], edges: [] };
    });
  return { cards, wires, frames: [] };
}

export function DocumentDiagram({ diagram }: { diagram: Diagram }) {
  const { atlas } = useWorld();
  const scene = useMemo(() => sceneOf(diagram), [diagram]);
  const { layout } = useArrangement(scene, "TB", null);
  if (layout.error) return <Failure error={layout.error} />;
  if (!layout.data || layout.isPlaceholderData) return <Waiting />;
  const { boxes, lines } = drawn(scene, layout.data, {}, "TB");
  const { x, y, width, height } = bounds([...boxes.values(), { ...layout.data, x: 0, y: 0 }]);
  const size = [width + 2 * MARGIN, height + 2 * MARGIN] as const;
  const left = diagram.boxes.length - scene.cards.length;
  return (
    <>
      <div className="diagram" tabIndex={0} role="group" aria-label="Diagram">
        <svg
          viewBox={[x - MARGIN, y - MARGIN, ...size].join(" ")}
          style={{ maxWidth: size[0], minWidth: size[0] * LEAST_SCALE }}
        >
          {lines.map(({ wire, path, head }, index) => (
            <g key={index} className="wire">
              <path
                className="line"
                d={path}
                strokeDasharray={wire.effect === "rows" ? "6 4" : undefined}
              />
              <path className="head" d={head} />
            </g>
          ))}
          {scene.cards.map(({ id, kind, title, subtitle }) => (
            <foreignObject key={id} {...boxes.get(id)}>
              <a
                className="diagram-box"
                data-tone={kind}
                href={atlas.datasets.has(id) ? href("datasets", id) : undefined}
              >
                <Middle text={title} />
                <span className="muted cut" title={subtitle}>
                  {subtitle}
                </span>
              </a>
            </foreignObject>
          ))}
        </svg>
      </div>
      {left > 0 && <p className="muted small">The diagram leaves out {number(left)} more.</p>}
    </>
  );
}
