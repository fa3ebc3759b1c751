import { ChevronRight } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Middle } from "../../ui/Middle";
import { withCode } from "../../ui/withCode";

interface Table {
  name: string;
  description?: string;
  /** Shown above its columns. */
  actions?: ReactNode;
  columns: { name: string; type: string; description?: string }[];
}

interface Props {
  tables: Table[];
  onPick: (column: string) => void;
  /** Gives the list a search box. */
  onSearch?: (text: string) => void;
  /** A note under the list. */
  children: string;
}

export function Reference({ tables, onPick, onSearch, children }: Props) {
  return (
    <aside className="console-reference" aria-label="Tables">
      <h2>Tables</h2>
      {onSearch && (
        <input
          className="input"
          type="search"
          aria-label="Find a table"
          placeholder="Find a table"
          onChange={(event) => onSearch(event.target.value)}
        />
      )}
      {tables.map((table) => (
        <Listed key={table.name} table={table} onPick={onPick} />
      ))}
      <p className="muted small">{withCode(children)}</p>
    </aside>
  );
}

function Listed({ table, onPick }: { table: Table } & Pick<Props, "onPick">) {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <ChevronRight aria-hidden size={14} />
        <code className="row">
          <Middle text={table.name} />
        </code>
      </summary>
      {table.description && <p className="muted small">{withCode(table.description)}</p>}
      {isOpen && table.actions && <p className="row wrap">{table.actions}</p>}
      <ul aria-label={`Columns of ${table.name}`}>
        {(isOpen ? table.columns : []).map((column) => (
          <li key={column.name}>
            <div className="row">
              <button
                type="button"
                className="cut"
                aria-label={`Insert ${column.name}`}
                onClick={() => onPick(column.name)}
              >
                <code>{column.name}</code>
              </button>
              <span className="muted small cut">{column.type}</span>
            </div>
            {column.description && <p className="muted small">{withCode(column.description)}</p>}
          </li>
        ))}
      </ul>
    </details>
  );
}
