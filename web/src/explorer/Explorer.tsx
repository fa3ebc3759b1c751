import { ChartGantt, ListTree, Rows3, Waypoints } from "lucide-react";
import { useMemo, useRef, useState, type ReactNode } from "react";
import { useTagColouring } from "../governance/tags/colouring";
import { TrailBar, useTagTrail } from "../governance/tags/TrailBar";
import type { Direction } from "../graph/arrange";
import { Canvas } from "../graph/Canvas";
import { ActionsContext } from "../graph/CardNode";
import type { Colouring } from "../graph/colouring";
import { drawn, type Drawing } from "../graph/drawing";
import type { Selection } from "../graph/selection";
import { useArrangement } from "../graph/useArrangement";
import { useDragged } from "../graph/useDragged";
import { IN_THE_PAST } from "../model/statuses";
import { useWorld } from "../model/world";
import { useMoment } from "../past/moment";
import { setParams, useRoute } from "../shell/route";
import { Failure, Notice, Waiting } from "../ui/Notice";
import { Segmented } from "../ui/Segmented";
import { Chip } from "../ui/states";
import { Connections, connectionsOf } from "../views/Connections";
import { Timeline } from "../views/Timeline";
import { Tree } from "../views/Tree";
import { usePasted } from "./details";
import { DisplayMenu } from "./DisplayMenu";
import { ExportMenu } from "./ExportMenu";
import { Inspector } from "./Inspector";
import { PathBar } from "./PathBar";
import { useActions } from "./useActions";
import { useScene } from "./useScene";
import "./explorer.css";

const VIEWS = [
  ["graph", "Graph", Waypoints],
  ["table", "Table", Rows3],
  ["tree", "Tree", ListTree],
  ["timeline", "Timeline", ChartGantt],
] as const;
const PLAIN_COLOURINGS = ["status", "duration", "category"] as const;
// A change to one of these moves a few cards, and the viewport stays.
const LOCAL_SETTINGS = [
  "node",
  "edge",
  "open",
  "expand",
  "more",
  "toggled",
  "colour",
  "search",
  "impact",
  "drop",
  "adding",
  "at",
  "against",
  "rerun",
  "notify",
  "tags",
  "which",
];
// While only these change, the time slider keeps each card in its place.
const UNSHAPING = [
  "at",
  "against",
  "node",
  "edge",
  "colour",
  "search",
  "impact",
  "drop",
  "rerun",
  "tags",
  "which",
];

interface Props {
  selection: Selection;
  /** Names exported files, and the view whose dragged cards are remembered. */
  name: string;
  tools?: ReactNode;
}

/** A selection of datasets in any of the four views. */
export function Explorer({ selection: given, name, tools }: Props) {
  const world = useWorld();
  const { space, params } = useRoute();
  const { isSliding } = useMoment();
  const isPasted = usePasted() !== null;
  const hasRuns = !isPasted && world.statuses !== IN_THE_PAST;
  const asked = params.get("view") ?? "graph";
  const view = asked === "timeline" && !hasRuns ? "graph" : asked;
  const direction: Direction = params.get("direction") === "TB" ? "TB" : "LR";
  const tagging = useTagColouring();
  const colouring: Colouring =
    tagging.colouring ??
    PLAIN_COLOURINGS.find((each) => each === params.get("colour")) ??
    (world.statuses.runs.size && !isSliding ? "status" : "category");
  const trailed = useTagTrail(given, tagging.tagged);
  const { scene, selection, path, error, isWaiting } = useScene(trailed);
  const anchor = useRef<string>(null);
  const actions = useActions(anchor);
  const without = (names: string[]) => [...params].filter(([key]) => !names.includes(key)).join();
  const { layout, room } = useArrangement(scene, direction, isSliding ? without(UNSHAPING) : null);
  const dragged = useDragged(
    [space, name, direction, params.get("group"), params.get("column")].join(" "),
  );

  const subject = `${without(LOCAL_SETTINGS)} ${room}`;
  const isSettled =
    !isWaiting &&
    !world.large?.isLoading &&
    !(tagging.isWaiting && params.has("trail")) &&
    !layout.isPlaceholderData;
  const fresh = useMemo(
    () =>
      isSettled && layout.data
        ? { drawing: drawn(scene, layout.data, dragged.places, direction), subject }
        : undefined,
    [isSettled, scene, layout.data, dragged.places, direction, subject],
  );
  // The last drawing stays until the next is laid out.
  const [shown, setShown] = useState<{ drawing: Drawing; subject: string }>();
  if (fresh && fresh !== shown) setShown(fresh);

  const connections = () => connectionsOf(world.atlas, selection, path, !params.has("rows"));

  function content() {
    const failure = error ?? layout.error ?? tagging.error;
    if (failure) return <Failure error={failure} />;
    if (!selection.ids.size)
      return <Notice title="Nothing to show">No dataset passes the filters.</Notice>;
    if (view === "table") return <Connections rows={connections()} />;
    if (view === "tree") return <Tree selection={selection} />;
    if (view === "timeline") return <Timeline ids={[...selection.ids]} />;
    if (!shown) return <Waiting />;
    return (
      <Canvas
        {...shown}
        {...{ direction, colouring, dragged, anchor }}
        focus={given.focus}
        start={path?.start}
      />
    );
  }

  const views = VIEWS.filter(([key]) => hasRuns || key !== "timeline");
  return (
    <div className="explorer" aria-busy={!isSettled || layout.isPending}>
      <div className="toolbar">
        <Segmented
          label="View"
          value={view}
          options={views.map(
            ([key, label, Icon]) =>
              [
                key,
                <>
                  <Icon aria-hidden size={14} />
                  {label}
                </>,
              ] as const,
          )}
          onChange={(value) => setParams({ view: value === "graph" ? null : value })}
        />
        {tools}
        {world.large?.isCut && <Chip colour="orange">Only the nearest are shown</Chip>}
        <span className="grow" />
        <DisplayMenu {...{ direction, colouring }} selection={given} />
        <ExportMenu {...{ name, colouring, connections }} drawing={shown?.drawing} />
      </div>
      {params.has("column") && <PathBar path={path} />}
      {tagging.tagged && (
        <TrailBar tagged={tagging.tagged} trail={trailed.isTagTrail ? trailed.trail : undefined} />
      )}
      <div className="explorer-body">
        <div className="explorer-view">
          <ActionsContext value={actions}>{content()}</ActionsContext>
        </div>
        <Inspector scene={scene} />
      </div>
    </div>
  );
}
