// The runs and jobs that the file holds.
import type { Answer, Query, Run } from "../types";
import type { Data } from "./data";
import { find } from "./lookup";
import { notHeld, unknownName } from "./refusals";

const STATES: Record<string, string> = { succeeded: "complete", failed: "fail", aborted: "abort" };
const MINUTES: Record<string, number> = { m: 1, h: 60, d: 24 * 60, w: 7 * 24 * 60 };

const timeOf = (run: Run) => Date.parse(run.time ?? "") || 0;

function moment(given: string) {
  const [, count, unit = ""] = /^(\d+)\s*([mhdw])$/.exec(given) ?? [];
  return count ? Date.now() - Number(count) * (MINUTES[unit] ?? 0) * 60_000 : Date.parse(given);
}

const jobNamed = (data: Data, name: string) =>
  data.job_details.find(({ job }) => job.id === name) ??
  data.job_details.find(({ job }) => job.name === name);

export function job(data: Data, { name }: Query<"job">): Answer<"job"> {
  const found = jobNamed(data, name);
  if (!found) throw unknownName(`No job is named ${name}.`);
  return found;
}

export function run(data: Data, { run_id }: Query<"run">): Answer<"run"> {
  const found = data.runs.find((each) => each.run.run_id === run_id);
  if (!found) throw notHeld("This file has the details of only the newest runs.");
  return found;
}

export function runs(data: Data, query: Query<"runs">): Answer<"runs"> {
  const { name, since, until, limit = 50, offset = 0 } = query;
  const isJob = name && jobNamed(data, name);
  const jobName = isJob ? name : query.job;
  const datasetName = (!isJob && name) || query.dataset;
  const own = jobName ? job(data, { name: jobName }).job : undefined;
  const id = datasetName ? find(data, datasetName).dataset.id : undefined;
  const states = (query.state ?? []).map((each) => STATES[each] ?? each.toLowerCase());
  const found = data.runs
    .filter((each) => !id || [...each.inputs, ...each.outputs].some((one) => one.dataset === id))
    .filter(({ parent }) => !query.top_level || !(parent?.time ?? parent?.parent_run_id))
    .map((each) => each.run)
    .filter((each) => !own || (each.job === own.name && each.namespace === own.namespace))
    .filter((each) => !states.length || states.includes(each.state.toLowerCase()))
    .filter((each) => !since || timeOf(each) >= moment(since))
    .filter((each) => !until || timeOf(each) < moment(until))
    .sort((a, b) => timeOf(b) - timeOf(a));
  const page = found.slice(offset, limit ? offset + limit : undefined);
  return { runs: page, total: found.length, pruned_before: null };
}
