import type { Atlas } from "../model/atlas";
import { useWorld } from "../model/world";
import { PresenceChip } from "../past/marks";
import { href, hrefWith, type Settings } from "../shell/route";
import { KindIcon } from "./kinds";
import { Middle } from "./Middle";

interface Props {
  id: string | null | undefined;
  /** Shown where the graph has no such dataset. */
  name?: string;
  column?: string | null;
  tab?: string;
}

/** The page of a dataset that was removed is that of a revision which has it. */
export function datasetAddress(atlas: Atlas, id: string, settings: Settings) {
  const { lastSeen: at, range } = atlas.datasets.get(id) ?? {};
  if (range) return hrefWith({ ...range, node: null, edge: null });
  return href("datasets", id, at === undefined ? settings : { ...settings, at: String(at) });
}

export function DatasetLink({ id, name, column, tab }: Props) {
  const { atlas } = useWorld();
  const dataset = atlas.datasets.get(id ?? "");
  const text = [dataset?.name ?? name, column].filter(Boolean).join(".");
  if (!dataset) return <Middle text={text} />;
  return (
    <a
      className="row"
      href={datasetAddress(
        atlas,
        dataset.id,
        column ? { tab: "lineage", column: `${dataset.id}.${column}` } : { tab },
      )}
    >
      <KindIcon kind={dataset.kind} icon={atlas.icons.get(dataset.kind)} size={14} />
      <Middle text={text} />
      <PresenceChip change={dataset.change} />
    </a>
  );
}

export function JobLink({ id, name }: { id: string; name: string }) {
  return (
    <a className="row" href={href("jobs", id)}>
      <KindIcon kind="job" size={14} />
      <Middle text={name} />
    </a>
  );
}
