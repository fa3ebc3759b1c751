import { Plus } from "lucide-react";
import { useState } from "react";
import { Choice, Remove, TextField, Ticks } from "../../ui/fields";
import { nameProblem, namesOf, StepDialog, type StepProps } from "./StepDialog";
import { MEASURES, type Measure } from "./steps";
import { isNumeric } from "./words";

type How = Measure["how"];

const HOWS = Object.keys(MEASURES) as How[];
const COUNT: Measure = { how: "Count of rows", column: "", name: "" };
const PREFIXES: Record<How, string> = {
  "Count of rows": "row_count",
  Sum: "total_",
  Average: "avg_",
  Minimum: "min_",
  Maximum: "max_",
  "Count of values": "count_",
  "Count of distinct values": "distinct_",
};

const usualName = ({ how, column }: Measure) => PREFIXES[how] + column;

export function GroupForm(of: StepProps) {
  const [by, setBy] = useState(of.isFromColumn ? [of.column.name] : []);
  const [typed, setTyped] = useState([COUNT]);
  const numbers = namesOf(of.columns.filter((each) => isNumeric(each.type)));
  const fitting = (how: How) =>
    how === COUNT.how ? [] : how === "Sum" || how === "Average" ? numbers : namesOf(of.columns);
  const measures = typed.map((each) => ({ ...each, name: each.name.trim() || usualName(each) }));
  const names = [...by, ...measures.map((each) => each.name)];
  const problem =
    (!names.length && "Choose a column or a summary.") ||
    (measures.some((each) => each.how !== COUNT.how && !each.column) &&
      "Choose a column for each summary.") ||
    (names.map((name, at) => nameProblem(name, names.slice(0, at))).find(Boolean) ?? false);

  function change(at: number, measure: Measure) {
    const column = fitting(measure.how).includes(measure.column) ? measure.column : "";
    setTyped(typed.with(at, { ...measure, column }));
  }

  const added: Measure = { ...COUNT, how: numbers.length ? "Sum" : "Maximum" };
  return (
    <StepDialog title="Group" {...{ of, problem }} step={{ kind: "group", by, measures }}>
      <Ticks label="One row for each" columns={of.columns} value={by} onChange={setBy} />
      {typed.map((each, at) => (
        <div key={at} className="fields" role="group" aria-label={`Summary ${at + 1}`}>
          <Choice
            label="Summary"
            options={HOWS}
            value={each.how}
            onChange={(how) => change(at, { ...each, how })}
          />
          {each.how !== COUNT.how && (
            <Choice
              label="Of"
              options={fitting(each.how)}
              value={each.column}
              onChange={(column) => change(at, { ...each, column })}
            />
          )}
          <TextField
            label="Named"
            placeholder={usualName(each)}
            value={each.name}
            onChange={(name) => change(at, { ...each, name })}
          />
          <Remove what="this summary" onClick={() => setTyped(typed.toSpliced(at, 1))} />
        </div>
      ))}
      <div>
        <button type="button" className="button" onClick={() => setTyped([...typed, added])}>
          <Plus aria-hidden size={14} /> Add a summary
        </button>
      </div>
    </StepDialog>
  );
}
