// A step changes the query's last SELECT where that is sure to mean the same as working on its
// result. Otherwise that SELECT becomes a CTE, and the step goes in a new one.
import { TESTS, type Condition } from "./conditions";
import { isRenamed, nested, selectOf, sqlOf, tableOf, type Field, type Select } from "./select";
import {
  mentions,
  namesIn,
  pathOf,
  quoted,
  same,
  split,
  tokensOf,
  uncommented,
  unused,
} from "./words";

export const MEASURES = {
  "Count of rows": () => "count(*)",
  Sum: (column) => `sum(${column})`,
  Average: (column) => `avg(${column})`,
  Minimum: (column) => `min(${column})`,
  Maximum: (column) => `max(${column})`,
  "Count of values": (column) => `count(${column})`,
  "Count of distinct values": (column) => `count(DISTINCT ${column})`,
} satisfies Record<string, (column: string) => string>;

export interface Measure {
  how: keyof typeof MEASURES;
  column: string;
  name: string;
}

export interface Join {
  /** As SQL spells it. */
  table: string;
  /** What one would call it: the last part of its name. */
  stem: string;
  keepsAll: boolean;
  on: { column: string; other: string }[];
  columns: string[];
}

export type Step =
  | { kind: "choose"; columns: string[] }
  | { kind: "rename"; column: string; name: string }
  | ({ kind: "filter" } & Condition)
  | { kind: "calculate"; name: string; expression: string }
  | { kind: "group"; by: string[]; measures: Measure[] }
  | { kind: "sort"; column: string; isDescending: boolean }
  | ({ kind: "join" } & Join);

/** `columns` are the names in the result of `sql`. */
export function withStep(sql: string, columns: string[], step: Step) {
  const select = selectOf(sql, columns);
  const changed = inPlace(select, step) ?? inPlace(nested(select), step);
  if (!changed) throw new Error("This step does not fit the query's columns.");
  return sqlOf(changed);
}

function inPlace(select: Select, step: Step): Select | undefined {
  switch (step.kind) {
    case "choose":
      return choose(select, step.columns);
    case "rename":
      return rename(select, step.column, step.name);
    case "filter":
      return filter(select, step);
    case "calculate":
      return calculate(select, step.name, uncommented(step.expression));
    case "group":
      return group(select, step.by, step.measures);
    case "sort":
      return sort(select, step.column, step.isDescending);
    case "join":
      return join(select, step);
  }
}

const listed = ({ name, expression }: Field): Field => ({ name, expression });
const isWindowed = ({ fields }: Select) =>
  fields.some((each) => tokensOf(each.expression).some((token) => token.word === "over"));

/** Whether anything but the field itself may be using its alias. */
function isUsed({ fields, where, group, having }: Select, field: Field) {
  const others = fields.filter((each) => each !== field).map((each) => each.expression);
  return isRenamed(field) && mentions([...others, where, group, having].join("\n"), field.name);
}

/** The field's expression, if it is a column of FROM and no more. */
function columnOf({ fields }: Select, name: string) {
  const field = fields.find((each) => each.name === name);
  const [first] = pathOf(field?.expression ?? "");
  if (!field || !first) return;
  const isAlias = (each: Field) => each !== field && same(each.name, first) && isRenamed(each);
  return fields.some(isAlias) ? undefined : field.expression;
}

/** Each row of FROM and WHERE gives one. Beside a column, there can be no aggregate. */
function isRowByRow(select: Select) {
  const hasColumn = select.fields.some((each) => columnOf(select, each.name));
  return hasColumn && !select.group && !select.limit && !isWindowed(select);
}

const isSortedBy = ({ order }: Select, name: string) => order.some((each) => same(each.name, name));

function choose(select: Select, columns: string[]) {
  const kept = select.fields.filter((each) => columns.includes(each.name));
  const isNeeded = (each: Field) =>
    isUsed(select, each) ||
    (isSortedBy(select, each.name) && each.expression !== quoted(each.name));
  if (select.fields.some((each) => !kept.includes(each) && isNeeded(each))) return;
  if (!select.group && !select.fields.some((each) => columnOf(select, each.name))) return;
  return { ...select, fields: kept.map(listed) };
}

function rename(select: Select, column: string, name: string) {
  const field = select.fields.find((each) => each.name === column);
  if (!field || isUsed(select, field)) return;
  if (!same(column, name) && isSortedBy(select, name)) return;
  return {
    ...select,
    fields: select.fields.map((each) => listed(each === field ? { ...each, name } : each)),
    order: select.order.map((each) => (same(each.name, column) ? { ...each, name } : each)),
  };
}

