// DuckDB's words: how names and values are written, and where a text's parts begin and end.

/** What DuckDB takes for no column or table, and OVER, by which steps know a window. */
const RESERVED = new Set(
  (
    "all analyse analyze and anti any array as asc asof asymmetric at authorization binary both " +
    "by case cast check collate collation column columns concurrently constraint create cross " +
    "default deferrable desc describe distinct do else end except false fetch for foreign freeze " +
    "from full generated glob group having ilike in initially inner intersect interval into is " +
    "isnull join lambda lateral leading left like limit map natural not notnull null offset on " +
    "only or order outer over overlaps pivot pivot_longer pivot_wider placing positional primary " +
    "qualify references returning right select semi show similar some struct summarize symmetric " +
    "table tablesample then to trailing true try_cast tuple union unique unpack unpivot using " +
    "variadic verbose when where window with"
  ).split(" "),
);
const TOKEN =
  /\s+|--.*|\/\*[^]*?\*\/|[eE]'(?:[^'\\]|\\[^]|'')*'|'(?:[^']|'')*'|"(?:[^"]|"")*"|\$([a-zA-Z_]*)\$[^]*?\$\1\$|[\p{L}\p{N}_$]+|[^]/gu;
const NUMERIC = /^(U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL(\(.*\))?)$/;

export const isNumeric = (type: string) => NUMERIC.test(type);
export const same = (one: string, other: string) => one.toLowerCase() === other.toLowerCase();

export function quoted(name: string) {
  const isBare = /^[a-z_]\w*$/i.test(name) && !RESERVED.has(name.toLowerCase());
  return isBare ? name : `"${name.replaceAll('"', '""')}"`;
}

/** DuckDB reads a text as a date, a time or whatever else it is compared with. */
export function literal(value: string, type = "VARCHAR") {
  if (isNumeric(type) && /^\s*-?\d+(\.\d+)?\s*$/.test(value)) return value.trim();
  if (type === "BOOLEAN" && /^(true|false)$/i.test(value)) return value.toLowerCase();
  return `'${value.replaceAll("'", "''")}'`;
}

/** `wanted`, or with the first number after it that makes it none of those `taken`. */
export function unused(wanted: string, taken: string[], first = 2) {
  let name = wanted;
  for (let at = first; taken.some((each) => same(each, name)); at++) name = `${wanted}_${at}`;
  return name;
}

export interface Token {
  text: string;
  /** In lower case. */
  word: string;
  start: number;
  end: number;
  /** How many brackets are around it. */
  depth: number;
}

const isComment = (text: string) => /^(--|\/\*)/.test(text);
export const hasComment = (sql: string) => sql.match(TOKEN)?.some(isComment) ?? false;
export const uncommented = (sql: string) =>
  sql.replace(TOKEN, (text) => (isComment(text) ? " " : text)).trim();

/** Line breaks inside a text or a name are part of it, and stay as they are. */
export const indented = (sql: string) =>
  `  ${sql.replace(TOKEN, (text) => (text.trim() ? text : text.replaceAll("\n", "\n  ")))}`;

export function tokensOf(sql: string): Token[] {
  const tokens: Token[] = [];
  let depth = 0;
  for (const { 0: text, index: start } of sql.matchAll(TOKEN)) {
    if (!text.trim() || isComment(text)) continue;
    if (")]}".includes(text)) depth--;
    tokens.push({ text, word: text.toLowerCase(), start, end: start + text.length, depth });
    if ("([{".includes(text)) depth++;
  }
  return tokens;
}

export function nameIn(token: Token | undefined) {
  if (token?.text.startsWith('"')) return token.text.slice(1, -1).replaceAll('""', '"');
  const isName = token && /^[\p{L}_][^']*$/u.test(token.text) && !RESERVED.has(token.word);
  return isName ? token.text : undefined;
}

export const namesIn = (sql: string) => tokensOf(sql).flatMap((each) => nameIn(each) ?? []);

/** Whether `name` stands in `sql` as a column would, with no table before it. */
export function mentions(sql: string, name: string) {
  return tokensOf(sql).some(
    (token, at, all) =>
      same(nameIn(token) ?? "", name) && all[at - 1]?.text !== "." && all[at + 1]?.text !== "(",
  );
}

/** The parts between the commas, or another word, outside any brackets. */
export function split(sql: string, word = ",") {
  const cuts = tokensOf(sql).filter((each) => each.word === word && !each.depth);
  const starts = [0, ...cuts.map((each) => each.end)];
  return starts.map((start, at) => sql.slice(start, cuts[at]?.start).trim());
}

/** The names in `a.b.c`. Anything else has none. */
export function pathOf(sql: string) {
  const tokens = tokensOf(sql);
  const isPath = tokens.every((each, at) => (at % 2 ? each.text === "." : nameIn(each)));
  return isPath && tokens.length % 2 ? namesIn(sql) : [];
}
