import { useState } from "react";
import { useAnswer, useEdit } from "../api/hooks";
import type { Schemas } from "../api/types";
import { cut } from "../ui/cells";
import { Choice, TextField } from "../ui/fields";
import { FormDialog } from "../ui/FormDialog";
import { Grid, type GridColumn } from "../ui/Grid";
import { Loaded, Notice, Refused } from "../ui/Notice";
import { ROLES, type Role } from "../ui/roles";
import { Chip } from "../ui/states";
import { Intro, RowButton, useEnding, when } from "./pieces";

type User = Schemas["UserRecord"];

const BY_GROUPS = "as their groups give";

export function PeopleTab() {
  const [edited, setEdited] = useState<User | "new">();
  const removing = useEnding(useEdit("remove_user"));
  const removal = ({ name, group_role }: User) => ({
    verb: "Remove",
    what: name,
    effect: `They lose their role and their tokens in this space. ${
      group_role ? `Their groups make them ${group_role} again if they sign in.` : ""
    }`,
    body: { name },
  });
  const columns: GridColumn<User>[] = [
    { title: "Name", width: "minmax(0, 2fr)", cell: (user) => cut(user.name) },
    {
      title: "Role",
      cell: ({ role, given_role }) => (
        <>
          {role}
          {role !== given_role && <Chip colour="blue">By group</Chip>}
        </>
      ),
    },
    { title: "Teams", width: "minmax(0, 2fr)", cell: (user) => cut(user.teams.join(", ")) },
    { title: "Last sign-in", width: "180px", cell: (user) => when(user.signed_in) },
    {
      title: "Actions",
      width: "130px",
      cell: (user) => (
        <>
          <RowButton verb="Edit" what={user.name} onClick={() => setEdited(user)} />
          {removing.button(removal(user))}
        </>
      ),
    },
  ];
  return (
    <>
      <Intro verb="Add person" onClick={() => setEdited("new")}>
        Those with a role in this space. What you give here stays when their groups change.
      </Intro>
      <Loaded answer={useAnswer("users", {}, { fresh: true })}>
        {({ users }) =>
          users.length ? (
            <Grid label="People" rows={users} columns={columns} />
          ) : (
            <Notice title="Nobody has a role yet" />
          )
        }
      </Loaded>
      {edited && (
        <PersonDialog
          user={edited === "new" ? undefined : edited}
          onClose={() => setEdited(undefined)}
        />
      )}
      {removing.dialog}
    </>
  );
}

function PersonDialog({ user, onClose }: { user?: User; onClose: () => void }) {
  const teamsBefore = user?.given_teams.join(", ") ?? "";
  const roleBefore = user ? ((user.given_role as Role | null) ?? BY_GROUPS) : "viewer";
  const [name, setName] = useState(user?.name ?? "");
  const [role, setRole] = useState<Role | typeof BY_GROUPS>(roleBefore);
  const [teams, setTeams] = useState(teamsBefore);
  const saving = useEdit("set_user");

  function save() {
    const listed = teams.split(",").map((each) => each.trim());
    const body = {
      name,
      role: role === BY_GROUPS ? ("none" as const) : role,
      teams: teams === teamsBefore ? null : listed,
    };
    saving.mutate(body, { onSuccess: onClose });
  }

  return (
    <FormDialog
      title={user ? user.name : "Add a person"}
      verb="Save"
      isReady={Boolean(name.trim()) && !saving.isPending}
      note={!!user?.group_role && `Their groups make them ${user.group_role} at least.`}
      onSubmit={save}
      onClose={onClose}
    >
      {!user && <TextField label="Name" data-first value={name} onChange={setName} />}
      <Choice
        label="Role"
        options={user?.group_role ? [BY_GROUPS, ...ROLES] : ROLES}
        value={role}
        onChange={setRole}
      />
      <TextField label="Teams" placeholder="finance, growth" value={teams} onChange={setTeams} />
      {saving.error && <Refused error={saving.error} />}
    </FormDialog>
  );
}
