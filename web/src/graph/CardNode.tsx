import type { Node, NodeProps } from "@xyflow/react";
import { ChevronDown, ChevronUp, Maximize2, Minimize2, TriangleAlert } from "lucide-react";
import { createContext, memo, use, useState } from "react";
import type { Presence } from "../api/types";
import { RowTag, StandingIcon } from "../governance/tags/chips";
import { CardMarks, type Marks } from "../governance/trust/marks";
import type { Side } from "../model/atlas";
import { CardFlag, type Flag } from "../monitoring/badges";
import { counted, number } from "../ui/format";
import { KindIcon } from "../ui/kinds";
import { Middle } from "../ui/Middle";
import { StateIcon, tone } from "../ui/states";
import type { Paint } from "./colouring";
import { MOST_ROWS, ROW_HEIGHT, type Card, type Frame, type Row } from "./scene";

export interface Actions {
  addressOf: (card: Card) => string | undefined;
  toggleColumns: (card: Card) => void;
  toggleGroup: (id: string) => void;
  reveal: (card: Card) => void;
  expand: (card: Card, side: Side) => void;
  follow: (card: Card, column: string) => void;
}

export const ActionsContext = createContext<Actions | null>(null);

export type CardData = {
  card: Card;
  paint?: Paint;
  icon?: string;
  columns: number;
  remark?: string;
  badge?: { change?: Presence; text: string };
  flag?: Flag;
  marks?: Marks;
  isFocus: boolean;
  isChosen: boolean;
  followed?: string;
  /** Seen from afar, a card is only its name, in larger letters. */
  isFar: boolean;
};

const MOST_LISTED = 200;

export const CardNode = memo(function CardNode({ data }: NodeProps<Node<CardData>>) {
  const { card, paint, icon, columns, remark, isFocus, isChosen } = data;
  const actions = use(ActionsContext) as Actions;
  const address = actions.addressOf(card);
  const classes = [
    "card",
    card.role,
    data.badge?.change,
    paint && "painted",
    paint?.standing && `tagged ${paint.standing}`,
    card.isDim && "dim",
    card.isSuspect && "suspect",
    isFocus && "focus",
    isChosen && "chosen",
  ];
  const title = <Middle text={card.title} />;
  const badge = (
    <>
      <Badge {...data} />
      {data.marks && <CardMarks marks={data.marks} />}
    </>
  );
  const look = {
    className: classes.filter(Boolean).join(" "),
    style: paint && tone(paint.colour === "yellow" ? "yellow-fill" : paint.colour),
    "data-name": card.title,
  };
  if (data.isFar && !card.rows?.length)
    return (
      <div {...look}>
        <FarTitle {...data} />
        {badge}
      </div>
    );
  const Chevron = card.rows?.length ? ChevronUp : ChevronDown;
  return (
    <div {...look}>
      <div className="card-title">
        {card.role !== "rest" && <KindIcon kind={card.kind} icon={icon} />}
        {address ? (
          <a href={address} draggable={false}>
            {title}
          </a>
        ) : (
          <span className="row">{title}</span>
        )}
        <span className="grow" />
        {remark && <Remark text={remark} size={14} />}
        {paint?.state && <StateIcon state={paint.state} />}
        {paint?.standing && (
          <StandingIcon standing={paint.standing} size={14} label={paint.label} />
        )}
      </div>
      {badge}
      <div className="card-subtitle">
        {card.role === "rest" ? (
          <button type="button" className="card-button" onClick={() => actions.reveal(card)}>
            {card.subtitle}
          </button>
        ) : (
          <span className="grow row">
            <Middle text={paint?.text ?? card.subtitle} />
          </span>
        )}
        {card.role === "group" && (
          <button
            type="button"
            className="card-button"
            aria-label={`Expand ${card.title}`}
            onClick={() => actions.toggleGroup(card.id)}
          >
            <Maximize2 aria-hidden size={12} />
          </button>
        )}
        {columns > 0 && (
          <button
            type="button"
            className="card-button"
            aria-label={`${counted(columns, "column")} of ${card.title}`}
            aria-expanded={Boolean(card.rows?.length)}
            title={counted(columns, "column")}
            onClick={() => actions.toggleColumns(card)}
          >
            {number(columns)}
            <Chevron aria-hidden size={13} />
          </button>
        )}
      </div>
      {card.rows?.length ? <Rows card={card} rows={card.rows} followed={data.followed} /> : null}
      {(["up", "down"] as const).map((side) =>
        card.beyond?.[side] && !card.isDim ? (
          <button
            key={side}
            type="button"
            className={`card-beyond ${side}`}
            aria-label={`Show +${card.beyond[side]} ${side}stream of ${card.title}`}
            onClick={() => actions.expand(card, side)}
          >
            +{card.beyond[side]}
          </button>
        ) : null,
      )}
    </div>
  );
});

