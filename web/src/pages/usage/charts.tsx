import { Fragment } from "react";
import { Section } from "../../ui/Section";
import { queries, type Usage } from "./pieces";

type Rhythm = Usage["busy"];

const DAY_MS = 86_400_000;
const FEWEST_DAYS = 14;
const MOST_DAYS = 90;
const WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });
const clock = (hour: number) => `${String(hour).padStart(2, "0")}:00`;

export function DailyChart({ days }: Rhythm) {
  const counts = new Map(days.map((each) => [Date.parse(each.day), each.queries]));
  const [first, last] = [Math.min(...counts.keys()), Math.max(...counts.keys())];
  const length = Math.min(Math.max((last - first) / DAY_MS + 1, FEWEST_DAYS), MOST_DAYS);
  const shown = Array.from({ length }, (_, index) => last - (length - 1 - index) * DAY_MS);
  const most = Math.max(...shown.map((day) => counts.get(day) ?? 0));
  return (
    <Section title="Queries a day" note={`Up to ${queries(most)}`}>
      <div className="daily" role="img" aria-label={`${length} days, with up to ${queries(most)}`}>
        {shown.map((day) => (
          <span key={day} title={`${dates.format(day)}: ${queries(counts.get(day) ?? 0)}`}>
            {counts.has(day) && (
              <span style={{ height: `${((counts.get(day) ?? 0) / most) * 100}%` }} />
            )}
          </span>
        ))}
      </div>
      <div className="row muted small">
        <span className="grow">{dates.format(shown[0])}</span>
        {dates.format(last)}
      </div>
    </Section>
  );
}

export function BusyHours({ week, hours, timezone }: Rhythm) {
  const most = Math.max(...week.flat());
  const peak = `Busiest at ${clock(hours.indexOf(Math.max(...hours)))}, ${timezone}`;
  return (
    <Section title="Busy hours" note={peak}>
      <div className="busy muted small" role="img" aria-label={peak}>
        {week.map((counts, day) => (
          <Fragment key={day}>
            <span>{WEEKDAYS[day]}</span>
            {counts.map((count, hour) => (
              <span key={hour} className="hour" title={`${clock(hour)}: ${queries(count)}`}>
                {count > 0 && <span style={{ opacity: 0.2 + (0.8 * count) / most }} />}
              </span>
            ))}
          </Fragment>
        ))}
        <span />
        {[0, 6, 12, 18].map((hour) => (
          <span key={hour} className="quarter">
            {clock(hour)}
          </span>
        ))}
      </div>
    </Section>
  );
}
