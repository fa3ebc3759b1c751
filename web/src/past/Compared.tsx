import { useMemo, useState, type ReactNode } from "react";
import { useAnswer } from "../api/hooks";
import type { Answer, Dependency, Outline } from "../api/types";
import { atlasOf, type Atlas } from "../model/atlas";
import { partsNaming, useGathered } from "../model/gathering";
import { useWorld, WorldContext } from "../model/world";
import { Failure } from "../ui/Notice";
import { useMoment } from "./moment";

const pairOf = ({ source, target }: Dependency) => `${source} > ${target}`;

/** What either of the two has, with all that only one has marked. */
function merged(atlas: Atlas, base: Answer<"overview">): Atlas {
  const lastSeen = base.revision;
  const before = new Map(base.datasets.map((each) => [each.id, each]));
  const marked = (each: Outline): Outline => {
    const was = before.get(each.id);
    if (was?.dropped === each.dropped || (!was && each.dropped)) return each;
    return each.dropped ? { ...each, change: "removed", lastSeen } : { ...each, change: "added" };
  };
  const datasets = [
    ...[...atlas.datasets.values()].map(marked),
    ...base.datasets
      .filter((each) => !atlas.datasets.has(each.id))
      .map((each): Outline => ({ ...each, change: "removed", lastSeen })),
  ];
  const had = new Set(base.dependencies.map(pairOf));
  const has = new Set(atlas.dependencies.map(pairOf));
  const dependencies = [
    ...atlas.dependencies.map((each): Dependency =>
      had.has(pairOf(each)) ? each : { ...each, change: "added" },
    ),
    ...base.dependencies
      .filter((each) => !has.has(pairOf(each)))
      .map((each): Dependency => ({ ...each, change: "removed", lastSeen })),
  ];
  const icons = { ...base.icons, ...Object.fromEntries(atlas.icons) };
  return atlasOf({ datasets, dependencies, icons }, [...atlas.jobs.values()]);
}

/** Of a large space, the same parts, and every dataset that is loaded now. */
function useBase(revision: number, enabled: boolean) {
  const { atlas, large } = useWorld();
  const parts =
    large && enabled ? [...large.parts, ...partsNaming([...atlas.datasets.keys()])] : [];
  const some = useGathered(parts, revision, parts.length > 0);
  const whole = useAnswer("overview", { revision }, { enabled: enabled && !large });
  return large
    ? { data: some.isPlaceholderData ? undefined : some.data, error: some.error }
    : whole;
}

/** While the time slider is open, the graph in here also has what was removed. */
export function Compared({ children }: { children: ReactNode }) {
  const world = useWorld();
  const { against, isSliding } = useMoment();
  const revision = against ?? Math.max((world.revision ?? 0) - 1, 0);
  const { data, error } = useBase(revision, isSliding);
  const base = isSliding ? data : undefined;
  const seeking = world.large?.seeking;
  const atlas = useMemo(() => {
    const both = base && merged(world.atlas, base);
    return both && seeking ? seeking(both) : both;
  }, [world.atlas, base, seeking]);
  const fresh = useMemo(() => atlas && { ...world, atlas }, [world, atlas]);
  // The last comparison stays until the next has both of its sides.
  const [last, setLast] = useState(fresh);
  if (fresh !== last && (fresh || !isSliding)) setLast(fresh);
  if (isSliding && error) return <Failure error={error} />;
  return <WorldContext value={fresh ?? last ?? world}>{children}</WorldContext>;
}
