// The places that carry one tag, and the way by which it got to each.
import type { Answer } from "../../api/types";
import { effectOf } from "../../graph/paths";
import { nameOf } from "../../model/names";
import { rankOf, standingOf, type Standing } from "./standing";

export type Tagged = Answer<"tagged">;

export type Carrier = Tagged["stopped"][number] | Tagged["nodes"][number];
export type Place = Carrier & { standing: Standing };

/** In the order that `parent` counts in. */
export function placesOf({ nodes, possible, stopped }: Tagged): Place[] {
  return [
    ...nodes.map((node): Place => ({ ...node, standing: standingOf(node, true) })),
    ...possible.map((node): Place => ({ ...node, standing: "possible" })),
    ...stopped.map((stop): Place => ({ ...stop, standing: "stopped" })),
  ];
}

/** From where the tag was stated down to `target`, which is an id or `ID.column`. */
export function wayTo(tagged: Tagged, target: string) {
  const places = placesOf(tagged);
  const named = (place: Place) => nameOf(place.id, place.column);
  const strongest = (fits: (place: Place) => boolean) =>
    places.filter(fits).sort((a, b) => rankOf(a.standing) - rankOf(b.standing))[0];
  const way = new Set<Place>();
  let place =
    strongest((each) => named(each) === target) ??
    strongest((each) => named(each).startsWith(`${target}.`));
  for (
    ;
    place && !way.has(place);
    place = "parent" in place ? places[place.parent ?? -1] : undefined
  )
    way.add(place);
  const steps = [...way].reverse().map((each) => ({
    ...each,
    edge: "via" in each ? tagged.edges[each.via ?? -1] : undefined,
  }));
  return steps.map((step, index) => {
    const onward = steps[index + 1]?.edge;
    return { ...step, effect: onward ? effectOf(onward) : "values" };
  });
}
