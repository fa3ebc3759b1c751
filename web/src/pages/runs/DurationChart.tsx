import { Turtle } from "lucide-react";
import type { Run } from "../../api/types";
import { href } from "../../shell/route";
import { duration, moment } from "../../ui/format";
import { Section } from "../../ui/Section";
import { lookOf, StateIcon, tone } from "../../ui/states";

const SLOW_FACTOR = 2;
// Taller bars are cut, or one very slow run would flatten all others.
const TALLEST_FACTOR = 4;
const FEWEST_TO_COMPARE = 3;

function usualDuration(runs: Run[]) {
  const seconds = runs
    .flatMap((run) => (run.state === "COMPLETE" && run.duration ? [run.duration] : []))
    .sort((a, b) => a - b);
  return seconds.length >= FEWEST_TO_COMPARE ? seconds[(seconds.length - 1) >> 1] : undefined;
}

/** `runs` are newest first. */
export function DurationChart({ runs }: { runs: Run[] }) {
  const longest = Math.max(...runs.map((run) => run.duration ?? 0)) || 1;
  const usual = usualDuration(runs);
  const top = Math.min(longest, TALLEST_FACTOR * (usual ?? longest));
  const ends = [runs.at(-1), runs[0]].map((run) => run?.time && moment(run.time));
  return (
    <Section title="Duration" note={usual && `Usually ${duration(usual)}`}>
      <div className="durations">
        {usual && <span className="usual" style={{ bottom: `${(usual / top) * 100}%` }} />}
        {runs.toReversed().map((run) => (
          <Bar key={run.run_id} run={run} longest={longest} top={top} usual={usual} />
        ))}
      </div>
      <div className="row muted small">
        <span className="grow">{ends[0]}</span>
        {ends[1]}
      </div>
    </Section>
  );
}

interface BarProps {
  run: Run;
  longest: number;
  top: number;
  usual?: number;
}

function Bar({ run, longest, top, usual }: BarProps) {
  const seconds = run.duration ?? 0;
  const hasSucceeded = run.state === "COMPLETE";
  const isSlow = hasSucceeded && usual !== undefined && seconds > SLOW_FACTOR * usual;
  const look = lookOf(run.state);
  const label = [
    isSlow ? "Slow" : look.label,
    run.duration !== null && duration(seconds),
    run.time && moment(run.time),
  ]
    .filter(Boolean)
    .join(", ");
  return (
    <a
      href={href("runs", run.run_id)}
      aria-label={label}
      title={label}
      style={tone(isSlow ? "yellow-fill" : hasSucceeded ? "wire" : look.colour)}
    >
      <span
        className={seconds > top ? "clipped" : undefined}
        style={{ height: `${Math.min(seconds / top, 1) * 100}%` }}
      >
        <span className="bar-note">
          {!hasSucceeded && <StateIcon state={run.state} size={16} />}
          {isSlow && <Turtle aria-hidden size={16} />}
          {isSlow && seconds === longest && duration(seconds)}
        </span>
      </span>
    </a>
  );
}
