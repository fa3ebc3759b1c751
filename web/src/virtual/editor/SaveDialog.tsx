import { useState } from "react";
import { useAnswer, useEdit } from "../../api/hooks";
import type { Answer } from "../../api/types";
import { SideBySide } from "../../changes/SideBySide";
import { TextField } from "../../ui/fields";
import { Fold } from "../../ui/Fold";
import { FormDialog } from "../../ui/FormDialog";
import { Breaking, isBreaking } from "../Breaking";
import { same } from "../steps/words";

interface Props {
  sql: string;
  saved: Answer<"view"> | undefined;
  onSaved: (id: string) => void;
  onClose: () => void;
}

export function SaveDialog({ sql, saved, onSaved, onClose }: Props) {
  const [typed, setTyped] = useState(saved?.name ?? "");
  const [description, setDescription] = useState(saved?.description ?? "");
  const [force, setForce] = useState(false);
  const name = typed.trim();
  const saving = useEdit("create_view");
  const views = useAnswer("views", {}).data?.views;
  const replace = !saving.isPending
    ? Boolean(views?.some((each) => same(each.name, name)))
    : Boolean(saving.variables.replace);
  const replaced = useAnswer("view", { name }, { enabled: replace }).data;

  function rename(text: string) {
    setTyped(text);
    setForce(false);
    saving.reset();
  }

  const body = { name, sql, description, replace, force };
  return (
    <FormDialog
      title="Save the virtual dataset"
      verb={force ? "Replace anyway" : replace ? "Replace" : "Save"}
      isReady={name !== "" && !saving.isPending && (force || !isBreaking(saving.error))}
      note={
        saving.isPending ? "Saving…" : replace && `This replaces ${name}. History keeps its SQL.`
      }
      onSubmit={() => saving.mutate(body, { onSuccess: ({ id }) => onSaved(id) })}
      onClose={onClose}
    >
      <TextField
        label="Name"
        placeholder="revenue_by_country"
        data-first
        value={typed}
        onChange={rename}
      />
      <TextField
        label="Description"
        placeholder="Optional"
        value={description}
        onChange={setDescription}
      />
      {replace && replaced && replaced.sql !== sql && (
        <Fold title="What changes" startsOpen>
          <SideBySide before={replaced.sql} after={sql} titles={["Saved", "Yours"]} />
        </Fold>
      )}
      <Breaking error={saving.error} isForced={force} onForce={setForce} />
    </FormDialog>
  );
}
