import { useState, type PointerEvent } from "react";
import type { Schemas } from "../api/types";
import { duration, moment, percent } from "../ui/format";
import { Chip } from "../ui/states";
import "./monitoring.css";

type Point = Schemas["MetricPoint"];

const HEADROOM = 0.08;
const DAY = 86_400;
const SPANS = [
  ["days", DAY],
  ["h", 3_600],
  ["min", 60],
] as const;
const precise = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });
const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });

function span(seconds: number, isShort: boolean) {
  const long = SPANS.find(([, length]) => seconds >= (isShort ? length : 2 * DAY));
  return long ? `${+(seconds / long[1]).toFixed(1)} ${long[0]}` : duration(seconds);
}

function written(value: number, unit: string, isShort = false) {
  if (unit === "share") return percent(value);
  if (unit === "seconds") return `${value < 0 ? "−" : ""}${span(Math.abs(value), isShort)}`;
  if (isShort && Math.abs(value) >= 100_000) return compact.format(value);
  return (unit === "count" || Math.abs(value) >= 1000 ? whole : precise).format(value);
}

/** Places are percentages of the plot's width and height. */
function scalesOf(points: Point[]) {
  const times = points.map((each) => Date.parse(each.time));
  const values = points.flatMap((each) => [each.value, each.low ?? [], each.high ?? []].flat());
  const [start, end] = [Math.min(...times), Math.max(...times)];
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const share = (value: number, from: number, to: number) =>
    to > from ? (value - from) / (to - from) : 0.5;
  return {
    ticks: [...new Set([most, least])],
    x: (point: Point) => 100 * share(Date.parse(point.time), start, end),
    y: (value: number) => 100 * (1 - HEADROOM - (1 - 2 * HEADROOM) * share(value, least, most)),
  };
}

function expectation({ low, high }: Point, unit: string) {
  if (low === null || high === null) return "too early to judge";
  const ends = [low, high].map((each) => written(each, unit, unit === "seconds"));
  return `expected ${ends.join(" to ")}`;
}

interface Props {
  title: string;
  unit: string;
  /** Oldest first. */
  points: Point[];
  note?: string;
}

/** It reads out its newest point, or the one that the pointer or the arrow keys choose. */
export function Plot({ title, unit, points, note }: Props) {
  const [chosen, choose] = useState<number>();
  const index = Math.min(chosen ?? Infinity, points.length - 1);
  const [first, last, read] = [points[0], points.at(-1), points[index]];
  if (!first || !last || !read) return null;
  const { x, y, ticks } = scalesOf(points);
  const along = (some: Point[], field: "value" | "low" | "high") =>
    some.map((each) => `${x(each)},${y(each[field] ?? 0)}`).join(" ");
  const judged = points.filter((each) => each.low !== null);
  const at = (point: Point) => ({ left: `${x(point)}%`, top: `${y(point.value)}%` });
  const [value, band] = [written(read.value, unit), expectation(read, unit)];

  function point({ clientX, currentTarget }: PointerEvent) {
    const { left, width } = currentTarget.getBoundingClientRect();
    const distances = points.map((each) => Math.abs(x(each) - (100 * (clientX - left)) / width));
    choose(distances.indexOf(Math.min(...distances)));
  }

  return (
    <figure className="panel plot" aria-label={title}>
      <figcaption className="row">
        <span className="strong cut" title={title}>
          {title}
        </span>
        {read.anomalous && <Chip colour="red">Anomaly</Chip>}
        <span className="muted small cut plot-note" title={note}>
          {note}
        </span>
      </figcaption>
      <p className="plot-reading">
        <strong className={read.anomalous ? "trouble" : undefined}>{value}</strong>
        <span className="muted cut" title={band}>
          {band}
        </span>
      </p>
      <div className="plot-area" onPointerMove={point} onPointerLeave={() => choose(undefined)}>
        {ticks.map((tick) => (
          <span key={tick} className="plot-tick" style={{ top: `${y(tick)}%` }}>
            <span>{written(tick, unit, true)}</span>
          </span>
        ))}
        <svg aria-hidden viewBox="0 0 100 100" preserveAspectRatio="none">
          <polygon points={`${along(judged, "high")} ${along(judged.toReversed(), "low")}`} />
          <polyline points={along(points, "value")} />
        </svg>
        {chosen !== undefined && <span className="plot-rule" style={{ left: `${x(read)}%` }} />}
        <span className="plot-point" style={at(read)} />
        {points.map(
          (each, key) => each.anomalous && <span key={key} className="anomaly" style={at(each)} />,
        )}
        <input
          type="range"
          aria-label={`${title} over time`}
          aria-valuetext={`${moment(read.time)}: ${value}${read.anomalous ? ", an anomaly" : ""}, ${band}`}
          max={points.length - 1}
          value={index}
          onChange={(event) => choose(event.target.valueAsNumber)}
          onBlur={() => choose(undefined)}
        />
      </div>
      <div className="row muted small">
        <span className="grow cut">{chosen === undefined && moment(first.time)}</span>
        <span className={chosen === undefined ? undefined : "plot-time"}>{moment(read.time)}</span>
      </div>
    </figure>
  );
}

export function PlotKey() {
  return (
    <ul className="legend plot-key" aria-label="Legend">
      <li>
        <span className="line" /> Measured
      </li>
      <li>
        <span className="band" /> Expected
      </li>
      <li>
        <span className="anomaly" /> Anomaly
      </li>
    </ul>
  );
}
