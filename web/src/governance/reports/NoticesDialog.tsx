import { useState } from "react";
import type { Schemas } from "../../api/types";
import { Confirmation, useConfirmed } from "../../changes/Confirmation";
import { Delivery } from "../../monitoring/Delivery";
import { Copy } from "../../ui/Copy";
import { Fold } from "../../ui/Fold";
import { Loaded } from "../../ui/Notice";
import { Some } from "../../ui/Some";
import { useSettled } from "../../ui/useSettled";

/** Unlike `NotifyDialog`, it tells each owner and reader only of their own part. */
export function NoticesDialog({ about }: { about: Record<string, string> }) {
  const [typed, setTyped] = useState("");
  const message = useSettled(typed);
  const asked = { ...about, message };
  const { preview, edit, state } = useConfirmed("notify_exposure", asked, "notify_exposure");
  const action = {
    ...{ ...state, label: "Send the notices", gerund: "Sending", role: "editor" as const },
    isReady: state.isReady && typed === message,
    obstacle: preview.data?.notices.length === 0 ? "No owner or reader is known." : null,
    perform: () => edit.mutate({ ...asked, send: true }),
  };
  const sent = edit.data?.notices.flatMap((each) => each.deliveries);
  return (
    <Confirmation
      title="Notify owners and readers"
      setting="notices"
      action={sent ? undefined : action}
    >
      {sent ? (
        <Some
          of={[...new Map(sent.map((each) => [each.id, each])).values()]}
          className="entries flush"
        >
          {(each) => <Delivery {...each} />}
        </Some>
      ) : (
        <>
          <textarea
            className="input"
            rows={3}
            aria-label="Message"
            placeholder="Your own words, which go before each notice"
            value={typed}
            onChange={(event) => setTyped(event.target.value)}
          />
          <Loaded answer={preview}>
            {({ notices }) => (
              <Some of={notices} className="entries flush">
                {(each) => <Letter {...each} />}
              </Some>
            )}
          </Loaded>
        </>
      )}
    </Confirmation>
  );
}

function Letter({ to, roles, channels, title, body }: Schemas["ExposureNotice"]) {
  const heading = (
    <>
      <strong className="recipient">{to}</strong> · {roles.join(" and ")} ·{" "}
      {channels.length ? `by ${channels.join(", ")}` : "has no channel of their own"}
    </>
  );
  return (
    <Fold title={heading}>
      <div className="stack">
        <pre className="code plain">{body}</pre>
        <div className="row copying">
          <Copy text={`${title}\n\n${body}`} what={`the notice to ${to}`} />
        </div>
      </div>
    </Fold>
  );
}
