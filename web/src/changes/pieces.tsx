import { Lock } from "lucide-react";
import { useState, type ReactNode } from "react";
import { usePlace } from "../api/hooks";
import { ApiError } from "../api/transport";
import type { Schemas } from "../api/types";
import { useWorld } from "../model/world";
import { href } from "../shell/route";
import { Chip } from "../ui/states";
import { withCode } from "../ui/withCode";
import { SideBySide } from "./SideBySide";
import "./changes.css";

const GRADES = {
  breaking: ["Breaking", "red"],
  "changes-rows": ["Changes rows", "yellow"],
  "changes-values": ["Changes values", "purple"],
  safe: ["Safe", "muted"],
} as const;
const ROLES = ["viewer", "editor", "admin"];

export function Grade({ severity }: { severity: Schemas["Severity"] }) {
  const [label, colour] = GRADES[severity];
  return <Chip colour={colour}>{label}</Chip>;
}

interface ToldProps {
  change: Schemas["Change"] | Schemas["HistoryChange"];
  /** For a dataset that has gone: the revision in which to open it. */
  lastSeen?: number;
  children?: ReactNode;
}

/** A change in words, after its subject, which leads to that one's history. */
export function Told({ change, lastSeen, children }: ToldProps) {
  const { severity, message, dataset, column, id } = change;
  const isKnown = useWorld().atlas.datasets.has(id ?? "");
  const then = isKnown ? {} : { at: String(lastSeen), show: "definitions" };
  const other = "job" in change ? (change.job ?? change.source) : null;
  const subject = [dataset ?? other, column].filter(Boolean).join(".");
  return (
    <div className="told">
      <Grade severity={severity} />
      <div>
        {id && (isKnown || lastSeen) ? (
          <a className="told-link" href={href("datasets", id, { tab: "history", ...then })}>
            {subject}
          </a>
        ) : (
          <span className="strong">{subject}</span>
        )}{" "}
        {withCode(message)}
        {children}
      </div>
    </div>
  );
}

/** What it holds is worked out only once it is opened. */
export function Fold(props: { title: ReactNode; startsOpen?: boolean; children: ReactNode }) {
  const [isOpen, setOpen] = useState(props.startsOpen ?? false);
  return (
    <details className="fold" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{props.title}</summary>
      {isOpen && props.children}
    </details>
  );
}

export function SqlFold({ sql, startsOpen }: { sql: Schemas["SqlChange"]; startsOpen?: boolean }) {
  const { name, commit, before, after } = sql;
  const title = (
    <>
      SQL of <strong>{name}</strong>
      {commit && ` · ${commit.id.slice(0, 7)} by ${commit.author}: ${commit.subject}`}
    </>
  );
  return (
    <Fold title={title} startsOpen={startsOpen}>
      <SideBySide before={before} after={after} />
    </Fold>
  );
}

export const Notes = ({ of }: { of: string[] }) =>
  of.map((note) => (
    <p key={note} className="muted">
      {withCode(note)}
    </p>
  ));

export function useHasRole(needed: string) {
  return ROLES.indexOf(usePlace().role ?? "") >= ROLES.indexOf(needed);
}

export function NeedsRole({ action, needed }: { action: string; needed: string }) {
  return (
    <p className="row muted small grow" role="note">
      <Lock aria-hidden size={14} />
      {action} takes the role {needed}. Yours is {usePlace().role}.
    </p>
  );
}

export function Refused({ error }: { error: Error }) {
  const hint = error instanceof ApiError ? error.refusal.hint : "";
  return (
    <p className="trouble" role="alert">
      {withCode(`${error.message} ${hint ?? ""}`)}
    </p>
  );
}
