// A query cut into its clauses. One that holds more than steps know of becomes a CTE, untouched.
import {
  hasComment,
  indented,
  nameIn,
  namesIn,
  pathOf,
  quoted,
  same,
  split,
  tokensOf,
  unused,
} from "./words";

export interface Field {
  name: string;
  expression: string;
  /** The `*` or `t.*` that brought it. */
  star?: string;
}

export interface Select {
  /** All before the last SELECT: comments and CTEs. */
  head: string;
  fields: Field[];
  from: string;
  where: string;
  group: string;
  having: string;
  order: { name: string; direction: string }[];
  limit: string;
}

const CLAUSES = ["select", "from", "where", "group", "having", "order", "limit"];
const BEYOND_STEPS =
  /^(union|intersect|except|distinct|all|qualify|window|sample|tablesample|offset|fetch|pivot|unpivot)$/;
const LONGEST_LINE = 72;

/** As DuckDB numbers the names that repeat in a CTE. */
export const numbered = (names: string[]) =>
  names.reduce<string[]>((all, each) => [...all, unused(each, all, 1)], []);

/** `columns` are the names in the query's result. */
export function selectOf(sql: string, columns: string[]): Select {
  const tokens = tokensOf(sql);
  const whole = tokens.at(-1)?.text === ";" ? sql.slice(0, tokens.at(-1)?.start) : sql;
  // Each CTE ends in a bracket, and what follows the last is neither a comma nor AS.
  const start =
    tokens[0]?.word === "with"
      ? tokens.find(
          ({ text, depth }, at) =>
            text === ")" && !depth && !/^(,|as|using)$/.test(tokens[at + 1]?.word ?? ""),
        )?.end
      : tokens[0]?.start;
  const [head, body] = [whole.slice(0, start ?? 0).trim(), whole.slice(start).trim()];
  const names = numbered(columns);
  const isUnique = names.every((each, at) => each === columns[at]);
  return (isUnique && parsed(head, body, names)) || over(head, body, "base", names);
}

function parsed(head: string, body: string, names: string[]): Select | undefined {
  const tokens = tokensOf(body);
  const isIsDistinct = (at: number) =>
    tokens[at]?.word === "distinct" && tokens[at + 1]?.word === "from";
  const outer = tokens.filter(
    (each, at) => !each.depth && !isIsDistinct(at) && !isIsDistinct(at - 1),
  );
  if (hasComment(body) || outer.some((each) => BEYOND_STEPS.test(each.word))) return;
  if (tokens.some((each) => /^(unnest|columns)$/.test(each.word))) return;
  const marks = outer.filter((each) => CLAUSES.includes(each.word));
  const clauses = new Map(
    marks.map(({ word, end }, at) => [word, body.slice(end, marks[at + 1]?.start).trim()]),
  );
  if (marks[0]?.start !== 0 || clauses.size < marks.length) return;
  const clause = (word: string) => clauses.get(word) ?? "";
  const by = (word: string) => clause(word).replace(/^by\b\s*/i, "");
  const [from, group] = [clause("from"), by("group")];
  const fields = fieldsOf(split(clause("select") || "*"), names, from);
  const order = clauses.has("order") ? split(by("order")).map(termOf) : [];
  const isPositional = split(group).some((each) => /^\d/.test(each));
  if (!from || !fields || isPositional || !order.every((each) => each !== undefined)) return;
  const [where, having, limit] = [clause("where"), clause("having"), clause("limit")];
  return { head, fields, from, where, group, having, order, limit };
}

function termOf(term: string) {
  const [first] = tokensOf(term);
  const [name, direction] = [nameIn(first), term.slice(first?.end)];
  const isPlain = /^(\s+(asc|desc))?(\s+nulls\s+(first|last))?$/i.test(direction);
  return name && isPlain ? { name, direction } : undefined;
}

