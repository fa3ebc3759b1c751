import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { useState } from "react";
import { usePlace } from "../../api/hooks";
import { post } from "../../api/transport";
import type { Row } from "../../pages/console/ValuesGrid";
import { save } from "../../ui/files";
import { Menu } from "../../ui/Menu";
import { Refused } from "../../ui/Notice";
import { NeedsRole } from "../../ui/roles";
import { Previewed, TypedGrid, usePreview } from "../Preview";
import { RowTrace, traceAction } from "../rows/RowTrace";
import { allOf, isVirtual, type Table } from "../tables";
import { Tracking } from "./Tracking";

const FORMATS = { csv: "CSV", parquet: "Parquet", jsonl: "JSON Lines" };

export function RowsTab({ table }: { table: Table }) {
  const { canEdit } = usePlace();
  if (!canEdit && !isVirtual(table))
    return <NeedsRole action="Reading a scanned table's rows" needed="editor" />;
  return <Rows table={table} />;
}

function Rows({ table }: { table: Table }) {
  const { space, canEdit } = usePlace();
  const [traced, setTraced] = useState<Row>();
  const preview = usePreview(allOf(table));
  const exporting = useMutation({
    async mutationFn(format: string) {
      const body = { name: table.name, format };
      const file = await post("export-view", { space }, body, (reply) => reply.blob());
      save(`${table.name}.${format}`, file, file.type);
    },
  });
  const label = (
    <>
      <Download aria-hidden size={14} /> {exporting.isPending ? "Exporting…" : "Export all rows"}
    </>
  );
  const actions = isVirtual(table) && (
    <Menu label={label} align="end">
      {Object.entries(FORMATS).map(([format, name]) => (
        <button
          key={format}
          type="button"
          className="menu-item"
          onClick={() => exporting.mutate(format)}
        >
          {name}
        </button>
      ))}
    </Menu>
  );
  return (
    <div className="stack rows-tab">
      {exporting.error && <Refused error={exporting.error} />}
      <Previewed preview={preview} actions={actions}>
        {({ columns, rows }) => (
          <>
            <TypedGrid
              label="Rows"
              {...{ columns, rows }}
              action={canEdit ? traceAction(setTraced) : undefined}
            />
            {!isVirtual(table) && <Tracking id={table.id} columns={columns} />}
            {traced && (
              <RowTrace
                id={table.id}
                isDerived={table.kind === "view"}
                columns={columns}
                row={traced}
                onClose={() => setTraced(undefined)}
              />
            )}
          </>
        )}
      </Previewed>
    </div>
  );
}
