import { BellOff, CircleCheck, Eye, SearchCheck, Siren } from "lucide-react";
import { usePlace } from "../api/hooks";
import { isOffline } from "../api/offline";
import type { Schemas } from "../api/types";
import { href } from "../shell/route";
import { spoken } from "../ui/format";
import { Chip } from "../ui/states";
import "./monitoring.css";

const SIGNS: Record<string, string> = {
  "sql-change": "SQL change",
  "sla-breach": "SLA breach",
  rows: "Row count",
  distinct: "Distinct values",
  violation: "Contract violation",
};

const signName = (kind: string) => SIGNS[kind] ?? spoken(kind.replaceAll("-", " "));

export function SignChip({ kind, colour = "red" }: { kind: string; colour?: string }) {
  return <Chip colour={colour}>{signName(kind)}</Chip>;
}

/** Monitoring is about the present, and needs a server. */
export function useIsMonitored() {
  return usePlace().revision === undefined && !isOffline;
}

export function WhyButton({ of }: { of: string }) {
  if (!useIsMonitored()) return null;
  return (
    <a className="button" href={href("why", of)}>
      <SearchCheck aria-hidden size={14} />
      Why is it wrong?
    </a>
  );
}

const KINDS: Record<string, string> = {
  breach: "SLA breach",
  watch: "Watched change",
};

export const kindName = (kind: string) => KINDS[kind] ?? spoken(kind.replaceAll("-", " "));

const STATES = {
  open: ["red", Siren],
  acknowledged: ["yellow", Eye],
  muted: ["muted", BellOff],
  resolved: ["green", CircleCheck],
} as const;

export function IncidentChip({ state }: { state: Schemas["IncidentState"] }) {
  const [colour, Icon] = STATES[state];
  return (
    <Chip colour={colour}>
      <Icon aria-hidden size={12} />
      {spoken(state)}
    </Chip>
  );
}
