// `colour=tag:pii` in the URL colours the graph by that tag.
import { useMemo } from "react";
import { useAnswer } from "../../api/hooks";
import type { Paint } from "../../graph/colouring";
import { useRoute } from "../../shell/route";
import { placesOf } from "./places";
import { rankOf, STANDINGS, useIsGoverned, type Standing } from "./standing";

const PREFIX = "tag:";

export interface TagColouring {
  tag: string;
  /** By a dataset's id: the strongest of its own and its columns'. */
  standings: Map<string, Standing>;
}

export const colourSetting = (tag: string) => `${PREFIX}${tag}`;

export function useColouringTag() {
  const setting = useRoute().params.get("colour");
  return useIsGoverned() && setting?.startsWith(PREFIX) ? setting.slice(PREFIX.length) : "";
}

export function useTagColouring() {
  const tag = useColouringTag();
  const { data: tagged, error, isLoading } = useAnswer("tagged", { tag }, { enabled: tag !== "" });
  const colouring = useMemo((): TagColouring | undefined => {
    if (!tag) return undefined;
    const places = tagged ? placesOf(tagged) : [];
    places.sort((a, b) => rankOf(b.standing) - rankOf(a.standing));
    return { tag, standings: new Map(places.map((each) => [each.id, each.standing])) };
  }, [tag, tagged]);
  return { colouring, tagged, error, isWaiting: isLoading };
}

export function tagPaint(ids: string[], { standings }: TagColouring): Paint | undefined {
  const [standing] = ids
    .flatMap((id) => standings.get(id) ?? [])
    .sort((a, b) => rankOf(a) - rankOf(b));
  if (!standing) return undefined;
  const { colour, label } = STANDINGS[standing];
  return { colour, label, standing, rank: rankOf(standing) };
}
