import { Download, Play } from "lucide-react";
import type { Answer } from "../api/types";
import { useWorld } from "../model/world";
import { PRESENT } from "../past/moment";
import { setParams, useRoute } from "../shell/route";
import { download } from "../ui/files";
import { Fold } from "../ui/Fold";
import { Loaded, Notes, Notice } from "../ui/Notice";
import { useHasRole } from "../ui/roles";
import { Section } from "../ui/Section";
import { Sql } from "../ui/Sql";
import { isVirtual } from "../virtual/tables";
import { Confirmation, useConfirmed } from "./Confirmation";
import { Graded } from "./Graded";
import { SideBySide } from "./SideBySide";

export function RollbackDialog() {
  const [name = "", revision, source] = useRoute().params.getAll("rollback");
  const asked = { name, to: revision ? Number(revision) : undefined, source };
  const mayLook = useHasRole("editor");
  // Only `rollback` itself reads the files, and so knows whether the patch still fits them.
  const previewer = useHasRole("admin") ? "rollback" : "preview_rollback";
  const { preview, edit, state } = useConfirmed(previewer, asked, "rollback", mayLook);
  const plan = preview.data;
  const known = useWorld().atlas.datasets.get(name)?.name;
  const action = {
    ...{ ...state, label: "Roll back", gerund: "Rolling back", role: "admin" as const },
    obstacle: plan?.obstacle,
    warnings: [plan?.breaking === true && "Roll back although it breaks what is listed"],
    perform: () =>
      edit.mutate({ ...asked, apply: true, force: plan?.breaking, if_revision: plan?.revision }),
  };
  return (
    <Confirmation
      title={`Roll back ${plan?.name ?? known ?? ""}`}
      setting="rollback"
      action={edit.data ? undefined : action}
    >
      {edit.data ? (
        <Done id={name} {...edit.data} />
      ) : mayLook ? (
        <Loaded answer={preview}>{(found) => <Plan {...found} />}</Loaded>
      ) : (
        <p className="muted">Editors see here what a rollback would do, and admins apply it.</p>
      )}
    </Confirmation>
  );
}

function Plan({ name, to, impact, patch, ddl, before, after, notes }: Answer<"rollback">) {
  const [title, text, ending] = patch ? ["Patch", patch, "patch"] : ["DDL", ddl, "sql"];
  return (
    <>
      <p>This restores the definition of revision {to}. Nothing has been changed yet.</p>
      <Notes of={notes} />
      <Graded diff={impact} />
      {text && (
        <Section title={title}>
          {patch ? <Patch text={text} /> : <Sql text={text} />}
          <button
            type="button"
            className="button show-more"
            onClick={() => download("rollback", `${name}.${ending}`, text, "text/plain")}
          >
            <Download aria-hidden size={14} />
            Download
          </button>
        </Section>
      )}
      <Fold title="SQL side by side" startsOpen={!text}>
        <SideBySide before={before} after={after} titles={["Now", "After the rollback"]} />
      </Fold>
    </>
  );
}

function Patch({ text }: { text: string }) {
  return (
    <pre className="code patch" tabIndex={0} role="group" aria-label="Lines of the patch">
      {text
        .trimEnd()
        .split("\n")
        .map((line, index) => (
          <div key={index} data-sign={line[0]}>
            {line || " "}
          </div>
        ))}
    </pre>
  );
}

function Done({ id, to, new_revision, notes }: Answer<"rollback"> & { id: string }) {
  const dataset = useWorld().atlas.datasets.get(id);
  return (
    <Notice title={`Rolled back to revision ${to}`}>
      {new_revision && <p className="muted">It is recorded as revision {new_revision}.</p>}
      <Notes of={notes} />
      {!(dataset && isVirtual(dataset)) && (
        <button
          type="button"
          className="button primary"
          autoFocus
          onClick={() => setParams({ ...PRESENT, rollback: null, rerun: id })}
        >
          <Play aria-hidden size={14} />
          Plan a rerun
        </button>
      )}
    </Notice>
  );
}
