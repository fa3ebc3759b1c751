import { useState } from "react";
import type { Answer, Schemas } from "../api/types";
import { nameOf } from "../model/names";
import { Copy } from "../ui/Copy";
import { number } from "../ui/format";
import { DatasetLink } from "../ui/links";
import { Section } from "../ui/Section";
import { Segmented } from "../ui/Segmented";
import { Some } from "../ui/Some";
import { withCode } from "../ui/withCode";

const FORMS = [
  ["contract", "Contract"],
  ["dbt", "dbt test"],
] as const;

export function Aftermath({ also_hit = [], lost_rows = [], missing_test }: Answer<"why_by_url">) {
  if (!also_hit.length && !lost_rows.length && !missing_test) return null;
  return (
    <div className="panels even">
      {also_hit.length > 0 && (
        <Section title="Also hit" count={also_hit.length} note="By the first suspect">
          <Some of={also_hit} first={6}>
            {({ id, name, column, reason, owners }) => (
              <div className="entry grow">
                <div className="row">
                  <DatasetLink {...{ id, name, column }} />
                  <span className="muted small line-end">{owners.join(", ")}</span>
                </div>
                {reason && <p className="muted small">{withCode(reason)}</p>}
              </div>
            )}
          </Some>
        </Section>
      )}
      {lost_rows.length > 0 && (
        <Section title="Where rows went missing">
          <Some of={lost_rows}>{(each) => <Loss {...each} />}</Some>
        </Section>
      )}
      {missing_test && <MissingTest {...missing_test} />}
    </div>
  );
}

function Loss({ source, target, rows, expected, conditions }: Schemas["RowLoss"]) {
  return (
    <div className="entry">
      <p>
        <span className="strong">{target}</span> has {number(rows)} rows, where{" "}
        <span className="strong">{source}</span> would usually give it {number(expected)}.
      </p>
      {conditions.map((each) => (
        <code key={each} className="muted">
          {each}
        </code>
      ))}
    </div>
  );
}

function MissingTest(test: Schemas["MissingTest"]) {
  const [form, setForm] = useState<"contract" | "dbt">("contract");
  const text = test[form] ?? test.contract;
  return (
    <Section title="The missing test" note={`For ${nameOf(test.name, test.column)}`}>
      <p>{withCode(test.message)}</p>
      <div className="row">
        {test.dbt && <Segmented label="Form" value={form} options={FORMS} onChange={setForm} />}
        <span className="grow" />
        <Copy text={text} what="the test" />
      </div>
      <pre className="code plain">{text}</pre>
    </Section>
  );
}
