// What the newest runs say about each job and dataset.
import type { Answer, Run } from "../api/types";
import type { Atlas } from "./atlas";

export interface Volume {
  rows: number | null;
  bytes: number | null;
}

export interface Statuses {
  /** By a job's or a dataset's id: the newest run of the job, or of any that writes the dataset. */
  runs: Map<string, Run>;
  /** By `volumeKey`. */
  volumes: Map<string, Volume>;
}

/** Today's runs say nothing about an earlier graph. */
export const IN_THE_PAST: Statuses = { runs: new Map(), volumes: new Map() };

export const volumeKey = (job: string, role: string, dataset: string) =>
  `${job} ${role} ${dataset}`;

/** Where only recent runs are in the activity, the other jobs' come from the atlas. */
export function statusesOf(
  atlas: Atlas,
  activity: Answer<"activity">["jobs"],
  isRecent = false,
): Statuses {
  const statuses: Statuses = { runs: new Map(), volumes: new Map() };
  const earlier = [...(isRecent ? atlas.jobs.values() : [])].flatMap(({ id, last_run }) =>
    last_run ? { job: id, run: last_run, moved: [] } : [],
  );
  const byTime = [...earlier, ...activity].sort(
    (a, b) => Date.parse(a.run.time ?? "") - Date.parse(b.run.time ?? ""),
  );
  for (const { job, run, moved } of byTime) {
    const written = moved.filter((each) => each.role === "output").map((each) => each.dataset);
    for (const id of [job, ...written, ...(atlas.jobs.get(job)?.output_ids ?? [])]) {
      statuses.runs.set(id, run);
    }
    for (const { role, dataset, rows, bytes } of moved) {
      if (rows !== null || bytes !== null)
        statuses.volumes.set(volumeKey(job, role, dataset), { rows, bytes });
    }
  }
  return statuses;
}

/** Undefined for a dataset that no job is known to write. */
export function stateOf(atlas: Atlas, statuses: Statuses, id: string): string | undefined {
  if (statuses === IN_THE_PAST) return undefined;
  return (
    statuses.runs.get(id)?.state ??
    (atlas.jobs.has(id) || atlas.writers.has(id) ? "NEW" : undefined)
  );
}
