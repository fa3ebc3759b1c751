import { useMemo, useState, type CSSProperties, type ReactNode } from "react";
import { Dialog } from "../../ui/Dialog";
import { Grid, type GridColumn } from "../../ui/Grid";
import "./console.css";

export type Row = readonly unknown[];

const ROWS_MEASURED = 200;
const LONGEST_WHOLE = 60;
const LETTER_PX = 7.8;
const GAP_PX = 14;
const ACTION_PX = 26;

export const textOf = (value: unknown) =>
  typeof value === "object" ? JSON.stringify(value) : String(value);

interface Props {
  label: string;
  columns: string[];
  rows: readonly Row[];
  /** What is known of each column beyond its name. `letters` is the room that its head needs. */
  heads?: { head: ReactNode; letters: number; isNumber: boolean }[];
  /** A button before each row. */
  action?: { title: string; cell: (row: Row) => ReactNode };
  maxHeight?: number;
}

/** A query's result. A value too long for its cell opens at a click. */
export function ValuesGrid({ label, columns, rows, heads, action, maxHeight }: Props) {
  const [opened, setOpened] = useState<{ title: string; text: string }>();
  const shapes = useMemo(() => shapesOf(columns, rows), [columns, rows]);
  const shown = shapes.map(({ title, isNumber, ...shape }, at): GridColumn<Row> => {
    const letters = Math.max(shape.letters, heads?.[at]?.letters ?? 0);
    return {
      title,
      head: heads?.[at]?.head,
      isNumber: heads?.[at]?.isNumber ?? isNumber,
      width: `${Math.ceil(letters * LETTER_PX) + 14}px`,
      cell(row) {
        if (row[at] === null) return <span className="muted null">null</span>;
        const text = textOf(row[at]);
        if (text.length <= letters && !text.includes("\n")) return text;
        return (
          <button type="button" className="cut" onClick={() => setOpened({ title, text })}>
            {text.slice(0, LONGEST_WHOLE * 2)}
          </button>
        );
      },
    };
  });
  if (action) {
    const head = <span className="unseen">{action.title}</span>;
    shown.unshift({ ...action, head, width: `${ACTION_PX}px` });
  }
  const width = shown.reduce((sum, each) => sum + parseInt(each.width ?? "") + GAP_PX, GAP_PX);
  return (
    <>
      <div className="console-grid" style={{ "--width": `${width}px` } as CSSProperties}>
        <Grid label={label} rows={rows} columns={shown} maxHeight={maxHeight} />
      </div>
      {opened && (
        <Dialog
          label={opened.title}
          header={<h2 className="grow">{opened.title}</h2>}
          onClose={() => setOpened(undefined)}
        >
          <pre className="dialog-body console-value" tabIndex={0}>
            {opened.text}
          </pre>
        </Dialog>
      )}
    </>
  );
}

/** Each column is as wide as its values. A name that repeats is numbered. */
function shapesOf(columns: string[], rows: readonly Row[]) {
  const measured = [...rows.slice(0, ROWS_MEASURED), ...rows.slice(-ROWS_MEASURED)];
  return columns.map((name, at) => {
    const title = columns.indexOf(name) < at ? `${name} (${at + 1})` : name;
    const values = measured.map((row) => row[at]);
    const longest = Math.max(title.length, 6, ...values.map((value) => textOf(value).length));
    const kinds = new Set(values.map((value) => typeof value));
    const isNumber = kinds.has("number") && !kinds.has("string");
    return { title, letters: Math.min(longest, LONGEST_WHOLE), isNumber };
  });
}
