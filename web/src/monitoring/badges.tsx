// A badge has an icon and a word besides its colour.
import { CornerDownRight, ShieldAlert, Siren, Timer } from "lucide-react";
import { useMemo } from "react";
import { useAnswer } from "../api/hooks";
import { useActivity } from "../model/useLiveWorld";
import type { Schemas } from "../api/types";
import { usePasted } from "../explorer/details";
import { useMoment } from "../past/moment";
import { href } from "../shell/route";
import { Chip, tone } from "../ui/states";
import { kindName, useIsMonitored } from "./pieces";

export type Flag = Schemas["IncidentBadge"];

const GRAVEST_FIRST = ["origin", "inherits", "at-risk"];

/** By a dataset's id, from one request for the whole space. */
export function useFlags(): Map<string, Flag> {
  const [isMonitored, pasted, { isSliding }] = [useIsMonitored(), usePasted(), useMoment()];
  const enabled = isMonitored && !pasted && !isSliding;
  const { data } = useAnswer("incident_badges", {}, { live: true, enabled });
  return useMemo(
    () => new Map(enabled ? data?.badges.map((each) => [each.id, each]) : []),
    [data, enabled],
  );
}

/** For a card that may stand for several datasets. */
export function gravest(flags: Map<string, Flag>, ids: string[]) {
  const rank = (flag: Flag) => GRAVEST_FIRST.indexOf(flag.role);
  return ids.flatMap((id) => flags.get(id) ?? []).sort((a, b) => rank(a) - rank(b))[0];
}

function lookOf({ role, kind }: Flag) {
  const isLate = kind === "breach";
  if (role === "origin")
    return { label: kindName(kind), colour: "red", Icon: isLate ? Timer : Siren };
  if (role === "inherits") return { label: "Inherited", colour: "orange", Icon: CornerDownRight };
  return { label: "At risk", colour: "yellow", Icon: isLate ? Timer : ShieldAlert };
}

const addressOf = ({ id, incidents }: Flag) =>
  incidents.length > 1
    ? href("incidents", "", { dataset: id })
    : href("incidents", String(incidents[0]));

export function CardFlag({ flag }: { flag: Flag }) {
  const { label, colour, Icon } = lookOf(flag);
  return (
    <a
      className={`card-flag ${flag.role}`}
      style={tone(colour)}
      href={addressOf(flag)}
      title={flag.title}
      draggable={false}
    >
      <Icon aria-hidden size="1em" />
      {label}
    </a>
  );
}

export function FlagChip({ id }: { id: string }) {
  const flag = useFlags().get(id);
  if (!flag) return null;
  const { label, colour, Icon } = lookOf(flag);
  return (
    <a className="row" href={addressOf(flag)} title={flag.title}>
      <Chip colour={colour}>
        <Icon aria-hidden size={12} />
        {label}
      </Chip>
    </a>
  );
}

export function OpenCount() {
  // A space that holds nothing refuses every question.
  const enabled = useActivity().isSuccess;
  const query = { state: "open", limit: 1, revision: undefined };
  const total = useAnswer("incidents", query, { live: true, enabled }).data?.total;
  if (!total) return null;
  return (
    <span className="open-count">
      {total}
      <span className="unseen"> open</span>
    </span>
  );
}
