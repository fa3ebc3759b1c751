import { useAnswer } from "../../api/hooks";
import type { Answer } from "../../api/types";
import { useRoute } from "../../shell/route";
import { NONE, When } from "../../ui/cells";
import { Figures } from "../../ui/Figures";
import { ChoiceFilter } from "../../ui/filters";
import { bytes, counted, number } from "../../ui/format";
import { Grid, type GridColumn } from "../../ui/Grid";
import { DatasetLink } from "../../ui/links";
import { Loaded } from "../../ui/Notice";
import { Page } from "../../ui/Page";
import { Section } from "../../ui/Section";
import { Chip } from "../../ui/states";
import { Covered, FRESH, NO_HISTORY, size } from "./pieces";

type Overview = Answer<"usage_overview">;
type Important = Overview["important"][number];
type Unused = Overview["unused"][number];

const DAY_MS = 86_400_000;
const MOST_LISTED = 1_000;
const PERIODS = [
  ["7", "Unread for 7 days"],
  ["", "Unread for 30 days"],
  ["90", "Unread for 90 days"],
  ["365", "Unread for a year"],
] as const;

const named = {
  title: "Dataset",
  cell: (row: Important | Unused) => <DatasetLink id={row.id} name={row.name} tab="usage" />,
};
const lastRead = {
  title: "Last read",
  width: "130px",
  cell: (row: Important | Unused) => <When time={row.last_read} />,
};
const count = (title: string, field: "serves" | "users" | "queries" | "feeds") => ({
  title,
  width: "110px",
  isNumber: true,
  cell: (row: Important) => number(row[field]),
});
const IMPORTANT: GridColumn<Important>[] = [
  named,
  count("Users", "users"),
  count("Queries", "queries"),
  count("People served", "serves"),
  count("Feeds", "feeds"),
  lastRead,
];
const UNUSED: GridColumn<Unused>[] = [
  named,
  { title: "Owner", width: "minmax(0, 0.6fr)", cell: (row) => row.owners.join(", ") || NONE },
  {
    title: "Size",
    width: "190px",
    isNumber: true,
    cell: (row) => size(row.rows, row.bytes) || NONE,
  },
  { title: "Last written", width: "130px", cell: (row) => <When time={row.last_written} /> },
  lastRead,
];

export function UsagePage() {
  const days = parseInt(useRoute().params.get("days") ?? "") || 30;
  const answer = useAnswer("usage_overview", { days, limit: MOST_LISTED }, FRESH);
  return (
    <Page title="Usage">
      <div className="page-body">
        <Loaded answer={answer}>
          {(overview) => <Report {...overview} now={answer.dataUpdatedAt} />}
        </Loaded>
      </div>
    </Page>
  );
}

function Report({ history_from: from, history_to: to, ...overview }: Overview & { now: number }) {
  if (!from || !to) return NO_HISTORY;
  const { days, now, unused, unwatched } = overview;
  const hasGaps = now - Date.parse(from) < days * DAY_MS || now - Date.parse(to) > DAY_MS;
  return (
    <>
      <div className="row wrap">
        <ChoiceFilter name="days" label="Unread for" options={[...PERIODS]} />
        <span className="grow" />
        <Covered from={from} to={to} />
      </div>
      <Figures
        of={[
          { label: "Candidates for deletion", value: overview.unused_count },
          {
            label: "Their size",
            value: overview.unused_bytes ? bytes(overview.unused_bytes) : null,
          },
          { label: "Not judged", value: unwatched, note: "In systems with no query history" },
        ]}
      />
      <Section
        title="Relied on most"
        note="People served read it, or something that it feeds"
        isBare
      >
        <Grid
          label="Relied on most"
          rows={overview.important}
          columns={IMPORTANT}
          maxHeight={344}
        />
      </Section>
      <Section
        title="Candidates for deletion"
        note={`Unread for ${counted(days, "day")}, and feeding nothing that is read`}
        isBare
      >
        {unused.length > 0 && hasGaps && (
          <p className="small">
            <Chip colour="orange">Check before you delete</Chip> The history does not cover all of
            those days.
          </p>
        )}
        {unused.length ? (
          <Grid label="Candidates for deletion" rows={unused} columns={UNUSED} maxHeight={420} />
        ) : (
          <p className="muted">Everything is read, or feeds something that is.</p>
        )}
      </Section>
    </>
  );
}
