import { useAnswer } from "../../api/hooks";
import type { Answer } from "../../api/types";
import { CompareButton, RunComparison } from "../../monitoring/RunComparison";
import { href } from "../../shell/route";
import { countCell, durationCell } from "../../ui/cells";
import { bytes, counted, moment } from "../../ui/format";
import { Grid, type GridColumn } from "../../ui/Grid";
import { DatasetLink, JobLink } from "../../ui/links";
import { Loaded } from "../../ui/Notice";
import { Facts, Page } from "../../ui/Page";
import { Section } from "../../ui/Section";
import { Some } from "../../ui/Some";
import { Sql } from "../../ui/Sql";
import { Chip, StateChip } from "../../ui/states";
import { Checks } from "./Checks";
import { jobIdOf } from "./naming";
import { RunFigures } from "./RunFigures";
import { Steps } from "./Steps";
import "./runs.css";

type Details = Answer<"run">;

const WINDOW_COLUMNS: GridColumn<Details["windows"][number]>[] = [
  { title: "Ended", cell: (each) => moment(each.end) },
  { title: "Length", isNumber: true, cell: (each) => durationCell(each.seconds) },
  { title: "Records in", isNumber: true, cell: (each) => countCell(each.rows_in) },
  { title: "Records out", isNumber: true, cell: (each) => countCell(each.rows_out) },
];

export function RunPage({ id }: { id: string }) {
  const answer = useAnswer("run", { run_id: id }, { live: true });
  return <Loaded answer={answer}>{(details) => <Shown {...details} />}</Loaded>;
}

function Shown(details: Details) {
  const { run, steps, checks, windows, sql, warnings } = details;
  const marks = (
    <>
      <StateChip state={run.state} />
      {details.streaming && <Chip>Streaming</Chip>}
      {run.time && <span className="muted">Run of {moment(run.time)}</span>}
    </>
  );
  return (
    <Page title={run.job} marks={marks} actions={<CompareButton />}>
      <div className="page-body">
        {(details.error || details.stack_trace) && <RunError {...details} />}
        <RunComparison run={run} />
        <RunFigures {...details} />
        <div className="panels even">
          <About {...details} />
          {details.inputs.length + details.outputs.length > 0 && (
            <Section title="Datasets">
              <Datasets title="Inputs" datasets={details.inputs} />
              <Datasets title="Outputs" datasets={details.outputs} />
            </Section>
          )}
        </div>
        {steps.length > 0 && <Steps {...details} />}
        {checks.length > 0 && <Checks checks={checks} />}
        {windows.length > 0 && (
          <Section title="Windows" count={windows.length} isBare>
            <Grid label="Windows" rows={windows} columns={WINDOW_COLUMNS} maxHeight={420} />
          </Section>
        )}
        {sql && (
          <Section title="SQL">
            <Sql text={sql} />
          </Section>
        )}
        {warnings.length > 0 && (
          <Section title="Warnings" count={warnings.length}>
            <Some of={warnings}>{(warning) => warning}</Some>
          </Section>
        )}
      </div>
    </Page>
  );
}

function RunError({ error, stack_trace }: Details) {
  return (
    <section className="titled panel run-error" aria-label="Error">
      <h2>Error</h2>
      <pre tabIndex={0}>{error}</pre>
      {stack_trace && (
        <details>
          <summary>Stack trace</summary>
          <pre tabIndex={0}>{stack_trace}</pre>
        </details>
      )}
    </section>
  );
}

function About({ run, parent, ...details }: Details) {
  const planned = details.scheduled_for;
  return (
    <Section title="About">
      <Facts
        of={{
          Job: <JobLink id={jobIdOf(run)} name={run.job} />,
          "Part of": parent && (
            <a className="plain-link" href={href("runs", parent.run_id)}>
              {parent.job}
            </a>
          ),
          Started: run.started ? moment(run.started) : "Not reported",
          Ended: run.ended && moment(run.ended),
          Schedule: details.schedule && <code>{details.schedule}</code>,
          "Scheduled for": planned && (Date.parse(planned) ? moment(planned) : planned),
          "Waits for": details.waits_for.join(", "),
          Query: details.external_query,
          Tags: details.tags.join(", "),
          "Run id": <code>{run.run_id}</code>,
        }}
      />
    </Section>
  );
}

function volumeOf({ rows, bytes: size, files }: Details["inputs"][number]) {
  const parts = [
    rows !== null && counted(rows, "record"),
    size !== null && bytes(size),
    files !== null && counted(files, "file"),
  ];
  return parts.filter(Boolean).join(" · ");
}

function Datasets({ title, datasets }: { title: string; datasets: Details["inputs"] }) {
  if (!datasets.length) return null;
  return (
    <div className="titled">
      <h3>{title}</h3>
      <Some of={datasets}>
        {(each) => (
          <>
            <DatasetLink id={each.dataset} name={each.name} />
            <span className="muted line-end">{volumeOf(each)}</span>
          </>
        )}
      </Some>
    </div>
  );
}
