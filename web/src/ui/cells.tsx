import { ago, duration, moment, number } from "./format";

export const NONE = <span className="muted">–</span>;

export const cut = (text: string) => (
  <span className="cut" title={text}>
    {text}
  </span>
);

export const countCell = (count: number | null) => (count === null ? NONE : number(count));

export const durationCell = (seconds: number | null | undefined) =>
  typeof seconds === "number" ? duration(seconds) : NONE;

export function When({ time }: { time: string | null }) {
  if (!time) return NONE;
  return (
    <time dateTime={time} title={moment(time)}>
      {ago(time)}
    </time>
  );
}
