import type { Run } from "../../api/types";
import { href } from "../../shell/route";
import { countCell, durationCell } from "../../ui/cells";
import { moment } from "../../ui/format";
import { Grid, type GridColumn } from "../../ui/Grid";
import { Middle } from "../../ui/Middle";
import { StateChip } from "../../ui/states";

function Remark({ run }: { run: Run }) {
  const failed = run.failed_checks && `${run.failed_checks} of ${run.checks} checks failed`;
  const trouble = run.error || failed;
  if (trouble) {
    return (
      <span className="cut trouble" title={trouble}>
        {trouble}
      </span>
    );
  }
  return <span className="muted">{run.checks ? "No check failed" : ""}</span>;
}

const JOB: GridColumn<Run> = {
  title: "Run of",
  width: "minmax(0, 1.3fr)",
  cell: (run) => (
    <a className="strong" href={href("runs", run.run_id)}>
      <Middle text={run.job} />
    </a>
  ),
};

const DETAILS: GridColumn<Run>[] = [
  { title: "State", width: "104px", cell: (run) => <StateChip state={run.state} /> },
  {
    title: "Started",
    width: "160px",
    cell: (run) => <a href={href("runs", run.run_id)}>{run.time ? moment(run.time) : "Unknown"}</a>,
  },
  { title: "Duration", width: "84px", isNumber: true, cell: (run) => durationCell(run.duration) },
  { title: "Records in", width: "92px", isNumber: true, cell: (run) => countCell(run.rows_in) },
  { title: "Records out", width: "92px", isNumber: true, cell: (run) => countCell(run.rows_out) },
  { title: "Notes", cell: (run) => <Remark run={run} /> },
];

interface Props {
  runs: Run[];
  ofOneJob?: boolean;
}

export function RunsGrid({ runs, ofOneJob }: Props) {
  return <Grid label="Runs" rows={runs} columns={ofOneJob ? DETAILS : [JOB, ...DETAILS]} />;
}
