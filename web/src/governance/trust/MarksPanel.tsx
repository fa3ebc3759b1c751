import { Pencil } from "lucide-react";
import { useState, type FormEvent } from "react";
import { useEdit, usePlace } from "../../api/hooks";
import type { Body } from "../../api/types";
import { href } from "../../shell/route";
import { When } from "../../ui/cells";
import { spoken } from "../../ui/format";
import { Refused } from "../../ui/Notice";
import { Some } from "../../ui/Some";
import { withCode } from "../../ui/withCode";
import { NameInput } from "../NameInput";
import { FLAGS, MarkList, TIERS } from "./marks";
import type { Trust } from "./TrustInShort";

export function MarksPanel({ trust }: { trust: Trust }) {
  const { canEdit } = usePlace();
  const [isEditing, setEditing] = useState(false);
  return (
    <section className="panel stack" aria-label="Marks">
      <div className="row panel-title">
        <h2 className="grow">Marks</h2>
        {canEdit && !isEditing && (
          <button type="button" className="button" onClick={() => setEditing(true)}>
            <Pencil aria-hidden size={13} />
            Edit
          </button>
        )}
      </div>
      {canEdit && isEditing ? (
        <MarksForm trust={trust} close={() => setEditing(false)} />
      ) : (
        <Given trust={trust} />
      )}
    </section>
  );
}

function Given({ trust: { id, marks, endorsements } }: { trust: Trust }) {
  const { canEdit } = usePlace();
  const again = useEdit("mark");
  if (!endorsements.length)
    return (
      <p className="muted">It is not certified, authoritative or deprecated, and has no tier.</p>
    );
  return (
    <>
      <div className="row wrap">
        <MarkList marks={marks} />
      </div>
      {marks.replacement && (
        <p className="entry">
          Use instead
          <a className="plain-link" href={href("datasets", marks.replacement)}>
            {marks.replacement}
          </a>
        </p>
      )}
      {endorsements.map(({ mark, reason, actor, at, source, changes }) => (
        <div key={mark} className="entry">
          <p>
            <span className="strong">{spoken(mark)}</span>{" "}
            <span className="muted">
              by {source ?? actor}, <When time={at} />
            </span>
          </p>
          {reason && <p>{reason}</p>}
          {changes.length > 0 && (
            <>
              <h3>Changed since</h3>
              <Some of={changes} first={3} className="bullets small">
                {withCode}
              </Some>
              {canEdit && (
                <button
                  type="button"
                  className="button show-more"
                  onClick={() => again.mutate({ name: id, certified: true, reason: reason ?? "" })}
                >
                  Certify again
                </button>
              )}
            </>
          )}
        </div>
      ))}
      {again.error && <Refused error={again.error} />}
    </>
  );
}

function MarksForm({ trust: { id, marks }, close }: { trust: Trust; close: () => void }) {
  const edit = useEdit("mark");
  const [isDeprecated, setDeprecated] = useState(marks.deprecated);

  // Only what was changed is sent, so that the rest keeps its author and its date.
  function submit(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const [tier, replacement, reason] = ["tier", "replacement", "reason"].map((name) =>
      String(form.get(name) ?? "").trim(),
    );
    const changes: Body<"mark"> = {};
    for (const { name } of FLAGS)
      if (form.has(name) !== marks[name]) changes[name] = form.has(name);
    if (tier !== (marks.tier ?? "none")) changes.tier = tier;
    if (isDeprecated && replacement !== (marks.replacement ?? ""))
      Object.assign(changes, { deprecated: true, replacement: replacement || null });
    // A reason alone is a new one for the marks that stay.
    if (reason && !Object.keys(changes).length) {
      for (const { name } of FLAGS) if (marks[name]) changes[name] = true;
      changes.replacement = marks.replacement ?? undefined;
    }
    if (Object.values(changes).every((value) => value === undefined)) return close();
    edit.mutate({ name: id, reason, ...changes }, { onSuccess: close });
  }

  return (
    <form className="stack" onSubmit={submit}>
      {FLAGS.toReversed().map(({ name }, index) => (
        <label key={name} className="row">
          <input
            type="checkbox"
            name={name}
            autoFocus={!index}
            defaultChecked={marks[name]}
            onChange={({ target }) => name === "deprecated" && setDeprecated(target.checked)}
          />
          {spoken(name)}
        </label>
      ))}
      {isDeprecated && (
        <NameInput
          name="replacement"
          label="Replacement"
          given={marks.replacement ?? ""}
          accepts={(hit) => !hit.column && hit.id !== id}
        />
      )}
      <label className="field">
        Tier
        <select className="input" name="tier" defaultValue={marks.tier ?? "none"}>
          {["none", ...Object.keys(TIERS)].map((each) => (
            <option key={each} value={each}>
              {spoken(each)}
            </option>
          ))}
        </select>
      </label>
      <label className="field">
        Reason
        <input className="input" name="reason" placeholder="For the record" />
      </label>
      {edit.error && <Refused error={edit.error} />}
      <div className="row">
        <button className="button primary" disabled={edit.isPending}>
          Save
        </button>
        <button type="button" className="button" onClick={close}>
          Cancel
        </button>
      </div>
    </form>
  );
}
