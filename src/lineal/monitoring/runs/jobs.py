"""Reported jobs, with the datasets that they touch and their recent runs."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import pairwise

import sqlalchemy as sa

from lineal.graph.reported import keys_of_reported
from lineal.model.names import DatasetKey
from lineal.model.runs import Role, Run, RunState, number_of
from lineal.monitoring.forecasts import DAY
from lineal.monitoring.runs.rhythm import LEAST_GRACE
from lineal.scan import schedules
from lineal.scan.projecting import registers_of
from lineal.sources.openlineage import descriptions, facets
from lineal.store import schema
from lineal.store.snapshot import Snapshot

RUNS_JUDGED = 60
FAILURES = (RunState.FAIL, RunState.ABORT)
# A frequent job's days off show only over some weeks.
_LEAST_SPAN, _MOST_RUNS = 15 * DAY, 3_000
_ARCHIVED_AFTER = 45 * DAY


def present(snapshot: Snapshot) -> int:
    """Now. A store that has long heard of no run or profile is judged as of its last."""
    now, scalar = (
        snapshot.moment or schedules.store_now(snapshot),
        snapshot.tables.connection.scalar,
    )
    last = 0
    for at in (schema.runs.c.at, schema.profiles.c.at):
        last = max(last, scalar(sa.select(sa.func.max(at)).where(at <= now)) or 0)
        if last > now - _ARCHIVED_AFTER:
            return now
    ended = sa.select(sa.func.max(schema.runs.c.ended)).where(schema.runs.c.at > last - DAY)
    return min(max(last, scalar(ended) or 0), now) if last else now


def end_of(run: Run) -> int:
    return run.at if run.ended is None else run.ended


def seconds_of(run: Run) -> float | None:
    return None if run.started is None or run.ended is None else max(run.ended - run.at, 0) / 1e6


def as_of(run: Run, now: int) -> Run:
    is_later = run.ended is not None and run.ended > now
    return run._replace(state=RunState.RUNNING, ended=None, failed_checks=0) if is_later else run


class ReportedJobs:
    """Those that have run and are not retired.

    For `only_alarms`, a job that is plainly on time has no need of its rhythm or its long history.
    """

    def __init__(self, snapshot: Snapshot, now: int, only_alarms: bool = False) -> None:
        self.snapshot, self.now, self._only_alarms = snapshot, now, only_alarms
        self.listed = {n: j for n, j in snapshot.log.jobs().items() if j.listed and j.last_run_id}
        self._runs: dict[int, list[Run]] = {}

    def name(self, job: int) -> str:
        return self.listed[job].name

    def type_of(self, job: int) -> facets.JobType:
        values = descriptions.values_of(registers_of(self.listed[job].registers))
        return facets.read(values, "jobType", facets.JobType) or facets.JobType()

    def is_statement(self, job: int) -> bool:
        """dbt's structured logs report each SQL statement of a model as a job."""
        return job in self.listed and (own := self.type_of(job)).is_dbt and own.kind == "sql"

    def writes(self, job: int) -> list[DatasetKey]:
        return sorted(self._touched.get((job, True), ()))

    def touching(self, keys: Collection[DatasetKey], only_writers: bool = True) -> set[int]:
        sides = (True,) if only_writers else (True, False)
        return {job for key in keys for side in sides for job in self._by_dataset[key, side]}

    def runs(self, jobs: Collection[int]) -> dict[int, list[Run]]:
        """Oldest first, as they stood at `now`. A job with none is left out."""
        history, new = self.snapshot.log.history, set(jobs) - self._runs.keys()
        found = history.newest_runs(new, RUNS_JUDGED) if new else {}
        full = (job for job, own in found.items() if len(own) == RUNS_JUDGED)
        brief = [j for j in full if found[j][-1].at > min(found[j][0].at, self.now) - _LEAST_SPAN]
        brief = [job for job in brief if self.needs_rhythm(found[job][::-1])]
        found |= history.newest_runs(brief, _MOST_RUNS) if brief else {}
        if self.snapshot.moment is not None:
            then = self.snapshot.log.runs([run.id for own in found.values() for run in own])
            found = {job: [then[r.id] for r in own if r.id in then] for job, own in found.items()}
        for job in new:
            own = reversed(found.get(job, []))
            self._runs[job] = [as_of(run, self.now) for run in own if run.at <= self.now]
        return {job: self._runs[job] for job in sorted(jobs) if self._runs[job]}

    def needs_rhythm(self, runs: Sequence[Run]) -> bool:
        """Only a long pause raises an alarm: up to now, or before a run that is still going."""
        begun = [run for run in runs if run.at <= self.now]
        if not (self._only_alarms and begun) or self.now - begun[-1].at > LEAST_GRACE:
            return True
        return any(b.ended is None and b.at - a.at > LEAST_GRACE for a, b in pairwise(begun))

    @cached_property
    def _by_dataset(self) -> dict[tuple[DatasetKey, bool], set[int]]:
        found = defaultdict(set)
        for (job, writes), keys in self._touched.items():
            for key in keys:
                found[key, writes].add(job)
        return found

    @cached_property
    def _touched(self) -> dict[tuple[int, bool], set[DatasetKey]]:
        """By the graph, and by the newest runs, since saved and failed ones give it nothing."""
        snapshot, found = self.snapshot, defaultdict(set)
        ids = {j.origin: number_of(j.namespace, j.name) for j in snapshot.jobs() if j.namespace}
        for use in snapshot.uses() if self.listed else ():
            if use.user == "job" and (job := ids.get(use.origin, 0)) in self.listed:
                found[job, use.writes].add(use.dataset)
        newest = {each.last_run_id or "": number for number, each in self.listed.items()}
        moved = snapshot.log.transfers(newest)
        reported = snapshot.log.datasets({each.dataset_id for each in moved})
        keys = keys_of_reported(snapshot, reported.values())
        for each in moved:
            if each.dataset_id in keys:
                found[newest[each.run_id], each.role == Role.OUTPUT].add(keys[each.dataset_id])
        return found
