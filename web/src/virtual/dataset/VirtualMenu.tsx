import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { queryClient, useAnswer, usePlace } from "../../api/hooks";
import { isOffline } from "../../api/offline";
import { send } from "../../api/transport";
import { go, href } from "../../shell/route";
import { FormDialog } from "../../ui/FormDialog";
import { Menu } from "../../ui/Menu";
import { Chip } from "../../ui/states";
import { Breaking, isBreaking } from "../Breaking";
import { drafts } from "../drafts";
import { editorAddress, isVirtual, NEW, type Table } from "../tables";

export function VirtualChips({ id }: { id: string }) {
  const enabled = usePlace().revision === undefined && !isOffline;
  const access = useAnswer("view_access", { name: id }, { enabled }).data;
  return (
    <>
      <Chip>Virtual dataset</Chip>
      {enabled && access?.suspension && <Chip colour="red">Suspended</Chip>}
    </>
  );
}

export function VirtualMenu({ table }: { table: Table }) {
  const [isDropping, setDropping] = useState(false);
  if (!usePlace().canEdit) return null;
  const derive = (className: string) => (
    <a className={className} href={editorAddress(NEW, { from: table.id })}>
      New virtual dataset from this
    </a>
  );
  if (!isVirtual(table)) return derive("button");
  return (
    <>
      <Menu label="Change">
        <a className="menu-item" href={editorAddress(table.name)}>
          Edit SQL
        </a>
        {derive("menu-item")}
        <button type="button" className="menu-item" onClick={() => setDropping(true)}>
          Drop…
        </button>
      </Menu>
      {isDropping && <DropDialog name={table.name} onClose={() => setDropping(false)} />}
    </>
  );
}

function DropDialog({ name, onClose }: { name: string; onClose: () => void }) {
  const { space } = usePlace();
  const [force, setForce] = useState(false);
  const dropping = useMutation({
    mutationFn: () => send("drop_view", space, { name, force }),
    // This page's answers are not asked for again, since its dataset is gone.
    onSuccess() {
      drafts.clear(editorAddress(name));
      void queryClient.invalidateQueries({ queryKey: [space], refetchType: "none" });
      go(href("virtual"));
    },
  });
  return (
    <FormDialog
      title={`Drop ${name}`}
      verb={force ? "Drop anyway" : "Drop"}
      isReady={!dropping.isPending && (force || !isBreaking(dropping.error))}
      onSubmit={() => dropping.mutate()}
      onClose={onClose}
    >
      <p>
        Nobody can query it afterwards. Its sources stay as they are, and Changes keeps its SQL.
      </p>
      <Breaking error={dropping.error} isForced={force} onForce={setForce} />
    </FormDialog>
  );
}
