import type { ReactNode } from "react";
import type { Schemas } from "../api/types";
import { useWorld } from "../model/world";
import { href } from "../shell/route";
import { Fold } from "../ui/Fold";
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

function Grade({ severity }: { severity: Schemas["Severity"] }) {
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
