import {
  MiniMap,
  ReactFlow,
  ReactFlowProvider,
  useReactFlow,
  ViewportPortal,
  type Node,
} from "@xyflow/react";
import "@xyflow/react/base.css";
import { Maximize, RotateCcw, ZoomIn, ZoomOut } from "lucide-react";
import { useCallback, useMemo, useRef, useState, type RefObject } from "react";
import { useMarks } from "../governance/trust/marks";
import { useWorld } from "../model/world";
import { gravest, useFlags } from "../monitoring/badges";
import { badgeOf, PRESENCES } from "../past/marks";
import { setParams, useRoute } from "../shell/route";
import { counted } from "../ui/format";
import type { Direction } from "./arrange";
import { CardNode, FrameNode, type CardData } from "./CardNode";
import { paintOf, type Colouring } from "./colouring";
import type { Drawing } from "./drawing";
import { Legend } from "./Legend";
import type { Path } from "./paths";
import type { Wire } from "./scene";
import type { Dragged } from "./useDragged";
import { READABLE, useFraming } from "./useFraming";
import { volumesOf } from "./volumes";
import { Wires, type Hover } from "./Wires";
import "./graph.css";

const NODE_TYPES = { card: CardNode, frame: FrameNode };
const LEAST_ZOOM = 0.04;
const FAR_ZOOM = 0.62;
const MANY_CARDS = 120;

interface Props {
  drawing: Drawing;
  subject: string;
  direction: Direction;
  colouring: Colouring;
  focus?: string;
  start: Path["start"];
  dragged: Dragged;
  anchor: RefObject<string | null>;
}

export function Canvas(props: Props) {
  return (
    <ReactFlowProvider>
      <Flow {...props} />
    </ReactFlowProvider>
  );
}

