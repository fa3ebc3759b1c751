"""Tables that changed while none of their jobs ran."""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from math import isclose

from lineal.model.datasets import Dataset
from lineal.model.names import DatasetKey
from lineal.model.profiles import MEASURED, ColumnFigures, Profile
from lineal.model.runs import Run, RunKind, RunState
from lineal.monitoring.forecasts import DAY, WEEK
from lineal.monitoring.runs.jobs import ReportedJobs, end_of, present
from lineal.monitoring.runs.timing import UNSCANNED
from lineal.monitoring.runs.writes import logged_writes, told, writing_shapes
from lineal.monitoring.signals import Sign, Signal
from lineal.monitoring.wording import moment
from lineal.store.profiles import Profiles
from lineal.store.snapshot import Snapshot

_PROFILES_COMPARED, _MOST_SHOWN = 30, 5
# Clocks differ a little.
_SLACK = 100_000


def unexplained_changes(
    snapshot: Snapshot, keys: Collection[DatasetKey] | None = None, now: int | None = None
) -> list[Signal]:
    """Those of the week up to a table's last profile."""
    jobs, profiles = ReportedJobs(snapshot, now or present(snapshot)), Profiles(snapshot)
    written = [
        key for key in (profiles.datasets() if keys is None else keys) if jobs.touching([key])
    ]
    found: list[Signal] = []
    for key, dataset in sorted(snapshot.datasets(written).items()):
        if _is_stored(dataset):
            every = profiles.of(key, _PROFILES_COMPARED).get(MEASURED, [])
            found += _of_table(jobs, key, [p for p in every if not p.error and p.at <= jobs.now])
    return found


def _is_stored(dataset: Dataset) -> bool:
    return dataset.kind != "view" and dataset.attributes.get("materialized") not in (
        "view",
        "ephemeral",
    )


def _of_table(jobs: ReportedJobs, key: DatasetKey, profiles: list[Profile]) -> Iterator[Signal]:
    by_job = jobs.runs(jobs.touching([key])) if profiles[1:] else {}
    if not by_job or any(jobs.type_of(job).is_streaming for job in by_job):
        return
    known_since = min(own[0].at for own in by_job.values())
    for old, new in pairwise(profiles):
        if new.at < profiles[-1].at - WEEK or new.at < known_since:
            continue
        moved = list(differences(old, new))
        if not moved or any(_ran(own, old.at, new.at) for own in by_job.values()):
            continue
        shapes = writing_shapes(jobs.snapshot, [key])
        writes = logged_writes(jobs.snapshot, shapes, (old.at, new.at)) if shapes else []
        # The log may show a job at work that sent no event.
        if writes and all(each.job for each in writes):
            continue
        users = ", ".join(dict.fromkeys(each.user or "someone" for each in writes))
        names = ", ".join(sorted(map(jobs.name, by_job))[:3])
        is_saved = all(own[-1].kind == RunKind.SAVED for own in by_job.values())
        yield Signal(
            *(Sign.UNEXPLAINED_CHANGE, key, ""),
            reason=f"It changed with no run of {names}{f': {users} wrote to it' if users else ''}.",
            since=new.at,
            at=new.at,
            after=old.at,
            ongoing=new.at >= jobs.now - WEEK,
            strength=0.85 if writes else 0.7,
            evidence=[
                f"Between {moment(old.at)} and {moment(new.at)}: {'; '.join(moved[:3])}.",
                *(told(jobs.snapshot, writes[:_MOST_SHOWN]) or [_silence(jobs.snapshot, old, new)]),
                *([UNSCANNED] if is_saved and not writes else []),
            ],
        )


def _ran(runs: Sequence[Run], start: int, end: int) -> bool:
    """A run that never reported its end lasts until the next, and a day at most."""
    for run, following in zip(runs, [*runs[1:], None], strict=True):
        lasted = min(following.at if following else end, run.at + DAY)
        until = lasted if run.state == RunState.RUNNING else end_of(run)
        if run.at <= end + _SLACK and until >= start:
            return True
    return False


def differences(old: Profile, new: Profile) -> Iterator[str]:
    """Two samples of one table differ by chance, so only their row counts are compared."""
    if old.rows is not None and new.rows is not None and old.rows != new.rows:
        yield f"rows went from {old.rows:,} to {new.rows:,}"
    elif old.sample is None and new.sample is None:
        for key in sorted(old.columns.keys() & new.columns.keys()):
            if _differs(old.columns[key], new.columns[key]):
                yield f"the values of {new.columns[key].name} changed"


def _differs(old: ColumnFigures, new: ColumnFigures) -> bool:
    """Distinct values may be estimated, and a parallel sum gives its last digits by chance."""
    pairs = [(getattr(old, n), getattr(new, n)) for n in ("nulls", "blanks", "low", "high", "mean")]
    near = 1e-9 * (old.deviation or 0)
    known = ((a, b) for a, b in pairs if a is not None and b is not None)
    return any(not isclose(a, b, rel_tol=1e-11, abs_tol=near) for a, b in known)


def _silence(snapshot: Snapshot, old: Profile, new: Profile) -> str:
    period = snapshot.queries.period()
    if period is None or period[0] > new.at or period[1] < old.at:
        return "No query log covers that time. Scan one to see who wrote to it."
    return "The query logs that were scanned show no write to it in that time."
