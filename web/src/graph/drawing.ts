// Where cards and wires are, for the screen and for an exported picture alike.
import type { Arrangement, Box, Direction, Point } from "./arrange";
import { FRAME } from "./frames";
import { portOf, type Card, type Scene, type Wire } from "./scene";

export interface Drawing {
  scene: Scene;
  boxes: Map<string, Box>;
  lines: { wire: Wire; path: string; head: string; middle: Point }[];
}

const HEAD = 6;

export function drawn(
  scene: Scene,
  arrangement: Arrangement,
  dragged: Record<string, Point>,
  direction: Direction,
): Drawing {
  const boxes = new Map<string, Box>();
  for (const { id } of scene.cards) {
    const box = arrangement.boxes.get(id);
    if (box) boxes.set(id, Object.hasOwn(dragged, id) ? { ...box, ...dragged[id] } : box);
  }
  for (const frame of scene.frames) {
    const { x, y, width, height } = bounds(
      scene.cards.flatMap((card) => (card.frame === frame.id && boxes.get(card.id)) || []),
    );
    boxes.set(frame.id, {
      x: x - FRAME.side,
      y: y - FRAME.top,
      width: width + 2 * FRAME.side,
      height: height + FRAME.top + FRAME.side,
    });
  }
  const cards = new Map(scene.cards.map((card) => [card.id, card]));
  const lines = scene.wires.flatMap((wire) => {
    const [from, to] = [boxes.get(wire.source), boxes.get(wire.target)];
    if (!from || !to) return [];
    const isAcross = direction === "LR" || wire.sourceRow !== undefined;
    // In a cycle one wire runs against the flow. It joins the sides that face each other.
    const isBack = isAcross
      ? direction === "LR" && to.x + to.width < from.x
      : to.y + to.height < from.y;
    const [out, into, tip] = isBack ? [0, 1, -HEAD] : [1, 0, HEAD];
    const start = isAcross
      ? {
          x: from.x + out * from.width,
          y: from.y + portOf(cards.get(wire.source) as Card, wire.sourceRow),
        }
      : { x: from.x + from.width / 2, y: from.y + out * from.height };
    const end = isAcross
      ? {
          x: to.x + into * to.width - tip,
          y: to.y + portOf(cards.get(wire.target) as Card, wire.targetRow),
        }
      : { x: to.x + to.width / 2, y: to.y + into * to.height - tip };
    const isMoved = Object.hasOwn(dragged, wire.source) || Object.hasOwn(dragged, wire.target);
    const bends =
      isMoved || isAcross !== (direction === "LR")
        ? []
        : (arrangement.bends.get(`${wire.source} > ${wire.target}`) ?? []);
    const head = isAcross ? `m0 -3.5l${tip} 3.5l${-tip} 3.5z` : `m-3.5 0l3.5 ${tip}l3.5 ${-tip}z`;
    const points = [start, ...bends, end];
    const [left, right] = points.slice(bends.length >> 1) as [Point, Point];
    return [
      {
        wire,
        path: curve(points, isAcross, isBack),
        middle: { x: (left.x + right.x) / 2, y: (left.y + right.y) / 2 },
        head: `M${at(end)}${head}`,
      },
    ];
  });
  return { scene, boxes, lines };
}

const at = ({ x, y }: Point) => `${Math.round(x * 10) / 10} ${Math.round(y * 10) / 10}`;

/** It leaves and meets each point level, so that wires read as flowing one way. */
function curve(points: Point[], isAcross: boolean, isBack: boolean) {
  const axis = isAcross ? "x" : "y";
  let path = `M${at(points[0] as Point)}`;
  for (let index = 1; index < points.length; index++) {
    const [from, to] = points.slice(index - 1, index + 1) as [Point, Point];
    const distance = to[axis] - from[axis];
    const isInner = index > 1 && index < points.length - 1;
    const pull =
      distance >= 0 || isInner || isBack ? distance / 2 : Math.min(40 - distance / 4, 120);
    path += `C${at({ ...from, [axis]: from[axis] + pull })} ${at({ ...to, [axis]: to[axis] - pull })} ${at(to)}`;
  }
  return path;
}

export function bounds(boxes: Box[]): Box {
  if (!boxes.length) return { x: 0, y: 0, width: 0, height: 0 };
  const [x, y] = [Math.min(...boxes.map((b) => b.x)), Math.min(...boxes.map((b) => b.y))];
  const [right, bottom] = [
    Math.max(...boxes.map((b) => b.x + b.width)),
    Math.max(...boxes.map((b) => b.y + b.height)),
  ];
  return { x, y, width: right - x, height: bottom - y };
}
