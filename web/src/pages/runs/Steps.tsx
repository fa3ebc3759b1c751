import { Timer } from "lucide-react";
import type { Answer } from "../../api/types";
import { href } from "../../shell/route";
import { countCell, durationCell } from "../../ui/cells";
import { duration, percent } from "../../ui/format";
import { Grid } from "../../ui/Grid";
import { Middle } from "../../ui/Middle";
import { Section } from "../../ui/Section";
import { Chip, lookOf, StateIcon, tone } from "../../ui/states";
import { taskName } from "./naming";

type Step = Answer<"run">["steps"][number];

export function Steps({ run, steps }: Answer<"run">) {
  const span = steps.reduce(
    (end, step) => Math.max(end, (step.offset ?? 0) + (step.run.duration ?? 0)),
    run.duration ?? 0,
  );
  const bottleneck = steps.findLast((step) => step.slowest);
  const seconds = bottleneck?.run.duration ?? 0;
  const verdict =
    bottleneck &&
    `The bottleneck is ${taskName(bottleneck.run.job, run.job)}: ` +
      `${duration(seconds)}, ${percent(seconds / span)} of the run.`;
  const name = (step: Step) => (
    <>
      <a href={href("runs", step.run.run_id)} style={{ marginLeft: indent(step) }}>
        <StateIcon state={step.run.state} />
        <Middle text={taskName(step.run.job, run.job)} />
      </a>
      {step === bottleneck && (
        <Chip colour="yellow">
          <Timer aria-hidden size={12} />
          Bottleneck
        </Chip>
      )}
    </>
  );
  return (
    <Section title="Time per step" isBare>
      {verdict && (
        <p className="row verdict">
          <Timer aria-hidden size={16} color="var(--yellow)" />
          {verdict}
        </p>
      )}
      <Grid
        label="Steps"
        rows={steps}
        maxHeight={1200}
        columns={[
          { title: "Step", width: "minmax(0, 2fr)", cell: name },
          {
            title: `From the start to ${duration(span)}`,
            width: "minmax(0, 3fr)",
            cell: (step) => <Bar step={step} span={span || 1} isMarked={step === bottleneck} />,
          },
          {
            title: "Duration",
            width: "84px",
            isNumber: true,
            cell: (step) => durationCell(step.run.duration),
          },
          {
            title: "Records out",
            width: "92px",
            isNumber: true,
            cell: (step) => countCell(step.run.rows_out),
          },
        ]}
      />
    </Section>
  );
}

const indent = (step: Step) => Math.min(step.depth - 1, 6) * 20;

function Bar({ step, span, isMarked }: { step: Step; span: number; isMarked: boolean }) {
  const { state } = step.run;
  const start = Math.max(step.offset ?? 0, 0);
  const length = step.run.duration ?? (state === "RUNNING" ? span - start : 0);
  const calm = isMarked ? "yellow-fill" : "wire";
  return (
    <span className="track">
      {step.offset !== null && (
        <span
          className={state === "RUNNING" ? "striped" : undefined}
          style={{
            ...tone(state === "COMPLETE" ? calm : lookOf(state).colour),
            left: `min(${(start / span) * 100}%, 100% - 4px)`,
            width: `${(length / span) * 100}%`,
          }}
        />
      )}
    </span>
  );
}
