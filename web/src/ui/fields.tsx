import { X } from "lucide-react";
import type { ComponentProps } from "react";

interface Props<Value = string> {
  label: string;
  value: Value;
  onChange: (value: Value) => void;
}

type TextProps = Props & Omit<ComponentProps<"input">, keyof Props>;

export function TextField({ label, onChange, ...input }: TextProps) {
  return (
    <label className="field">
      {label}
      <input
        className="input"
        autoComplete="off"
        spellCheck={false}
        onChange={(event) => onChange(event.target.value)}
        {...input}
      />
    </label>
  );
}

export function Choice<Value extends string>(props: Props<Value> & { options: readonly Value[] }) {
  const { label, value, options, onChange } = props;
  return (
    <div className="field">
      <span aria-hidden>{label}</span>
      <select
        className="input"
        aria-label={label}
        value={value}
        onChange={(event) => onChange(event.target.value as Value)}
      >
        {!options.includes(value) && <option value={value}>Choose…</option>}
        {options.map((each) => (
          <option key={each} value={each}>
            {each}
          </option>
        ))}
      </select>
    </div>
  );
}

/** `value` keeps the order of `columns`. */
export function Ticks({
  label,
  columns,
  value,
  onChange,
}: Props<string[]> & { columns: { name: string; type: string }[] }) {
  const names = columns.map((each) => each.name);
  const isAll = value.length === names.length;
  const toggle = (name: string) =>
    onChange(names.filter((each) => value.includes(each) !== (each === name)));
  return (
    <div className="ticks" role="group" aria-label={label}>
      <div className="row">
        <h3 className="grow">{label}</h3>
        <button type="button" className="button quiet" onClick={() => onChange(isAll ? [] : names)}>
          {isAll ? "Clear" : "Select all"}
        </button>
      </div>
      <div>
        {columns.map(({ name, type }) => (
          <label key={name} className="menu-item">
            <input type="checkbox" checked={value.includes(name)} onChange={() => toggle(name)} />
            <span className="cut">{name}</span>
            <span className="muted small cut" aria-hidden>
              {type.toLowerCase()}
            </span>
          </label>
        ))}
      </div>
    </div>
  );
}

export function Remove({ what, onClick }: { what: string; onClick: () => void }) {
  return (
    <button
      type="button"
      className="button quiet icon"
      aria-label={`Remove ${what}`}
      onClick={onClick}
    >
      <X aria-hidden size={14} />
    </button>
  );
}
