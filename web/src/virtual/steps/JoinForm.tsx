import { Plus } from "lucide-react";
import { useState } from "react";
import { usePlace, useWorked } from "../../api/hooks";
import type { Schemas } from "../../api/types";
import { Choice, Remove, TextField, Ticks } from "../../ui/fields";
import { Refused } from "../../ui/Notice";
import { Chip } from "../../ui/states";
import { useSettled } from "../../ui/useSettled";
import { spelled, tablesLike, useTables, type Table } from "../tables";
import { outputOf } from "./select";
import { namesOf, StepDialog, type StepProps } from "./StepDialog";
import type { Join } from "./steps";
import { same } from "./words";

type Pairs = Join["on"];

const KINDS = ["Keep every row", "Keep rows that match"];
const MOST_EVIDENCE = 3;

export function JoinForm(of: StepProps) {
  const place = usePlace();
  const [search, setSearch] = useState("");
  const found = useTables(useSettled(search)).data;
  const names = namesOf(of.columns);
  const blank = { column: of.isFromColumn ? of.column.name : "", other: "" };
  const [table, setTable] = useState<Table>();
  const [on, setOn] = useState([blank]);
  const [columns, setColumns] = useState<string[]>([]);
  const [kind, setKind] = useState("Keep every row");
  const tables = [
    ...(table ? [table] : []),
    ...(found?.tables ?? []).filter((each) => each.id !== table?.id),
  ];
  const hasMore = search !== "" || (found && found.total > found.tables.length);
  const theirs = namesOf(table?.columns ?? []);

  function pick(picked: Table | undefined, pairs: Pairs) {
    const isKey = (name: string) => pairs.some((each) => same(each.other, name));
    setTable(picked);
    setOn(pairs);
    setColumns(namesOf(picked?.columns ?? []).filter((name) => !isKey(name)));
  }

  const problem =
    (!table && "Pick a suggestion, or choose a table.") ||
    (on.some((each) => !each.column || !each.other) && "Choose the columns that must be equal.");
  const [keepsAll, stem] = [kind === KINDS[0], table?.stem ?? ""];
  const joined = { table: table ? spelled(table) : "", stem, keepsAll, on, columns };
  return (
    <StepDialog title="Join" {...{ of, problem }} step={{ kind: "join", ...joined }}>
      <Suggestions
        of={of}
        isChosen={(id, pairs) => id === table?.id && JSON.stringify(pairs) === JSON.stringify(on)}
        onPick={async ({ other, other_id, on: pairs }) =>
          pick(
            (await tablesLike(place, other)).find((each) => each.id === other_id),
            pairs,
          )
        }
      />
      <div className="fields">
        {hasMore && <TextField label="Find a table" value={search} onChange={setSearch} />}
        <Choice
          label="Table"
          options={tables.map(spelled)}
          value={joined.table}
          onChange={(name) =>
            pick(
              tables.find((each) => spelled(each) === name),
              [blank],
            )
          }
        />
        <Choice label="Rows of this query" options={KINDS} value={kind} onChange={setKind} />
      </div>
      {table && (
        <>
          {on.map((pair, at) => (
            <div key={at} className="fields">
              <Choice
                label={at ? "And where" : "Where"}
                options={names}
                value={pair.column}
                onChange={(column) => setOn(on.with(at, { ...pair, column }))}
              />
              <Choice
                label="Equals"
                options={theirs}
                value={pair.other}
                onChange={(other) => setOn(on.with(at, { ...pair, other }))}
              />
              {at ? (
                <Remove what="this pair" onClick={() => setOn(on.toSpliced(at, 1))} />
              ) : (
                <button
                  type="button"
                  className="button quiet icon"
                  aria-label="Add a pair of columns"
                  onClick={() => setOn([...on, { column: "", other: "" }])}
                >
                  <Plus aria-hidden size={14} />
                </button>
              )}
            </div>
          ))}
          <Ticks
            label="Columns to add"
            columns={table.columns}
            value={columns}
            onChange={setColumns}
          />
        </>
      )}
    </StepDialog>
  );
}

interface Props {
  of: StepProps;
  isChosen: (id: string, on: Pairs) => boolean;
  onPick: (join: Schemas["SuggestedJoin"]) => void;
}

/** Only those whose columns the query still has, under any name. */
function Suggestions({ of, isChosen, onPick }: Props) {
  const answer = useWorked("suggest_joins", { sql: of.sql, limit: 50 });
  const isUsable = (on: Pairs) =>
    on.every((each) => each.column) &&
    (!of.isFromColumn || on.some((each) => each.column === of.column.name));
  const joins = (answer.data?.joins ?? [])
    .map((join) => ({
      ...join,
      on: join.on.map(({ column, other }) => ({
        column: outputOf(of.sql, namesOf(of.columns), join.table, column) ?? "",
        other,
      })),
    }))
    .filter((join) => isUsable(join.on));
  if (answer.error) return <Refused error={answer.error} />;
  if (!answer.data) return <p className="muted small">Looking for joins…</p>;
  if (!joins.length) return <p className="muted small">No join is known for these columns.</p>;
  return (
    <ul className="suggested-joins" aria-label="Suggested joins">
      {joins.map((join, at) => (
        <li key={at}>
          <button
            type="button"
            aria-pressed={isChosen(join.other_id, join.on)}
            onClick={() => onPick(join)}
          >
            <Suggestion {...join} />
          </button>
        </li>
      ))}
    </ul>
  );
}

function Suggestion({ other, on, evidence, is_guess }: Schemas["SuggestedJoin"]) {
  const more = evidence.length - MOST_EVIDENCE;
  return (
    <>
      <span className="row wrap">
        <strong>{other}</strong>
        <code>{on.map((each) => `${each.column} = ${each.other}`).join(", ")}</code>
        {is_guess && <Chip colour="yellow">Guess</Chip>}
      </span>
      <span className="muted small">
        From {evidence.slice(0, MOST_EVIDENCE).join(", ")}
        {more > 0 && ` and ${more} more`}
      </span>
    </>
  );
}
