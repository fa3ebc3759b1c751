import { GitCompareArrows, Turtle } from "lucide-react";
import { useAnswer } from "../api/hooks";
import type { Answer, Run } from "../api/types";
import { jobIdOf, taskName } from "../pages/runs/naming";
import { setParams, useRoute } from "../shell/route";
import { countCell, durationCell, NONE } from "../ui/cells";
import { duration, moment } from "../ui/format";
import { Grid, type GridColumn } from "../ui/Grid";
import { Middle } from "../ui/Middle";
import { Loaded } from "../ui/Notice";
import { Section } from "../ui/Section";
import { Chip, lookOf } from "../ui/states";
import { useIsMonitored } from "./pieces";

type Comparison = Answer<"compare_runs">;

const MOST_OFFERED = 50;

export function CompareButton() {
  const isOn = useRoute().params.has("compare");
  if (!useIsMonitored()) return null;
  return (
    <button
      type="button"
      className={isOn ? "button on" : "button"}
      aria-pressed={isOn}
      onClick={() => setParams({ compare: isOn ? null : "" })}
    >
      <GitCompareArrows aria-hidden size={14} />
      Compare
    </button>
  );
}

/** `compare` in the URL is the other run's id, or empty for the job's usual. */
export function RunComparison({ run }: { run: Run }) {
  const baseline = useRoute().params.get("compare");
  const enabled = useIsMonitored() && baseline !== null;
  const options = { enabled, live: run.state === "RUNNING", fresh: true };
  const answer = useAnswer("compare_runs", { name: run.run_id, baseline }, options);
  const offered = useAnswer("runs", { job: jobIdOf(run), limit: MOST_OFFERED }, options);
  if (!enabled) return null;
  const known = [...(offered.data?.runs ?? []), answer.data?.baseline ?? run];
  const others = new Map(known.map((each) => [each.run_id, each]));
  others.delete(run.run_id);
  return (
    <Section title="Comparison">
      <label className="row muted">
        With
        <select
          className="input baseline"
          value={baseline}
          onChange={(event) => setParams({ compare: event.target.value })}
        >
          <option value="">Its usual: the median of earlier successes</option>
          {[...others].map(([id, { time, state, duration: seconds }]) => (
            <option key={id} value={id}>
              {[time && moment(time), lookOf(state).label, seconds && duration(seconds)]
                .filter(Boolean)
                .join(" · ")}
            </option>
          ))}
        </select>
      </label>
      <Loaded answer={answer}>
        {(found) => (
          <>
            <p role="status">{found.summary}</p>
            {found.steps.length > 0 && (
              <Grid
                label="Compared steps"
                rows={found.steps}
                columns={columnsOf(found)}
                maxHeight={480}
              />
            )}
          </>
        )}
      </Loaded>
    </Section>
  );
}

function signed(seconds: number | null) {
  return seconds ? `${seconds < 0 ? "−" : "+"}${duration(Math.abs(seconds))}` : NONE;
}

function columnsOf({ run, slowed_step }: Comparison): GridColumn<Comparison["steps"][number]>[] {
  const figure = { width: "110px", isNumber: true };
  return [
    {
      title: "Step",
      cell: ({ job, depth, slowed }) => (
        <>
          <span className="row" style={{ marginLeft: Math.min(depth - 1, 6) * 20 }}>
            <Middle text={taskName(job, run.job)} />
          </span>
          {slowed && job === slowed_step && (
            <Chip colour="yellow">
              <Turtle aria-hidden size={12} />
              Slowed
            </Chip>
          )}
        </>
      ),
    },
    { title: "Before", ...figure, cell: (step) => durationCell(step.before) },
    { title: "This run", ...figure, cell: (step) => durationCell(step.duration) },
    { title: "Change", ...figure, cell: (step) => signed(step.change) },
    { title: "Records before", ...figure, cell: (step) => countCell(step.rows_before) },
    { title: "Records out", ...figure, cell: (step) => countCell(step.rows_out) },
  ];
}
