import type { Answer } from "../../api/types";
import { bytes, counted, moment } from "../../ui/format";
import { Notice } from "../../ui/Notice";
import "./usage.css";

export type Usage = Answer<"usage">;
export type LoggedQuery = Answer<"queries">["queries"][number];

// History grows without a new revision, so these pages ask again whenever they are opened.
export const FRESH = { fresh: true, steady: true };

export const NO_HISTORY = (
  <Notice title="No query history yet">
    <p className="muted">
      Scan a database’s log, or a warehouse by its URL, to see who reads what:{" "}
      <code>lineal scan /var/log/postgresql</code>
    </p>
  </Notice>
);

export const queries = (count: number) => counted(count, "query", "queries");

export function size(rows: number | null, count: number | null) {
  return [rows !== null && counted(rows, "row"), count !== null && bytes(count)]
    .filter(Boolean)
    .join(", ");
}

export function Covered({ from, to }: { from: string; to: string }) {
  return (
    <span className="muted small">
      History covers {moment(from)} to {moment(to)}
    </span>
  );
}
