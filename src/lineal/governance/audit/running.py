"""The runs that wrote the datasets on a figure's path."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from lineal.governance.audit.records import AuditRuns
from lineal.governance.gaps import Gap
from lineal.governance.trust.origins import Ancestry
from lineal.graph.runs import reported_ids, run_records
from lineal.model.datasets import Dataset
from lineal.model.runs import Role, Run, RunState
from lineal.monitoring.runs.jobs import FAILURES
from lineal.store.run_log import RunFilter
from lineal.store.snapshot import Snapshot

MOST_RUNS = 1_000


class Period(NamedTuple):
    """In microseconds, both included."""

    since: int
    until: int


def runs_touching(
    snapshot: Snapshot, dataset: Dataset, period: Period, role: Role | None = None
) -> list[Run]:
    """The newest that began by the period's end, newest first."""
    if not (ids := reported_ids(snapshot, dataset)):
        return []
    wanted = RunFilter(dataset_ids=ids, role=role, until=period.until)
    return snapshot.log.find_runs(wanted, MOST_RUNS)[0]


def runs_of(ancestry: Ancestry, period: Period, gaps: list[Gap]) -> Iterator[AuditRuns]:
    for dataset in ancestry.datasets.values():
        runs = runs_touching(ancestry.snapshot, dataset, period, Role.OUTPUT)
        if len(runs) == MOST_RUNS and runs[-1].at > period.since:
            message = f"Only the newest {MOST_RUNS:,} runs of {dataset.name} were counted."
            gaps.append(Gap("truncated", message, "Choose a shorter period.", dataset.name))
        by_job = defaultdict(list)
        for run in runs:
            by_job[run.job_id].append(run)
        # A job that has long been replaced no longer produces it.
        current = {run.job_id for run in runs if run.at >= period.since}
        current |= {run.job_id for run in [r for r in runs if r.state == RunState.COMPLETE][:1]}
        for job, own in by_job.items():
            if job in current or not current:
                yield _record(ancestry.snapshot, dataset, own, period)


def _record(snapshot: Snapshot, dataset: Dataset, runs: list[Run], period: Period) -> AuditRuns:
    success = next((run for run in runs if run.state == RunState.COMPLETE), None)
    newest, succeeded = run_records(snapshot, [runs[0], success or runs[0]])
    recent = [run for run in runs if run.at >= period.since]
    return AuditRuns(
        *(dataset.name, dataset.key.uuid, newest.job),
        succeeded=succeeded if success else None,
        later=None if success is runs[0] else newest,
        runs=len(recent),
        failures=sum(run.state in FAILURES for run in recent),
    )