function Flow({ drawing, subject, direction, colouring, focus, start, dragged, anchor }: Props) {
  const world = useWorld();
  const flags = useFlags();
  const marks = useMarks();
  const flow = useReactFlow();
  const { params } = useRoute();
  const [chosenCard, chosenWire] = [params.get("node"), params.get("edge")];
  const frame = useRef<HTMLDivElement>(null);
  const [isReady, setReady] = useState(false);
  const [isFar, setFar] = useState(false);
  const [hover, setHover] = useState<Hover | null>(null);
  const { scene, boxes } = drawing;
  const suspect = scene.cards.find((card) => card.isSuspect)?.id;
  const centre = start?.id ?? suspect ?? focus;
  const fit = useFraming(frame, drawing, `${isReady} ${subject}`, centre, anchor);

  const looks = useMemo(
    () =>
      scene.cards.map((card): CardData => {
        const dataset = world.atlas.datasets.get(card.id);
        return {
          card,
          paint: paintOf(card, colouring, world),
          icon: world.atlas.icons.get(card.kind),
          columns: (!suspect && dataset?.change !== "removed" && dataset?.columns) || 0,
          badge: badgeOf(world.atlas, card.members),
          // Incidents have an "Inherited" of their own, which would be taken for the tag's.
          flag: typeof colouring === "object" ? undefined : gravest(flags, card.members),
          marks: marks.get(card.id),
          remark: dataset?.dropped
            ? "No longer exists"
            : dataset?.partial
              ? "Partly resolved"
              : undefined,
          isFar,
          isFocus: card.id === focus,
          isChosen: card.id === chosenCard,
          followed: card.id === start?.id ? start.column : undefined,
        };
      }),
    [scene, suspect, colouring, world, flags, marks, focus, chosenCard, start, isFar],
  );
  const nodes = useMemo(() => {
    function placed(
      id: string,
      rest: Pick<Node, "type" | "data" | "draggable" | "zIndex">,
    ): Node[] {
      const box = boxes.get(id);
      if (!box) return [];
      const size = { width: box.width, height: box.height };
      return [
        { id, position: { x: box.x, y: box.y }, ...size, measured: size, handles: [], ...rest },
      ];
    }
    return [
      ...scene.frames.flatMap((each) =>
        placed(each.id, { type: "frame", data: { frame: each }, draggable: false, zIndex: -2 }),
      ),
      ...looks.flatMap((data) => placed(data.card.id, { type: "card", data })),
    ];
  }, [scene, looks, boxes]);
  const chooseWire = useCallback((wire: Wire) => setParams({ edge: wire.id, node: null }), []);

  const tools = [
    ["Zoom out", ZoomOut, () => flow.zoomOut()],
    ["Zoom in", ZoomIn, () => flow.zoomIn()],
    ["Fit everything", Maximize, () => fit(true)],
    ...(Object.keys(dragged.places).length
      ? [["Reset layout", RotateCcw, dragged.reset] as const]
      : []),
  ] as const;
  return (
    <div className="canvas">
      <div
        className={`canvas-view ${direction} ${isReady ? "ready" : ""} ${isFar ? "far" : ""}`}
        ref={frame}
      >
        <ReactFlow
          nodes={nodes}
          nodeTypes={NODE_TYPES}
          minZoom={LEAST_ZOOM}
          maxZoom={2}
          nodesFocusable={false}
          nodesConnectable={false}
          elementsSelectable={false}
          zoomOnDoubleClick={false}
          deleteKeyCode={null}
          onlyRenderVisibleElements={nodes.length > MANY_CARDS}
          proOptions={{ hideAttribution: true }}
          onInit={() => setReady(true)}
          onViewportChange={({ zoom }) => setFar(zoom < FAR_ZOOM)}
          onNodeDragStart={() => (anchor.current = null)}
          onNodeDrag={(_, node) => dragged.move(node.id, node.position)}
          onNodeDragStop={(_, node) => dragged.keep(node.id, node.position)}
          onNodeClick={(event, node) => {
            const isOnControl = (event.target as Element).closest("a, button, input");
            if (isOnControl || node.type !== "card") return;
            setParams({ node: node.id, edge: null });
            const { x, y } = node.position;
            if (isFar)
              void flow.setCenter(x + (node.width ?? 0) / 2, y + (node.height ?? 0) / 2, {
                zoom: READABLE,
              });
          }}
          onPaneClick={(event) => {
            if (!(event.target as Element).closest(".wire")) setParams({ node: null, edge: null });
          }}
        >
          <ViewportPortal>
            <Wires
              lines={drawing.lines}
              chosen={chosenWire ?? chosenCard}
              onChoose={chooseWire}
              onHover={setHover}
            />
          </ViewportPortal>
        </ReactFlow>
        {hover && <Tip hover={hover} lines={volumesOf(hover.wire, world)} />}
      </div>
      <footer className="canvas-footer">
        <div className="stack grow">
          <Legend paints={looks.flatMap((each) => each.paint ?? [])} scene={scene} />
        </div>
        <div className="canvas-tools">
          {tools.map(([label, Icon, act]) => (
            <button
              key={label}
              type="button"
              className="button quiet icon"
              aria-label={label}
              title={label}
              onClick={() => void act()}
            >
              <Icon aria-hidden size={16} />
            </button>
          ))}
        </div>
        <MiniMap
          pannable
          zoomable
          width={150}
          height={62}
          ariaLabel="Minimap"
          nodeColor={minimapColour}
        />
      </footer>
    </div>
  );
}

function minimapColour(node: Node) {
  const { paint, card, badge, flag } = node.data as Partial<CardData>;
  if (badge) return `var(--${badge.change ? PRESENCES[badge.change].colour : "text"})`;
  if (flag?.role === "origin") return "var(--red)";
  return !card ? "transparent" : card.isDim ? "var(--line)" : `var(--${paint?.colour ?? "wire"})`;
}

function Tip({ hover: { wire, x, y }, lines }: { hover: Hover; lines: string[] }) {
  return (
    <div
      className="tip"
      role="tooltip"
      style={{ left: Math.min(x + 12, innerWidth - 220), top: y + 14 }}
    >
      {wire.links.length > 1 && (
        <div>{counted(wire.links.length, "dependency", "dependencies")}</div>
      )}
      {(lines.length ? lines : ["No run has reported a volume"]).map((line) => (
        <div key={line}>{line}</div>
      ))}
    </div>
  );
}
