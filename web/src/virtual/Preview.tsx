import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { usePlace } from "../api/hooks";
import { ApiError, send } from "../api/transport";
import { ValuesGrid, type Row } from "../pages/console/ValuesGrid";
import { counted, duration, number } from "../ui/format";
import { Waiting } from "../ui/Notice";
import { Chip } from "../ui/states";
import { withCode } from "../ui/withCode";
import { isNumeric } from "./steps/words";
import "./virtual.css";

export interface Column {
  name: string;
  type: string;
}

export interface Rows {
  columns: Column[];
  rows: readonly Row[];
}

const MOST_ROWS = 1_000;
const LONGEST_TYPE = 24;

/** Its key has no space first, since a new revision is no reason to read the sources again. */
export function usePreview(sql: string) {
  const { space } = usePlace();
  return useQuery({
    queryKey: ["(rows)", space, sql],
    async queryFn() {
      const began = performance.now();
      const result = await send("preview", space, { sql_or_name: sql, limit: MOST_ROWS });
      return { ...result, seconds: (performance.now() - began) / 1000 };
    },
    enabled: sql.trim() !== "",
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}

interface PreviewedProps {
  preview: ReturnType<typeof usePreview>;
  note?: string | false;
  actions?: ReactNode;
  children: (rows: Rows) => ReactNode;
}

/** The last rows stay until the next have come. */
export function Previewed({ preview, note, actions, children }: PreviewedProps) {
  const { data, error, isFetching } = preview;
  if (error && !isFetching) return <QueryError error={error} />;
  if (!data) return <Waiting />;
  const { rows, columns, truncated, seconds } = data;
  return (
    <>
      <div className="row">
        <p className="row wrap grow" role="status">
          <span>
            {truncated ? `First ${number(rows.length)} rows` : counted(rows.length, "row")}
          </span>
          <span className="muted">
            {counted(columns.length, "column")} · {isFetching ? "Running…" : duration(seconds)}
          </span>
          {note && <Chip colour="yellow">{note}</Chip>}
        </p>
        {actions}
      </div>
      <div className="stack previewed" aria-busy={isFetching}>
        {children(data)}
      </div>
    </>
  );
}

/** DuckDB points at the place with a caret, so its lines and spaces are kept. */
function QueryError({ error }: { error: Error }) {
  const { hint = "", candidates = [] } = error instanceof ApiError ? error.refusal : {};
  return (
    <div className="callout stack query-error" data-tone="bad" role="alert">
      <pre>{error.message}</pre>
      {hint && <p>{withCode(`${hint} ${candidates.join(", ")}`)}</p>}
    </div>
  );
}

interface Props extends Rows {
  label: string;
  /** Makes more of a column's heading. */
  around?: (heading: ReactNode, at: number) => ReactNode;
  action?: { title: string; cell: (row: Row) => ReactNode };
  maxHeight?: number;
}

export function TypedGrid({ columns, around = (heading) => heading, ...grid }: Props) {
  const heads = columns.map(({ name, type }, at) => ({
    head: around(
      <span className="typed-heading" title={`${name} ${type}`}>
        <span className="cut">{name}</span>
        <span className="cut">{type.toLowerCase()}</span>
      </span>,
      at,
    ),
    letters: Math.max(name.length, Math.min(type.length, LONGEST_TYPE) * 0.85) + 2,
    isNumber: isNumeric(type),
  }));
  return <ValuesGrid {...grid} columns={columns.map((each) => each.name)} heads={heads} />;
}
