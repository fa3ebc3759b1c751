"""The runs that wrote the datasets on a figure's path."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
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


def newest_runs(
    snapshot: Snapshot, dataset: Dataset, wanted: RunFilter, period: Period, gaps: list[Gap]
) -> list[Run]:
    """Of those that touched it and began by the period's end, newest first."""
    if not (ids := reported_ids(snapshot, dataset)):
        return []
    wanted = replace(wanted, dataset_ids=ids, until=period.until)
    runs = snapshot.log.find_runs(wanted, MOST_RUNS)[0]
    if len(runs) == MOST_RUNS and runs[-1].at > period.since:
        deed = "checked" if wanted.with_checks else "wrote"
        message = f"Only the newest {MOST_RUNS:,} runs that {deed} {dataset.name} were read."
        gaps.append(Gap("truncated", message, "Choose a shorter period.", dataset.name))
    return runs


def runs_of(ancestry: Ancestry, period: Period, gaps: list[Gap]) -> Iterator[AuditRuns]:
    for dataset in ancestry.datasets.values():
        runs = newest_runs(ancestry.snapshot, dataset, RunFilter(role=Role.OUTPUT), period, gaps)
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
