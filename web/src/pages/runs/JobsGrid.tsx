import type { ReactNode } from "react";
import type { Job } from "../../api/types";
import { useWorld } from "../../model/world";
import { durationCell, NONE } from "../../ui/cells";
import { spoken } from "../../ui/format";
import { Grid } from "../../ui/Grid";
import { Middle } from "../../ui/Middle";
import { StateChip } from "../../ui/states";
import { LastRun } from "./LastRun";
import { scheduleOf } from "./naming";

export const kindOf = (job: Job) => (job.kind === "dag" ? "DAG" : spoken(job.kind));

interface Props<Row> {
  label: string;
  rows: Row[];
  name: (row: Row) => ReactNode;
  maxHeight?: number;
}

export function JobsGrid<Row extends { job: Job }>({ name, ...rest }: Props<Row>) {
  const { statuses } = useWorld();
  const newest = ({ job }: Row) => statuses.runs.get(job.id);
  const schedule = ({ job }: Row) =>
    job.schedule ? (
      <code className="cut" title={job.schedule}>
        {job.schedule}
      </code>
    ) : (
      (scheduleOf(job) ?? NONE)
    );
  return (
    <Grid
      {...rest}
      columns={[
        { title: "Job", width: "minmax(0, 3fr)", cell: name },
        {
          title: "State",
          width: "110px",
          cell: (row) => <StateChip state={newest(row)?.state ?? row.job.state} />,
        },
        { title: "Kind", width: "90px", cell: ({ job }) => <Middle text={kindOf(job)} /> },
        { title: "Namespace", cell: ({ job }) => <Middle text={job.namespace ?? "Scanned"} /> },
        { title: "Schedule", cell: schedule },
        { title: "Last run", width: "110px", cell: (row) => <LastRun run={newest(row)} /> },
        {
          title: "Duration",
          width: "84px",
          isNumber: true,
          cell: (row) => durationCell(newest(row)?.duration),
        },
      ]}
    />
  );
}
