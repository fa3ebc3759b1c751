"""What the runs and logged writes of datasets show."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from lineal.model.names import DatasetKey
from lineal.model.runs import RERUN_NAMESPACE, Run, RunState
from lineal.monitoring.forecasts import WEEK
from lineal.monitoring.runs.checks import failed_checks
from lineal.monitoring.runs.durations import slow_signals
from lineal.monitoring.runs.jobs import FAILURES, ReportedJobs, end_of, present
from lineal.monitoring.runs.steps import steps_of
from lineal.monitoring.runs.timing import timing_signals
from lineal.monitoring.runs.writes import manual_writes
from lineal.monitoring.signals import Sign, Signal
from lineal.store.snapshot import Snapshot

_MOST_TOLD = 3


def run_signals(
    snapshot: Snapshot,
    keys: Collection[DatasetKey] | None = None,
    since: int | None = None,
    now: int | None = None,
    only_alarms: bool = False,
) -> list[Signal]:
    """Those that last, and those seen after `since`, which is a week ago unless given.

    With `only_alarms`, those that are past or not alarming may be left out.
    """
    jobs = ReportedJobs(snapshot, now or present(snapshot), only_alarms)
    since = jobs.now - WEEK if since is None else since
    wanted = None if keys is None else set(keys)
    found = [*failed_checks(jobs, wanted, since), *manual_writes(jobs, wanted, since)]
    slowed: set[str | None] = set()
    for job, runs in jobs.runs(jobs.listed if wanted is None else jobs.touching(wanted)).items():
        written = [key for key in jobs.writes(job) if wanted is None or key in wanted]
        found += (
            replace(signal, dataset=key, job=jobs.name(job), evidence=[*signal.evidence])
            for signal in _of_job(jobs, job, runs, since, slowed)
            for key in written or (None,)
        )
    return [s for s in found if s.dataset or s.sign is not Sign.SLOW_RUN or s.run_id not in slowed]


def _of_job(
    jobs: ReportedJobs, job: int, runs: list[Run], since: int, slowed: set[str | None]
) -> Iterator[Signal]:
    """A job that writes nothing tells only what neither its steps nor its parent will.

    The steps that its signals name are added to `slowed`.
    """
    kind, name, writes = jobs.type_of(job), jobs.name(job), bool(jobs.writes(job))
    if jobs.is_statement(job):
        return
    yield from _failures(jobs, job, runs, since)
    if kind.is_streaming or jobs.listed[job].namespace == RERUN_NAMESPACE:
        return
    slow = list(slow_signals(jobs.snapshot, name, runs, since, jobs.now))
    slowed.update(step.run_id for _, step in slow if step and writes)
    yield from (signal for signal, step in slow if writes or step is None)
    if not jobs.needs_rhythm(runs):
        return
    if writes or not (runs[-1].parent_id or any(jobs.writes(r.job_id) for r in _below(jobs, runs))):
        yield from timing_signals(jobs, job, runs, since)


def _below(jobs: ReportedJobs, runs: Sequence[Run]) -> list[Run]:
    """The steps of the last."""
    steps = steps_of(jobs.snapshot, runs[-1:], jobs.now)[runs[-1].id]
    return [run for path, own in steps.items() if path for run in own]


def _failures(jobs: ReportedJobs, job: int, runs: list[Run], since: int) -> Iterator[Signal]:
    ended = [run for run in runs if run.ended is not None]
    stretches = [list(own) for _, own in groupby(ended, lambda run: run.state in FAILURES)]
    for before, own in list(zip([[], *stretches], stretches, strict=False))[-2 * _MOST_TOLD :]:
        last = own[-1]
        ongoing = last is ended[-1] and not _was_made_good(jobs, job, runs, last)
        if last.state not in FAILURES or not (ongoing or end_of(last) >= since):
            continue
        below = (run for run in _below(jobs, own) if run.state == RunState.FAIL)
        steps = [run for run in below if not jobs.is_statement(run.job_id)]
        is_skipped = last.state == RunState.ABORT and last.parent_id
        if not jobs.writes(job) and (steps or last.failed_checks or is_skipped):
            continue
        names = jobs.snapshot.log.job_names({run.job_id for run in steps})
        verb = "failed" if last.state == RunState.FAIL else "was aborted or skipped"
        times = f", {len(own):,} times in a row" if own[1:] else ""
        error = " ".join(last.error.split())[:200].rstrip(".")
        yield Signal(
            *(Sign.FAILED_RUN, None, ""),
            reason=f"{jobs.name(job)} {verb}{times}{f': {error}' if error else ''}.",
            since=end_of(own[0]),
            at=end_of(last),
            after=end_of(before[-1]) if before else None,
            ongoing=ongoing,
            strength=(0.95 if last.state == RunState.FAIL else 0.7) if ongoing else 0.5,
            evidence=[f"The step {names[run.job_id][1]} failed." for run in steps[:_MOST_TOLD]],
            run_id=last.id,
        )


def _was_made_good(jobs: ReportedJobs, job: int, runs: list[Run], failed: Run) -> bool:
    """A stream never succeeds, but starts again. A rerun goes under a job of its own."""
    if jobs.type_of(job).is_streaming:
        return runs[-1] is not failed
    own = set(jobs.writes(job))
    reruns = [n for n in jobs.touching(own) if jobs.listed[n].namespace == RERUN_NAMESPACE]
    remade = {
        key
        for other, theirs in jobs.runs(reruns).items()
        if theirs[-1].state == RunState.COMPLETE and theirs[-1].at > failed.at
        for key in jobs.writes(other)
    }
    return bool(own) and own <= remade
