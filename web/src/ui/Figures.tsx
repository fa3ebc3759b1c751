import { number } from "./format";

export interface Figure {
  label: string;
  /** Null where nothing reported it. */
  value: string | number | null;
  note?: string;
}

export function Figures({ of }: { of: Figure[] }) {
  return (
    <dl className="figures">
      {of.map(({ label, value, note }) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd className={value === null ? "figure unknown" : "figure"}>
            {typeof value === "number" ? number(value) : (value ?? "Unknown")}
          </dd>
          {note && <dd className="muted small">{note}</dd>}
        </div>
      ))}
    </dl>
  );
}
