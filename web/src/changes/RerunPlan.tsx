import type { Answer, Run, Schemas } from "../api/types";
import { href } from "../shell/route";
import { duration } from "../ui/format";
import { Notes } from "../ui/Notice";
import { Section } from "../ui/Section";
import { Some } from "../ui/Some";
import { Chip, StateChip } from "../ui/states";
import { withCode } from "../ui/withCode";

const STEP_STATES: Record<Schemas["StepState"], [label: string, colour: string]> = {
  planned: ["Planned", "blue"],
  uncovered: ["No runner", "orange"],
  "left-out": ["Left out", "muted"],
  running: ["Running", "yellow"],
  succeeded: ["Succeeded", "green"],
  failed: ["Failed", "red"],
  skipped: ["Skipped", "orange"],
  aborted: ["Aborted", "orange"],
};

interface Props {
  rerun: Answer<"rerun">;
  /** What has been recorded so far, while it is under way. */
  runs: Run[] | undefined;
  leftOut: string[];
  onLeaveOut?: (ids: string[]) => void;
}

export function RerunPlan({ rerun, runs, leftOut, onLeaveOut }: Props) {
  const { steps, batches, cycles, by_hand, notes } = rerun;
  const byJob = new Map(runs?.map((run) => [run.job, run]));
  return (
    <>
      <Notes
        of={[
          ...notes,
          ...cycles.map((each) => `These feed each other, and run once each: ${each.join(", ")}.`),
          ...(by_hand.length ? [`No known job writes ${by_hand.join(", ")}.`] : []),
        ]}
      />
      <Section title="Steps" count={steps.length} note="In the order in which they run">
        <Some of={steps} first={50}>
          {(step) => {
            const { id, name } = step.job;
            const others = leftOut.filter((each) => each !== id);
            const isOut = others.length < leftOut.length;
            return (
              <>
                <Step step={step} run={byJob.get(`${name} (rerun)`) ?? byJob.get(name)} />
                {onLeaveOut && (
                  <label className="row muted line-end">
                    <input
                      type="checkbox"
                      aria-label={`Leave out ${name}`}
                      checked={isOut}
                      onChange={() => onLeaveOut(isOut ? others : [...others, id])}
                    />
                    Leave out
                  </label>
                )}
              </>
            );
          }}
        </Some>
      </Section>
      {batches.length > 0 && (
        <Section title="Commands" count={batches.length}>
          <Some of={batches}>{({ command }) => <code>{command}</code>}</Some>
        </Section>
      )}
    </>
  );
}

function Step({ step, run }: { step: Schemas["RerunStep"]; run: Run | undefined }) {
  const { job, writes, reason, run_id, duration: took } = step;
  const [label, colour] = STEP_STATES[step.state];
  const isLive = run && step.state === "planned";
  return (
    <div className="told">
      {isLive ? <StateChip state={run.state} /> : <Chip colour={colour}>{label}</Chip>}
      <div>
        {run_id ? (
          <a className="told-link" href={href("runs", run_id)}>
            {job.name}
          </a>
        ) : (
          <span className="strong">{job.name}</span>
        )}{" "}
        <span className="muted">
          {writes.length > 0 && `writes ${writes.join(", ")}`}
          {took !== null && ` · ${duration(took)}`}
        </span>
        {reason && <p className="muted step-reason">{withCode(reason)}</p>}
      </div>
    </div>
  );
}
