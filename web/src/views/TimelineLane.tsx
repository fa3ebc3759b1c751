import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { LIVE_MS, question, usePlace } from "../api/hooks";
import type { Job, Run } from "../api/types";
import { href } from "../shell/route";
import { duration, moment } from "../ui/format";
import { JobLink } from "../ui/links";
import { lookOf, tone } from "../ui/states";
import { endOf, placeOf, startOf, type Scale } from "./TimelineScale";

const MOST_RUNS = 500;

interface Props {
  job: Job;
  newest: Run | undefined;
  scale: Scale;
  top: number;
}

export function TimelineLane({ job, newest, scale, top }: Props) {
  const asked = question(usePlace(), "runs", {
    job: job.id,
    since: scale.since,
    limit: MOST_RUNS,
  });
  // A lane asks again when its newest run changes, or while an older one is still going.
  const { data } = useQuery({
    ...asked,
    queryKey: [...asked.queryKey, newest?.run_id, newest?.state],
    enabled: newest !== undefined,
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) =>
      state.data?.runs.slice(1).some((run) => run.state === "RUNNING") && LIVE_MS,
  });
  const older = data?.runs.filter((run) => run.run_id !== newest?.run_id) ?? [];
  const runs = [...older.toReversed(), ...(newest ? [newest] : [])].filter(
    (run) => endOf(run, scale.now) >= scale.from && startOf(run) <= scale.to,
  );
  const absence = newest?.time ? `Last ran ${moment(newest.time)}` : "Not yet run";
  const cut = data && data.total > MOST_RUNS && `Only the newest ${MOST_RUNS} runs`;
  return (
    <li className="timeline-row timeline-lane" style={{ top }}>
      <JobLink id={job.id} name={job.name} />
      <div className="timeline-track">
        <span className="muted small">{runs.length ? cut : absence}</span>
        {runs.map((run) => (
          <Bar key={run.run_id} run={run} scale={scale} />
        ))}
      </div>
    </li>
  );
}

function Bar({ run, scale }: { run: Run; scale: Scale }) {
  const left = placeOf(startOf(run), scale);
  const width = placeOf(endOf(run, scale.now), scale) - left;
  const label = [
    `${run.job}: ${lookOf(run.state).label}`,
    run.time && moment(run.time),
    run.duration !== null && duration(run.duration),
  ]
    .filter(Boolean)
    .join(", ");
  const { className, style, children } = markOf(run.state);
  return (
    <a
      className={className}
      href={href("runs", run.run_id)}
      aria-label={label}
      title={label}
      style={{ ...style, left: `${left}%`, width: `${width}%` }}
    >
      {children}
    </a>
  );
}

/** Success is a plain bar. Every other state has an icon too, so that colour is not needed. */
export function markOf(state: string) {
  const { Icon, colour } = lookOf(state);
  return {
    className: `timeline-bar ${state.toLowerCase()}`,
    style: tone(colour),
    children: state !== "COMPLETE" && <Icon aria-hidden size={14} strokeWidth={2.4} />,
  };
}
