import { X } from "lucide-react";
import { PlaceContext, usePlace } from "../api/hooks";
import type { Scene, Wire } from "../graph/scene";
import type { Atlas } from "../model/atlas";
import { useWorld } from "../model/world";
import { setParams, useRoute } from "../shell/route";
import { CardPanel } from "./CardPanel";
import { GroupPanel } from "./GroupPanel";
import { WirePanel } from "./WirePanel";

/** It sits beside the graph, and so never covers a card. */
export function Inspector({ scene }: { scene: Scene }) {
  const { atlas } = useWorld();
  const { params } = useRoute();
  const card = scene.cards.find((each) => each.id === params.get("node"));
  const wire =
    scene.wires.find((each) => each.id === params.get("edge")) ??
    undrawn(atlas, params.get("edge") ?? "");
  const place = usePlace();
  if (!card && !wire) return null;
  const group = atlas.datasets.get(wire?.source ?? card?.id ?? "");
  // The evidence for a wire that was removed is in the revision that has it.
  const revision = wire?.links.length === 1 ? wire.links[0]?.lastSeen : undefined;
  return (
    <aside className="inspector" aria-label="Details">
      <button
        type="button"
        className="button quiet icon close"
        aria-label="Close details"
        onClick={() => setParams({ node: null, edge: null })}
      >
        <X aria-hidden size={16} />
      </button>
      <PlaceContext value={revision === undefined ? place : { ...place, revision, canEdit: false }}>
        {group?.range ? (
          <GroupPanel group={group} wire={wire} />
        ) : wire ? (
          <WirePanel key={wire.id} wire={wire} />
        ) : (
          card && <CardPanel card={card} />
        )}
      </PlaceContext>
    </aside>
  );
}

function undrawn(atlas: Atlas, id: string): Wire | undefined {
  const [source = "", target = ""] = id.split(" > ");
  const link = atlas.links.down.get(source)?.find((each) => each.target === target);
  return link && { id, source, target, effect: link.effect, links: [link], edges: [] };
}
