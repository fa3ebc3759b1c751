import { useAnswer } from "../api/hooks";
import { number } from "../ui/format";
import { DatasetLink } from "../ui/links";
import { Section } from "../ui/Section";
import { Some } from "../ui/Some";
import { Chip } from "../ui/states";

export function UnusedFields() {
  const found = useAnswer("unused_fields", {}).data;
  if (!found?.visuals || !found.datasets.length) return null;
  return (
    <Section title="Used by no visual" note="BI fields, and the warehouse columns behind them">
      <Some of={found.datasets} className="entries">
        {(each) => (
          <div className="entry">
            <div className="row">
              <DatasetLink id={each.id} name={each.name} />
              {each.doubtful && <Chip colour="orange">Lineage below it is incomplete</Chip>}
              <span className="muted small line-end">
                {number(each.unused.length)} of {number(each.fields)}
              </span>
            </div>
            <p className="muted small">{each.unused.join(", ")}</p>
          </div>
        )}
      </Some>
    </Section>
  );
}
