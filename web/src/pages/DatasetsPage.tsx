import { useFiltered } from "../explorer/useFiltered";
import { useWorld } from "../model/world";
import { useRoute } from "../shell/route";
import { DatasetsGrid, DatasetsList } from "./DatasetsList";
import { LargeDatasets } from "./large/LargeDatasets";

export function DatasetsPage() {
  return useWorld().large ? <LargeDatasets /> : <AllDatasets />;
}

function AllDatasets() {
  const { atlas } = useWorld();
  const { selection, summary } = useFiltered();
  const wanted = (useRoute().params.get("find") ?? "").toLowerCase();
  const rows = [...atlas.datasets.values()].filter(
    (each) => selection.ids.has(each.id) && each.name.toLowerCase().includes(wanted),
  );
  return (
    <DatasetsList summary={summary}>
      <DatasetsGrid rows={rows} />
    </DatasetsList>
  );
}
