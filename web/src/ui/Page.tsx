import { useEffect, type ReactNode } from "react";

interface Props {
  title: string;
  icon?: ReactNode;
  /** Chips beside the title. */
  marks?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, icon, marks, actions, children }: Props) {
  useEffect(() => {
    document.title = `${title} · Lineal`;
  }, [title]);
  return (
    <div className="page">
      <header className="page-header">
        {icon}
        <h1>{title}</h1>
        <div className="row wrap page-marks">{marks}</div>
        {actions && <div className="row wrap page-actions">{actions}</div>}
      </header>
      {children}
    </div>
  );
}

/** Labelled values. Those without a value are left out. */
export function Facts({ of }: { of: Record<string, ReactNode> }) {
  return (
    <dl className="facts">
      {Object.entries(of).map(([label, value]) =>
        value || value === 0
          ? [<dt key={label}>{label}</dt>, <dd key={`${label} value`}>{value}</dd>]
          : null,
      )}
    </dl>
  );
}
