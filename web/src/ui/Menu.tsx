import { ChevronDown } from "lucide-react";
import { useEffect, useRef, useState, type ReactNode } from "react";

interface Props {
  label: ReactNode;
  /** Marks the button, as when a filter is set. */
  isOn?: boolean;
  align?: "start" | "end";
  children: ReactNode;
}

/** A button that opens a list. A button in the list closes it; a checkbox does not. */
export function Menu({ label, isOn, align = "start", children }: Props) {
  const [isOpen, setOpen] = useState(false);
  const root = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!isOpen) return;
    const leave = (event: Event) => root.current?.contains(event.target as Node) || setOpen(false);
    const listening = new AbortController();
    for (const type of ["pointerdown", "focusin"]) {
      addEventListener(type, leave, { capture: true, signal: listening.signal });
    }
    return () => listening.abort();
  }, [isOpen]);

  function close() {
    setOpen(false);
    root.current?.querySelector("button")?.focus();
  }

  return (
    <div className="menu" ref={root} onKeyDown={(event) => event.key === "Escape" && close()}>
      <button
        type="button"
        className={`button ${isOn ? "on" : ""}`}
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        {label}
        <ChevronDown aria-hidden size={14} />
      </button>
      {isOpen && (
        <div
          className={`menu-list ${align}`}
          onClick={(event) => (event.target as Element).closest("button") && close()}
        >
          {children}
        </div>
      )}
    </div>
  );
}

interface ChoiceProps {
  group?: string;
  isOn: boolean;
  isDisabled?: boolean;
  onChange: () => void;
  children: ReactNode;
}

/** A radio button if it has a `group`, else a checkbox. */
export function MenuChoice({ group, isOn, isDisabled, onChange, children }: ChoiceProps) {
  return (
    <label className="menu-item">
      <input
        type={group ? "radio" : "checkbox"}
        name={group}
        checked={isOn}
        disabled={isDisabled}
        onChange={onChange}
      />
      {children}
    </label>
  );
}
