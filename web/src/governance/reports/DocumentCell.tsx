import { useWorld } from "../../model/world";
import { href } from "../../shell/route";
import type { Cell, Fact } from "./document";

export function CellText({ text, tone, id }: Cell) {
  const isKnown = useWorld().atlas.datasets.has(id ?? "");
  if (id && isKnown)
    return (
      <a className="told-link toned" data-tone={tone} href={href("datasets", id)}>
        {text}
      </a>
    );
  if (tone === "code") return <code className="toned">{text}</code>;
  return (
    <span className="toned" data-tone={tone}>
      {text}
    </span>
  );
}

/** A list, since two facts may have one label. */
export function FactList({ of }: { of: Fact[] }) {
  if (!of.length) return null;
  return (
    <dl className="facts">
      {of.map(({ label, value }, index) => [
        <dt key={index}>{label}</dt>,
        <dd key={`${index} value`}>
          <CellText {...value} />
        </dd>,
      ])}
    </dl>
  );
}
