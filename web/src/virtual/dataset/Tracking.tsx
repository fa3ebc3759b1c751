import { useState } from "react";
import { useAnswer, useEdit, usePlace } from "../../api/hooks";
import { href } from "../../shell/route";
import { Ticks } from "../../ui/fields";
import { moment } from "../../ui/format";
import { FormDialog } from "../../ui/FormDialog";
import { Refused } from "../../ui/Notice";
import type { Column } from "../Preview";

export function Tracking({ id, columns }: { id: string; columns: Column[] }) {
  const { canEdit } = usePlace();
  const access = useAnswer("view_access", { name: id }).data;
  const [key, setKey] = useState<string[]>();
  const editing = useEdit("track_rows");
  if (!access) return null;
  const { tracking } = access;
  return (
    <div className="row wrap">
      <p className="muted tracking">
        {tracking
          ? `Rows are tracked by ${tracking.key.join(", ")} since ${moment(tracking.since)}.`
          : "Rows are not tracked. With a key, the gateway records which rows each query drew on."}
      </p>
      {tracking && (
        <a className="button" href={href("reports", "exposure", { name: id })}>
          Who saw a record?
        </a>
      )}
      {canEdit && (
        <button
          type="button"
          className="button"
          onClick={() => (tracking ? editing.mutate({ name: id, on: false }) : setKey([]))}
        >
          {tracking ? "Stop tracking" : "Track rows…"}
        </button>
      )}
      {key ? (
        <FormDialog
          title="Track rows"
          verb="Track"
          isReady={key.length > 0 && !editing.isPending}
          note="Only queries from now on are tracked."
          onSubmit={() => editing.mutate({ name: id, key }, { onSuccess: () => setKey(undefined) })}
          onClose={() => setKey(undefined)}
        >
          <Ticks
            label="Columns that identify a row"
            columns={columns}
            value={key}
            onChange={setKey}
          />
          {editing.error && <Refused error={editing.error} />}
        </FormDialog>
      ) : (
        editing.error && <Refused error={editing.error} />
      )}
    </div>
  );
}
