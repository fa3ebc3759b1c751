import type { ReactNode } from "react";
import { useAnswer } from "../../api/hooks";
import { nameOf } from "../../model/names";
import { href, hrefWith, useRoute } from "../../shell/route";
import { Bar } from "../../ui/Bar";
import { When } from "../../ui/cells";
import { Figures } from "../../ui/Figures";
import { ChoiceFilter, TimeFilter } from "../../ui/filters";
import { ago, duration, number } from "../../ui/format";
import { DatasetLink } from "../../ui/links";
import { Loaded, Notice } from "../../ui/Notice";
import { Pruned } from "../../ui/Pruned";
import { Section } from "../../ui/Section";
import { Some } from "../../ui/Some";
import { Sql } from "../../ui/Sql";
import { BusyHours, DailyChart } from "./charts";
import { Covered, FRESH, NO_HISTORY, queries, size, type Usage } from "./pieces";
import { QueryList } from "./QueryList";

const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;

export function UsageTab({ id, columns }: { id: string; columns: string[] }) {
  const { params } = useRoute();
  const [column, since] = [params.get("of"), params.get("since")];
  const name = nameOf(id, column);
  const answer = useAnswer("usage", { name, since, timezone }, FRESH);
  const history = (settings: Record<string, string> = {}) =>
    href("queries", "", { name, since, ...settings });
  const options = columns.map((each) => [each, each] as const);
  return (
    <Loaded answer={answer}>
      {(usage) =>
        usage.history_from && usage.history_to ? (
          <>
            <div className="row wrap">
              <ChoiceFilter name="of" label="Column" options={[["", "All columns"], ...options]} />
              <TimeFilter />
              <a className="button" href={history()}>
                Query history
              </a>
              <span className="grow" />
              <Pruned what="Single queries" before={usage.pruned_before} />
              <Covered from={usage.history_from} to={usage.history_to} />
            </div>
            <Report usage={usage} history={history} />
          </>
        ) : (
          NO_HISTORY
        )
      }
    </Loaded>
  );
}

interface ReportProps {
  usage: Usage;
  history: (settings?: Record<string, string>) => string;
}

function Report({ usage, history }: ReportProps) {
  const last = usage.users
    .map((each) => each.last)
    .sort((a, b) => Date.parse(b) - Date.parse(a))[0];
  const user = (only: string) => (each: Usage["users"][number]) => (
    <>
      <a className="one-line" href={history({ user: each.name, only })}>
        {each.name}
      </a>
      <span className="one-line muted small">{[...each.teams, ...each.tools].join(", ")}</span>
      {each.through.length > 0 && (
        <span className="one-line muted small">through {each.through.join(", ")}</span>
      )}
    </>
  );
  const dataset = (each: Usage["through"][number]) => (
    <>
      <DatasetLink id={each.id} name={each.name} />
      {each.on.length > 0 && <span className="one-line muted small">on {each.on.join(", ")}</span>}
    </>
  );
  return (
    <>
      <Figures
        of={[
          {
            label: "Queries",
            value: usage.queries,
            note: usage.failed ? `and ${number(usage.failed)} that failed` : undefined,
          },
          { label: "Users", value: usage.users.length },
          { label: "Tools", value: usage.tools.length },
          { label: "Last read", value: last ? ago(last) : "Never" },
          {
            label: "Size",
            value: size(usage.rows, null) || size(null, usage.bytes) || null,
            note: usage.rows === null ? undefined : size(null, usage.bytes),
          },
        ]}
      />
      {!usage.queries && <Notice title="No logged query has read it" />}
      {usage.busy.days.length > 0 && (
        <div className="panels even">
          <DailyChart {...usage.busy} />
          <BusyHours {...usage.busy} />
        </div>
      )}
      <div className="panels stretched">
        <Ranking title="Users" of={usage.users} label={user("")} />
        <Ranking
          title="Tools"
          of={usage.tools}
          label={({ name }) => <a href={history({ tool: name })}>{name}</a>}
        />
        <Ranking title="Teams" of={usage.teams} label={({ name }) => name} />
        <Ranking title="Joined with" of={usage.joined_with} label={dataset} />
        <Ranking title="Also read through these views" of={usage.through} label={dataset} />
        <Ranking
          title="Columns"
          of={usage.queries ? usage.columns : []}
          label={({ name }) => <a href={hrefWith({ of: name })}>{name}</a>}
        />
        <Ranking title="Writers" of={usage.writers} label={user("writes")} />
      </div>
      {usage.manual_changes.length > 0 && (
        <Section title="Manual changes" note="Writes that belong to no known job" isBare>
          <QueryList label="Manual changes" queries={usage.manual_changes} />
        </Section>
      )}
      {usage.top_queries.length > 0 && <TopQueries top={usage.top_queries} />}
    </>
  );
}

interface RankingProps<Item> {
  title: string;
  of: Item[];
  label: (item: Item) => ReactNode;
}

function Ranking<Item extends { queries: number }>({ title, of, label }: RankingProps<Item>) {
  const most = of[0]?.queries;
  if (!most) return null;
  return (
    <Section title={title} count={of.length}>
      <Some of={of} first={6}>
        {(each) => (
          <>
            {label(each)}
            <Bar count={each.queries} most={most} />
          </>
        )}
      </Some>
    </Section>
  );
}

function TopQueries({ top }: { top: Usage["top_queries"] }) {
  return (
    <Section title="Top queries">
      <Some of={top} first={5} className="entries">
        {(each) => (
          <div className="top-query">
            <div className="row small">
              <span className="strong">{queries(each.queries)}</span>
              <span className="one-line muted grow">
                by {each.users.join(", ")}
                {each.mean_ms !== null && `, ${duration(each.mean_ms / 1000)} on average`}
              </span>
              <span className="muted">
                <When time={each.last} />
              </span>
            </div>
            <Sql text={each.text} maxHeight={160} />
          </div>
        )}
      </Some>
    </Section>
  );
}
