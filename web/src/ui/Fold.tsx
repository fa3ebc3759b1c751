import { useState, type ReactNode } from "react";

/** What it holds is worked out only once it is opened. */
export function Fold(props: { title: ReactNode; startsOpen?: boolean; children: ReactNode }) {
  const [isOpen, setOpen] = useState(props.startsOpen ?? false);
  return (
    <details className="fold" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{props.title}</summary>
      {isOpen && props.children}
    </details>
  );
}
