// The operations that an exported file answers.
import type { Answer, Operation, Query } from "../types";
import { edgeRecord, type Data } from "./data";
import { endOf } from "./effects";
import { find } from "./lookup";
import { impact, trace } from "./reach";
import { notHeld, unknownName } from "./refusals";
import { job, run, runs } from "./runs";
import { search } from "./search";

type Answerers = { [Op in Operation]?: (data: Data, query: Query<Op>) => Answer<Op> };

export const answerers: Answerers = {
  ...{ session, jobs, show, problems, code, search, trace, impact, runs, run, job },
  overview: (data) => data.overview,
  activity: (data) => data.activity,
  marks: (data) => data.marks,
  health: (data) => data.health,
  export: part,
  tags_of(data, query) {
    const { dataset, tags } = show(data, { name: query.name });
    return { name: dataset.name, id: dataset.id, columns: tags, stopped: [] };
  },
};

function session({ title, version }: Data): Answer<"session"> {
  const spaces = [{ name: title, role: "viewer" }];
  const nobody = { user: "anonymous", teams: [], signs_in: false, longest_token: null };
  return { ...nobody, space: title, spaces, version };
}

function jobs(data: Data, query: Query<"jobs">): Answer<"jobs"> {
  const ids = new Set(query.top_level ? data.jobs.map((each) => each.id) : []);
  return { jobs: data.jobs.filter((each) => !ids.has(each.parent_id ?? "")) };
}

function show(data: Data, { name, steps }: Query<"show">): Answer<"show"> {
  const { dataset, column = null } = find(data, name);
  const details = data.shown.find((each) => each.dataset.id === dataset.id);
  if (!details) throw unknownName(`No dataset is named ${name}.`);
  function side(way: "into" | "from", end: "target" | "source") {
    const links = column
      ? data.edges[way](dataset.id).filter((edge) => endOf(data, edge, end).column === column.name)
      : data.tables[way](dataset.id);
    return links.map((each) => edgeRecord(each, steps));
  }
  const readers = data.readers[dataset.id]?.find((each) => each.column === column?.name);
  return {
    ...{ ...details, dataset, column },
    upstream: side("into", "target"),
    downstream: side("from", "source"),
    tests: column ? (readers?.tests.map((each) => each.name) ?? []) : details.tests,
    problems: problems(data, { name }).problems,
    tags: details.tags.filter((each) => !column || each.column === column.name),
  };
}

function problems(data: Data, query: Query<"problems">): Answer<"problems"> {
  if (!query.name) return data.problems;
  const { name, partial, stale } = find(data, query.name).dataset;
  return {
    problems: data.problems.problems.filter((each) => each.dataset === name),
    columns: data.problems.columns,
    partial: partial ? [name] : [],
    stale: stale ? [name] : [],
  };
}

function code(data: Data, { origin, file, line = 1 }: Query<"code">): Answer<"code"> {
  const own = data.code.find((each) => each.origin === origin && each.file === (file ?? ""));
  const margin = ({ text, first_line }: Answer<"code">) =>
    Math.min(line - first_line, first_line + (text ?? "").split("\n").length - line);
  return own?.parts.toSorted((a, b) => margin(b) - margin(a))[0] ?? { text: null, first_line: 1 };
}

/** Of selectors it knows only datasets' ids and whole names. */
function part(data: Data, query: Query<"export">): Answer<"export"> {
  const idsOf = (selectors: string[] = []) => new Set(selectors.flatMap(plainSelector));
  function plainSelector(selector: string) {
    if (/[+@*,:]/.test(selector)) throw notHeld("An exported file cannot apply selectors.");
    return selector.split(" ").map((name) => find(data, name).dataset.id);
  }
  const [chosen, excluded] = [idsOf(query.select), idsOf(query.exclude)];
  const has = (id: string) => (!chosen.size || chosen.has(id)) && !excluded.has(id);
  const { nodes, tables, edges, jobs, problems } = data.graph;
  const names = new Set(nodes.filter((each) => has(each.id)).map((each) => each.name));
  const isWhole = !chosen.size && !excluded.size;
  return {
    nodes: nodes
      .filter((each) => has(each.id))
      .map((each) => ({
        ...each,
        upstream: each.upstream.filter(has),
        downstream: each.downstream.filter(has),
      })),
    tables: tables.filter((each) => has(each.source_id) && has(each.target_id)),
    edges: edges
      .filter((each) => has(each.source_id) && has(each.target_id))
      .map((each) => edgeRecord(each, query.steps)),
    jobs: jobs.filter(
      (each) => isWhole || [...each.inputs, ...each.outputs].some((name) => names.has(name)),
    ),
    problems: problems.filter((each) => isWhole || names.has(each.dataset ?? "")),
  };
}
