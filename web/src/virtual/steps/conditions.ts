import { literal } from "./words";

export interface Condition {
  column: string;
  type: string;
  test: Test;
  value: string;
}

type Write = (column: string, value: string, type: string) => string;

const compared =
  (sign: string): Write =>
  (column, value, type) =>
    `${column} ${sign} ${literal(value, type)}`;

const like =
  (before: string, after: string): Write =>
  (column, value) => {
    const escaped = value.replace(/[%_\\]/g, "\\$&");
    const pattern = literal(before + escaped + after);
    return `${column} ILIKE ${pattern}${escaped === value ? "" : " ESCAPE '\\'"}`;
  };

const among: Write = (column, lines, type) => {
  const values = lines.split("\n").filter(Boolean);
  return `${column} IN (${values.map((each) => literal(each, type)).join(", ")})`;
};

export const TESTS = {
  is: compared("="),
  // Unlike <>, it keeps the rows that have no value.
  "is not": compared("IS DISTINCT FROM"),
  "is one of": among,
  "is more than": compared(">"),
  "is at least": compared(">="),
  "is less than": compared("<"),
  "is at most": compared("<="),
  contains: like("%", "%"),
  "starts with": like("", "%"),
  "ends with": like("%", ""),
  "is null": (column) => `${column} IS NULL`,
  "is not null": (column) => `${column} IS NOT NULL`,
} satisfies Record<string, Write>;

export type Test = keyof typeof TESTS;

export const testsFor = (type: string) =>
  (Object.keys(TESTS) as Test[]).filter(
    (each) => type === "VARCHAR" || !/contains|with/.test(each),
  );
