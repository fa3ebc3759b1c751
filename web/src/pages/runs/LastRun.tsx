import type { Run } from "../../api/types";
import { href } from "../../shell/route";
import { NONE } from "../../ui/cells";
import { ago, moment } from "../../ui/format";

export function LastRun({ run }: { run: Run | null | undefined }) {
  if (!run?.time) return NONE;
  return (
    <a href={href("runs", run.run_id)} title={moment(run.time)}>
      {ago(run.time)}
    </a>
  );
}
