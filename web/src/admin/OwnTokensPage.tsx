import { useState } from "react";
import { queryClient, useAnswer, useEdit, usePlace } from "../api/hooks";
import type { Answer } from "../api/types";
import { Choice, TextField } from "../ui/fields";
import { FormDialog } from "../ui/FormDialog";
import { Loaded, Refused } from "../ui/Notice";
import { Page } from "../ui/Page";
import { ROLES, type Role } from "../ui/roles";
import { Intro } from "./pieces";
import { ShownOnce, TokenGrid } from "./tokens";

export function OwnTokensPage() {
  const [isCreating, setCreating] = useState(false);
  const revoke = useEdit("revoke_personal_token");
  return (
    <Page title="My tokens">
      <div className="page-body">
        <Intro verb="Create token" onClick={() => setCreating(true)}>
          For the CLI, agents and the gateway. One works in this space, and never does more than you
          may.
        </Intro>
        <Loaded answer={useAnswer("personal_tokens", {}, { fresh: true })}>
          {({ tokens }) => <TokenGrid tokens={tokens} revoke={revoke} />}
        </Loaded>
      </div>
      {isCreating && <Creation onClose={() => setCreating(false)} />}
    </Page>
  );
}

function Creation({ onClose }: { onClose: () => void }) {
  const longest = queryClient.getQueryData<Answer<"session">>(["session"])?.longest_token ?? "";
  const own = usePlace().role as Role;
  const [role, setRole] = useState<Role>("viewer");
  const [expires, setExpires] = useState(longest);
  const creating = useEdit("create_personal_token");
  if (creating.data) return <ShownOnce secret={creating.data.token} onClose={onClose} />;
  return (
    <FormDialog
      title="Create a token"
      verb="Create"
      isReady={!creating.isPending}
      note={`It can last up to ${longest}.`}
      onSubmit={() => creating.mutate({ role, expires: expires.trim() || null })}
      onClose={onClose}
    >
      <Choice
        label="Role"
        options={ROLES.slice(1, ROLES.indexOf(own) + 1)}
        value={role}
        onChange={setRole}
      />
      <TextField label="Expires in" data-first value={expires} onChange={setExpires} />
      {creating.error && <Refused error={creating.error} />}
    </FormDialog>
  );
}
