import { ChartLine, FileCheck, SearchCheck, Zap } from "lucide-react";
import { isOffline } from "../../api/offline";
import type { Answer, Column } from "../../api/types";
import { PlaceTags } from "../../governance/tags/chips";
import { useTagsOf } from "../../governance/tags/standing";
import { useIsMonitored } from "../../monitoring/pieces";
import { href, setParams, useRoute } from "../../shell/route";
import { TextFilter } from "../../ui/filters";
import { spoken } from "../../ui/format";
import { Grid, type GridColumn } from "../../ui/Grid";
import { Middle } from "../../ui/Middle";
import { Notice } from "../../ui/Notice";
import { Chip } from "../../ui/states";

const qualityLinks = (id: string): GridColumn<Column> => ({
  title: "Quality",
  width: "66px",
  cell: ({ name }) => (
    <>
      <a
        className="button quiet icon"
        aria-label={`Metrics of ${name}`}
        title="Metrics"
        href={href("datasets", id, { tab: "quality", of: name })}
      >
        <ChartLine aria-hidden size={14} />
      </a>
      <a
        className="button quiet icon"
        aria-label={`Why is ${name} wrong?`}
        title="Why is it wrong?"
        href={href("why", `${id}.${name}`)}
      >
        <SearchCheck aria-hidden size={14} />
      </a>
    </>
  ),
});

const reportLink = (id: string): GridColumn<Column> => ({
  title: "Reports",
  width: "48px",
  cell: ({ name }) => (
    <a
      className="button quiet icon"
      aria-label={`Reports on ${name}`}
      title="Reports"
      href={href("reports", "audit", { name: `${id}.${name}` })}
    >
      <FileCheck aria-hidden size={14} />
    </a>
  ),
});

export function ColumnsTab({ dataset: { id, columns } }: { dataset: Answer<"show">["dataset"] }) {
  const wanted = (useRoute().params.get("find") ?? "").toLowerCase();
  const isMonitored = useIsMonitored();
  const { byColumn } = useTagsOf(id);
  const tagsOf = (column: Column) => (byColumn.get(column.name) ?? []).map((each) => each.tag);
  const tagColumn: GridColumn<Column> = {
    title: "Tags",
    width: byColumn.size ? "minmax(0, 2.8fr)" : "64px",
    cell: ({ name }) => <PlaceTags id={id} column={name} tags={byColumn.get(name)} most={2} />,
  };
  if (!columns.length)
    return (
      <Notice title="Its columns are not known">
        Scan its definition, or send events with a schema.
      </Notice>
    );
  return (
    <>
      <TextFilter label="Find a column" />
      <Grid
        label="Columns"
        minWidth={940}
        rows={columns.filter((each) =>
          [each.name, each.description, ...tagsOf(each)].join(" ").toLowerCase().includes(wanted),
        )}
        columns={[
          {
            title: "Name",
            width: "minmax(0, 2.4fr)",
            cell: ({ name }) => (
              <a
                className="link-button"
                href={href("datasets", id, { tab: "lineage", column: `${id}.${name}` })}
              >
                <Middle text={name} />
              </a>
            ),
          },
          {
            title: "Type",
            width: "minmax(0, 1.4fr)",
            cell: ({ type }) => (
              <code className="muted cut" title={type ?? ""}>
                {type?.toLowerCase()}
              </code>
            ),
          },
          {
            title: "Lineage",
            width: "96px",
            cell: ({ lineage }) => (
              <Chip colour={lineage === "unresolved" ? "orange" : "muted"}>{spoken(lineage)}</Chip>
            ),
          },
          tagColumn,
          {
            title: "Description",
            width: "minmax(0, 4fr)",
            cell: ({ description }) => (
              <span className="cut" title={description ?? ""}>
                {description}
              </span>
            ),
          },
          ...(isMonitored ? [qualityLinks(id)] : []),
          ...(isOffline ? [] : [reportLink(id)]),
          {
            title: "Impact",
            width: "44px",
            cell: ({ name }) => (
              <button
                type="button"
                className="button quiet icon"
                aria-label={`Show Impact of ${name}`}
                title="Show Impact"
                onClick={() => setParams({ impact: `${id}.${name}` })}
              >
                <Zap aria-hidden size={14} />
              </button>
            ),
          },
        ]}
      />
    </>
  );
}
