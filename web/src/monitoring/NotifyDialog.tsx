import { Megaphone } from "lucide-react";
import { useState } from "react";
import { usePlace } from "../api/hooks";
import type { Answer } from "../api/types";
import { Confirmation, useConfirmed } from "../changes/Confirmation";
import { setParams, useRoute } from "../shell/route";
import { counted } from "../ui/format";
import { Loaded } from "../ui/Notice";
import { Facts } from "../ui/Page";
import { Segmented } from "../ui/Segmented";
import { Some } from "../ui/Some";
import { useSettled } from "../ui/useSettled";
import { Delivery } from "./Delivery";

const SUBJECTS = [
  ["change", "A planned change"],
  ["bad-data", "Bad data"],
] as const;

/** `of` is a dataset's id, or `ID.column`. */
export function NotifyButton({ of }: { of: string }) {
  if (!usePlace().canEdit) return null;
  return (
    <button type="button" className="button" onClick={() => setParams({ notify: of })}>
      <Megaphone aria-hidden size={14} />
      Notify…
    </button>
  );
}

export function NotifyDialog() {
  const { page, params } = useRoute();
  const { canEdit } = usePlace();
  const [about, setAbout] = useState(page === "incidents" ? "bad-data" : "change");
  const [typed, setTyped] = useState("");
  const message = useSettled(typed);
  const asked = { name: params.get("notify") ?? "", message, about };
  const { preview, edit, state } = useConfirmed("notify", asked, "notify", canEdit);
  const count = preview.data?.recipients.length;
  const action = {
    ...{
      ...state,
      label: `Send ${counted(count ?? 0, "message")}`,
      gerund: "Sending",
      role: "editor" as const,
    },
    isReady: state.isReady && typed === message,
    obstacle:
      count === 0
        ? "No channel reaches anyone. Add `channels` under `alerts` in lineal.yml."
        : null,
    perform: () => edit.mutate({ ...asked, send: true }),
  };
  return (
    <Confirmation
      title="Notify downstream"
      setting="notify"
      action={edit.data ? undefined : action}
    >
      {edit.data ? (
        <Some of={edit.data.deliveries ?? []} className="entries flush">
          {(each) => <Delivery {...each} />}
        </Some>
      ) : canEdit ? (
        <>
          <div>
            <Segmented label="About" value={about} options={SUBJECTS} onChange={setAbout} />
          </div>
          <textarea
            className="input"
            rows={3}
            aria-label="Message"
            placeholder="What happens, when, and what they should do"
            value={typed}
            onChange={(event) => setTyped(event.target.value)}
          />
          <Loaded answer={preview}>{(notice) => <Preview {...notice} />}</Loaded>
        </>
      ) : (
        <p className="muted">Editors see here who would be told, and in what words.</p>
      )}
    </Confirmation>
  );
}

function Preview({ title, body, recipients, unreached }: Answer<"notify">) {
  const to = recipients.length > 0 && (
    <Some of={recipients} className="evidence">
      {({ channel, to: address, people }) => (
        <>
          {address ? `${address}, by ${channel}` : channel}{" "}
          {people.length > 0 && <span className="muted">for {people.join(", ")}</span>}
        </>
      )}
    </Some>
  );
  return (
    <>
      <Facts of={{ To: to, "No channel": unreached.join(", "), Subject: title }} />
      <pre className="code plain">{body}</pre>
    </>
  );
}
