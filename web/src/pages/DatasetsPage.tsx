import { Filters } from "../explorer/Filters";
import { useFiltered } from "../explorer/useFiltered";
import { MarkChips } from "../governance/trust/marks";
import { stateOf } from "../model/statuses";
import { useWorld } from "../model/world";
import { useRoute } from "../shell/route";
import { number, spoken } from "../ui/format";
import { Grid } from "../ui/Grid";
import { DatasetLink } from "../ui/links";
import { Middle } from "../ui/Middle";
import { Page } from "../ui/Page";
import { Chip, StateChip } from "../ui/states";
import { TextFilter } from "./dataset/TextFilter";

export function DatasetsPage() {
  const { atlas, statuses } = useWorld();
  const { selection, summary } = useFiltered();
  const wanted = (useRoute().params.get("find") ?? "").toLowerCase();
  const rows = [...atlas.datasets.values()].filter(
    (each) => selection.ids.has(each.id) && each.name.toLowerCase().includes(wanted),
  );
  const hasOwners = rows.some((row) => row.owners.length > 0);
  const degree = (side: "up" | "down", id: string) =>
    number(atlas.links[side].get(id)?.length ?? 0);
  return (
    <Page title="Datasets" marks={<span className="muted">{summary}</span>}>
      <div className="toolbar">
        <TextFilter label="Find a dataset" />
        <Filters />
      </div>
      <div className="page-body">
        <Grid
          label="Datasets"
          rows={rows}
          columns={[
            {
              title: "Name",
              width: "minmax(0, 3fr)",
              cell: (row) => (
                <>
                  <DatasetLink id={row.id} />
                  {row.partial && <Chip colour="orange">partial</Chip>}
                  <MarkChips id={row.id} />
                </>
              ),
            },
            { title: "Type", width: "110px", cell: (row) => spoken(row.kind) },
            {
              title: "Status",
              width: "110px",
              cell: ({ id }) =>
                [stateOf(atlas, statuses, id) ?? []]
                  .flat()
                  .map((state) => <StateChip key={state} state={state} />),
            },
            {
              title: "Owner",
              width: hasOwners ? "minmax(0, 1.4fr)" : "64px",
              cell: (row) => <Middle text={row.owners.join(", ")} />,
            },
            { title: "Columns", width: "64px", isNumber: true, cell: (row) => number(row.columns) },
            {
              title: "Upstream",
              width: "70px",
              isNumber: true,
              cell: (row) => degree("up", row.id),
            },
            {
              title: "Downstream",
              width: "84px",
              isNumber: true,
              cell: (row) => degree("down", row.id),
            },
          ]}
        />
      </div>
    </Page>
  );
}