function Badge({ card, badge, flag }: CardData) {
  if (badge) return <span className="card-change">{badge.text}</span>;
  if (card.isSuspect)
    return (
      <span className="card-flag origin" style={tone("red")}>
        Suspect
      </span>
    );
  return flag && <CardFlag flag={flag} />;
}

function Remark({ text, size }: { text: string; size: number }) {
  return (
    <TriangleAlert
      className="remark"
      role="img"
      aria-label={text}
      size={size}
      color="var(--orange)"
    >
      <title>{text}</title>
    </TriangleAlert>
  );
}

/** Parts a name between the words nearest to its middle. */
function halves(name: string) {
  const letters = [...name];
  const middle = letters.length >> 1;
  const [cut = middle] = letters
    .flatMap((letter, index) => (index > 0 && "_./- ".includes(letter) ? [index + 1] : []))
    .sort((a, b) => Math.abs(a - middle) - Math.abs(b - middle));
  return [letters.slice(0, cut).join(""), letters.slice(cut).join("")];
}

function FarTitle({ card, paint, icon, remark }: CardData) {
  const [first, second] = halves(card.title);
  return (
    <div className="card-far" title={`${card.title} in ${card.subtitle}`}>
      <KindIcon kind={card.kind} icon={icon} size={20} />
      <span className="grow">
        <span>{first}</span>
        <span dir="rtl">
          <bdi>{second}</bdi>
        </span>
      </span>
      {remark && <Remark text={remark} size={18} />}
      {paint?.state && <StateIcon state={paint.state} size={18} />}
      {paint?.standing && <StandingIcon standing={paint.standing} size={18} label={paint.label} />}
      {paint?.text && <span className="card-far-note">{paint.text}</span>}
    </div>
  );
}

function Rows({ card, rows, followed }: { card: Card; rows: Row[]; followed?: string }) {
  const actions = use(ActionsContext) as Actions;
  const [wanted, setWanted] = useState("");
  const isLong = !card.isOnPath && rows.length > MOST_ROWS;
  const matching = isLong
    ? rows.filter((row) => row.name.toLowerCase().includes(wanted.toLowerCase()))
    : rows;
  const listed = matching.slice(0, card.isOnPath ? MOST_ROWS : MOST_LISTED);
  return (
    <div className="card-rows nodrag">
      {isLong && (
        <input
          className="input"
          type="search"
          aria-label={`Find a column of ${card.title}`}
          placeholder={`Find among ${number(rows.length)}`}
          value={wanted}
          onChange={(event) => setWanted(event.target.value)}
        />
      )}
      <ul
        className={isLong ? "nowheel" : undefined}
        style={isLong ? { height: MOST_ROWS * ROW_HEIGHT, overflowY: "auto" } : undefined}
      >
        {listed.map((row) => (
          <li key={row.name}>
            <button
              type="button"
              className="card-row"
              aria-pressed={row.name === followed}
              onClick={() => actions.follow(card, row.name)}
            >
              <span className="grow row">
                <Middle text={row.name} />
              </span>
              {row.isUnresolved && <span className="mark unresolved">unresolved</span>}
              {row.mark && <span className={`mark ${row.mark.split(" ")[0]}`}>{row.mark}</span>}
              {row.type && !row.isUnresolved && (
                <span className="type cut">{row.type.toLowerCase().split(/[(<]/)[0]}</span>
              )}
            </button>
            {row.tags && <RowTag id={card.id} column={row.name} tags={row.tags} />}
          </li>
        ))}
        {matching.length > listed.length && (
          <li className="card-row muted">and {number(matching.length - listed.length)} more</li>
        )}
      </ul>
    </div>
  );
}

export const FrameNode = memo(function FrameNode({
  data: { frame },
}: NodeProps<Node<{ frame: Frame }>>) {
  const actions = use(ActionsContext) as Actions;
  return (
    <div className="frame">
      <button type="button" className="row" onClick={() => actions.toggleGroup(frame.id)}>
        <span className="unseen">Collapse</span>
        <KindIcon kind={frame.kind} size={14} />
        <Middle text={frame.title} />
        <Minimize2 aria-hidden size={12} />
      </button>
    </div>
  );
});
