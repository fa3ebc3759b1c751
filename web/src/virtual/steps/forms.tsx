// The steps that need only a field or two.
import { useId, useRef, useState } from "react";
import { textOf } from "../../pages/console/ValuesGrid";
import { Choice, TextField, Ticks } from "../../ui/fields";
import { testsFor, type Test } from "./conditions";
import { nameProblem, namesOf, StepDialog, type StepProps } from "./StepDialog";
import { isNumeric, quoted, uncommented } from "./words";

const MOST_OFFERED = 50;
const DIRECTIONS = ["Ascending", "Descending"];

export function ChooseForm(of: StepProps) {
  const [columns, setColumns] = useState(namesOf(of.columns));
  const problem = !columns.length && "Keep at least one column.";
  return (
    <StepDialog title="Choose columns" {...{ of, problem }} step={{ kind: "choose", columns }}>
      <Ticks label="Columns to keep" columns={of.columns} value={columns} onChange={setColumns} />
    </StepDialog>
  );
}

export function RenameForm(of: StepProps) {
  const [column, setColumn] = useState(of.column.name);
  const [typed, setTyped] = useState("");
  const [name, names] = [typed.trim(), namesOf(of.columns)];
  const others = names.filter((each) => each !== column);
  const problem = nameProblem(name, others);
  return (
    <StepDialog title="Rename" {...{ of, problem }} step={{ kind: "rename", column, name }}>
      <div className="fields">
        <Choice label="Column" options={names} value={column} onChange={setColumn} />
        <TextField label="New name" data-first value={typed} onChange={setTyped} />
      </div>
    </StepDialog>
  );
}

export function SortForm(of: StepProps) {
  const [column, setColumn] = useState(of.column.name);
  const [direction, setDirection] = useState("Ascending");
  const step = { kind: "sort", column, isDescending: direction === "Descending" } as const;
  return (
    <StepDialog title="Sort" {...{ of, step }} problem={false}>
      <div className="fields">
        <Choice label="Column" options={namesOf(of.columns)} value={column} onChange={setColumn} />
        <Choice label="Order" options={DIRECTIONS} value={direction} onChange={setDirection} />
      </div>
    </StepDialog>
  );
}

export function FilterForm(of: StepProps) {
  const list = useId();
  const [column, setColumn] = useState(of.column.name);
  const [chosen, setTest] = useState<Test>("is");
  const [value, setValue] = useState("");
  const at = namesOf(of.columns).indexOf(column);
  const type = of.columns[at]?.type ?? "";
  const test = testsFor(type).includes(chosen) ? chosen : "is";
  const seen = new Set(of.rows.flatMap((row) => (row[at] === null ? [] : textOf(row[at]))));
  const hasValue = !test.endsWith("null");
  const problem = hasValue && valueProblem(value, type, test);
  const step = { kind: "filter", column, type, test, value } as const;
  return (
    <StepDialog title="Filter" {...{ of, step, problem }}>
      <div className="fields">
        <Choice label="Column" options={namesOf(of.columns)} value={column} onChange={setColumn} />
        <Choice
          label="Keep rows where it"
          options={testsFor(type)}
          value={test}
          onChange={setTest}
        />
        {hasValue && test !== "is one of" && (
          <TextField label="Value" data-first list={list} value={value} onChange={setValue} />
        )}
      </div>
      {test === "is one of" && (
        <label className="field">
          Values, one on each line
          <textarea
            className="input"
            rows={4}
            value={value}
            onChange={(event) => setValue(event.target.value)}
          />
        </label>
      )}
      <datalist id={list}>
        {[...seen].slice(0, MOST_OFFERED).map((each) => (
          <option key={each} value={each} />
        ))}
      </datalist>
    </StepDialog>
  );
}

/** An empty text is a value, where nothing else can be meant. */
function valueProblem(value: string, type: string, test: Test) {
  const values = value.split("\n").filter(Boolean);
  if (!values.length) return !(type === "VARCHAR" && /^is( not)?$/.test(test)) && "Give a value.";
  const wrong = isNumeric(type) && values.find((each) => Number.isNaN(Number(each)));
  return Boolean(wrong) && `${wrong} is not a number.`;
}

export function CalculateForm(of: StepProps) {
  const [typed, setTyped] = useState("");
  const [expression, setExpression] = useState(of.isFromColumn ? quoted(of.column.name) : "");
  const formula = useRef<HTMLInputElement>(null);
  const [name, names] = [typed.trim(), namesOf(of.columns)];
  const problem = nameProblem(name, names) || (!uncommented(expression) && "Give a formula.");

  function insert(column: string) {
    const input = formula.current;
    if (!input) return;
    input.setRangeText(quoted(column), input.selectionStart ?? 0, input.selectionEnd ?? 0, "end");
    setExpression(input.value);
    input.focus();
  }

  const step = { kind: "calculate", name, expression } as const;
  return (
    <StepDialog title="Calculate" {...{ of, step, problem }}>
      <TextField label="Name of the new column" data-first value={typed} onChange={setTyped} />
      <TextField
        label="Formula, in DuckDB's SQL"
        className="input formula"
        placeholder="round(price * quantity, 2)"
        ref={formula}
        value={expression}
        onChange={setExpression}
      />
      <div className="row wrap" role="group" aria-label="Insert a column">
        {names.map((each) => (
          <button key={each} type="button" className="chip" onClick={() => insert(each)}>
            {each}
          </button>
        ))}
      </div>
    </StepDialog>
  );
}
