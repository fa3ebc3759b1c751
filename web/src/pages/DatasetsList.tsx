import type { ReactNode } from "react";
import type { Outline } from "../api/types";
import { Filters } from "../explorer/Filters";
import { MarkChips } from "../governance/trust/marks";
import { degreeOf } from "../model/atlas";
import { stateOf } from "../model/statuses";
import { useWorld } from "../model/world";
import { TextFilter } from "../ui/filters";
import { number, spoken } from "../ui/format";
import { Grid } from "../ui/Grid";
import { DatasetLink } from "../ui/links";
import { Middle } from "../ui/Middle";
import { Page } from "../ui/Page";
import { Chip, StateChip } from "../ui/states";

interface Props {
  summary: string;
  tools?: ReactNode;
  children: ReactNode;
}

export function DatasetsList({ summary, tools, children }: Props) {
  return (
    <Page title="Datasets" marks={<span className="muted">{summary}</span>}>
      <div className="toolbar">
        <TextFilter label="Find a dataset" />
        <Filters />
        <span className="grow" />
        {tools}
      </div>
      <div className="page-body">{children}</div>
    </Page>
  );
}

export function DatasetsGrid({ rows }: { rows: Outline[] }) {
  const { atlas, statuses } = useWorld();
  const hasOwners = rows.some((row) => row.owners.length > 0);
  return (
    <Grid
      label="Datasets"
      rows={rows}
      columns={[
        {
          title: "Name",
          width: "minmax(0, 3fr)",
          cell: (row) => (
            <>
              <DatasetLink id={row.id} name={row.name} />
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
          cell: (row) => number(degreeOf(atlas, row, "up")),
        },
        {
          title: "Downstream",
          width: "84px",
          isNumber: true,
          cell: (row) => number(degreeOf(atlas, row, "down")),
        },
      ]}
    />
  );
}
