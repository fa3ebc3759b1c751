import {
  ArrowDownWideNarrow,
  ArrowUpNarrowWide,
  ChevronDown,
  Columns3,
  Funnel,
  Merge,
  Sigma,
  SquareFunction,
  TextCursorInput,
  Trash2,
} from "lucide-react";
import { useId, useRef, useState, type MouseEvent, type ReactNode } from "react";
import { CalculateForm, ChooseForm, FilterForm, RenameForm, SortForm } from "./forms";
import { GroupForm } from "./GroupForm";
import { JoinForm } from "./JoinForm";
import type { Step } from "./steps";

export const STEPS = {
  choose: { label: "Columns", Icon: Columns3, Form: ChooseForm },
  rename: { label: "Rename", Icon: TextCursorInput, Form: RenameForm },
  filter: { label: "Filter", Icon: Funnel, Form: FilterForm },
  calculate: { label: "Calculate", Icon: SquareFunction, Form: CalculateForm },
  group: { label: "Group", Icon: Sigma, Form: GroupForm },
  join: { label: "Join", Icon: Merge, Form: JoinForm },
  sort: { label: "Sort", Icon: ArrowUpNarrowWide, Form: SortForm },
};

type Kind = Step["kind"];

const FROM_A_COLUMN: [Kind, string][] = [
  ["filter", "Filter…"],
  ["rename", "Rename…"],
  ["calculate", "Calculate from it…"],
  ["group", "Group by it…"],
  ["join", "Join on it…"],
];
const MENU = { width: 200, height: 260 };

export function StepButtons(props: { isReady: boolean; onOpen: (kind: Kind) => void }) {
  return Object.entries(STEPS).map(([kind, { label, Icon }]) => (
    <button
      key={kind}
      type="button"
      className="button"
      disabled={!props.isReady}
      onClick={() => props.onOpen(kind as Kind)}
    >
      <Icon aria-hidden size={14} /> {label}
    </button>
  ));
}

interface Props {
  column: string;
  others: string[];
  onOpen: (kind: Kind) => void;
  onApply: (step: Step) => void;
  children: ReactNode;
}

/** A popover, since the grid would cut off a menu inside it. */
export function ColumnMenu({ column, others, onOpen, onApply, children }: Props) {
  const id = useId();
  const list = useRef<HTMLDivElement>(null);
  const [place, setPlace] = useState<{ top: number; left: number }>();

  function aim({ currentTarget }: MouseEvent) {
    const { left, bottom } = currentTarget.getBoundingClientRect();
    setPlace({
      top: Math.min(bottom, innerHeight - MENU.height),
      left: Math.min(left, innerWidth - MENU.width - 8),
    });
  }

  const item = (Icon: typeof Funnel, label: string, onClick: () => void) => (
    <button key={label} type="button" className="menu-item" onClick={onClick}>
      <Icon aria-hidden size={14} /> {label}
    </button>
  );
  const sort = (isDescending: boolean) => () => onApply({ kind: "sort", column, isDescending });
  return (
    <>
      <button type="button" className="column-button" popoverTarget={id} onClick={aim}>
        {children}
        <ChevronDown aria-hidden size={12} />
      </button>
      <div
        id={id}
        ref={list}
        popover="auto"
        className="menu-list column-menu"
        style={place}
        onClick={() => list.current?.hidePopover()}
      >
        {place && [
          item(ArrowUpNarrowWide, "Sort ascending", sort(false)),
          item(ArrowDownWideNarrow, "Sort descending", sort(true)),
          ...FROM_A_COLUMN.map(([kind, label]) =>
            item(STEPS[kind].Icon, label, () => onOpen(kind)),
          ),
          others.length > 0 &&
            item(Trash2, "Remove", () => onApply({ kind: "choose", columns: others })),
        ]}
      </div>
    </>
  );
}
