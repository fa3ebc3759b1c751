import { useMutation } from "@tanstack/react-query";
import { BellOff, CircleCheck, Eye, RotateCcw } from "lucide-react";
import { useState } from "react";
import { queryClient, usePlace } from "../api/hooks";
import { send } from "../api/transport";
import type { Schemas } from "../api/types";
import { Menu } from "../ui/Menu";
import { Refused } from "../ui/Notice";
import { NeedsRole } from "../ui/roles";

type Deed = { verb: "acknowledge" | "mute" | "resolve" | "reopen"; until?: string };

const LENGTHS = [
  ["For an hour", "1h"],
  ["For a day", "1d"],
  ["For a week", "1w"],
  ["For good", undefined],
] as const;

export function Handling({ id, state }: { id: number; state: Schemas["IncidentState"] }) {
  const { space, canEdit } = usePlace();
  const [note, setNote] = useState("");
  const { mutate, error, isPending } = useMutation({
    mutationFn: ({ verb, until }: Deed) =>
      send(`${verb}_incident`, space, { id, note, ...(until && { until }) }),
    onSuccess() {
      setNote("");
      return queryClient.invalidateQueries({ queryKey: [space] });
    },
  });
  if (!canEdit) return <NeedsRole action="Acknowledging, muting or resolving" needed="editor" />;
  const does = (deed: Deed) => ({
    type: "button" as const,
    onClick: () => isPending || mutate(deed),
  });
  const isOpen = state === "open";
  const mute = (
    <>
      <BellOff aria-hidden size={14} />
      Mute
    </>
  );
  return (
    <>
      <div className="row wrap" aria-busy={isPending}>
        <input
          className="input note"
          aria-label="Note for the log"
          placeholder="Note for the log (optional)"
          value={note}
          onChange={(event) => setNote(event.target.value)}
        />
        <button
          className={isOpen ? "button primary" : "button"}
          {...does({ verb: isOpen ? "acknowledge" : "reopen" })}
        >
          {isOpen ? <Eye aria-hidden size={14} /> : <RotateCcw aria-hidden size={14} />}
          {isOpen ? "Acknowledge" : "Reopen"}
        </button>
        {state !== "resolved" && (
          <>
            <Menu label={mute} align="end">
              {LENGTHS.map(([label, until]) => (
                <button key={label} className="menu-item" {...does({ verb: "mute", until })}>
                  {label}
                </button>
              ))}
            </Menu>
            <button className="button" {...does({ verb: "resolve" })}>
              <CircleCheck aria-hidden size={14} />
              Resolve
            </button>
          </>
        )}
      </div>
      {error && <Refused error={error} />}
    </>
  );
}
