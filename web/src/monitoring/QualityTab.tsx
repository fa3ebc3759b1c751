import { useAnswer } from "../api/hooks";
import type { Answer, Schemas } from "../api/types";
import { nameOf } from "../model/names";
import { href, hrefWith, useRoute } from "../shell/route";
import { When } from "../ui/cells";
import { ChoiceFilter } from "../ui/filters";
import { Loaded, Notice } from "../ui/Notice";
import { Section } from "../ui/Section";
import { Some } from "../ui/Some";
import { withCode } from "../ui/withCode";
import { Contracts } from "./Contracts";
import { NotifyButton } from "./NotifyDialog";
import { SignChip, WhyButton } from "./pieces";
import { Plot, PlotKey } from "./Plot";
import { Slas } from "./Slas";

type Series = Schemas["MetricSeries"];

const MEASURED = "profile";
const HOLDING_ROWS = ["table", "view", "file"];
const forShell = (word: string) =>
  /^[\w./:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
const isOff = (series: Series) => series.points.at(-1)?.anomalous ?? false;

/** `of` in the URL is the column that is plotted. */
export function QualityTab({ id, name, kind }: Answer<"show">["dataset"]) {
  const answer = useAnswer("metrics_by_url", { name: id }, { fresh: true });
  return (
    <Loaded answer={answer}>
      {(history) => (
        <>
          {history.anomalies.length > 0 && <Anomalies of={history.anomalies} />}
          <div className="panels even">
            <Contracts id={id} />
            <Slas
              concerns={({ datasets = [], at_risk = [] }) =>
                [...datasets, ...at_risk].some((each) => each.id === id)
              }
            />
          </div>
          {history.series.length ? (
            <Plots id={id} {...history} />
          ) : (
            <Unmeasured name={name} kind={kind} />
          )}
        </>
      )}
    </Loaded>
  );
}

function Unmeasured({ name, kind }: { name: string; kind: string }) {
  if (!HOLDING_ROWS.includes(kind))
    return (
      <Notice title="It has no rows of its own to measure">
        “Why is it wrong?” looks at everything that feeds it.
      </Notice>
    );
  return (
    <Notice title="Nothing has been measured yet">
      <p className="muted">
        Scan the database or file that holds it, and profile it after each load. After a few
        profiles its rows, freshness, nulls and means are judged against their own past.
      </p>
      <pre>lineal profile {forShell(name)}</pre>
    </Notice>
  );
}

function Anomalies({ of }: { of: Schemas["AnomalyRecord"][] }) {
  return (
    <Section title="Anomalies" count={of.length}>
      <Some of={of} first={5}>
        {({ id, column, kind, reason, since }) => (
          <>
            <SignChip kind={kind} />
            <span className="grow">
              {column && (
                <>
                  <a className="told-link" href={hrefWith({ of: column })}>
                    {column}
                  </a>
                  {" · "}
                </>
              )}
              {withCode(reason)}
            </span>
            <span className="muted small line-end">
              Began <When time={since} />
            </span>
            <a className="plain-link strong line-end" href={href("why", nameOf(id, column))}>
              Why?<span className="unseen"> {column}</span>
            </a>
          </>
        )}
      </Some>
    </Section>
  );
}

function Plots({ id, series }: { id: string } & Answer<"metrics_by_url">) {
  const column = useRoute().params.get("of");
  const columns = [...new Set(series.flatMap((each) => each.column ?? []))];
  const troubled = new Set(series.filter(isOff).map((each) => each.column));
  const shown = series
    .filter((each) => (column ? each.column === column : !each.column || isOff(each)))
    .sort((a, b) => +isOff(b) - +isOff(a));
  const options = columns.map(
    (each) => [each, troubled.has(each) ? `${each} (anomaly)` : each] as const,
  );
  return (
    <>
      <div className="row wrap">
        <h2>Metrics of</h2>
        <ChoiceFilter name="of" label="Metrics of" options={[["", "The dataset"], ...options]} />
        {column && <WhyButton of={nameOf(id, column)} />}
        {column && <NotifyButton of={nameOf(id, column)} />}
        <span className="grow" />
        <PlotKey />
      </div>
      {!shown.length && <p className="muted">No profile has figures for it.</p>}
      <div className="plots">
        {shown.map(({ column: own, metric, unit, basis, points }) => (
          <Plot
            key={`${own} ${metric} ${basis}`}
            title={own ? `${own}: ${metric}` : metric.charAt(0).toUpperCase() + metric.slice(1)}
            note={basis === MEASURED ? undefined : basis}
            {...{ unit, points }}
          />
        ))}
      </div>
    </>
  );
}
