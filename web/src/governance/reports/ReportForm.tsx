import { useState, type FormEvent } from "react";
import { usePlace } from "../../api/hooks";
import { NameInput, useTyped } from "../NameInput";
import type { ReportKind } from "./kinds";

interface Props {
  kind: ReportKind;
  asked: Record<string, string>;
  onSubmit: (event: FormEvent<HTMLFormElement>) => void;
}

export function ReportForm({ kind, asked, onSubmit }: Props) {
  return (
    <form className="panel report-form" aria-label="Report" onSubmit={onSubmit}>
      <NameInput name="name" given={asked.name ?? ""} isRequired {...kind.subject} />
      {kind.fields.map((field) => (
        <Field key={field.name} {...field} given={asked[field.name] ?? ""} />
      ))}
      {kind.path === "exposure" && (
        <label className="field">
          A record's key
          <input
            className="input"
            name="subject"
            autoComplete="off"
            placeholder="Optional: who saw it?"
          />
        </label>
      )}
      {kind.path === "erasure" ? (
        <SubjectFields />
      ) : (
        <button className="button primary">Make the report</button>
      )}
    </form>
  );
}

function Field({ label, given, ...input }: ReportKind["fields"][number] & { given: string }) {
  const [value, setValue] = useTyped(given);
  return (
    <label className="field">
      {label}
      <input
        className="input"
        {...input}
        value={value}
        onChange={(event) => setValue(event.target.value)}
      />
    </label>
  );
}

function SubjectFields() {
  const { canEdit } = usePlace();
  const [isGiven, setGiven] = useState(false);
  return (
    <>
      <label className="field">
        Its value for the person
        <input
          className="input"
          name="subject"
          autoComplete="off"
          placeholder="Optional, and not stored"
          onChange={(event) => setGiven(event.target.value.trim() !== "")}
        />
      </label>
      <button className="button primary">Make the report</button>
      {canEdit && (
        <button
          id="count-rows"
          className="button"
          disabled={!isGiven}
          title="Runs the SQL, read-only"
        >
          Count their rows
        </button>
      )}
    </>
  );
}
