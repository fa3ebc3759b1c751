import type { Answer } from "../api/types";
import { useRoute } from "../shell/route";
import { counted, spoken } from "../ui/format";
import { Loaded, Notes, Notice } from "../ui/Notice";
import { useHasRole } from "../ui/roles";
import { Section } from "../ui/Section";
import { Some } from "../ui/Some";
import { Chip } from "../ui/states";
import { Confirmation, useConfirmed } from "./Confirmation";
import { Graded } from "./Graded";

export function UndoDialog() {
  const revision = Number(useRoute().params.get("undo"));
  const mayLook = useHasRole("editor");
  const { preview, edit, state } = useConfirmed("undo", { revision }, "undo", mayLook);
  const plan = preview.data;
  const [force, overwrite] = [plan?.breaking ?? false, Boolean(plan?.conflicts)];
  const action = {
    ...{ ...state, label: "Undo", gerund: "Undoing", role: "editor" as const },
    warnings: [
      force && "Undo although it breaks what is listed",
      overwrite && `Lose ${counted(plan?.conflicts ?? 0, "later change")}`,
    ],
    perform: () =>
      edit.mutate({ revision, apply: true, force, overwrite, if_revision: plan?.revision }),
  };
  return (
    <Confirmation
      title={`Undo revision ${revision}`}
      setting="undo"
      action={edit.data ? undefined : action}
    >
      {edit.data ? (
        <Notice title={`Revision ${revision} is undone`}>
          {edit.data.new_revision && (
            <p className="muted">It is recorded as revision {edit.data.new_revision}.</p>
          )}
          <Notes of={edit.data.notes} />
        </Notice>
      ) : mayLook ? (
        <Loaded answer={preview}>{(found) => <Plan {...found} />}</Loaded>
      ) : (
        <p className="muted">Editors see here what undoing it would do.</p>
      )}
    </Confirmation>
  );
}

function Plan({ summary, actor, origins, impact, notes }: Answer<"undo">) {
  return (
    <>
      <p>
        This takes back “{summary}” by {actor}, as a new revision.
      </p>
      <Notes of={notes} />
      <Graded diff={impact} />
      <Section title="In the store" count={origins.length}>
        <Some of={origins}>
          {({ action, key, changed_in }) => (
            <>
              <Chip>{spoken(action)}</Chip>
              <span className="grow">{key}</span>
              {changed_in && <Chip colour="orange">Changed again in revision {changed_in}</Chip>}
            </>
          )}
        </Some>
      </Section>
    </>
  );
}
