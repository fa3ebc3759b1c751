import { UnfoldVertical } from "lucide-react";
import { useMemo, useState } from "react";
import { counted } from "../ui/format";
import { coloured } from "../ui/Sql";
import { stretchesOf, wordsOf, type Pair, type Stretch } from "./sides";
import "./changes.css";

const LINES_AT_ONCE = 300;

interface Props {
  before: string | null;
  after: string | null;
  titles?: [string, string];
}

export function SideBySide({ before, after, titles = ["Before", "After"] }: Props) {
  const stretches = useMemo(() => stretchesOf(before, after), [before, after]);
  const title = (index: number, text: string | null) => (
    <div className="sides-title">
      {index ? "+" : "−"} {titles[index]}
      {text === null && " (did not exist)"}
    </div>
  );
  return (
    <div className="sides-frame">
      <div className="sides code" role="group" aria-label="SQL side by side" tabIndex={0}>
        {title(0, before)}
        {title(1, after)}
        {stretches.map((stretch, index) => (
          <Lines key={`${index} ${stretch.kind}`} {...stretch} />
        ))}
      </div>
    </div>
  );
}

function Lines({ kind, pairs }: Stretch) {
  const [shown, setShown] = useState(kind === "folded" ? 0 : LINES_AT_ONCE);
  return (
    <>
      {pairs.slice(0, shown).map((pair, index) => (
        <Row key={index} pair={pair} isChanged={kind === "changed"} />
      ))}
      {pairs.length > shown && (
        <button
          type="button"
          className="sides-fold row"
          onClick={() => setShown(shown + LINES_AT_ONCE)}
        >
          <UnfoldVertical aria-hidden size={13} />
          {counted(pairs.length - shown, kind === "changed" ? "more line" : "unchanged line")}
        </button>
      )}
    </>
  );
}

function Row({ pair, isChanged }: { pair: Pair; isChanged: boolean }) {
  const words = isChanged ? wordsOf(pair) : undefined;
  return (["before", "after"] as const).map((side) => {
    const line = pair[side];
    if (!line) return <span key={side} className="sides-gap" />;
    const [Word, sign] = side === "before" ? (["del", "−"] as const) : (["ins", "+"] as const);
    const marked = words
      ?.filter((word) => !(side === "before" ? word.added : word.removed))
      .map(({ value, added, removed }, index) =>
        added || removed ? <Word key={index}>{value}</Word> : value,
      );
    return (
      <span
        key={side}
        className={`code-line ${side} ${isChanged ? "changed" : "same"}`}
        data-line={line.number}
      >
        <span data-sign={isChanged ? sign : " "}>
          {isChanged ? (marked ?? line.text) : coloured(line.text)}
        </span>
      </span>
    );
  });
}
