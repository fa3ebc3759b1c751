// The tables that a virtual dataset can read, and the addresses of its pages.
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { queryClient, usePlace, type Place } from "../api/hooks";
import { isOffline } from "../api/offline";
import { send } from "../api/transport";
import type { Schemas } from "../api/types";
import { href, type Settings } from "../shell/route";
import { quoted } from "./steps/words";

export type Table = Schemas["ReadableTable"];

/** In the editor's URL, in place of a name. No name has brackets. */
export const NEW = "(new)";
const AT_A_TIME = 200;

export const editorAddress = (name = NEW, settings: Settings = {}) =>
  href("virtual", name, settings);
export const isVirtual = (dataset: { namespace: string }) => dataset.namespace === "lineal";

export const spelled = ({ sql_name }: Table) =>
  sql_name.startsWith('"') ? sql_name : sql_name.split(".").map(quoted).join(".");
export const allOf = (table: Table) => `SELECT *\nFROM ${spelled(table)}`;

const tablesQuestion = (space: string, search: string) => ({
  queryKey: [space, "readable_tables", search],
  queryFn: () => send("readable_tables", space, { search, limit: AT_A_TIME }),
});

export function useTables(search: string, enabled = true) {
  const asked = tablesQuestion(usePlace().space, search);
  return useQuery({ ...asked, enabled, placeholderData: keepPreviousData });
}

/** At least those with this in their names. Where there are few, the server is asked only once. */
export async function tablesLike({ space }: Place, text: string) {
  const found = (search: string) => queryClient.fetchQuery(tablesQuestion(space, search));
  const first = await found("");
  return (first.total > first.tables.length ? await found(text) : first).tables;
}

/** The dataset as a table, if its rows can be read now. */
export function useReadable(dataset: { id: string; name: string } | undefined) {
  const enabled = usePlace().revision === undefined && !isOffline && dataset !== undefined;
  const { data, isLoading } = useTables(dataset?.name ?? "", enabled);
  const table = enabled ? data?.tables.find((each) => each.id === dataset.id) : undefined;
  return { table, isLoading };
}
