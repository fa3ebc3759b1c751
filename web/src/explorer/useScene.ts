// From a selection and the URL's settings to a scene.
import { useMemo } from "react";
import { useRowTags } from "../governance/tags/useRowTags";
import type { Grouping } from "../graph/groups";
import { withColumns, withPath } from "../graph/paths";
import type { Selection } from "../graph/selection";
import { MOST_CARDS, stage } from "../graph/staging";
import { withTrail } from "../graph/trail";
import { useWorld } from "../model/world";
import { useMoment } from "../past/moment";
import { useRoute } from "../shell/route";
import { useColumns, usePath } from "./details";

// In a larger graph a path's cards would lie screens apart, so the others are left out.
const MOST_AROUND_A_PATH = 30;
const SHAPING = ["group", "jobs", "job", "hide", "toggled", "more", "rows"];

export function useScene(given: Selection) {
  const { atlas } = useWorld();
  const { params } = useRoute();
  const { isSliding } = useMoment();
  const { path, error, isWaiting } = usePath(params.get("column"), !params.has("rows"));
  const gaps = [...(path?.ids ?? [])].filter((id) => atlas.datasets.get(id)?.partial).slice(0, 20);
  const { columns, isPending } = useColumns(
    [...new Set([...params.getAll("open"), ...gaps])].filter(
      (id) => atlas.datasets.has(id) && atlas.datasets.get(id)?.change !== "removed",
    ),
  );
  // As text, so that choosing a card or a wire does not stage everything again.
  const shaping = new URLSearchParams(
    [...params].filter(([name]) => SHAPING.includes(name)),
  ).toString();

  const [selection, staged] = useMemo(() => {
    const settings = new URLSearchParams(shaping);
    const hidden = settings.getAll("hide");
    const onPath = [...(path?.ids ?? [])];
    const isCrowded = path?.start && new Set([...given.ids, ...onPath]).size > MOST_AROUND_A_PATH;
    const others = isCrowded ? [] : [...given.ids];
    const kept = others.filter(
      (id) => id === given.focus || !hidden.includes(atlas.datasets.get(id)?.kind ?? ""),
    );
    const chosen = { ...given, ids: new Set([...kept, ...onPath]) };
    const scene = stage(atlas, chosen, {
      grouping: (path?.start ? null : (settings.get("group") as Grouping | null)) ?? "none",
      withJobs: !path?.start && (settings.has("jobs") || settings.has("job")),
      toggled: settings.getAll("toggled"),
      revealed: settings.getAll("more"),
      pinned: new Set([...onPath.slice(0, MOST_CARDS / 2), ...(given.focus ? [given.focus] : [])]),
    });
    if (settings.has("rows"))
      scene.wires = scene.wires.filter(
        (wire) => wire.effect !== "rows" && wire.effect !== "mention",
      );
    const lit = path
      ? withPath(scene, path)
      : given.trail
        ? withTrail(scene, given.trail, given.isTagTrail)
        : scene;
    return [chosen, lit] as const;
  }, [atlas, given, path, shaping]);

  const scene = useRowTags(useMemo(() => withColumns(staged, columns), [staged, columns]));
  return { scene, selection, path, error, isWaiting: isWaiting || (isSliding && isPending) };
}
