"""Tests and assertions that runs reported as failed."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import groupby

from lineal.graph.reported import graph_keys
from lineal.model.names import DatasetKey
from lineal.model.runs import Run
from lineal.monitoring.runs.jobs import ReportedJobs, end_of
from lineal.monitoring.signals import Sign, Signal
from lineal.scan.projecting import folded
from lineal.sources.openlineage.folding import FoldedRun
from lineal.sources.openlineage.measures import Check, checks_of

_RUNS_OPENED, _LATEST_OPENED = 60, 5
_Subject = tuple[DatasetKey | None, str, str]
_Result = tuple[Run, Check]


def failed_checks(
    jobs: ReportedJobs, keys: Collection[DatasetKey] | None, since: int
) -> Iterator[Signal]:
    """One for each stretch of failures. It is over when any job reports that the check passes."""
    runs = jobs.runs(jobs.listed if keys is None else jobs.touching(keys, only_writers=False))
    checked = {job: [r for r in own if r.checks and r.ended] for job, own in runs.items()}
    checked = {job: own[-_RUNS_OPENED:] for job, own in checked.items()}
    failing = {job for job, own in checked.items() if any(run.failed_checks for run in own)}
    results = _results(jobs, [run for job in failing for run in checked[job]])
    subjects = {key for key, _, _ in results if key}
    others = (jobs.touching(subjects, only_writers=False) & checked.keys()) - failing
    for subject, own in _results(jobs, [r for job in others for r in checked[job][-1:]]).items():
        results[subject] += own
    for subject, own in results.items():
        if keys is None or subject[0] in keys:
            signals = _stretches(jobs, subject, sorted(own, key=lambda each: end_of(each[0])))
            yield from (each for each in signals if each.ongoing or each.at >= since)


def latest_checks(jobs: ReportedJobs, keys: Collection[DatasetKey]) -> dict[_Subject, _Result]:
    """The newest verdict of each check, by its dataset, column and name."""
    runs = jobs.runs(jobs.touching(keys, only_writers=False)).values()
    checked = ([run for run in own if run.checks and run.ended] for own in runs)
    results = _results(jobs, [run for own in checked for run in own[-_LATEST_OPENED:]])
    return {
        subject: max(own, key=lambda each: (end_of(each[0]), not each[1].passed))
        for subject, own in results.items()
        if subject[0] in keys
    }


def verdicts_of(run: FoldedRun) -> list[Check]:
    """A check that names no dataset is about the run's only one."""
    touched = [each.raw for each in (run.outputs or run.inputs).values()]
    only = touched[0] if len(touched) == 1 else None
    return [c._replace(dataset=c.dataset or only) for c in checks_of(run) if c.passed is not None]


def _results(jobs: ReportedJobs, runs: list[Run]) -> dict[_Subject, list[_Result]]:
    snapshot, found = jobs.snapshot, defaultdict(list)
    opened = folded(snapshot.log, runs)
    stated = [(run, check) for run in runs for check in verdicts_of(opened[run.id])]
    keys = graph_keys(snapshot, {check.dataset for _, check in stated if check.dataset})
    datasets = snapshot.datasets(set(keys.values()), columns=True)
    columns = {(k, c.name.lower()): c.key for k, each in datasets.items() for c in each.columns}
    for run, check in stated:
        key, named = keys.get(check.dataset or ("", "")), (check.column or "").lower()
        column = columns.get((key, named), named) if key else ""
        found[key, column, check.name].append((run, check))
    return found


def _stretches(jobs: ReportedJobs, subject: _Subject, results: list[_Result]) -> Iterator[Signal]:
    # Of two checks of one name in one run, the one that failed counts.
    worst = {run.id: (run, check) for run, check in results}
    worst |= {run.id: (run, check) for run, check in results if not check.passed}
    verdicts, (key, column, _) = list(worst.values()), subject
    after: int | None = None
    for passed, group in groupby(verdicts, lambda each: each[1].passed):
        own = list(group)
        run, check = own[-1]
        if passed:
            after = end_of(run)
            continue
        is_warning, job = (check.severity or "").startswith("warn"), jobs.name(run.job_id)
        found = ", ".join(
            f"{word} {text[:200]}"
            for word, text in (("found", check.actual), ("expected", check.expected))
            if text
        )
        reason = f"The check {check.name} {'warned' if is_warning else 'failed'}"
        yield Signal(
            *(Sign.FAILED_CHECK, key, column, f"{reason}: {found}." if found else f"{reason}."),
            *(end_of(own[0][0]), end_of(run), after),
            ongoing=own[-1] is verdicts[-1],
            alarming=not is_warning,
            strength=0.6 if is_warning else 0.9,
            evidence=[f"Reported by {job}" + (f", {len(own)} times." if own[1:] else ".")],
            job=job,
            run_id=run.id,
        )
