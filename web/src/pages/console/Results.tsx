import { Download } from "lucide-react";
import { useMemo, useState, type CSSProperties } from "react";
import type { Answer } from "../../api/types";
import { Dialog } from "../../ui/Dialog";
import { download, toCsv } from "../../ui/files";
import { counted, duration } from "../../ui/format";
import { Grid, type GridColumn } from "../../ui/Grid";
import { Chip } from "../../ui/states";

type Row = Answer<"query">["rows"][number];

const ROWS_MEASURED = 200;
const LONGEST_WHOLE = 60;
const LETTER_PX = 7.8;
const GAP_PX = 14;

interface Props extends Answer<"query"> {
  seconds: number;
  limit: number;
}

export function Results({ columns, rows, truncated, seconds, limit }: Props) {
  const [opened, setOpened] = useState<{ title: string; text: string }>();
  const shapes = useMemo(() => shapesOf(columns, rows), [columns, rows]);
  const width = shapes.reduce((sum, each) => sum + each.pixels + GAP_PX, GAP_PX);
  const shown = shapes.map(({ title, pixels, letters, isNumber }, at): GridColumn<Row> => ({
    title,
    isNumber,
    width: `${pixels}px`,
    cell(row) {
      if (row[at] === null) return <span className="muted">null</span>;
      const text = String(row[at]);
      if (text.length <= letters && !text.includes("\n")) return text;
      return (
        <button type="button" className="cut" onClick={() => setOpened({ title, text })}>
          {text.slice(0, LONGEST_WHOLE * 2)}
        </button>
      );
    },
  }));
  return (
    <>
      <div className="row">
        <p className="row grow" role="status">
          <span>{counted(rows.length, "row")}</span>
          <span className="muted">{duration(seconds)}</span>
          {truncated && (
            <Chip colour="yellow">
              {rows.length < limit ? "Cut at 64 MB" : "Cut at the row limit"}
            </Chip>
          )}
        </p>
        <button
          type="button"
          className="button"
          onClick={() =>
            download("query result", "query.csv", toCsv([columns, ...rows]), "text/csv")
          }
        >
          <Download aria-hidden size={14} /> Download CSV
        </button>
      </div>
      <div className="console-grid" style={{ "--width": `${width}px` } as CSSProperties}>
        <Grid label="Rows" rows={rows} columns={shown} />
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
function shapesOf(columns: string[], rows: Row[]) {
  const measured = [...rows.slice(0, ROWS_MEASURED), ...rows.slice(-ROWS_MEASURED)];
  return columns.map((name, at) => {
    const title = columns.indexOf(name) < at ? `${name} (${at + 1})` : name;
    const values = measured.map((row) => row[at]);
    const longest = Math.max(title.length, 6, ...values.map((value) => String(value).length));
    const letters = Math.min(longest, LONGEST_WHOLE);
    const kinds = new Set(values.map((value) => typeof value));
    const isNumber = kinds.has("number") && !kinds.has("string");
    return { title, letters, isNumber, pixels: Math.ceil(letters * LETTER_PX) + 14 };
  });
}
