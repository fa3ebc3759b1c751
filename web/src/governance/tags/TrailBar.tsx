// `trail=ID.column` in the URL shows only the path of the colouring's tag to that place.
import { X } from "lucide-react";
import { useMemo } from "react";
import type { Selection } from "../../graph/selection";
import type { Step } from "../../graph/trail";
import { nameOf, startOf } from "../../model/names";
import { useWorld } from "../../model/world";
import { href, setParams, useRoute } from "../../shell/route";
import { counted } from "../../ui/format";
import { wayTo, type Tagged } from "./places";

export function useTagTrail(given: Selection, tagged: Tagged | undefined): Selection {
  const target = useRoute().params.get("trail");
  return useMemo(() => {
    const trail = tagged && target ? wayTo(tagged, target) : [];
    if (!trail.length) return given;
    return { ...given, ids: new Set(trail.map((step) => step.id)), trail, isTagTrail: true };
  }, [given, tagged, target]);
}

export function TrailBar({ tagged, trail }: { tagged: Tagged; trail?: Step[] }) {
  const { atlas } = useWorld();
  const { id, column } = startOf(useRoute().params.get("trail") ?? "");
  const carrying = new Set(tagged.nodes.map((node) => node.id)).size;
  return (
    <div className="toolbar path-bar">
      <span className="muted">{trail ? "Path of" : "Coloured by"}</span>
      <a className="told-link cut" href={href("governance", "tags", { of: tagged.tag })}>
        {tagged.tag}
      </a>
      <span className="muted grow cut">
        {trail
          ? `to ${nameOf(atlas.datasets.get(id)?.name ?? "", column)}`
          : `in ${counted(carrying, "dataset")} of the space`}
      </span>
      <button
        type="button"
        className="button"
        aria-label={trail ? "Clear the path" : "Clear the colouring"}
        onClick={() => setParams(trail ? { trail: null } : { colour: null, trail: null })}
      >
        <X aria-hidden size={14} />
        Clear
      </button>
    </div>
  );
}
