import { useEffect, useMemo } from "react";
import { queryClient, useAnswer, usePlace } from "../api/hooks";
import { isOffline } from "../api/offline";
import { ApiError } from "../api/transport";
import { RerunDialog } from "../changes/RerunDialog";
import { RollbackDialog } from "../changes/RollbackDialog";
import { UndoDialog } from "../changes/UndoDialog";
import { TagDialog } from "../governance/tags/TagDialog";
import { ImpactDialog } from "../impact/ImpactDialog";
import { atlasOf } from "../model/atlas";
import { IN_THE_PAST, statusesOf } from "../model/statuses";
import { WorldContext, type World } from "../model/world";
import { NotifyDialog } from "../monitoring/NotifyDialog";
import { Welcome } from "../pages/Welcome";
import { useMoment } from "../past/moment";
import { TimeBar } from "../past/TimeBar";
import { Failure, Notice, Waiting } from "../ui/Notice";
import { PAGES } from "./pages";
import { useRoute } from "./route";
import { Search } from "./Search";

export function Space() {
  const { world, latest, error } = useLiveWorld();
  const { isSliding } = useMoment();
  return (
    <>
      {isSliding && latest !== undefined && <TimeBar latest={latest} />}
      <Content world={world} error={error} />
    </>
  );
}

function Content({ world, error }: { world: World | undefined; error: Error | null }) {
  const { page, id, params } = useRoute();
  const { isSliding } = useMoment();
  const isNew = error instanceof ApiError && error.refusal.error === "empty-space";
  const isEmpty = world ? !world.atlas.datasets.size && !world.atlas.jobs.size : isNew;
  const found = PAGES.find((each) => each.path === page);
  if (isEmpty && !isSliding && !found?.standsAlone) return <Welcome />;
  const Shown = id ? found?.One : found?.All;
  if (!world && !found?.standsAlone) return error ? <Failure error={error} /> : <Waiting />;
  const content = (
    <>
      {error && world && (
        <div className="banner" role="status">
          {error.message} What you see may be out of date.
        </div>
      )}
      {Shown ? <Shown key={id} id={id} /> : <Notice title="There is no such page" />}
      {params.has("impact") && <ImpactDialog />}
      {!isOffline && params.has("rollback") && (
        <RollbackDialog key={`rollback ${params.getAll("rollback")}`} />
      )}
      {!isOffline && params.has("undo") && <UndoDialog key={`undo ${params.get("undo")}`} />}
      {!isOffline && params.has("rerun") && <RerunDialog key={`rerun ${params.get("rerun")}`} />}
      {!isOffline && params.has("notify") && (
        <NotifyDialog key={`notify ${params.get("notify")}`} />
      )}
      {params.has("tags") && <TagDialog key={`tags ${params.get("tags")}`} />}
      {params.has("search") && <Search />}
    </>
  );
  return world ? <WorldContext value={world}>{content}</WorldContext> : content;
}

/** Only the runs are asked for again and again. They tell when all else is out of date. */
function useLiveWorld() {
  const { space, revision: at } = usePlace();
  const activity = useAnswer("activity", { revision: undefined }, { live: true });
  const overview = useAnswer("overview", {}, { steady: true });
  const jobs = useAnswer("jobs", {}, { steady: true });
  const atlas = useMemo(
    () => overview.data && jobs.data && atlasOf(overview.data, jobs.data.jobs),
    [overview.data, jobs.data],
  );
  const running = activity.data?.jobs;
  const revision = activity.data?.revision;
  const hasFailed = overview.isError || jobs.isError;
  const isBehind =
    revision !== undefined &&
    at === undefined &&
    !overview.isPlaceholderData &&
    (hasFailed ||
      (atlas &&
        (revision > (overview.data?.revision ?? 0) ||
          running?.some((each) => !atlas.jobs.has(each.job)))));
  const checkedAt = isBehind ? activity.dataUpdatedAt : 0;
  useEffect(() => {
    if (!checkedAt) return;
    const others = {
      queryKey: [space],
      predicate: (query: { queryKey: readonly unknown[] }) => query.queryKey[1] !== "activity",
    };
    void queryClient.invalidateQueries(others, { cancelRefetch: false });
  }, [checkedAt, space]);
  const shown = overview.data?.revision;
  const world = useMemo(() => {
    if (!atlas || !running) return undefined;
    const statuses = at === undefined || at === revision ? statusesOf(atlas, running) : IN_THE_PAST;
    return { atlas, statuses, revision: shown };
  }, [atlas, running, at, revision, shown]);
  return { world, latest: revision, error: activity.error ?? overview.error ?? jobs.error };
}
