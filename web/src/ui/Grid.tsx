import { useVirtualizer } from "@tanstack/react-virtual";
import { useRef, type ReactNode } from "react";

const ROW_HEIGHT = 38;

export interface GridColumn<Row> {
  title: string;
  /** Shown in place of the title. */
  head?: ReactNode;
  /** A CSS grid track. */
  width?: string;
  isNumber?: boolean;
  cell: (row: Row) => ReactNode;
}

interface Props<Row> {
  label: string;
  rows: readonly Row[];
  columns: GridColumn<Row>[];
  maxHeight?: number;
  /** Below it the table scrolls sideways. */
  minWidth?: number;
}

/** A table of any length: only the rows in sight exist. */
export function Grid<Row>({ label, rows, columns, maxHeight, minWidth }: Props<Row>) {
  const scroller = useRef<HTMLDivElement>(null);
  const visible = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 12,
  });
  const gridTemplateColumns = columns.map((each) => each.width ?? "minmax(0, 1fr)").join(" ");
  const align = (column: GridColumn<Row>) => (column.isNumber ? "number" : undefined);
  return (
    <div
      className="grid"
      ref={scroller}
      role="table"
      aria-label={label}
      aria-rowcount={rows.length + 1}
      tabIndex={0}
      style={{ maxHeight }}
    >
      <div className="grid-row grid-head" role="row" style={{ gridTemplateColumns, minWidth }}>
        {columns.map((column) => (
          <div key={column.title} role="columnheader" className={align(column)}>
            {column.head ?? column.title}
          </div>
        ))}
      </div>
      <div className="grid-rows" role="rowgroup" style={{ height: visible.getTotalSize() }}>
        {visible.getVirtualItems().map(({ index, start }) => (
          <div
            key={index}
            className="grid-row"
            role="row"
            aria-rowindex={index + 2}
            style={{ gridTemplateColumns, minWidth, top: start }}
          >
            {columns.map((column) => (
              <div key={column.title} role="cell" className={align(column)}>
                {column.cell(rows[index] as Row)}
              </div>
            ))}
          </div>
        ))}
      </div>
    </div>
  );
}
