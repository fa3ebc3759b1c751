import { Download } from "lucide-react";
import type { Answer } from "../../api/types";
import { download, toCsv } from "../../ui/files";
import { counted, duration } from "../../ui/format";
import { Chip } from "../../ui/states";
import { ValuesGrid } from "./ValuesGrid";

interface Props extends Answer<"query"> {
  seconds: number;
  limit: number;
}

export function Results({ columns, rows, truncated, seconds, limit }: Props) {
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
      <ValuesGrid label="Rows" columns={columns} rows={rows} />
    </>
  );
}
