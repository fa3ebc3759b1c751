import { useAnswer, useEdit } from "../api/hooks";
import type { Schemas } from "../api/types";
import { cut } from "../ui/cells";
import { Grid, type GridColumn } from "../ui/Grid";
import { Loaded, Notice } from "../ui/Notice";
import { Intro, useEnding, when } from "./pieces";

export function SessionsTab() {
  const ending = useEnding(useEdit("end_session"));
  const columns: GridColumn<Schemas["SessionRecord"]>[] = [
    { title: "Person", width: "minmax(0, 2fr)", cell: (session) => cut(session.user) },
    { title: "Signed in", cell: (session) => when(session.created) },
    { title: "Last used", cell: (session) => when(session.last_used) },
    { title: "Expires", cell: (session) => when(session.expires) },
    {
      title: "Actions",
      width: "70px",
      cell: ({ id, user }) =>
        ending.button({
          verb: "End",
          what: `the session of ${user}`,
          effect: "That browser is signed out at once. They can sign in again.",
          body: { session_id: id },
        }),
    },
  ];
  return (
    <>
      <Intro>The browsers in which people of this space are signed in through the provider.</Intro>
      <Loaded answer={useAnswer("sessions", {}, { fresh: true })}>
        {({ sessions }) =>
          sessions.length ? (
            <Grid label="Sessions" rows={sessions} columns={columns} />
          ) : (
            <Notice title="Nobody is signed in" />
          )
        }
      </Loaded>
      {ending.dialog}
    </>
  );
}
