import { useMemo } from "react";
import { filtered } from "../graph/selection";
import { useWorld } from "../model/world";
import { useRoute } from "../shell/route";
import { counted, number } from "../ui/format";

/** The datasets that pass the URL's filters. It changes only when they do, not with every run. */
export function useFiltered() {
  const world = useWorld();
  const { params } = useRoute();
  const ids = useMemo(() => [...filtered(world, params).ids].join(), [world, params]);
  const selection = useMemo(() => ({ ids: new Set(ids ? ids.split(",") : []) }), [ids]);
  const present = [...world.atlas.datasets.values()].filter((each) => each.change !== "removed");
  const [shown, all] = [present.filter(({ id }) => selection.ids.has(id)).length, present.length];
  const whole = world.large ? shown : all;
  return {
    selection,
    summary: (shown < whole ? `${number(shown)} of ` : "") + counted(whole, "dataset"),
  };
}
