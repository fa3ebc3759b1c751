import { useState } from "react";
import { Reference } from "../../pages/console/Reference";
import { number } from "../../ui/format";
import { useSettled } from "../../ui/useSettled";
import { quoted } from "../steps/words";
import { allOf, spelled, useTables } from "../tables";

interface Props {
  onInsert: (word: string) => void;
  onStart: (sql: string) => void;
}

export function Tables({ onInsert, onStart }: Props) {
  const [search, setSearch] = useState("");
  const { tables = [], total } = useTables(useSettled(search)).data ?? {};
  const listed = tables.map((table) => ({
    name: table.sql_name.replace(/^"|"$/g, ""),
    columns: table.columns.map((each) => ({ ...each, type: each.type.toLowerCase() })),
    actions: (
      <>
        <button type="button" className="button" onClick={() => onStart(allOf(table))}>
          Start from it
        </button>
        <button type="button" className="button" onClick={() => onInsert(spelled(table))}>
          Insert name
        </button>
      </>
    ),
  }));
  const more = (total ?? 0) - tables.length;
  return (
    <Reference tables={listed} onPick={(name) => onInsert(quoted(name))} onSearch={setSearch}>
      {more
        ? `Search for the other ${number(more)}.`
        : "A database or file is listed once `lineal scan` has read it."}
    </Reference>
  );
}
