import { moment } from "./format";

/** Says that a list or a count lacks what retention has removed. */
export function Pruned({ what, before }: { what: string; before?: string | null }) {
  if (!before) return null;
  return (
    <span className="muted small">
      {what} from before {moment(before)} were pruned
    </span>
  );
}
