import type { Schemas } from "../api/types";
import { Fold } from "../ui/Fold";
import { counted, moment } from "../ui/format";
import { Chip } from "../ui/states";

export function Delivery(delivery: Schemas["AlertDelivery"]) {
  const { channel, to, title, body, attempts = 0, due, sent, error } = delivery;
  return (
    <div className="entry">
      <div className="row wrap">
        <Chip colour={sent ? "green" : due ? "yellow" : "red"}>
          {sent ? "Sent" : due ? "Waiting" : "Given up"}
        </Chip>
        <span className="grow">{to ? `${to}, by ${channel}` : channel}</span>
        <span className="muted small">
          {sent ? moment(sent) : due && `Next try ${moment(due)}`}
        </span>
      </div>
      {!sent && error && (
        <p className="trouble small">
          After {counted(attempts, "attempt")}: {error}
        </p>
      )}
      <Fold title={title}>
        <pre className="code plain">{body}</pre>
      </Fold>
    </div>
  );
}