function and(before: string, condition: string) {
  if (!before) return condition;
  return `${split(before, "or").length > 1 ? `(${before})` : before}\n  AND ${condition}`;
}

function filter(select: Select, { column, test, value, type }: Condition) {
  const written = (subject: string) => TESTS[test](subject, value, type);
  const plain = columnOf(select, column);
  if (plain && isRowByRow(select)) return { ...select, where: and(select.where, written(plain)) };
  const expression = select.fields.find((each) => each.name === column)?.expression ?? "";
  const isMeasure = /^(count|sum|avg|min|max)\([^()]*\)$/i.test(expression);
  if (!select.group || select.limit || isWindowed(select) || !isMeasure) return;
  return { ...select, having: and(select.having, written(expression)) };
}

function calculate(select: Select, name: string, expression: string) {
  const used = select.fields.filter((each) => mentions(expression, each.name));
  const isAsInFrom = used.every((each) => columnOf(select, each.name) === quoted(each.name));
  if (!isAsInFrom || !isRowByRow(select) || isSortedBy(select, name)) return;
  return { ...select, fields: [...select.fields, { name, expression }] };
}

function group(select: Select, by: string[], measures: Measure[]) {
  const used = [...by, ...measures.map((each) => each.column).filter(Boolean)];
  if (!isRowByRow(select) || !used.every((each) => columnOf(select, each))) return;
  if (select.fields.some((each) => isUsed(select, each))) return;
  const of = (name: string) => columnOf(select, name) ?? "";
  const fields = [
    ...by.map((name) => ({ name, expression: of(name) })),
    ...measures.map(({ how, column, name }) => ({ name, expression: MEASURES[how](of(column)) })),
  ];
  const order = select.order.filter((term) => by.some((name) => same(name, term.name)));
  return { ...select, fields, group: by.map(of).join(", "), order };
}

function sort(select: Select, name: string, isDescending: boolean) {
  if (select.limit) return;
  return { ...select, order: [{ name, direction: isDescending ? " DESC" : "" }] };
}

function join(select: Select, { table, stem, keepsAll, on, columns }: Join) {
  const left = qualified(select);
  if (!left) return;
  const alias = aliasFor(stem, left);
  const pairs = on.map((each) => `${columnOf(left, each.column)} = ${alias}.${quoted(each.other)}`);
  const fields = [...left.fields];
  for (const column of columns) {
    const names = fields.map((each) => each.name);
    const isTaken = names.some((each) => same(each, column));
    const name = unused(isTaken ? `${stem}_${column}` : column, names);
    fields.push({ name, expression: `${alias}.${quoted(column)}` });
  }
  const joined = `${keepsAll ? "LEFT " : ""}JOIN ${table} AS ${alias} ON ${pairs.join(" AND ")}`;
  return { ...left, fields, from: `${left.from}\n${joined}` };
}

function aliasFor(stem: string, { from, fields }: Select) {
  const letter = /[a-z]/.exec(stem.toLowerCase())?.[0] ?? "t";
  return unused(letter, [...namesIn(from), ...fields.map((each) => each.name)]);
}

/** With its table before each column, since a second table could make any of them ambiguous. */
function qualified(select: Select): Select | undefined {
  const { fields, order, from } = select;
  const isOrderSeen = order.every((term) => fields.some((each) => same(each.name, term.name)));
  if (select.where || !isRowByRow(select) || !isOrderSeen) return;
  if (!fields.every((each) => columnOf(select, each.name))) return;
  const only = tableOf(from);
  const lengths = new Set(fields.map((each) => pathOf(each.expression).length));
  if (!only) {
    const isJoined = split(from).length === 1;
    return isJoined && !lengths.has(1) ? select : undefined;
  }
  if (only.alias && !lengths.has(1)) return select;
  if (lengths.size > 1 || !lengths.has(1)) return;
  const alias = only.alias ?? aliasFor(pathOf(only.table).at(-1)?.split("/").at(-1) ?? "", select);
  return {
    ...select,
    from: `${only.table} AS ${alias}`,
    fields: fields.map(({ name, expression, star }) => ({
      name,
      expression: `${alias}.${expression}`,
      star: star && `${alias}.*`,
    })),
  };
}
