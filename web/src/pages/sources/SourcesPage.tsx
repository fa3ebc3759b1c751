import { RefreshCw } from "lucide-react";
import { useAnswer, useEdit, usePlace } from "../../api/hooks";
import type { Answer } from "../../api/types";
import { cut, NONE } from "../../ui/cells";
import { ago, counted, duration, moment } from "../../ui/format";
import { Grid, type GridColumn } from "../../ui/Grid";
import { Middle } from "../../ui/Middle";
import { Loaded, Notice, Refused } from "../../ui/Notice";
import { Page } from "../../ui/Page";
import { Chip, StateChip } from "../../ui/states";
import { withCode } from "../../ui/withCode";
import "./sources.css";

type Source = Answer<"sources">["sources"][number];

const LATE_MS = 60_000;

export function SourcesPage() {
  const answer = useAnswer("sources", {}, { live: true });
  const failing = answer.data?.sources.filter((each) => faultsOf(each).length).length;
  return (
    <Page title="Sources" marks={failing ? <Chip colour="red">{failing} failing</Chip> : null}>
      <div className="page-body sources">
        <Loaded answer={answer}>
          {({ sources }) => <Sources sources={sources} now={answer.dataUpdatedAt} />}
        </Loaded>
      </div>
    </Page>
  );
}

const faultsOf = (source: Source) =>
  [source.schedule_error, source.last_scan?.error].filter((each) => typeof each === "string");

function Sources({ sources, now }: { sources: Source[]; now: number }) {
  const { canEdit } = usePlace();
  const rescan = useEdit("rescan");
  if (!sources.length) {
    return <Notice title="No sources yet">Scan one, or list it in the server's lineal.yml.</Notice>;
  }
  const button: GridColumn<Source> = {
    title: "Rescan",
    width: "92px",
    cell: ({ name, listed }) =>
      listed && (
        <button
          type="button"
          className="button quiet"
          style={{ padding: "0 4px", outlineOffset: -2 }}
          aria-label={`Scan now: ${name}`}
          onClick={() => rescan.mutate({ source: name })}
        >
          <RefreshCw
            aria-hidden
            size={13}
            className={rescan.isPending && rescan.variables.source === name ? "spinning" : ""}
          />
          Scan now
        </button>
      ),
  };
  const hasButtons = canEdit && sources.some((each) => each.listed);
  return (
    <>
      {rescan.error && <Refused error={rescan.error} />}
      <Grid
        label="Sources"
        rows={sources}
        columns={[...columnsAt(now), ...(hasButtons ? [button] : [])]}
      />
      {sources.flatMap((source) =>
        faultsOf(source).map((fault) => (
          <section key={source.name + fault} className="panel run-error entry">
            <h2>{source.name}</h2>
            <p>{withCode(fault)}</p>
          </section>
        )),
      )}
      <p className="muted small">
        {counted(sources.length, "source")}. The server scans those that its <code>lineal.yml</code>{" "}
        gives a <code>schedule</code>, such as <code>15m</code> or <code>"0 3 * * *"</code>.
      </p>
    </>
  );
}

const columnsAt = (now: number): GridColumn<Source>[] => [
  { title: "Source", width: "minmax(120px, 3fr)", cell: nameCell },
  {
    title: "Kind",
    width: "minmax(0, 100px)",
    cell: ({ kind }) => (kind ? cut(kind) : NONE),
  },
  { title: "State", width: "104px", cell: (source) => stateCell(source, now) },
  {
    title: "Result",
    width: "minmax(0, 2fr)",
    cell: ({ last_scan: last }) => (last?.summary ? cut(last.summary) : NONE),
  },
  {
    title: "Last scan",
    width: "104px",
    cell: ({ last_scan: last }) =>
      last ? <span title={moment(last.started)}>{ago(last.started)}</span> : NONE,
  },
  {
    title: "Duration",
    width: "70px",
    isNumber: true,
    cell: ({ last_scan: last }) => (last ? duration(last.duration) : NONE),
  },
  { title: "Schedule", width: "minmax(0, 110px)", cell: scheduleCell },
  { title: "Next scan", width: "104px", cell: (source) => nextCell(source, now) },
];

function nameCell({ name, location }: Source) {
  if (!location || location === name) return <Middle text={name} />;
  return (
    <span className="cut" title={`${name} ${location}`}>
      {name} <span className="muted">{location}</span>
    </span>
  );
}

function stateCell({ running_since, next_run, last_scan: last, origins }: Source, now: number) {
  if (running_since) return <StateChip state="RUNNING" />;
  if (next_run && Date.parse(next_run) <= now) return <Chip colour="blue">Waiting</Chip>;
  if (last) return <StateChip state={last.ok ? "COMPLETE" : "FAIL"} />;
  return origins ? NONE : <StateChip state="NEW" />;
}

function scheduleCell({ schedule, timezone, schedule_error }: Source) {
  if (!schedule) return NONE;
  return (
    <code
      className={schedule_error ? "cut trouble" : "cut"}
      title={`${schedule} ${timezone ?? ""}`}
    >
      {schedule}
    </code>
  );
}

function nextCell({ next_run, running_since }: Source, now: number) {
  if (running_since) return cut(`began ${ago(running_since)}`);
  if (!next_run) return NONE;
  const wait = Date.parse(next_run) - now;
  const words = wait < -LATE_MS ? "overdue" : wait < LATE_MS ? "within a minute" : ago(next_run);
  return <span title={moment(next_run)}>{words}</span>;
}
