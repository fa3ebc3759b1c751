import { useEffect, useRef, type ReactNode } from "react";

const KEYWORDS =
  "select|from|where|with|as|join|left|right|inner|outer|full|cross|on|using|group|order|by|having|union|all|" +
  "distinct|case|when|then|else|end|and|or|not|null|is|in|over|partition|insert|into|update|set|delete|merge|" +
  "create|replace|table|view|values|limit|qualify|between|like|exists";
const TOKEN = new RegExp(`(--.*)|('[^']*')|\\b(${KEYWORDS})\\b`, "gi");

/** From and to, as offsets in the text. */
export type Span = readonly [number, number];

export function coloured(text: string): ReactNode[] {
  const parts: ReactNode[] = [];
  let end = 0;
  for (const match of text.matchAll(TOKEN)) {
    const kind = match[1] ? "comment" : match[2] ? "string" : "keyword";
    parts.push(
      text.slice(end, match.index),
      <span key={match.index} className={kind}>
        {match[0]}
      </span>,
    );
    end = match.index + match[0].length;
  }
  return [...parts, text.slice(end)];
}

interface Props {
  text: string;
  firstLine?: number;
  marked?: Span;
  maxHeight?: number;
}

export function Sql({ text, firstLine = 1, marked, maxHeight = 420 }: Props) {
  const block = useRef<HTMLPreElement>(null);
  useEffect(() => {
    const mark = block.current?.querySelector("mark");
    if (mark) block.current?.scrollTo({ top: mark.offsetTop - block.current.clientHeight / 2 });
  }, [text, marked]);
  let offset = 0;
  const lines = text
    .trimEnd()
    .split("\n")
    .map((line, index) => {
      const [from = 0, to = 0] = marked?.map((at) => Math.max(at - offset, 0)) ?? [];
      const inside = line.slice(from, to);
      offset += line.length + 1;
      return (
        <span key={index} className="code-line" data-line={firstLine + index}>
          {inside ? (
            <span>
              {coloured(line.slice(0, from))}
              <mark>{inside}</mark>
              {coloured(line.slice(to))}
            </span>
          ) : (
            <span>{coloured(line)}</span>
          )}
        </span>
      );
    });
  return (
    <pre
      className="code"
      ref={block}
      tabIndex={0}
      role="group"
      aria-label="SQL"
      style={{ maxHeight, position: "relative" }}
    >
      {lines}
    </pre>
  );
}
