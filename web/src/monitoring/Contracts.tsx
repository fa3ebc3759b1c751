import { useAnswer } from "../api/hooks";
import type { Schemas } from "../api/types";
import { When } from "../ui/cells";
import { counted } from "../ui/format";
import { Loaded } from "../ui/Notice";
import { Section } from "../ui/Section";
import { Some } from "../ui/Some";
import { Chip } from "../ui/states";
import { withCode } from "../ui/withCode";

export function Contracts({ id }: { id: string }) {
  const answer = useAnswer("contracts", { name: id }, { fresh: true });
  return (
    <Section title="Contracts">
      <Loaded answer={answer}>
        {({ contracts }) =>
          contracts.length ? (
            contracts.map((each) => <Standing key={each.name} {...each} />)
          ) : (
            <p className="muted">
              {withCode("None. `lineal check` tests the data against one, and records it here.")}
            </p>
          )
        }
      </Loaded>
    </Section>
  );
}

function Standing(contract: Schemas["ContractStatus"]) {
  const { name, passed, violations, checked_at, rows, unchecked, file } = contract;
  return (
    <div className="entry">
      <div className="row wrap">
        <span className="strong" title={file ?? undefined}>
          {name}
        </span>
        <Chip colour={passed === null ? "muted" : passed ? "green" : "red"}>
          {passed === null ? "Not yet checked" : passed ? "Met" : "Violated"}
        </Chip>
        {checked_at && (
          <span className="muted small">
            Checked <When time={checked_at} />
            {rows !== null && ` on ${counted(rows, "row")}`}
            {unchecked > 0 && `, but for ${counted(unchecked, "rule")}`}
          </span>
        )}
      </div>
      <Some of={violations} first={5} className="bullets">
        {(each) => withCode(each.message)}
      </Some>
    </div>
  );
}
