import { Plus } from "lucide-react";
import { usePlace } from "../../api/hooks";
import { nameOf } from "../../model/names";
import { setParams } from "../../shell/route";
import { tone } from "../../ui/states";
import { STANDINGS, type Held, type Standing } from "./standing";

/** Opens `TagDialog`. */
export const openTags = (id: string, column?: string | null, which?: string) =>
  setParams({ tags: nameOf(id, column), which });

interface IconProps {
  standing: Standing;
  size: number;
  label?: string;
}

export function StandingIcon({ standing, size, label }: IconProps) {
  const { Icon, colour } = STANDINGS[standing];
  const named = label ? { role: "img", "aria-label": label } : { "aria-hidden": true };
  return <Icon {...named} size={size} color={`var(--${colour})`} />;
}

const inWords = ({ tag, standing }: Held) => `${tag}, ${STANDINGS[standing].label.toLowerCase()}`;

export function TagChip({ held, onClick }: { held: Held; onClick?: () => void }) {
  const { tag, standing } = held;
  const { Icon, colour } = STANDINGS[standing];
  const look = { className: `chip tag ${standing}`, style: tone(colour), title: inWords(held) };
  const content = (
    <>
      <Icon aria-hidden size={12} />
      <span className="cut">{tag}</span>
    </>
  );
  if (!onClick) return <span {...look}>{content}</span>;
  return (
    <button type="button" {...look} aria-label={inWords(held)} onClick={onClick}>
      {content}
    </button>
  );
}

interface PlaceProps {
  id: string;
  column: string;
  tags?: Held[];
  most?: number;
}

export function PlaceTags({ id, column, tags = [], most = Infinity }: PlaceProps) {
  const { canEdit } = usePlace();
  const open = (which?: string) => () => openTags(id, column, which);
  return (
    <>
      {tags.slice(0, most).map((held, index) => (
        <TagChip key={index} held={held} onClick={open(held.tag)} />
      ))}
      {tags.length > most && (
        <button type="button" className="chip" title="All its tags" onClick={open()}>
          +{tags.length - most}
        </button>
      )}
      {canEdit && (
        <button
          type="button"
          className="add-tag"
          aria-label={`Tag ${column || "the dataset"}`}
          title="Add a tag"
          onClick={open()}
        >
          <Plus aria-hidden size={13} />
        </button>
      )}
    </>
  );
}

/** A card's row has room for one. */
export function RowTag({ id, column, tags: [first, ...others] }: PlaceProps & { tags: Held[] }) {
  if (!first) return null;
  const tag = others.length ? `${first.tag} +${others.length}` : first.tag;
  return <TagChip held={{ ...first, tag }} onClick={() => openTags(id, column, first.tag)} />;
}
