// What the editor offers to complete, beside keywords.
import type { Place } from "../../api/hooks";
import { nameIn, namesIn, quoted, same, tokensOf } from "../steps/words";
import { spelled, tablesLike, type Table } from "../tables";
import type { Offer } from "./codemirror";

const TABLE_BEING_TYPED = /\b(?:from|join)\s+((?:[\p{L}\p{N}_.]|"[^"]*")*)$/iu;
const NAME_BEING_TYPED = /(?:([\p{L}\p{N}_]+|"[^"]+")\.)?([\p{L}\p{N}_]*)$/u;
const LOOKED_BACK = 300;

const columnsOf = (table: Table): Offer[] =>
  table.columns.map(({ name, type }) => ({
    label: name,
    apply: quoted(name),
    detail: `${type.toLowerCase()} · ${table.stem}`,
  }));

export async function offersFrom(place: Place, sql: string, before: string) {
  const near = before.slice(-LOOKED_BACK);
  const begun = TABLE_BEING_TYPED.exec(near)?.[1];
  if (begun !== undefined) {
    const offers = (await tablesLike(place, begun)).map((each) => ({
      label: each.name,
      apply: spelled(each),
      detail: each.kind,
    }));
    return { length: begun.length, offers, isOnly: true };
  }
  const [, qualifier, word = ""] = NAME_BEING_TYPED.exec(near) ?? [];
  const named = await tablesIn(place, sql);
  const wanted = qualifier && (namesIn(qualifier)[0] ?? "");
  const meant = named.filter((each) => !wanted || same(each.name, wanted));
  // What no table goes by may be a CTE over any of them.
  const offers = (meant.length ? meant : named).flatMap((each) => columnsOf(each.table));
  return { length: word.length, offers, isOnly: qualifier !== undefined };
}

/** The tables after FROM or JOIN, each with the name that it goes by there. */
async function tablesIn(place: Place, sql: string) {
  const tokens = tokensOf(sql);
  const found = tokens.map(async ({ word }, at) => {
    if (word !== "from" && word !== "join") return [];
    let last = at + 1;
    while (tokens[last + 1]?.text === ".") last += 2;
    const parts = tokens.slice(at + 1, last + 1).flatMap((each) => nameIn(each) ?? []);
    const written = parts.join(".");
    const alias = nameIn(tokens[last + (tokens[last + 1]?.word === "as" ? 2 : 1)]);
    const isMeant = (table: Table) =>
      same(table.stem, written) ||
      `.${namesIn(table.sql_name).join(".")}`.toLowerCase().endsWith(`.${written.toLowerCase()}`);
    return (await tablesLike(place, written))
      .filter(isMeant)
      .map((table) => ({ table, name: alias ?? parts.at(-1) ?? "" }));
  });
  return (await Promise.all(found)).flat();
}
