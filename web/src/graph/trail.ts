// The way from a suspect down to a wrong number, or a tag's way to a column, drawn over a scene.
import type { Row, Scene } from "./scene";

export interface Step {
  id: string;
  column: string | null;
  /** How it reaches the next step. */
  effect: string;
}

export function withTrail(scene: Scene, trail: Step[], isOfTag = false): Scene {
  const hops = new Map(
    trail.slice(1).map((to, index) => {
      const from = trail[index] as Step;
      return [`${from.id} > ${to.id}`, { from, to }];
    }),
  );
  function rowsOf(id: string) {
    const own = trail.filter((step) => step.id === id);
    const rows = own.map((step): [string, Row] => {
      const name = step.column ?? "";
      return [name, { name, mark: step.effect === "rows" ? "picks rows" : undefined }];
    });
    return own.length ? [...new Map(rows).values()].filter((row) => row.name) : undefined;
  }
  return {
    frames: scene.frames,
    cards: scene.cards.map((card) => {
      const rows = rowsOf(card.id);
      const own = isOfTag ? { beyond: undefined } : { isSuspect: card.id === trail[0]?.id };
      return rows ? { ...card, rows, isOnPath: true, ...own } : { ...card, isDim: true };
    }),
    wires: scene.wires.map((wire) => {
      const hop = hops.get(wire.id);
      if (!hop) return { ...wire, isDim: true };
      const { from, to } = hop;
      const fed = from.effect === "rows" ? null : to.column;
      const rows = { sourceRow: from.column ?? undefined, targetRow: fed ?? undefined };
      return { ...wire, ...rows, effect: from.effect, side: "up" };
    }),
  };
}
