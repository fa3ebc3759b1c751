// What src/lineal/api/offline/answers.py embeds, indexed.
import { grouped } from "../../model/atlas";
import type { Answer, Edge, Job } from "../types";

type Graph = Answer<"export">;
export type Dataset = Graph["nodes"][number];
export type Table = Graph["tables"][number];

export interface Readers extends Pick<Answer<"impact">, "jobs" | "tests"> {
  column: string | null;
}

interface Embedded {
  title: string;
  version: string;
  /** The name of the source that events belong to. */
  events: string;
  graph: Omit<Graph, "edges">;
  edges: { fields: string[]; values: unknown[]; rows: number[][] };
  overview: Answer<"overview">;
  jobs: Job[];
  activity: Answer<"activity">;
  problems: Answer<"problems">;
  health: Answer<"health">;
  marks: Answer<"marks">;
  shown: Answer<"show">[];
  readers: Record<string, Readers[]>;
  job_details: Answer<"job">[];
  runs: Answer<"run">[];
  code: { origin: string; file: string; parts: Answer<"code">[] }[];
}

export type Data = ReturnType<typeof load>;

export function load(text: string) {
  const embedded = JSON.parse(text) as Embedded;
  const { fields, values, rows } = embedded.edges;
  const edges = rows.map(
    (row) => Object.fromEntries(row.map((at, index) => [fields[index], values[at]])) as Edge,
  );
  const { nodes, tables } = embedded.graph;
  const traced = new Set(tables.filter((each) => each.columns !== "unknown").map(pairOf));
  // A job that reports no columns is taken to be doing what another origin traces.
  const isEcho = (table: Table) =>
    table.columns === "unknown" &&
    table.origin?.startsWith(`${embedded.events}: `) &&
    traced.has(pairOf(table));
  const inGraph = new Set(embedded.graph.jobs.map((job) => `${job.namespace} ${job.name}`));
  return {
    ...embedded,
    /** Without those that only run what scanned code describes. */
    graphJobs: embedded.jobs.filter((job) => inGraph.has(`${job.namespace} ${job.name}`)),
    graph: { ...embedded.graph, edges },
    datasets: new Map(nodes.map((each) => [each.id, each])),
    edges: byEnds(edges),
    tables: byEnds(tables),
    links: byEnds(tables.filter((each) => !isEcho(each))),
  };
}

const pairOf = (table: Table) => `${table.source_id} ${table.target_id}`;

function byEnds<Link extends Edge | Table>(links: Link[]) {
  const sources = grouped(links, (each) => [each.source_id]);
  const targets = grouped(links, (each) => [each.target_id]);
  return {
    from: (id: string) => sources.get(id) ?? [],
    into: (id: string) => targets.get(id) ?? [],
  };
}

/** An edge as answers give it. A dependency between datasets is one with no columns. */
export function edgeRecord(link: Edge | Table, withSteps = false): Edge {
  if (!("columns" in link)) return withSteps ? link : { ...link, steps: null };
  const { source, target, file, line, learnt, origin, job, reason, source_id, target_id } = link;
  return {
    ...{ source, target, file, line, learnt, origin, job, reason, source_id, target_id },
    ...{ source_column: null, target_column: null, source_path: null, target_path: null },
    ...{ type: null, subtype: null, expression: null, column: null },
    ...{ reveals: null, named: null, steps: null },
  };
}
