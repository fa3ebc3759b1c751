import { useAnswer, usePlace } from "../../api/hooks";
import { useWorld } from "../../model/world";
import { useRoute } from "../../shell/route";
import { Loaded, Notice, Waiting } from "../../ui/Notice";
import { allOf, editorAddress, NEW, useReadable } from "../tables";
import { Workbench } from "./Workbench";

/** `id` is a virtual dataset's name, or NEW. `from` in the URL is the dataset to begin with. */
export function EditorPage({ id }: { id: string }) {
  const { canEdit, role } = usePlace();
  const from = useRoute().params.get("from");
  if (!canEdit) {
    return (
      <Notice title="Virtual datasets are made by editors">
        {`Your role is ${role}. A virtual dataset's own page shows its SQL and its lineage.`}
      </Notice>
    );
  }
  if (id !== NEW) return <Saved name={id} />;
  return from ? <From key={from} id={from} /> : <Workbench address={editorAddress()} start="" />;
}

function Saved({ name }: { name: string }) {
  return (
    <Loaded answer={useAnswer("view", { name })}>
      {(view) => <Workbench address={editorAddress(view.name)} start={view.sql} saved={view} />}
    </Loaded>
  );
}

function From({ id }: { id: string }) {
  const { table, isLoading } = useReadable(useWorld().atlas.datasets.get(id));
  if (isLoading) return <Waiting />;
  return <Workbench address={editorAddress(NEW, { from: id })} start={table ? allOf(table) : ""} />;
}
