import { useEffect, useMemo } from "react";
import { LIVE_MS, queryClient, useAnswer, usePlace } from "../api/hooks";
import { useRoute } from "../shell/route";
import { atlasOf } from "./atlas";
import { partsAt, useGathered, useSought } from "./gathering";
import { IN_THE_PAST, statusesOf } from "./statuses";
import type { World } from "./world";

/** A space with more datasets is large. */
const WHOLE_UP_TO = 6_000;
/** Keeps a tab's share of the server about the same, however many jobs there are. */
const REST_MS_A_JOB = 3;
const PAGES_OF_JOBS = ["jobs", "runs"];

export const useActivity = (live = false) =>
  useAnswer(
    "activity",
    { revision: undefined, whole_up_to: WHOLE_UP_TO },
    { live, everyMs: (last) => Math.max(LIVE_MS, REST_MS_A_JOB * (last?.jobs.length ?? 0)) },
  );

/** Only the runs are asked for again and again. They tell when all else is out of date. */
export function useLiveWorld() {
  const { space, revision: at } = usePlace();
  const activity = useActivity(true);
  const { jobs: running, revision, large: isLarge } = activity.data ?? {};
  const { atlas, graph, jobs, large } = useAtlas(isLarge);
  const isBehind =
    revision !== undefined &&
    at === undefined &&
    !graph.isPlaceholderData &&
    (graph.isError ||
      jobs.isError ||
      (atlas &&
        (revision > (graph.data?.revision ?? 0) ||
          (jobs.isEnabled && running?.some((each) => !atlas.jobs.has(each.job))))));
  const checkedAt = isBehind ? activity.dataUpdatedAt : 0;
  useEffect(() => {
    if (!checkedAt) return;
    const others = {
      queryKey: [space],
      predicate: (query: { queryKey: readonly unknown[] }) => query.queryKey[1] !== "activity",
    };
    void queryClient.invalidateQueries(others, { cancelRefetch: false });
  }, [checkedAt, space]);
  const shown = graph.data?.revision;
  const world = useMemo((): World | undefined => {
    if (!atlas || !running) return undefined;
    const isNow = at === undefined || at === revision;
    const statuses = isNow ? statusesOf(atlas, running, Boolean(large)) : IN_THE_PAST;
    return { atlas, statuses, revision: shown, large };
  }, [atlas, running, at, revision, shown, large]);
  return { world, latest: revision, error: activity.error ?? graph.error ?? jobs.error };
}

function useAtlas(isLarge: boolean | undefined) {
  const route = useRoute();
  const sought = useSought(`${route.space} ${route.page} ${route.id}`);
  const listed = JSON.stringify([...partsAt(route), ...sought.parts]);
  const parts = useMemo(() => JSON.parse(listed) as ReturnType<typeof partsAt>, [listed]);
  const gathered = useGathered(parts, usePlace().revision, isLarge === true);
  const overview = useAnswer("overview", {}, { steady: true, enabled: isLarge === false });
  const isAboutJobs = PAGES_OF_JOBS.includes(route.page) || route.params.has("job");
  const hasAllJobs = isLarge === false || (isLarge === true && isAboutJobs);
  const jobs = useAnswer("jobs", {}, { steady: true, enabled: hasAllJobs });
  const graph = isLarge ? gathered : overview;
  const known = hasAllJobs ? jobs.data?.jobs : gathered.data?.jobs;
  const { seeking } = sought;
  const plain = useMemo(
    () => graph.data && known && atlasOf(graph.data, known),
    [graph.data, known],
  );
  const atlas = useMemo(
    () => (isLarge && plain ? seeking(plain) : plain),
    [isLarge, plain, seeking],
  );
  const [isLoading, isCut] = [gathered.isPlaceholderData, Boolean(gathered.data?.truncated)];
  const large = useMemo(
    () => (isLarge ? { parts, seeking, isLoading, isCut } : undefined),
    [isLarge, parts, seeking, isLoading, isCut],
  );
  return { atlas, graph, jobs, large };
}
