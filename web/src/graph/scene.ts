// What a graph shows, before it is laid out.
import type { Dependency, Edge } from "../api/types";
import type { Held } from "../governance/tags/standing";
import type { Side } from "../model/atlas";

export type Mark = "renamed" | "computed" | "aggregated" | "picks rows";

export interface Row {
  name: string;
  type?: string | null;
  mark?: Mark;
  isUnresolved?: boolean;
  tags?: Held[];
}

export interface Card {
  id: string;
  /** A `rest` stands for neighbours that were too many to draw. */
  role: "dataset" | "job" | "group" | "rest";
  kind: string;
  title: string;
  subtitle: string;
  /** The datasets and jobs that it stands for. */
  members: string[];
  frame?: string;
  rows?: Row[];
  /** Whether its rows are those on a column's path, rather than all. */
  isOnPath?: boolean;
  isDim?: boolean;
  isSuspect?: boolean;
  /** Neighbours that are not drawn. */
  beyond?: Partial<Record<Side, number>>;
}

export interface Frame {
  id: string;
  kind: string;
  title: string;
}

export interface Wire {
  id: string;
  source: string;
  target: string;
  sourceRow?: string;
  targetRow?: string;
  effect: string;
  side?: Side;
  isDim?: boolean;
  links: Dependency[];
  edges: Edge[];
}

export interface Scene {
  cards: Card[];
  frames: Frame[];
  wires: Wire[];
}

const HEADER_HEIGHT = 50;
export const ROW_HEIGHT = 24;
export const MOST_ROWS = 12;
const ROWS_PADDING = 4;
const TAG_WIDTH = 90;
const FINDER_HEIGHT = 34;
const [NARROWEST, WIDEST] = [150, 340];

const ruler = new OffscreenCanvas(1, 1).getContext("2d") as OffscreenCanvasRenderingContext2D;

export function textWidth(text: string, font = "600 13px") {
  ruler.font = `${font} Inter, system-ui, sans-serif`;
  return ruler.measureText(text).width;
}

/** On a path, the rows past the limit share one more. */
function shownRows(card: Card) {
  return Math.min(card.rows?.length ?? 0, MOST_ROWS + (card.isOnPath ? 1 : 0));
}

export function sizeOf(card: Card) {
  const rows = card.rows?.slice(0, MOST_ROWS) ?? [];
  const widths = [
    textWidth(card.title) + 70,
    Math.min(textWidth(card.subtitle, "11.5px") + 84, 230),
    ...rows.map(
      (row) =>
        textWidth(row.name, "12.5px") +
        (row.mark ? 104 : row.type ? 96 : 32) +
        (row.tags ? TAG_WIDTH : 0),
    ),
  ];
  const hasFinder = !card.isOnPath && (card.rows?.length ?? 0) > MOST_ROWS;
  const list = rows.length ? shownRows(card) * ROW_HEIGHT + 2 * ROWS_PADDING : 0;
  return {
    width: Math.ceil(Math.min(Math.max(NARROWEST, ...widths), WIDEST)),
    height: HEADER_HEIGHT + list + (hasFinder ? FINDER_HEIGHT : 0),
  };
}

/** How far below a card's top a wire meets it. */
export function portOf(card: Card, row: string | undefined) {
  const index = card.rows?.findIndex((each) => each.name === row) ?? -1;
  if (index < 0) return HEADER_HEIGHT / 2;
  return HEADER_HEIGHT + ROWS_PADDING + (Math.min(index, MOST_ROWS) + 0.5) * ROW_HEIGHT;
}
