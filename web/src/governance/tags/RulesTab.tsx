import { useAnswer } from "../../api/hooks";
import type { Schemas } from "../../api/types";
import { grouped } from "../../model/atlas";
import { counted } from "../../ui/format";
import { DatasetLink } from "../../ui/links";
import { Empty, Loaded, Notes } from "../../ui/Notice";
import { Section } from "../../ui/Section";
import { Some } from "../../ui/Some";
import { Chip } from "../../ui/states";
import { Gaps } from "../Gaps";
import { openTags, TagChip } from "./chips";
import { standingOf } from "./standing";

type Violation = Schemas["TagViolation"];

export function RulesTab() {
  return (
    <Loaded answer={useAnswer("check_tags", {})}>
      {({ rules, violations, notes, gaps }) => {
        if (!rules.length)
          return (
            <Empty title="No rules">
              A rule says where a tag must not arrive, such as unmasked pii on a dashboard. Add
              `tag_rules` to lineal.yml, and scan.
            </Empty>
          );
        const byRule = grouped(violations, (each) => [each.rule]);
        return (
          <>
            {[...new Set([...byRule.keys(), ...rules])].map((rule) => (
              <Rule key={rule} rule={rule} violations={byRule.get(rule) ?? []} />
            ))}
            <Notes of={notes} />
            <Gaps of={gaps} />
          </>
        );
      }}
    </Loaded>
  );
}

function Rule({ rule, violations }: { rule: string; violations: Violation[] }) {
  const failing = violations.filter((each) => each.fails).length;
  const state = failing ? (
    <Chip colour="red">{counted(failing, "violation")}</Chip>
  ) : violations.length ? (
    <Chip colour="yellow">{counted(violations.length, "warning")}</Chip>
  ) : (
    <Chip colour="green">No violation found</Chip>
  );
  return (
    <Section title={rule} note={state}>
      <Some of={violations} className="entries">
        {(each) => <Breach {...each} />}
      </Some>
    </Section>
  );
}

function Breach({ id, name, column, tag, masked, certain, fails, path, file, line }: Violation) {
  const standing = standingOf({ inherited: path.length > 1, masked }, certain);
  return (
    <div className="entry">
      <div className="row wrap">
        <DatasetLink {...{ id, name, column }} />
        <TagChip held={{ tag, standing }} onClick={() => openTags(id, column, tag)} />
        {!fails && <Chip colour="yellow">Warning</Chip>}
        {file && <span className="muted small">{[file, line].filter(Boolean).join(":")}</span>}
      </div>
      {path.length > 1 && <p className="muted small">{path.join(" → ")}</p>}
    </div>
  );
}
