import { useAnswer, usePlace } from "../../api/hooks";
import { isOffline } from "../../api/offline";
import { HistoryTab } from "../../changes/HistoryTab";
import { RerunButton } from "../../changes/RerunDialog";
import { Similar } from "../../changes/Similar";
import { ReportsMenu } from "../../governance/reports/ReportsMenu";
import { MarkChips } from "../../governance/trust/marks";
import { TrustTab } from "../../governance/trust/TrustTab";
import { ImpactButton } from "../../impact/ImpactButton";
import { ID } from "../../model/names";
import { stateOf } from "../../model/statuses";
import { useWorld } from "../../model/world";
import { FlagChip } from "../../monitoring/badges";
import { NotifyButton } from "../../monitoring/NotifyDialog";
import { WhyButton } from "../../monitoring/pieces";
import { QualityTab } from "../../monitoring/QualityTab";
import { Compared } from "../../past/Compared";
import { useMoment } from "../../past/moment";
import { TimeButton } from "../../past/TimeBar";
import { href, useRoute } from "../../shell/route";
import { spoken } from "../../ui/format";
import { KindIcon } from "../../ui/kinds";
import { Loaded, Notice, Waiting } from "../../ui/Notice";
import { Page } from "../../ui/Page";
import { Chip, StateChip } from "../../ui/states";
import { Definition } from "../../virtual/dataset/Definition";
import { RowsTab } from "../../virtual/dataset/RowsTab";
import { SharingTab } from "../../virtual/dataset/SharingTab";
import { VirtualChips, VirtualMenu } from "../../virtual/dataset/VirtualMenu";
import { isVirtual, useReadable } from "../../virtual/tables";
import { DatasetRuns } from "../runs/DatasetRuns";
import { UsageTab } from "../usage/UsageTab";
import { ColumnsTab } from "./ColumnsTab";
import { LineageTab } from "./LineageTab";
import { OverviewTab } from "./OverviewTab";

const TABS = [
  "overview",
  "columns",
  "rows",
  "sharing",
  "trust",
  "quality",
  "runs",
  "usage",
  "lineage",
  "history",
  "similar",
];
const NEEDING_A_SERVER = ["rows", "sharing", "trust", "quality", "usage", "history", "similar"];
const ONLY_NOW = ["rows", "sharing", "quality", "runs", "usage", "similar"];

/** `id` may also be a name, or an id from before a merge. */
export function DatasetPage({ id: given }: { id: string }) {
  const { atlas, statuses, revision: drawn, large } = useWorld();
  const { revision } = usePlace();
  const { isSliding } = useMoment();
  const hidden = isOffline ? NEEDING_A_SERVER : revision === undefined ? [] : ONLY_NOW;
  const asked = useRoute().params.get("tab");
  // The time slider passes revisions that lack it, and the server need not be asked about those.
  const isAbsent = isSliding && ID.test(given) && !atlas.datasets.has(given);
  const query = { name: given, revision: revision === undefined ? undefined : drawn };
  const answer = useAnswer("show", query, { steady: true, enabled: !isAbsent });
  const { table, isLoading } = useReadable(answer.data?.dataset);
  const isOwn = answer.data !== undefined && isVirtual(answer.data.dataset);
  const lacking = [...hidden, !table && "rows", !isOwn && "sharing"];
  const tabs = TABS.filter((each) => !lacking.includes(each));
  const tab = tabs.find((each) => each === asked) ?? "overview";
  if (asked === "rows" && isLoading) return <Waiting />;
  if (isAbsent && (large?.isLoading || drawn !== (revision ?? drawn))) return <Waiting />;
  if (isAbsent) return <Notice title="This revision does not have the dataset" />;
  return (
    <Loaded answer={answer}>
      {(details) => {
        const { id, name, kind, icon, partial, stale, attributes } = details.dataset;
        const state = stateOf(atlas, statuses, id);
        const marks = (
          <>
            {isOwn ? <VirtualChips id={id} /> : <Chip>{spoken(kind)}</Chip>}
            {state && <StateChip state={state} />}
            <MarkChips id={id} />
            <FlagChip id={id} />
            {partial && <Chip colour="orange">Partly resolved</Chip>}
            {stale && <Chip colour="orange">From an earlier scan</Chip>}
            {Boolean(attributes.dropped) && <Chip colour="red">No longer exists</Chip>}
          </>
        );
        return (
          <Page
            title={name}
            icon={<KindIcon kind={kind} icon={icon} size={20} />}
            marks={marks}
            actions={
              <>
                <TimeButton />
                {table && <VirtualMenu table={table} />}
                <ReportsMenu id={id} />
                <WhyButton of={id} />
                <NotifyButton of={id} />
                {!isOwn && <RerunButton of={id} />}
                <ImpactButton of={id} isPrimary />
              </>
            }
          >
            <nav className="tabs" aria-label="Tabs">
              {tabs.map((each) => (
                <a
                  key={each}
                  href={href("datasets", id, { tab: each })}
                  aria-current={each === tab ? "page" : undefined}
                >
                  {spoken(each)}
                </a>
              ))}
            </nav>
            {tab === "lineage" ? (
              <Compared>
                <LineageTab id={id} name={name} />
              </Compared>
            ) : (
              <div className="page-body">
                {tab === "columns" ? (
                  <ColumnsTab dataset={details.dataset} />
                ) : tab === "rows" && table ? (
                  <RowsTab table={table} />
                ) : tab === "sharing" ? (
                  <SharingTab id={id} />
                ) : tab === "trust" ? (
                  <TrustTab id={id} />
                ) : tab === "quality" ? (
                  <QualityTab {...details.dataset} />
                ) : tab === "runs" ? (
                  <DatasetRuns id={id} />
                ) : tab === "history" ? (
                  <HistoryTab name={revision === undefined ? id : name} />
                ) : tab === "similar" ? (
                  <Similar to={{ name: id }} />
                ) : tab === "usage" ? (
                  <UsageTab id={id} columns={details.dataset.columns.map((each) => each.name)} />
                ) : (
                  <>
                    {isOwn && !isOffline && revision === undefined && <Definition id={id} />}
                    <OverviewTab details={details} />
                  </>
                )}
              </div>
            )}
          </Page>
        );
      }}
    </Loaded>
  );
}
