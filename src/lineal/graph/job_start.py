"""A job as the start of an impact. It stands in the walk as a dataset that feeds its outputs."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from lineal.graph.jobs import JobSummary, jobs
from lineal.graph.reported import several_jobs
from lineal.graph.walk import Move, Spot, Steps
from lineal.model.datasets import Dataset
from lineal.model.edges import DatasetEdge, Effect, Learnt
from lineal.model.names import DatasetKey, best_matches
from lineal.store.snapshot import Snapshot


class JobStart(NamedTuple):
    id: str
    stand_in: Dataset
    writes: list[DatasetEdge]

    def then(self, steps: Steps) -> Steps:
        def from_job(frontier: list[Spot]) -> Iterable[Move]:
            spot = frontier[0]
            if spot.dataset != self.stand_in.key:
                return steps(frontier)
            effect = Effect.STALE if spot.effect is Effect.DROPPED else Effect.VALUES
            return [Move(spot, edge, Spot(edge.target, "", effect)) for edge in self.writes]

        return from_job


def job_start(snapshot: Snapshot, name: str) -> JobStart | None:
    """A pipeline writes what its tasks write."""
    every = {job.id: job for job in jobs(snapshot).jobs}
    found = best_matches(name, {key: [job.name, key] for key, job in every.items()})
    if name not in every and len(found) > 1:
        raise several_jobs(name, found)
    if not found:
        return None
    job = every.get(name) or every[found[0]]
    key = DatasetKey("job:", job.id)
    writes = [
        DatasetEdge(key, output, learnt=_learnt(writer), job=writer.name)
        for writer in _with_tasks(job, every.values())
        for output_id in writer.output_ids
        for output in snapshot.with_uuid(output_id)
    ]
    return JobStart(job.id, Dataset(key, job.name, "job", owners=tuple(job.owners)), writes)


def _learnt(job: JobSummary) -> Learnt:
    return Learnt.REPORTED if job.namespace else Learnt.PARSED


def _with_tasks(top: JobSummary, every: Iterable[JobSummary]) -> list[JobSummary]:
    below: dict[str | None, list[JobSummary]] = defaultdict(list)
    for job in every:
        if job is not top:
            below[job.parent_id].append(job)
    found = [top]
    for job in found:
        found.extend(below.pop(job.id, ()))
    return found
