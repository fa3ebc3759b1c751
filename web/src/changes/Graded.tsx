import type { Schemas } from "../api/types";
import { Incomplete } from "../impact/Incomplete";
import { grouped } from "../model/atlas";
import { spoken } from "../ui/format";
import { DatasetLink } from "../ui/links";
import { Notes } from "../ui/Notice";
import { Facts } from "../ui/Page";
import { Section } from "../ui/Section";
import { Some } from "../ui/Some";
import { Chip } from "../ui/states";
import { withCode } from "../ui/withCode";
import { Told } from "./pieces";

const MOST_NAMED = 12;

function some(items: { name: string }[]) {
  const names = items.slice(0, MOST_NAMED).map((each) => each.name);
  return (
    names.join(", ") + (items.length > MOST_NAMED ? ` and ${items.length - MOST_NAMED} more` : "")
  );
}

/** Graded changes, and whom they reach. */
export function Graded({ diff }: { diff: Schemas["Diff"] }) {
  const { changes, impact } = diff;
  const reached = [...grouped(impact, (node) => [node.id])];
  return (
    <>
      <Section title="Changes" count={changes.length}>
        {!changes.length && <p className="muted">No column, expression or filter differs.</p>}
        <Some of={changes}>
          {(change) => (
            <Told change={change}>
              {change.before && change.after && (
                <p className="muted">
                  <code>{change.before}</code> → <code>{change.after}</code>
                </p>
              )}
              {change.breaks.map(({ name, reason }, index) => (
                <p key={index} className="trouble small">
                  {name}: {withCode(reason)}
                </p>
              ))}
            </Told>
          )}
        </Some>
        <Notes of={diff.notes} />
      </Section>
      {changes.length > 0 && (
        <Section title="Impact" count={reached.length}>
          {!reached.length && <p className="muted">No other dataset is affected.</p>}
          <Incomplete {...diff} />
          <Some of={reached}>
            {([id, own]) => (
              <>
                <DatasetLink id={id} name={own[0]?.name} />
                <span className="muted small cut grow">
                  {own.flatMap((node) => node.column ?? []).join(", ")}
                </span>
                <Chip>{[...new Set(own.map((node) => spoken(node.effect)))].join(", ")}</Chip>
              </>
            )}
          </Some>
          <Facts
            of={{
              Dashboards: some(diff.dashboards),
              "Owners to tell": some(diff.people),
              "Recent readers": some([...diff.readers, ...diff.tools]),
              Jobs: some(diff.jobs),
              Tests: some(diff.tests),
            }}
          />
        </Section>
      )}
    </>
  );
}
