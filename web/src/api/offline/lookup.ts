import { ID_LENGTH } from "../../model/names";
import type { Column } from "../types";
import type { Data, Dataset } from "./data";
import { unknownName } from "./refusals";

export interface Found {
  dataset: Dataset;
  column?: Column;
  /** A field inside the column. */
  path: string;
}

/** By `<dataset id>` or `<dataset id>.<column>`, or by a dataset's whole name. */
export function find(data: Data, name: string): Found {
  const exact = data.datasets.get(name);
  if (exact) return { dataset: exact, path: "" };
  const dataset = data.datasets.get(name.slice(0, ID_LENGTH));
  const named = dataset ? [] : data.graph.nodes.filter((each) => each.name === name);
  if (named[0] && named.length === 1) return { dataset: named[0], path: "" };
  const rest = name.slice(ID_LENGTH + 1);
  const column = dataset && holderOf(dataset, rest);
  if (!dataset || !column) throw unknownName(`No dataset or column is named ${name}.`);
  return { dataset, column, path: rest.slice(column.name.length + 1) };
}

/** The column with this name, or the one that has it as a field. */
export function holderOf({ columns }: Dataset, name: string) {
  const lower = name.toLowerCase();
  return (
    columns.find((each) => each.name === name) ??
    columns.find((each) => each.name.toLowerCase() === lower) ??
    columns.find((each) => lower.startsWith(`${each.name.toLowerCase()}.`))
  );
}
