import { Waypoints } from "lucide-react";
import { useAnswer } from "../../api/hooks";
import { isOffline } from "../../api/offline";
import type { Answer, Job } from "../../api/types";
import { RerunButton } from "../../changes/RerunDialog";
import { ImpactButton } from "../../impact/ImpactButton";
import { useWorld } from "../../model/world";
import { Durations } from "../../monitoring/Durations";
import { Slas } from "../../monitoring/Slas";
import { href } from "../../shell/route";
import { KindIcon } from "../../ui/kinds";
import { DatasetLink, JobLink } from "../../ui/links";
import { Failure, Waiting } from "../../ui/Notice";
import { Facts, Page } from "../../ui/Page";
import { Section } from "../../ui/Section";
import { Some } from "../../ui/Some";
import { Sql } from "../../ui/Sql";
import { StateChip } from "../../ui/states";
import { DurationChart } from "./DurationChart";
import { JobsGrid, kindOf } from "./JobsGrid";
import { LastRun } from "./LastRun";
import { scheduleOf, taskName } from "./naming";
import { RunsGrid } from "./RunsGrid";
import "./runs.css";

export function JobPage({ id }: { id: string }) {
  const listed = useWorld().atlas.jobs.get(id);
  const isScanned = listed?.namespace === null;
  const answer = useAnswer("job", { name: id }, { live: true, enabled: !isScanned });
  const details = answer.data;
  const job = details?.job ?? listed;
  if (!job) return answer.error ? <Failure error={answer.error} /> : <Waiting />;
  if (!isScanned && answer.isPending) return <Waiting />;
  const hasDurations = (details?.runs.filter((run) => run.duration).length ?? 0) > 1;
  return (
    <Page
      title={job.name}
      icon={<KindIcon kind={details?.children.length ? "pipeline" : "job"} size={20} />}
      marks={<StateChip state={job.state} />}
      actions={listed && <Actions id={id} />}
    >
      <div className="page-body">
        <div className="panels even">
          <About job={job} code={details?.code} />
          {details && hasDurations && <DurationChart runs={details.runs} />}
        </div>
        {!isOffline && <Slas concerns={(sla) => sla.job === job.name} isOptional />}
        {!isOffline && hasDurations && <Durations key={job.last_run?.ended} id={id} />}
        {job.inputs.length + job.outputs.length > 0 && (
          <div className="panels even">
            <Datasets title="Inputs" ids={job.input_ids} names={job.inputs} />
            <Datasets title="Outputs" ids={job.output_ids} names={job.outputs} />
          </div>
        )}
        {details && <Reported {...details} />}
      </div>
    </Page>
  );
}

function Actions({ id }: { id: string }) {
  return (
    <div className="row">
      <a className="button" href={href("lineage", "", { job: id })}>
        <Waypoints aria-hidden size={14} />
        View in graph
      </a>
      <RerunButton of={id} />
      <ImpactButton of={id} isPrimary />
    </div>
  );
}

function About({ job, code }: { job: Job; code?: string | null }) {
  return (
    <Section title="About">
      {job.description && <p>{job.description}</p>}
      <Facts
        of={{
          Kind: kindOf(job),
          Namespace: job.namespace,
          "Found by": job.namespace === null && "A scan of its code",
          "Part of": job.parent_id && <JobLink id={job.parent_id} name={job.parent ?? ""} />,
          Schedule: job.schedule ? <code>{job.schedule}</code> : scheduleOf(job),
          "Last run": job.last_run && <LastRun run={job.last_run} />,
          Owners: job.owners.join(", "),
          Tags: job.tags.join(", "),
          Code: code,
        }}
      />
    </Section>
  );
}

function Datasets({ title, ids, names }: { title: string; ids: string[]; names: string[] }) {
  return (
    <Section title={title} count={ids.length}>
      {ids.length ? (
        <Some of={ids}>{(id) => <DatasetLink id={id} name={names[ids.indexOf(id)]} />}</Some>
      ) : (
        <p className="muted">None is known.</p>
      )}
    </Section>
  );
}

function Reported({ job, children, runs, sql }: Answer<"job">) {
  const all = (
    <a className="plain-link" href={href("runs", "", { job: job.id })}>
      All runs
    </a>
  );
  return (
    <>
      {children.length > 0 && (
        <Section title="Tasks" count={children.length} isBare>
          <JobsGrid
            label="Tasks"
            rows={children.map((task) => ({ job: task }))}
            name={(row) => <JobLink id={row.job.id} name={taskName(row.job.name, job.name)} />}
            maxHeight={600}
          />
        </Section>
      )}
      {sql && (
        <Section title="SQL">
          <Sql text={sql} />
        </Section>
      )}
      {runs.length > 0 && (
        <Section title="Recent runs" note={all} isBare>
          <RunsGrid runs={runs} ofOneJob />
        </Section>
      )}
    </>
  );
}
