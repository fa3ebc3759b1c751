import { useId, useState, type KeyboardEvent } from "react";
import { useAnswer } from "../api/hooks";
import { nameOf, startOf } from "../model/names";
import { useWorld } from "../model/world";
import type { Hit } from "../shell/Finder";
import { KindIcon } from "../ui/kinds";
import { Middle } from "../ui/Middle";

const MOST_OFFERED = 8;

/** What is typed, until another value is given. Unlike a new `key`, it keeps the focus. */
export function useTyped(given: string) {
  const [held, setHeld] = useState({ given, typed: given });
  if (held.given !== given) setHeld({ given, typed: given });
  return [held.typed, (typed: string) => setHeld({ given, typed })] as const;
}

interface Props {
  name: string;
  label: string;
  /** A name, an id or `ID.column`. */
  given: string;
  placeholder?: string;
  isRequired?: boolean;
  accepts?: (hit: Hit) => boolean;
}

/** A form's field that completes names. What is picked is sent by its id, since names can repeat. */
export function NameInput({ name, label, given, accepts = () => true, ...rest }: Props) {
  const { atlas } = useWorld();
  const list = useId();
  const [value, setValue] = useTyped(given);
  const [isOpen, setOpen] = useState(false);
  const [position, setPosition] = useState(-1);
  const { id, column } = startOf(value);
  const dataset = atlas.datasets.get(id);
  const text = dataset ? nameOf(dataset.name, column) : value;
  const enabled = isOpen && text.trim() !== "";
  const answer = useAnswer("search", { text: text.trim(), limit: 200 }, { enabled, steady: true });
  const hits = ((enabled && answer.data?.results) || [])
    .filter((hit) => hit.kind !== "job" && accepts(hit))
    .slice(0, MOST_OFFERED);
  const chosen = hits[position];

  function pick(hit: Hit) {
    setValue(nameOf(hit.id, hit.column));
    setOpen(false);
  }

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step || (event.key === "Enter" && chosen)) event.preventDefault();
    if (step) setPosition(Math.min(Math.max(position + step, -1), hits.length - 1));
    if (event.key === "Enter" && chosen) pick(chosen);
    if (step || event.key === "Enter" || event.key === "Escape") setOpen(Boolean(step));
  }

  return (
    <div className="field name-field menu">
      <label htmlFor={`${list}input`}>{label}</label>
      <input type="hidden" name={name} value={value} />
      <input
        id={`${list}input`}
        className="input"
        role="combobox"
        aria-controls={list}
        aria-expanded={hits.length > 0}
        aria-activedescendant={chosen && `${list}${position}`}
        autoComplete="off"
        spellCheck={false}
        placeholder={rest.placeholder}
        required={rest.isRequired}
        value={text}
        onChange={(event) => {
          setValue(event.target.value);
          setPosition(-1);
          setOpen(true);
        }}
        onKeyDown={onKeyDown}
        onBlur={() => setOpen(false)}
      />
      <ul
        className={hits.length ? "menu-list finder-hits" : undefined}
        id={list}
        role="listbox"
        aria-label="Names"
        hidden={!hits.length}
        onMouseDown={(event) => event.preventDefault()}
      >
        {hits.map((hit, index) => (
          <li
            key={index}
            id={`${list}${index}`}
            role="option"
            aria-selected={hit === chosen}
            onPointerMove={() => setPosition(index)}
            onClick={() => pick(hit)}
          >
            <KindIcon kind={hit.kind} icon={atlas.icons.get(hit.kind)} size={14} />
            <Middle text={nameOf(hit.name, hit.column)} />
          </li>
        ))}
      </ul>
    </div>
  );
}
