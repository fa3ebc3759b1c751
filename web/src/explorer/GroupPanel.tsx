import type { Outline } from "../api/types";
import type { Wire } from "../graph/scene";
import { useWorld } from "../model/world";
import { counted } from "../ui/format";
import { DatasetLink } from "../ui/links";

/** For a large space's group, of which only the size is loaded, or for a wire between two. */
export function GroupPanel({ group, wire }: { group: Outline; wire?: Wire }) {
  const { atlas } = useWorld();
  const ids = wire ? [wire.source, wire.target] : [group.id];
  const count = wire?.links[0]?.count;
  return (
    <>
      <h2>{ids.map((id) => atlas.datasets.get(id)?.name).join(" → ")}</h2>
      <p className="muted">{count ? counted(count, "dependency", "dependencies") : group.group}</p>
      <ul className="links">
        {ids.map((id) => (
          <li key={id}>
            <DatasetLink id={id} />
          </li>
        ))}
      </ul>
    </>
  );
}