function fieldsOf(items: string[], names: string[], from: string) {
  const stars = items.filter((each) => /(^|\.)\*$/.test(each));
  if (stars.length > 1 || (stars[0] === "*" && !tableOf(from))) return;
  const fields: Field[] = [];
  for (const item of items) {
    if (stars.includes(item)) {
      for (const name of names.slice(fields.length).slice(0, names.length - items.length + 1)) {
        fields.push({ name, expression: item.slice(0, -1) + quoted(name), star: item });
      }
    } else {
      const [expression = "", alias] = split(item, "as");
      if (!alias && !pathOf(item).length) return;
      fields.push({ name: names[fields.length] ?? "", expression });
    }
  }
  return fields.length === names.length ? fields : undefined;
}

/** Where FROM has one table and nothing else. */
export function tableOf(from: string) {
  const last = tokensOf(from).at(-1);
  if (pathOf(from).length) return { table: from, alias: undefined };
  const table = from.slice(0, last?.start).replace(/\s+(as\s+)?$/i, "");
  return nameIn(last) && pathOf(table).length ? { table, alias: last?.text } : undefined;
}

function over(head: string, body: string, wanted: string, names: string[]): Select {
  const from = unused(wanted, namesIn(`${head}\n${body}`));
  const before = tokensOf(head).length ? `${head},\n` : `${head}\nWITH `.trimStart();
  return {
    head: `${before}${from} AS (\n${indented(body)}\n)`,
    fields: names.map((name) => ({ name, expression: quoted(name), star: "*" })),
    ...{ from, where: "", group: "", having: "", order: [], limit: "" },
  };
}

/** The same rows, selected from a CTE that is named for what it does. */
export function nested(select: Select): Select {
  const { head, fields, from, where, group, order, limit } = select;
  const names = fields.map((each) => each.name);
  const isOrderSeen = order.every((term) => names.some((name) => same(name, term.name)));
  const body = sqlOf({ ...select, head: "", order: isOrderSeen && !limit ? [] : order });
  const does = group ? "grouped" : !tableOf(from) ? "joined" : where ? "filtered" : "prepared";
  return { ...over(head, body, does, names), order: isOrderSeen ? order : [] };
}

export const isRenamed = ({ name, expression }: Field) => pathOf(expression).at(-1) !== name;

export function sqlOf({ head, fields, from, where, group, having, order, limit }: Select) {
  const written = (each: Field) =>
    each.star ?? (isRenamed(each) ? `${each.expression} AS ${quoted(each.name)}` : each.expression);
  const items = [...new Set(fields.map(written))];
  const line = `SELECT ${items.join(", ")}`;
  const terms = order.map((each) => quoted(each.name) + each.direction).join(", ");
  return [
    head,
    line.length > LONGEST_LINE ? `SELECT\n  ${items.join(",\n  ")}` : line,
    `FROM ${from}`,
    where && `WHERE ${where}`,
    group && `GROUP BY ${group}`,
    having && `HAVING ${having}`,
    terms && `ORDER BY ${terms}`,
    limit && `LIMIT ${limit}`,
  ]
    .filter(Boolean)
    .join("\n");
}

/** What the result calls a column of one of its tables, as far as the text shows. */
export function outputOf(sql: string, columns: string[], table: string, column: string) {
  const tokens = tokensOf(sql);
  const isNamed = (at: number, name: string) => same(nameIn(tokens[at]) ?? "", name);
  const afterAs = (at: number) => nameIn(tokens[at + (tokens[at + 1]?.word === "as" ? 2 : 1)]);
  const isTable = (at: number) =>
    `/${table}.`.replaceAll("/", ".").includes(`.${nameIn(tokens[at])}.`);
  const isOwn = (at: number) =>
    tokens[at - 1]?.text !== "." ||
    tokens.some((_, other) => isTable(other) && isNamed(at - 2, afterAs(other) ?? ""));
  const isItem = (at: number) => /^(,|select|\.)$/.test(tokens[at - 1]?.word ?? "");
  let name = column;
  tokens.forEach((_, at) => {
    if (isNamed(at, name) && isItem(at) && isOwn(at)) name = afterAs(at) ?? name;
  });
  return [name, column].flatMap((each) => columns.find((own) => same(own, each)) ?? [])[0];
}
