import { useMemo, type RefObject } from "react";
import type { Actions } from "../graph/CardNode";
import type { Card } from "../graph/scene";
import { useWorld } from "../model/world";
import { currentParams, go, href, setParams, toggleParam } from "../shell/route";
import { datasetAddress } from "../ui/links";
import { usePasted } from "./details";

/** What a card's buttons do. `anchor` gets the card that should stay in place meanwhile. */
export function useActions(anchor: RefObject<string | null>): Actions {
  const isPasted = usePasted() !== null;
  const { atlas } = useWorld();
  return useMemo(() => {
    function append(name: string, value: string, card: string) {
      anchor.current = card;
      setParams({ [name]: [...currentParams().getAll(name), value] });
    }
    return {
      addressOf({ role, id }: Card) {
        if (isPasted || role === "group" || role === "rest") return undefined;
        return role === "job" ? href("jobs", id) : datasetAddress(atlas, id, { tab: "lineage" });
      },
      toggleColumns(card) {
        anchor.current = card.id;
        const open = new Set(currentParams().getAll("open")).add(card.id);
        if (card.isOnPath || card.isDim) setParams({ column: null, trail: null, open: [...open] });
        else toggleParam("open", card.id);
      },
      toggleGroup(id) {
        if (atlas.datasets.get(id)?.range) return go(datasetAddress(atlas, id, {}));
        anchor.current = id;
        toggleParam("toggled", id);
      },
      reveal: (card) => append("more", card.id, card.id),
      expand: (card, side) => append("expand", `${side} ${card.id}`, card.id),
      follow(card, column) {
        const name = `${card.id}.${column}`;
        setParams({
          column: currentParams().get("column") === name ? null : name,
          edge: null,
          trail: null,
        });
      },
    };
  }, [anchor, isPasted, atlas]);
}
