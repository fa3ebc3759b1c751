"""The figures of trials, and the story of each miss."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.faults import trials
from benchmarks.faults.incidents import KINDS
from benchmarks.faults.trials import Trial, Verdict
from benchmarks.measuring import Figure

_PUBLISHED = range(9024, 9036)
_HANDFUL = 5


def faults(work: Path) -> Iterator[Figure]:
    yield from figures([trials.run(seed, KINDS, work / str(seed)) for seed in _PUBLISHED])


def figures(done: list[Trial]) -> Iterator[Figure]:
    verdicts = [verdict for trial in done for verdict in trial.verdicts]
    if verdicts:
        yield Figure(f"{len(verdicts)} incidents: cause first, %", _within(verdicts, 1), least=90)
        yield Figure("  among the first three, %", _within(verdicts, 3), least=98)
    for kind in KINDS:
        if own := [verdict for verdict in verdicts if verdict.kind == kind]:
            yield Figure(f"  {kind}: first, %", _within(own, 1))
            yield Figure("    among three, %", _within(own, 3))
    if healthy := [each for trial in done for each in trial.healthy]:
        alarms = _percent(bool(found) for _, _, found in healthy)
        yield Figure(f"{len(healthy):,} healthy profiles: with an alert, %", alarms, most=1)
    if later := [bool(found) for day, _, found in healthy if day >= _HANDFUL]:
        yield Figure(f"  the {len(later):,} with five or more before, %", _percent(later), most=1)


def misses(trial: Trial) -> Iterator[str]:
    shape, backlog = trial.shape, trial.shape.feeds["raw_orders"].backlog
    tables = f"growing from {backlog} days" if backlog else "snapshots"
    yield (
        f"Seed {shape.seed}: {shape.engine}, {tables}, {shape.history} healthy days and "
        f"{shape.broken} broken, {shape.trunk[-1]}.revenue"
    )
    for day, name, found in trial.healthy:
        if found:
            yield f"  False alarm on day {day} in {name}: {' | '.join(found)}"
    for verdict in trial.verdicts:
        if verdict.rank != 1:
            yield from _miss(verdict)


def _miss(verdict: Verdict) -> Iterator[str]:
    incident = verdict.incident
    truth = ".".join([incident.dataset, *incident.columns[:1]])
    yield f"  Missed {verdict.kind}, rank {verdict.rank}: {truth}, {incident.story}"
    yield f"    Revenue {verdict.effect:+.0%}. Decoys: {'; '.join(incident.decoys)}"
    for number, each in enumerate(verdict.suspects[: verdict.rank or 3][:4], 1):
        yield f"    {number}. {each.name} {each.column or ''} ({each.kind}): {each.reason}"


def _within(verdicts: list[Verdict], places: int) -> float:
    return _percent(each.rank is not None and each.rank <= places for each in verdicts)


def _percent(truths: Iterable[bool]) -> float:
    listed = list(truths)
    return 100 * sum(listed) / len(listed)
