"""How long a job and its steps take, against how long they used to."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from lineal.graph import run_details
from lineal.graph.reported import jobs_named, one_job
from lineal.graph.runs import run_records
from lineal.model.errors import LinealError, NameLookupError
from lineal.model.runs import Run, RunKind, RunState, time_of
from lineal.monitoring.bands import Judged, judge
from lineal.monitoring.records import MetricPoint, MetricSeries
from lineal.monitoring.runs.jobs import RUNS_JUDGED, end_of, present, seconds_of
from lineal.monitoring.runs.records import DurationSeries, JobDurations, RunComparison, StepChange
from lineal.monitoring.runs.steps import (
    Path,
    changes,
    lasting,
    slowed_step,
    step_sentence,
    steps_of,
    time_taken,
)
from lineal.monitoring.signals import Sign, Signal
from lineal.store.run_log import RunFilter
from lineal.store.snapshot import Snapshot

# A run is slow only if it is this many seconds, and this share, over what was expected.
_LEAST_SECONDS, _LEAST_SHARE = 10.0, 0.5
_USUAL_RUNS, _MOST_PLOTTED, _MOST_TOLD = 10, 50, 3


def _judged(times: Sequence[int], seconds: Sequence[float]) -> list[Judged | None]:
    """To be quick is no fault."""
    every = zip(judge(times, seconds, _LEAST_SECONDS, _LEAST_SHARE), seconds, strict=True)
    return [j and j._replace(is_anomaly=taken > j.high) for j, taken in every]


def timed_successes(runs: Sequence[Run]) -> list[Run]:
    return [run for run in runs if run.state == RunState.COMPLETE and seconds_of(run) is not None]


def slow_signals(
    snapshot: Snapshot, name: str, runs: Sequence[Run], since: int, now: int
) -> Iterator[tuple[Signal, StepChange | None]]:
    """One for each stretch of slow runs. The newest counts while it is still going."""
    timed = timed_successes(runs)[-RUNS_JUDGED:]
    timed += [run for run in runs[-1:] if run.state == RunState.RUNNING]
    seconds = [time_taken([run], now) or 0 for run in timed]
    recent = [taken for run, taken in zip(timed, seconds, strict=True) if end_of(run) >= since]
    # Most jobs are never far from their usual, and are not worth forecasting.
    quick = sorted(seconds)[len(seconds) // 4] if seconds else 0
    if max([0, *recent, *seconds[-2:]]) <= quick + max(_LEAST_SECONDS, _LEAST_SHARE * quick):
        return
    judged = _judged([run.at for run in timed], seconds)
    slow = {index: each for index, each in enumerate(judged) if each and each.is_anomaly}
    for last in [index for index in slow if index + 1 not in slow][-_MOST_TOLD:]:
        run, first = timed[last], max(i for i in slow if i <= last and i - 1 not in slow)
        # The next run says nothing until it has ended.
        ongoing = all(each.ended is None for each in timed[last + 1 :])
        if end_of(run) < since and not ongoing:
            continue
        step = slowed_step(_compared(snapshot, run, timed[:first][-_USUAL_RUNS:], now))
        taken, usual = seconds[last], max(slow[last].expected, 0)
        verb = "has been running for" if run.ended is None else "took"
        reason = f"{name} {verb} {lasting(taken)}, where {lasting(usual)} was expected."
        signal = Signal(
            *(Sign.SLOW_RUN, None, "", f"{reason} {step_sentence(step)}" if step else reason),
            *(timed[first].at, run.ended or now, end_of(timed[first - 1]), ongoing),
            strength=0.6,
            size=taken / (usual or 1) - 1,
            run_id=run.id,
            value=taken,
            expected=usual,
        )
        yield signal, step


def _compared(snapshot: Snapshot, run: Run, earlier: Sequence[Run], now: int) -> list[StepChange]:
    steps = steps_of(snapshot, [run, *earlier], now)
    return changes(steps[run.id], [steps[each.id] for each in earlier], now)


def compare_runs(snapshot: Snapshot, name: str, baseline: str | None = None) -> RunComparison:
    """A run, or a job's last, against another run or else its usual, step by step."""
    run = _run_meant(snapshot, name)
    other = None if baseline is None else run_details.find_run(snapshot, baseline)
    record, *others = run_records(snapshot, [run, *filter(None, [other])])
    if other and other.job_id != run.job_id:
        message = f"These are runs of different jobs: {record.job} and {others[0].job}."
        raise LinealError(message, f"`lineal runs --job {record.job}` lists those of the first.")
    earlier = [other] if other else _successes(snapshot, run.job_id, run.at, _USUAL_RUNS)
    whole, *steps = _compared(snapshot, run, earlier, present(snapshot))
    step = slowed_step(steps) if earlier and (whole.change is None or whole.change > 0) else None
    for each in () if step else steps:
        each.slowed = False
    summary = _summary(record.job, whole, "in the other run" if other else "usually")
    return RunComparison(
        *(record, others[0] if others else None, len(earlier), whole.duration, whole.before),
        slowed_step=step.job if step else None,
        summary=f"{summary} {step_sentence(step)}" if step else summary,
        steps=steps,
    )


