"""Lists runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from lineal.graph.lookup import find
from lineal.graph.paging import page
from lineal.graph.reported import jobs_named, one_job, reported_as
from lineal.graph.times import time_given
from lineal.model.datasets import Dataset
from lineal.model.errors import LinealError, NameLookupError
from lineal.model.runs import Role, Run, RunKind, RunState, time_of
from lineal.store.pruned import Pruned
from lineal.store.run_log import RunFilter
from lineal.store.snapshot import Snapshot

_STATES = {
    **{state.lower(): state for state in RunState},
    **dict.fromkeys(("start", "started"), RunState.RUNNING),
    **dict.fromkeys(("completed", "succeeded", "success"), RunState.COMPLETE),
    "failed": RunState.FAIL,
    "aborted": RunState.ABORT,
}


@dataclass(slots=True)
class RunRecord:
    """`state` is RUNNING, COMPLETE, FAIL or ABORT; OTHER where no event has given one.

    `time` is its start, else its first event; null for a parent that only its children name.
    `duration` is in seconds. What no event reported is null.
    """

    run_id: str
    job: str
    namespace: str
    state: str
    time: datetime | None
    started: datetime | None
    ended: datetime | None
    duration: float | None
    parent_run_id: str | None
    rows_in: int | None
    rows_out: int | None
    checks: int
    failed_checks: int
    error: str | None


@dataclass(slots=True)
class Runs:
    """Most runs that are older than `pruned_before` are gone."""

    runs: list[RunRecord]
    total: int
    pruned_before: datetime | None = None


def runs(
    snapshot: Snapshot,
    name: str | None = None,
    *,
    job: str | None = None,
    dataset: str | None = None,
    state: str | Sequence[str] = (),
    since: str | None = None,
    until: str | None = None,
    top_level: bool = False,
    limit: int = 50,
    offset: int = 0,
) -> Runs:
    """Runs, newest first: all, a job's, or those that read or wrote a dataset.

    `name` is a dataset or else a job. A time is ISO 8601, or how long ago: 30m, 12h, 7d, 2w.
    A limit of 0 is all.
    """
    if name is not None:
        job, dataset = (name, dataset) if _means_job(snapshot, name) else (job, name)
    wanted = RunFilter(
        job_ids=None if job is None else jobs_named(snapshot, job) or [one_job(snapshot, job)],
        dataset_ids=None
        if dataset is None
        else reported_ids(snapshot, find(snapshot, dataset).dataset),
        states=[_state(each) for each in ([state] if isinstance(state, str) else state)],
        since=time_given(since),
        until=time_given(until),
        top_level=top_level,
    )
    found, total = snapshot.log.find_runs(wanted, *page(limit, offset))
    pruned = Pruned(snapshot.tables).missing("runs", time_given(since))
    return Runs(run_records(snapshot, found), total, pruned)


def latest_writes(snapshot: Snapshot, dataset: Dataset, limit: int) -> list[RunRecord]:
    """The newest runs that wrote it, or tried to."""
    if not (ids := reported_ids(snapshot, dataset)):
        return []
    found, _ = snapshot.log.find_runs(RunFilter(dataset_ids=ids, role=Role.OUTPUT), limit)
    return run_records(snapshot, found)


def run_records(snapshot: Snapshot, found: Sequence[Run]) -> list[RunRecord]:
    jobs = snapshot.log.job_names({run.job_id for run in found})
    return [_record(run, *jobs[run.job_id]) for run in found]


def _record(run: Run, namespace: str, job: str) -> RunRecord:
    started, ended = run.started, run.ended
    return RunRecord(
        *(run.id, job, namespace, run.state),
        time=None if run.kind == RunKind.STUB else time_of(run.at),
        started=None if started is None else time_of(started),
        ended=None if ended is None else time_of(ended),
        duration=None if started is None or ended is None else max(ended - started, 0) / 1e6,
        parent_run_id=run.parent_id,
        rows_in=run.rows_in,
        rows_out=run.rows_out,
        checks=run.checks,
        failed_checks=run.failed_checks,
        error=run.error or None,
    )


def _means_job(snapshot: Snapshot, name: str) -> bool:
    """A dbt model's id names both, and then the job's runs are the narrower answer."""
    jobs = jobs_named(snapshot, name)
    if any(name.lower() in (job.lower(), f"{job} in {ns}".lower()) for ns, job in jobs.values()):
        return True
    try:
        find(snapshot, name)
    except NameLookupError as error:
        if not jobs:
            message = error.message.replace("No dataset or column", "No job or dataset")
            raise NameLookupError(message, error.hint, error.candidates) from None
        return True
    return False


def reported_ids(snapshot: Snapshot, dataset: Dataset) -> list[int]:
    return [each.id for each in reported_as(snapshot, dataset)]


def _state(given: str) -> RunState:
    if given.lower() not in _STATES:
        hint = "Use running, succeeded, failed or aborted, or OpenLineage's word for one."
        raise LinealError(f"There is no state called {given!r}.", hint)
    return _STATES[given.lower()]
