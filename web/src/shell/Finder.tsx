import { useEffect, useId, useState, type KeyboardEvent } from "react";
import { useAnswer } from "../api/hooks";
import type { Answer } from "../api/types";
import { MarkChips } from "../governance/trust/marks";
import { useWorld } from "../model/world";
import { number, spoken } from "../ui/format";
import { KindIcon } from "../ui/kinds";
import { Middle } from "../ui/Middle";

export type Hit = Answer<"search">["results"][number];

interface Props {
  label: string;
  accepts?: (hit: Hit) => boolean;
  onPick: (hit: Hit) => void;
}

/** A search box and its results, to be put into a dialog. It works by keyboard alone. */
export function Finder({ label, accepts = () => true, onPick }: Props) {
  const { atlas } = useWorld();
  const [text, setText] = useState("");
  const [position, setPosition] = useState(0);
  const [isEntered, setEntered] = useState(false);
  const list = useId();
  const words = text.trim();
  const answer = useAnswer(
    "search",
    { text: words, limit: 40 },
    { enabled: words !== "", steady: true },
  );
  const hits = (words ? (answer.data?.results ?? []) : []).filter(accepts);
  const chosen = hits[Math.min(position, hits.length - 1)];
  const isCurrent = answer.isSuccess && !answer.isPlaceholderData;

  // Enter can come before the results of what was typed.
  useEffect(() => {
    if (!isEntered || !isCurrent) return;
    setEntered(false);
    if (chosen) onPick(chosen);
  }, [isEntered, isCurrent, chosen, onPick]);

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "Enter") setEntered(words !== "");
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || !hits.length) return;
    event.preventDefault();
    const next = (position + step + hits.length) % hits.length;
    setPosition(next);
    document.getElementById(`${list}${next}`)?.scrollIntoView({ block: "nearest" });
  }

  const least = answer.data?.more ? "At least " : "";
  const left = (answer.data?.total ?? 0) - (answer.data?.results.length ?? 0);
  return (
    <>
      <input
        className="finder-input"
        role="combobox"
        aria-label={label}
        aria-controls={list}
        aria-expanded={hits.length > 0}
        aria-activedescendant={chosen && `${list}${hits.indexOf(chosen)}`}
        placeholder={label}
        spellCheck={false}
        value={text}
        onChange={(event) => {
          setText(event.target.value);
          setPosition(0);
        }}
        onKeyDown={onKeyDown}
      />
      <ul
        className="finder-hits"
        id={list}
        role="listbox"
        aria-label="Results"
        hidden={!hits.length}
      >
        {hits.map((hit, index) => (
          <li
            key={index}
            id={`${list}${index}`}
            role="option"
            aria-selected={hit === chosen}
            onPointerMove={() => setPosition(index)}
            onClick={() => onPick(hit)}
          >
            <KindIcon kind={hit.kind} icon={atlas.icons.get(hit.kind)} />
            <Middle text={hit.column ?? hit.name} />
            <span className="muted small grow row">
              {hit.column ? (
                <Middle text={hit.name} />
              ) : (
                <span className="cut">{hit.description}</span>
              )}
            </span>
            {!hit.column && <MarkChips id={hit.id} />}
            <span className="muted small">{spoken(hit.kind)}</span>
          </li>
        ))}
      </ul>
      <p className="finder-hint muted small" role="status">
        {answer.error?.message ??
          (isCurrent && !hits.length
            ? "Nothing matches."
            : `↑ ↓ to choose, Enter to pick${words && left > 0 ? `. ${least}${number(left)} more match.` : ""}`)}
      </p>
    </>
  );
}
