import type { ReactNode } from "react";
import { number } from "./format";

interface SectionProps {
  title: string;
  count?: number;
  note?: ReactNode;
  /** For a table, which has a frame of its own. */
  isBare?: boolean;
  children: ReactNode;
}

export function Section({ title, count, note, isBare, children }: SectionProps) {
  return (
    <section className={isBare ? "titled" : "titled panel"} aria-label={title}>
      <div className="titled-head">
        <h2>{title}</h2>
        {count !== undefined && <span className="muted">{number(count)}</span>}
        {note && <span className="muted small titled-note">{note}</span>}
      </div>
      {children}
    </section>
  );
}
