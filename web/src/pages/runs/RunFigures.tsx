import type { Answer } from "../../api/types";
import { Figures, type Figure } from "../../ui/Figures";
import { duration, number, percent } from "../../ui/format";

export function RunFigures({ run, records, steps }: Answer<"run">) {
  const took: Figure = {
    label: "Duration",
    value: run.duration === null ? null : duration(run.duration),
    ...(run.state === "RUNNING" && { value: "Running" }),
  };
  const counts: Figure[] = [
    { label: "Records in", value: run.rows_in },
    { label: "Records out", value: run.rows_out },
    { label: "Added", value: records.added },
    { label: "Removed", value: records.removed },
    {
      label: "Error rate",
      value: records.error_rate === null ? null : percent(records.error_rate),
      note: records.rejected === null ? undefined : `${number(records.rejected)} rejected`,
    },
  ];
  const isCounted = counts.some((each) => each.value !== null || each.note);
  return <Figures of={[took, ...(steps.length && !isCounted ? ofSteps(steps) : counts)]} />;
}

/** Records are not added up over steps: each would count again in every step that it passes. */
function ofSteps(steps: Answer<"run">["steps"]): Figure[] {
  const sum = (count: (run: Answer<"run">["run"]) => number) =>
    steps.reduce((total, step) => total + count(step.run), 0);
  return [
    { label: "Steps", value: steps.length },
    { label: "Failed steps", value: sum((run) => Number(run.state === "FAIL")) },
    { label: "Aborted steps", value: sum((run) => Number(run.state === "ABORT")) },
    { label: "Checks in steps", value: sum((run) => run.checks) },
    { label: "Failed checks", value: sum((run) => run.failed_checks) },
  ];
}
