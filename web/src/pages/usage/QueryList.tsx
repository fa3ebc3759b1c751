import { useState } from "react";
import { NONE } from "../../ui/cells";
import { Dialog } from "../../ui/Dialog";
import { duration, moment, number, spoken } from "../../ui/format";
import { Grid, type GridColumn } from "../../ui/Grid";
import { Facts } from "../../ui/Page";
import { Sql } from "../../ui/Sql";
import { Chip } from "../../ui/states";
import { useNamed } from "../runs/useNamed";
import type { LoggedQuery } from "./pieces";

const OUTCOMES: Record<string, string> = {
  failed: "red",
  "rolled-back": "orange",
  interrupted: "orange",
  open: "yellow",
};
const took = ({ duration_ms: ms }: LoggedQuery) =>
  ms === null ? null : ms < 1 ? "<1 ms" : duration(ms / 1000);
const outcomeOf = (query: LoggedQuery) => spoken(query.outcome.replace("-", " "));
const line = (text: string | null) => (text ? <span className="one-line">{text}</span> : NONE);

function Remark({ query }: { query: LoggedQuery }) {
  const colour = OUTCOMES[query.outcome];
  if (colour) return <Chip colour={colour}>{outcomeOf(query)}</Chip>;
  if (query.manual) return <Chip colour="purple">Manual change</Chip>;
  const note = query.job ?? (query.calls > 1 ? `${number(query.calls)} calls` : "");
  return (
    <span className="one-line muted" title={note}>
      {note}
    </span>
  );
}

export function QueryList({ label, queries }: { label: string; queries: LoggedQuery[] }) {
  const [opened, setOpened] = useState<LoggedQuery>();
  const columns: GridColumn<LoggedQuery>[] = [
    { title: "Time", width: "170px", cell: (each) => line(moment(each.time)) },
    { title: "User", width: "minmax(0, 0.25fr)", cell: (each) => line(each.user) },
    { title: "Tool", width: "minmax(0, 0.25fr)", cell: (each) => line(each.application) },
    {
      title: "Query",
      cell: (each) => (
        <button type="button" className="one-line query-text" onClick={() => setOpened(each)}>
          {each.text.slice(0, 300) || "(no text)"}
        </button>
      ),
    },
    { title: "Note", width: "minmax(120px, 0.3fr)", cell: (each) => <Remark query={each} /> },
    { title: "Took", width: "70px", isNumber: true, cell: (each) => took(each) ?? NONE },
  ];
  return (
    <>
      <Grid label={label} rows={queries} columns={columns} />
      {opened && <Details query={opened} onClose={() => setOpened(undefined)} />}
    </>
  );
}

function Details({ query, onClose }: { query: LoggedQuery; onClose: () => void }) {
  const named = useNamed();
  const datasets = (names: string[]) =>
    names.length > 0 && names.map((name) => <div key={name}>{named(name)}</div>);
  return (
    <Dialog
      label="Query"
      header={<h2 className="grow">{`${spoken(query.verb)}, ${moment(query.time)}`}</h2>}
      onClose={onClose}
    >
      <div className="query-details">
        {query.text && <Sql text={query.text} maxHeight={320} />}
        <Facts
          of={{
            User: query.user,
            Tool: query.application,
            Outcome: outcomeOf(query),
            Job: query.job ?? (query.manual && "None: a manual change"),
            Took: took(query),
            Rows: query.rows !== null && number(query.rows),
            Calls: query.calls > 1 && number(query.calls),
            Reads: datasets(query.reads),
            Writes: datasets(query.writes),
            Source: query.source,
          }}
        />
      </div>
    </Dialog>
  );
}
