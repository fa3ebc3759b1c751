import { ChevronDown, ChevronRight } from "lucide-react";
import type { Job } from "../../api/types";
import { useWorld } from "../../model/world";
import { href, toggleParam, useRoute } from "../../shell/route";
import { StateFilter, TextFilter } from "../../ui/filters";
import { counted, number } from "../../ui/format";
import { KindIcon } from "../../ui/kinds";
import { Middle } from "../../ui/Middle";
import { Notice } from "../../ui/Notice";
import { Page } from "../../ui/Page";
import { RUN_STATES } from "../../ui/states";
import { jobRows, type JobRow } from "./jobRows";
import { JobsGrid } from "./JobsGrid";
import { taskName } from "./naming";
import "./runs.css";

export function JobsPage() {
  const { atlas } = useWorld();
  return (
    <Page title="Jobs">
      <div className="page-body">
        {atlas.jobs.size ? (
          <JobList />
        ) : (
          <Notice title="No jobs yet">
            Jobs come from OpenLineage events, and from the procedures and scripts that a scan
            finds.
          </Notice>
        )}
      </div>
    </Page>
  );
}

function JobList() {
  const { atlas, statuses } = useWorld();
  const { params } = useRoute();
  const [text, state] = [params.get("find")?.trim().toLowerCase() ?? "", params.get("state")];
  const isFiltered = Boolean(text || state);
  const matches = (job: Job) =>
    (!state || state === (statuses.runs.get(job.id)?.state ?? job.state)) &&
    [job.name, job.namespace, ...job.owners, ...job.tags].join("\n").toLowerCase().includes(text);
  const rows = jobRows(atlas, params.getAll("toggled"), isFiltered ? matches : undefined);
  return (
    <>
      <div className="row wrap">
        <TextFilter label="Filter jobs" />
        <StateFilter states={[...RUN_STATES, "NEW"]} />
        <span className="grow" />
        <span className="muted small">
          {isFiltered && `${number([...atlas.jobs.values()].filter(matches).length)} of `}
          {counted(atlas.jobs.size, "job")}
        </span>
      </div>
      {rows.length ? (
        <JobsGrid label="Jobs" rows={rows} name={(row) => <Name {...row} isFixed={isFiltered} />} />
      ) : (
        <Notice title="No job matches">Try fewer letters, or another state.</Notice>
      )}
    </>
  );
}

function Name({ job, depth, tasks, isOpen, isFixed }: JobRow & { isFixed: boolean }) {
  const Chevron = isOpen ? ChevronDown : ChevronRight;
  return (
    <>
      <span className="twisty" style={{ marginLeft: Math.min(depth, 6) * 20 }}>
        {tasks > 0 && !isFixed && (
          <button
            type="button"
            aria-label={`Tasks of ${job.name}`}
            aria-expanded={isOpen}
            onClick={() => toggleParam("toggled", job.id)}
          >
            <Chevron aria-hidden size={16} />
          </button>
        )}
      </span>
      <a className={depth ? undefined : "strong"} href={href("jobs", job.id)}>
        <KindIcon kind={tasks ? "pipeline" : "job"} size={14} />
        <Middle text={taskName(job.name, depth ? job.parent : null)} />
      </a>
      {tasks > 0 && <span className="muted">{counted(tasks, "task")}</span>}
    </>
  );
}
