// It ranks as src/lineal/graph/search.py does.
import type { Answer, Query, Schemas } from "../types";
import type { Data } from "./data";

type Hit = Answer<"search">["results"][number];

const leafOf = (name: string) => name.slice(name.lastIndexOf(".") + 1).toLowerCase();
const textOf = (...parts: (string | null)[]) => parts.join(" ").toLowerCase();
const compare = (a: string, b: string) => Number(a > b) - Number(a < b);

export function search(data: Data, { text, limit = 50 }: Query<"search">): Answer<"search"> {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const hasAll = (within: string) => words.length && words.every((word) => within.includes(word));
  const marked = new Map(data.marks.datasets.map(({ id, marks }) => [id, labelsOf(marks)]));
  const ranked: [number, Hit][] = [];
  for (const { id, name, kind, aliases, description, tags, columns } of data.graph.nodes) {
    const marks = marked.get(id) ?? [];
    if (hasAll(textOf(name, ...aliases, description, ...tags))) {
      const hit = { id, name, column: null, kind, description, tags, marks };
      ranked.push([rank(words, [name, ...aliases], tags), hit]);
    }
    for (const { name: column, description, tags } of columns) {
      const own = textOf(column, description, ...tags);
      if (words.some((word) => own.includes(leafOf(word))) && hasAll(textOf(`${name}.${own}`))) {
        ranked.push([
          rank(words, [column], tags),
          { id, name, column, kind: "column", description, tags, marks },
        ]);
      }
    }
  }
  for (const { id, name, kind } of data.graphJobs) {
    if (kind !== "sql" && hasAll(textOf(name))) {
      const hit = { id, name, column: null, kind: "job", description: null, tags: [], marks: [] };
      ranked.push([rank(words, [name], []) + 1, hit]);
    }
  }
  ranked.sort(
    ([one, a], [other, b]) =>
      one - other ||
      Number(a.column !== null) - Number(b.column !== null) ||
      standing(a) - standing(b) ||
      compare(a.name, b.name) ||
      compare(a.column ?? "", b.column ?? ""),
  );
  const results = ranked.slice(0, limit || undefined).map(([, hit]) => hit);
  return { results, total: ranked.length, suggestions: [], more: false };
}

const labelsOf = (marks: Schemas["Marks"]) => [
  ...(["deprecated", "certified", "authoritative"] as const).filter((name) => marks[name]),
  ...(marks.tier ? [marks.tier] : []),
];

function standing({ marks }: Hit) {
  const isEndorsed = marks.includes("certified") || marks.includes("authoritative");
  return 2 * Number(marks.includes("deprecated")) + Number(!isEndorsed);
}

function rank(words: string[], names: string[], tags: string[]) {
  const leaves = names.map(leafOf);
  const wanted = words.map(leafOf);
  if (wanted.some((word) => leaves.includes(word))) return 0;
  if (wanted.some((word) => leaves.some((leaf) => leaf.includes(word)))) return 1;
  return tags.some((tag) => words.includes(tag.toLowerCase())) ? 2 : 3;
}
