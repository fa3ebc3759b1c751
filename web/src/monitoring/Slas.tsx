import { CircleCheck, CircleHelp, ShieldAlert, Timer } from "lucide-react";
import { useAnswer } from "../api/hooks";
import type { Schemas } from "../api/types";
import { href } from "../shell/route";
import { Fold } from "../ui/Fold";
import { counted, moment, spoken } from "../ui/format";
import { DatasetLink } from "../ui/links";
import { Loaded } from "../ui/Notice";
import { Section } from "../ui/Section";
import { Some } from "../ui/Some";
import { Chip } from "../ui/states";
import { withCode } from "../ui/withCode";

type Sla = Schemas["SlaStatus"];

const LOOKS = {
  met: ["green", CircleCheck],
  "at-risk": ["yellow", ShieldAlert],
  breached: ["red", Timer],
} as const;

interface Props {
  concerns?: (sla: Sla) => boolean;
  /** Leaves the section out where there is none. */
  isOptional?: boolean;
}

export function Slas({ concerns = () => true, isOptional }: Props) {
  const answer = useAnswer("slas", {}, { live: true, everyMs: () => 15_000 });
  const slas = answer.data?.slas.filter(concerns) ?? [];
  if (isOptional && !slas.length) return null;
  return (
    <Section title="SLAs">
      <Loaded answer={answer}>
        {() =>
          slas.length ? (
            <Some of={slas} className="entries flush">
              {(each) => <Standing {...each} />}
            </Some>
          ) : (
            <p className="muted">
              {withCode("None. Set them under `slas` in lineal.yml, and scan.")}
            </p>
          )
        }
      </Loaded>
    </Section>
  );
}

function Standing({ name, promise, state, reason, run_id, due, at_risk = [], error }: Sla) {
  const [colour, Icon] = LOOKS[state as keyof typeof LOOKS] ?? ["muted", CircleHelp];
  return (
    <div className="entry">
      <div className="row wrap">
        <span className="strong">{name}</span>
        <Chip colour={error ? "orange" : colour}>
          <Icon aria-hidden size={12} />
          {error ? "Cannot be judged" : spoken(state.replace("-", " "))}
        </Chip>
        <span className="muted small grow">{promise}</span>
        {due && <span className="muted small">Due {moment(due)}</span>}
      </div>
      <p>
        {withCode(reason)}{" "}
        {run_id && (
          <a className="told-link" href={href("runs", run_id)}>
            The run
          </a>
        )}
      </p>
      {at_risk.length > 0 && (
        <Fold title={`${counted(at_risk.length, "dataset")} at risk`}>
          <Some of={at_risk}>{(each) => <DatasetLink {...each} />}</Some>
        </Fold>
      )}
    </div>
  );
}
