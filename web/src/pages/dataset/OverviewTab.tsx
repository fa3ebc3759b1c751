import { Pencil } from "lucide-react";
import { useState } from "react";
import { useEdit, usePlace } from "../../api/hooks";
import { isOffline } from "../../api/offline";
import type { Answer } from "../../api/types";
import { Drift } from "../../changes/Drift";
import { DatasetTags } from "../../governance/tags/DatasetTags";
import { TrustInShort } from "../../governance/trust/TrustInShort";
import { neighbours, unloaded } from "../../model/atlas";
import { useWorld } from "../../model/world";
import { href } from "../../shell/route";
import { number, spoken } from "../../ui/format";
import { DatasetLink } from "../../ui/links";
import { Refused } from "../../ui/Notice";
import { Facts } from "../../ui/Page";
import { Chip } from "../../ui/states";
import { withCode } from "../../ui/withCode";

type Details = Answer<"show">;

const FIELDS = ["description", "owner", "purpose", "classification", "update_frequency"] as const;
const MOST_NEIGHBOURS = 10;

export function OverviewTab({ details }: { details: Details }) {
  const { dataset, defined_in, tests, problems } = details;
  const places = [...new Set(defined_in.map((each) => each.file ?? each.source))];
  const lines = (texts: string[]) =>
    texts.length > 0 && texts.map((text) => <div key={text}>{text}</div>);
  return (
    <>
      <div className="panels stretched">
        <About dataset={dataset} />
        <section className="panel" aria-label="Details">
          <h2>Details</h2>
          <Facts
            of={{
              Namespace: dataset.namespace,
              Platform: dataset.platform,
              Columns: number(dataset.columns.length),
              Trust: !isOffline && <TrustInShort id={dataset.id} />,
              Tags: <DatasetTags id={dataset.id} />,
              "Defined in": lines(places),
              "Also called": lines(dataset.aliases),
              Tests: tests.length > 0 && number(tests.length),
            }}
          />
        </section>
        <Neighbours id={dataset.id} side="up" />
        <Neighbours id={dataset.id} side="down" />
      </div>
      <Drift id={dataset.id} />
      {problems.length > 0 && (
        <section className="panel stack" aria-label="Problems">
          <h2>What could not be resolved</h2>
          {problems.map((problem, index) => (
            <p key={index}>
              <Chip colour="orange">{problem.code}</Chip> {withCode(problem.message)}{" "}
              <span className="muted">{withCode(problem.hint)}</span>
            </p>
          ))}
        </section>
      )}
    </>
  );
}

function About({ dataset }: { dataset: Details["dataset"] }) {
  const describe = useEdit("describe");
  const { canEdit } = usePlace();
  const [isEditing, setEditing] = useState(false);
  const known = {
    ...dataset.attributes,
    description: dataset.description,
    owner: dataset.owners.join(", "),
  } as Record<string, unknown>;
  const valueOf = (field: string) => String(known[field] ?? "");

  // Only what was changed is sent, so that the rest keeps following its source.
  function save(form: FormData) {
    const typed = FIELDS.map(
      (field) => [field, String(form.get(field)).replaceAll("\r\n", "\n")] as const,
    );
    const changes = typed.filter(([field, text]) => text !== valueOf(field));
    if (!changes.length) return setEditing(false);
    const values = changes.map(([field, text]) => [
      field,
      field === "owner" ? text.split(",").map((each) => each.trim()) : text.trim(),
    ]);
    describe.mutate(
      { name: dataset.id, ...Object.fromEntries(values) },
      { onSuccess: () => setEditing(false) },
    );
  }

  const input = (field: string) => {
    const shared = {
      className: "input filling",
      name: field,
      "aria-label": spoken(field),
      defaultValue: valueOf(field),
    };
    return field === "description" ? (
      <textarea {...shared} rows={3} autoFocus />
    ) : (
      <input {...shared} />
    );
  };
  const shown = (field: string) => valueOf(field) || <span className="muted">Not set</span>;
  return (
    <form
      className="panel stack"
      aria-label="About"
      onSubmit={(event) => {
        event.preventDefault();
        save(new FormData(event.currentTarget));
      }}
    >
      <div className="row panel-title">
        <h2 className="grow">About</h2>
        {canEdit && !isEditing && (
          <button type="button" className="button" onClick={() => setEditing(true)}>
            <Pencil aria-hidden size={13} />
            Edit
          </button>
        )}
      </div>
      <Facts
        of={Object.fromEntries(
          FIELDS.map((field) => [spoken(field), (isEditing ? input : shown)(field)]),
        )}
      />
      {describe.error && <Refused error={describe.error} />}
      {isEditing && (
        <div className="row">
          <button className="button primary" disabled={describe.isPending}>
            Save
          </button>
          <button type="button" className="button" onClick={() => setEditing(false)}>
            Cancel
          </button>
        </div>
      )}
    </form>
  );
}

function Neighbours({ id, side }: { id: string; side: "up" | "down" }) {
  const { atlas, large } = useWorld();
  const ids = neighbours(atlas, id, side);
  const count = ids.length + unloaded(atlas, id, side);
  const isKnown = !large?.isLoading || atlas.datasets.has(id);
  const title = side === "up" ? "Upstream" : "Downstream";
  return (
    <section className="panel" aria-label={title}>
      <h2>
        {title} <span className="muted">{isKnown && number(count)}</span>
      </h2>
      <ul className="links">
        {isKnown && !count && (
          <li className="muted">
            {side === "up" ? "Nothing known feeds it." : "Nothing known is built from it."}
          </li>
        )}
        {ids.slice(0, MOST_NEIGHBOURS).map((each) => (
          <li key={each}>
            <DatasetLink id={each} />
          </li>
        ))}
        {count > MOST_NEIGHBOURS && (
          <li>
            <a
              className="link-button"
              href={href("datasets", id, { tab: "lineage", view: "table" })}
            >
              All {number(count)}
            </a>
          </li>
        )}
      </ul>
    </section>
  );
}
