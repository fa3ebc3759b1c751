import type { Job, Run } from "../../api/types";

export const jobIdOf = (run: Run) => `${run.job} in ${run.namespace}`;

export const scheduleOf = (job: Job) => job.schedule ?? (job.streaming ? "Streaming" : null);

/** A task's name without its pipeline's: `load` of `nightly.load`. */
export function taskName(name: string, pipeline: string | null | undefined) {
  return (pipeline && name.startsWith(`${pipeline}.`) && name.slice(pipeline.length + 1)) || name;
}
