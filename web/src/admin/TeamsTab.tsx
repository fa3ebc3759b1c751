import { useAnswer } from "../api/hooks";
import type { Schemas } from "../api/types";
import { cut } from "../ui/cells";
import { Grid, type GridColumn } from "../ui/Grid";
import { Loaded, Notice } from "../ui/Notice";
import { Intro } from "./pieces";

interface Team {
  name: string;
  members: string[];
}

const COLUMNS: GridColumn<Team>[] = [
  { title: "Team", cell: (team) => cut(team.name) },
  { title: "People", width: "70px", isNumber: true, cell: (team) => team.members.length },
  { title: "Members", width: "minmax(0, 4fr)", cell: (team) => cut(team.members.join(", ")) },
];

function teamsOf(users: Schemas["UserRecord"][]): Team[] {
  return [...new Set(users.flatMap((user) => user.teams))].sort().map((name) => ({
    name,
    members: users.filter((user) => user.teams.includes(name)).map((user) => user.name),
  }));
}

export function TeamsTab() {
  return (
    <>
      <Intro>
        A virtual dataset can be shared with a team. People join one through their groups, or under
        People.
      </Intro>
      <Loaded answer={useAnswer("users", {}, { fresh: true })}>
        {({ users }) =>
          users.some((user) => user.teams.length) ? (
            <Grid label="Teams" rows={teamsOf(users)} columns={COLUMNS} />
          ) : (
            <Notice title="Nobody is in a team" />
          )
        }
      </Loaded>
    </>
  );
}
