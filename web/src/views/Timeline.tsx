import { useVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useRef, useState } from "react";
import type { Job, Run } from "../api/types";
import { useWorld } from "../model/world";
import { setParams, useRoute } from "../shell/route";
import { counted, moment } from "../ui/format";
import { Notice } from "../ui/Notice";
import { Segmented } from "../ui/Segmented";
import { lookOf, RUN_STATES } from "../ui/states";
import { markOf, TimelineLane } from "./TimelineLane";
import { endOf, RANGES, scaleOf, startOf, ticksOf, type Scale } from "./TimelineScale";
import "./Timeline.css";

const LANE_HEIGHT = 36;
const CLOCK_MS = 10_000;

interface Lane {
  job: Job;
  newest: Run | undefined;
}

function useNow() {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const clock = setInterval(() => setNow(Date.now()), CLOCK_MS);
    return () => clearInterval(clock);
  }, []);
  return now;
}

/** In the order in which they last ran. */
function useLanes(ids: string[]): Lane[] {
  const { atlas, statuses } = useWorld();
  const jobs = new Set(ids.flatMap((id) => atlas.jobs.get(id) ?? atlas.writers.get(id) ?? []));
  const order = ({ newest }: Lane) => (newest ? startOf(newest) : Number.MAX_SAFE_INTEGER);
  return [...jobs]
    .filter((job) => job.namespace)
    .map((job) => ({ job, newest: statuses.runs.get(job.id) }))
    .sort((a, b) => order(a) - order(b));
}

export function Timeline({ ids }: { ids: string[] }) {
  const [lanes, now, wanted] = [useLanes(ids), useNow(), useRoute().params.get("range")];
  const newest = lanes.flatMap((lane) => (lane.newest?.time ? [lane.newest] : []));
  if (!newest.length) {
    return (
      <Notice title="No runs to show">
        No job that writes these datasets has reported a run. Runs come from OpenLineage events.
      </Notice>
    );
  }
  const week = scaleOf("7d", newest, now);
  const usual = newest.some((run) => endOf(run, now) >= week.from) ? "7d" : "latest";
  const range = RANGES.find(([each]) => each === wanted)?.[0] ?? usual;
  const scale = scaleOf(range, newest, now);
  return (
    <div className="timeline">
      <div className="row wrap timeline-tools">
        <Segmented
          label="Range"
          value={range}
          options={RANGES}
          onChange={(chosen) => setParams({ range: chosen })}
        />
        <span className="muted small grow">From {moment(new Date(scale.from).toISOString())}</span>
        {RUN_STATES.map((state) => (
          <span key={state} className="row small timeline-key">
            <span {...markOf(state)} />
            {lookOf(state).label}
          </span>
        ))}
      </div>
      <Lanes lanes={lanes} scale={scale} />
    </div>
  );
}

function Lanes({ lanes, scale }: { lanes: Lane[]; scale: Scale }) {
  const scroller = useRef<HTMLDivElement>(null);
  const visible = useVirtualizer({
    count: lanes.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => LANE_HEIGHT,
    overscan: 4,
  });
  const ticks = ticksOf(scale);
  return (
    <div className="timeline-scroller" ref={scroller}>
      <div className="timeline-row timeline-axis">
        <span>{counted(lanes.length, "job")}</span>
        <div className="timeline-track">
          {ticks.map(({ place, label }) => (
            <span key={place} style={{ left: `${place}%` }}>
              {label}
            </span>
          ))}
        </div>
      </div>
      <div className="timeline-lanes" style={{ height: visible.getTotalSize() }}>
        <div className="timeline-row timeline-rules" aria-hidden>
          <span />
          <div className="timeline-track">
            {ticks.map(({ place }) => (
              <span key={place} style={{ left: `${place}%` }} />
            ))}
          </div>
        </div>
        <ul aria-label="Runs of each job">
          {visible.getVirtualItems().map(({ index, start }) => {
            const lane = lanes[index] as Lane;
            return <TimelineLane key={lane.job.id} {...lane} scale={scale} top={start} />;
          })}
        </ul>
      </div>
    </div>
  );
}
