import { isOffline } from "../api/offline";
import { ApiError } from "../api/transport";
import { RerunDialog } from "../changes/RerunDialog";
import { RollbackDialog } from "../changes/RollbackDialog";
import { UndoDialog } from "../changes/UndoDialog";
import { TagDialog } from "../governance/tags/TagDialog";
import { ImpactDialog } from "../impact/ImpactDialog";
import { useLiveWorld } from "../model/useLiveWorld";
import { NO_WORLD, WorldContext, type World } from "../model/world";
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
  const isEmpty = world
    ? !world.large && !world.atlas.datasets.size && !world.atlas.jobs.size
    : isNew;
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
  // Always inside it, or a page that stands alone would lose what was typed when the graph arrives.
  return <WorldContext value={world ?? NO_WORLD}>{content}</WorldContext>;
}
