import { useState } from "react";
import { useAnswer, useEdit } from "../api/hooks";
import { Choice, TextField } from "../ui/fields";
import { FormDialog } from "../ui/FormDialog";
import { Loaded, Refused } from "../ui/Notice";
import { ROLES, type Role } from "../ui/roles";
import { Intro } from "./pieces";
import { ShownOnce, TokenGrid } from "./tokens";

export function TokensTab() {
  const [isCreating, setCreating] = useState(false);
  const revoke = useEdit("revoke_token");
  return (
    <>
      <Intro verb="Create token" onClick={() => setCreating(true)}>
        A token allows the lower of its own role and its user's.
      </Intro>
      <Loaded answer={useAnswer("tokens", {}, { fresh: true })}>
        {({ tokens }) => <TokenGrid tokens={tokens} revoke={revoke} />}
      </Loaded>
      {isCreating && <Creation onClose={() => setCreating(false)} />}
    </>
  );
}

function Creation({ onClose }: { onClose: () => void }) {
  const [user, setUser] = useState("");
  const [role, setRole] = useState<Role>("viewer");
  const [expires, setExpires] = useState("90d");
  const creating = useEdit("create_token");
  if (creating.data) return <ShownOnce secret={creating.data.token} onClose={onClose} />;
  return (
    <FormDialog
      title="Create a token"
      verb="Create"
      isReady={Boolean(user.trim()) && !creating.isPending}
      note="Its user gets this role, unless they have a higher."
      onSubmit={() => creating.mutate({ user, role, expires: expires.trim() || null })}
      onClose={onClose}
    >
      <TextField label="Person or system" data-first value={user} onChange={setUser} />
      <Choice label="Role" options={ROLES} value={role} onChange={setRole} />
      <TextField label="Expires in" placeholder="Never" value={expires} onChange={setExpires} />
      {creating.error && <Refused error={creating.error} />}
    </FormDialog>
  );
}
