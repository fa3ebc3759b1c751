import type { ReactNode } from "react";
import { FormDialog } from "../../ui/FormDialog";
import { Sql } from "../../ui/Sql";
import type { Column, Rows } from "../Preview";
import type { Step } from "./steps";
import { same } from "./words";

/** What each step's form is given: the query, its preview, and the column that it began at. */
export interface StepProps extends Rows {
  sql: string;
  sqlWith: (step: Step) => string;
  column: Column;
  isFromColumn: boolean;
  onApply: (step: Step) => void;
  onClose: () => void;
}

interface Props {
  title: string;
  of: StepProps;
  step: Step;
  /** What is still to do or to mend. */
  problem: string | false;
  children: ReactNode;
}

export const namesOf = (columns: Column[]) => columns.map((each) => each.name);

export function nameProblem(name: string, taken: string[]) {
  if (!name) return "Give the column a name.";
  return taken.some((each) => same(each, name)) && `There is a column named ${name} already.`;
}

export function StepDialog({ title, of, step, problem, children }: Props) {
  const { sqlWith, onApply, onClose } = of;
  return (
    <FormDialog
      {...{ title, onClose }}
      verb="Apply"
      isReady={!problem}
      note={problem}
      onSubmit={() => onApply(step)}
    >
      {children}
      {!problem && <Sql text={sqlWith(step)} maxHeight={170} />}
    </FormDialog>
  );
}
