import { useId, useState, type FormEvent } from "react";
import { useEdit } from "../../api/hooks";
import { Refused } from "../../ui/Notice";
import type { Held } from "./standing";
import { useTagNames } from "./TagChoice";

const OVERRIDES = { stopped: "Stop here", masked: "Mark as masked", clear: "Mark as clear" };
type State = keyof typeof OVERRIDES;

export function AddTag({ name }: { name: string }) {
  const edit = useEdit("tag");
  const [list, names] = [useId(), useTagNames()];
  function submit(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    const form = event.currentTarget;
    const tag = String(new FormData(form).get("tag"));
    edit.mutate({ name, tag }, { onSuccess: () => form.reset() });
  }
  return (
    <form className="dialog-footer stack" aria-label="Add a tag" onSubmit={submit}>
      {edit.error && <Refused error={edit.error} />}
      <div className="row">
        <input
          className="input note"
          name="tag"
          list={list}
          required
          autoComplete="off"
          aria-label="New tag"
          placeholder="A new tag, such as pii.email"
        />
        <button className="button primary" disabled={edit.isPending}>
          Add tag
        </button>
      </div>
      <datalist id={list}>
        {names.map((each) => (
          <option key={each} value={each} />
        ))}
      </datalist>
    </form>
  );
}

export function Overriding({ name, held }: { name: string; held: Held }) {
  const [override, untag] = [useEdit("tag"), useEdit("untag")];
  const [state, setState] = useState<State>();
  const { tag, standing, masked, inherited, reason } = held;
  const offered: State[] = standing === "stopped" ? [] : ["stopped", masked ? "clear" : "masked"];
  const error = state ? override.error : untag.error;
  function submit(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    const reason = String(new FormData(event.currentTarget).get("reason"));
    override.mutate({ name, tag, state, reason }, { onSuccess: () => setState(undefined) });
  }
  return (
    <>
      {state ? (
        <form className="row wrap" onSubmit={submit}>
          <input
            className="input note"
            name="reason"
            required
            autoFocus
            aria-label="Reason"
            placeholder="Why, for the record"
          />
          <button className="button primary" disabled={override.isPending}>
            {OVERRIDES[state]}
          </button>
          <button type="button" className="button" onClick={() => setState(undefined)}>
            Cancel
          </button>
        </form>
      ) : (
        <div className="row wrap" role="group" aria-label={`Edit ${tag}`}>
          {(reason || !inherited) && (
            <button type="button" className="button" onClick={() => untag.mutate({ name, tag })}>
              {reason ? "Withdraw the override" : "Remove"}
            </button>
          )}
          {offered.map((each) => (
            <button key={each} type="button" className="button" onClick={() => setState(each)}>
              {OVERRIDES[each]}…
            </button>
          ))}
        </div>
      )}
      {error && <Refused error={error} />}
    </>
  );
}
