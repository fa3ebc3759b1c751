import { ChevronLeft, ChevronRight, History, Pin, X } from "lucide-react";
import { useEffect, useState } from "react";
import { useAnswer } from "../api/hooks";
import { isOffline } from "../api/offline";
import { currentParams, href, setParams, useRoute } from "../shell/route";
import { moment, number } from "../ui/format";
import { PRESENT, useMoment } from "./moment";
import "./past.css";

const PAUSE_MS = 120;

export function TimeButton() {
  const { isSliding } = useMoment();
  if (isOffline) return null;
  return (
    <button
      type="button"
      className={`button ${isSliding ? "on" : ""}`}
      aria-pressed={isSliding}
      onClick={() => setParams(isSliding ? PRESENT : { against: "previous" })}
    >
      <History aria-hidden size={14} />
      Time slider
    </button>
  );
}

/** The thumb moves at once, and the page follows when it rests. */
function useThumb(latest: number) {
  const { at } = useMoment();
  const [held, setHeld] = useState<number>();
  const settled = at ?? latest;
  if (held === settled) setHeld(undefined);
  useEffect(() => {
    if (held === undefined) return;
    const timer = setTimeout(() => {
      const against = currentParams().get("against") ?? "previous";
      setParams({ at: held < latest ? String(held) : null, against });
    }, PAUSE_MS);
    return () => clearTimeout(timer);
  }, [held, latest]);
  return [held ?? settled, (to: number) => setHeld(Math.min(Math.max(to, 1), latest))] as const;
}

/** It is above the page, and so keeps the focus whatever the page finds at another revision. */
export function TimeBar({ latest }: { latest: number }) {
  const { at, against } = useMoment();
  const { page, id, params } = useRoute();
  const [thumb, moveTo] = useThumb(latest);
  const shown = at ?? latest;
  const isKnown = shown <= latest;
  const told = useAnswer("revisions", { revision: shown, limit: 1 }, { enabled: isKnown });
  const record = told.data?.revisions[0];
  const isPast = at !== undefined && at !== latest;
  const isGraph = page === "lineage" || (id !== "" && params.get("tab") === "lineage");
  const step = (label: string, Icon: typeof X, to: number) => (
    <button
      type="button"
      className="button icon"
      aria-label={label}
      aria-disabled={to < 1 || to > latest}
      onClick={() => moveTo(to)}
    >
      <Icon aria-hidden size={16} />
    </button>
  );
  return (
    <section className={`time-bar ${isPast ? "past" : ""}`} aria-label="Time slider">
      <div className="row">
        <History aria-hidden size={16} />
        <p className="grow cut" role="status">
          <strong>
            {isPast ? "The past" : "Now"}: revision {number(thumb)} of {number(latest)}
          </strong>
          {record?.revision === thumb &&
            ` · ${moment(record.learnt)} · ${record.actor} · ${record.summary}`}
        </p>
        <button
          type="button"
          className={`button ${isPast ? "primary" : ""}`}
          onClick={() => setParams(PRESENT)}
        >
          {isPast ? "Back to now" : "Close"}
        </button>
      </div>
      <div className="row wrap">
        {step("Earlier revision", ChevronLeft, thumb - 1)}
        <input
          type="range"
          aria-label="Revision"
          autoFocus={at === undefined}
          min={1}
          max={latest}
          value={thumb}
          onChange={(event) => moveTo(event.target.valueAsNumber)}
        />
        {step("Later revision", ChevronRight, thumb + 1)}
        {isGraph && <Base shown={shown} />}
        <a
          className="button"
          href={href("changes", "compare", {
            from: String(against ?? Math.max(shown - 1, 0)),
            to: String(shown),
          })}
        >
          List the changes
        </a>
      </div>
    </section>
  );
}

function Base({ shown }: { shown: number }) {
  const { against } = useMoment();
  const isPinned = against !== undefined;
  return (
    <span className="row">
      Marked against {isPinned ? `revision ${number(against)}` : "the revision before"}
      <button
        type="button"
        className={`button ${isPinned ? "on" : ""}`}
        title={isPinned ? undefined : "Then move the slider to compare any other with it"}
        onClick={() => setParams({ against: isPinned ? "previous" : String(shown) })}
      >
        <Pin aria-hidden size={14} />
        {isPinned ? "Unpin" : "Pin this one"}
      </button>
    </span>
  );
}
