import { useQuery } from "@tanstack/react-query";
import { Route } from "lucide-react";
import { useState } from "react";
import { usePlace } from "../../api/hooks";
import { send } from "../../api/transport";
import type { Schemas } from "../../api/types";
import { textOf, ValuesGrid, type Row } from "../../pages/console/ValuesGrid";
import { Dialog } from "../../ui/Dialog";
import { counted, number } from "../../ui/format";
import { DatasetLink } from "../../ui/links";
import { Loaded, Notes, Notice } from "../../ui/Notice";
import { Segmented } from "../../ui/Segmented";
import { Chip } from "../../ui/states";
import { TypedGrid, type Column } from "../Preview";
import { literal, quoted } from "../steps/words";

const WAYS = [
  ["back", "Where did it come from?"],
  ["forward", "Where does it go?"],
] as const;
/** Sums of floats differ from run to run, and nested values come as JSON. */
const INEXACT = /^(FLOAT|DOUBLE|STRUCT|MAP|UNION|JSON)|\]$/;

export const traceAction = (onTrace: (row: Row) => void) => ({
  title: "Trace",
  cell: (row: Row) => (
    <button
      type="button"
      className="row-button"
      aria-label="Trace this row"
      title="Trace this row"
      onClick={() => onTrace(row)}
    >
      <Route aria-hidden size={14} />
    </button>
  ),
});

function conditionFor(columns: Column[], row: Row) {
  const tests = columns.map(({ name, type }, at) => ({
    sql: `${quoted(name)} ${row[at] === null ? "IS NULL" : `= ${literal(textOf(row[at]))}`}`,
    isExact: !INEXACT.test(type),
  }));
  const exact = tests.filter((each) => each.isExact);
  return (exact.length ? exact : tests).map((each) => each.sql).join(" AND ");
}

interface Props {
  id: string;
  /** Whether SQL makes its rows. */
  isDerived: boolean;
  columns: Column[];
  row: Row;
  onClose: () => void;
}

export function RowTrace({ id, isDerived, columns, row, onClose }: Props) {
  const { space } = usePlace();
  const [way, setWay] = useState<"back" | "forward">(isDerived ? "back" : "forward");
  const body = { name: id, where: conditionFor(columns, row), forward: way === "forward" };
  const answer = useQuery({
    queryKey: ["(trace)", space, body],
    queryFn: () => send("rows", space, body),
    gcTime: 0,
  });
  const header = (
    <div className="row wrap grow">
      <h2 className="grow">Trace a row</h2>
      {isDerived && <Segmented label="Direction" value={way} options={WAYS} onChange={setWay} />}
    </div>
  );
  return (
    <Dialog label="Trace a row" header={header} onClose={onClose} isWide>
      <div className="dialog-body stack row-trace">
        <TypedGrid label="The row" columns={columns} rows={[row]} />
        <Loaded answer={answer}>{(lineage) => <Found lineage={lineage} row={row} />}</Loaded>
      </div>
    </Dialog>
  );
}

function Found({ lineage, row }: { lineage: Schemas["RowLineage"]; row: Row }) {
  const { direction, rows, count, reached = [], notes = [] } = lineage;
  if (!count) return <Notice title="The row is no longer there">Its values have changed.</Notice>;
  const chosen = rows.find((each) => textOf(each.values) === textOf(row)) ?? rows[0];
  const isForward = direction === "forward";
  const sets = isForward ? reached : (chosen?.sources ?? []);
  return (
    <>
      {count > 1 && (
        <p className="callout">
          {number(count)} rows are alike. {isForward ? "They are traced together." : "This is one."}
        </p>
      )}
      <div className="row">
        <h3>{isForward ? "It reaches" : "It came from"}</h3>
        {!isForward && chosen?.reproduced && <Chip colour="green">These alone give it again</Chip>}
      </div>
      {!sets.length && <p className="muted">No row of another dataset.</p>}
      {sets.map((each, at) => (
        <Rows key={at} {...each} />
      ))}
      <Notes of={notes} />
    </>
  );
}

function Rows({ id, name, columns, rows, count, truncated, exact, reason }: Schemas["RowSet"]) {
  return (
    <section className="stack" aria-label={name}>
      <div className="row wrap">
        <DatasetLink id={id} name={name} />
        {exact ? (
          <span className="muted">
            {truncated && `${number(rows.length)} of `}
            {counted(count, "row")}
          </span>
        ) : (
          <Chip colour="yellow">Possibly any row</Chip>
        )}
      </div>
      {reason && <p className="muted small">{reason}</p>}
      {rows.length > 0 && (
        <ValuesGrid label={`Rows of ${name}`} {...{ columns, rows }} maxHeight={240} />
      )}
    </section>
  );
}
