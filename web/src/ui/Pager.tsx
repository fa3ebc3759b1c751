import { ChevronLeft, ChevronRight } from "lucide-react";
import { setParams, useRoute } from "../shell/route";
import { counted, number } from "./format";

export const PAGE_SIZE = 50;

export const useOffset = () => Math.max(parseInt(useRoute().params.get("offset") ?? "") || 0, 0);

interface Props {
  noun: string;
  plural?: string;
  /** Infinity while there are more, and nobody has counted them. */
  total: number;
  /** Back and on. By default, for a list that is newest first. */
  ways?: [string, string];
}

export function Pager({ noun, plural = `${noun}s`, total, ways = ["Newer", "Older"] }: Props) {
  const offset = useOffset();
  const end = Math.min(offset + PAGE_SIZE, total);
  const turnTo = (to: number) => () => setParams({ offset: to > 0 ? String(to) : null });
  if (offset >= total || (!offset && end === total)) {
    return <span className="muted small">{counted(total, noun, plural)}</span>;
  }
  return (
    <div className="row">
      <span className="muted small">
        {number(offset + 1)}–{number(end)}
        {Number.isFinite(total) && ` of ${number(total)}`}
      </span>
      <button
        type="button"
        className="button icon"
        aria-label={`${ways[0]} ${plural}`}
        disabled={!offset}
        onClick={turnTo(offset - PAGE_SIZE)}
      >
        <ChevronLeft aria-hidden size={16} />
      </button>
      <button
        type="button"
        className="button icon"
        aria-label={`${ways[1]} ${plural}`}
        disabled={end === total}
        onClick={turnTo(end)}
      >
        <ChevronRight aria-hidden size={16} />
      </button>
    </div>
  );
}