def _summary(job: str, whole: StepChange, when: str) -> str:
    if whole.duration is None:
        return f"This run of {job} did not report both its start and its end."
    verb = "has been running for" if whole.state == RunState.RUNNING else "took"
    said = f"{job} {verb} {lasting(whole.duration)}"
    if whole.before is None:
        return f"{said}. There is no duration to compare that with."
    return f"{said}, against {lasting(whole.before)} {when}."


def _run_meant(snapshot: Snapshot, name: str) -> Run:
    if not jobs_named(snapshot, name):
        try:
            return run_details.find_run(snapshot, name)
        except NameLookupError as error:
            if error.candidates:
                raise
            hint = "`lineal jobs` and `lineal runs` list them."
            raise NameLookupError(f"No job or run is named {name}.", hint) from None
    newest, _ = snapshot.log.find_runs(RunFilter(job_ids=[one_job(snapshot, name)]), 1)
    if not newest:
        raise LinealError(f"{name} has reported no run.", "`lineal runs` lists those that have.")
    return newest[0]


def _successes(snapshot: Snapshot, job: int, until: int | None, most: int) -> list[Run]:
    wanted = RunFilter(job_ids=[job], states=[RunState.COMPLETE], until=until)
    return snapshot.log.find_runs(wanted, most)[0][::-1]


def durations(snapshot: Snapshot, job: str) -> JobDurations:
    """The durations of a job's last 60 successful runs and its 50 longest steps, with bands."""
    number, now = one_job(snapshot, job), present(snapshot)
    name = snapshot.log.job_names([number])[number][1]
    timed: dict[Path, list[tuple[Run, float]]] = defaultdict(list, {(): []})
    for steps in steps_of(snapshot, _successes(snapshot, number, None, RUNS_JUDGED), now).values():
        for path, runs in steps.items():
            if done := [run for run in timed_successes(runs) if run.kind != RunKind.STUB]:
                timed[path].append((done[-1], time_taken(done, now) or 0))
    paths = sorted(timed.keys() - {()}, key=lambda path: (-timed[path][-1][1], path))
    plotted = [
        _series(p[-1] if p else name, len(p), timed[p]) for p in [(), *paths[:_MOST_PLOTTED]]
    ]
    return JobDurations(name, plotted)


def _series(name: str, depth: int, timed: list[tuple[Run, float]]) -> DurationSeries:
    judged = _judged([run.at for run, _ in timed], [taken for _, taken in timed])
    points = []
    for (run, taken), each in zip(timed, judged, strict=True):
        expected, low, high = (max(value, 0) for value in each[:3]) if each else (None,) * 3
        is_slow = bool(each and each.is_anomaly)
        points.append(MetricPoint(time_of(run.at), taken, expected, low, high, is_slow))
    series = MetricSeries(None, "duration", "seconds", "runs", points)
    return DurationSeries(name, depth, series, [run.id for run, _ in timed])
