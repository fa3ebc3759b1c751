"""Prunes one space's old runs, events, queries and profiles."""

from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Any

from lineal.access.deeds import Deed
from lineal.graph.times import time_given
from lineal.model.errors import LinealError
from lineal.model.runs import microseconds, time_of
from lineal.scan.pruning import Pruner
from lineal.sources.config import CONFIG_NAME, working_project
from lineal.sources.retention import AGE
from lineal.store import old_rows


@dataclass(slots=True)
class PrunedKind:
    """`kept` counts the old runs that stay because the graph rests on them, or may come to."""

    kind: str
    before: datetime
    removed: int
    kept: int = 0


@dataclass(slots=True)
class Pruning:
    """In a dry run, `removed` is what would be."""

    dry_run: bool
    pruned: list[PrunedKind]


def prune(
    lineal: Any,
    *,
    runs: str | None = None,
    events: str | None = None,
    queries: str | None = None,
    profiles: str | None = None,
    dry_run: bool = False,
) -> Pruning:
    """Removes history that is older than an age such as 90d, or than a day. The graph stays.

    With none given, it goes by `retention:` in lineal.yml. `runs` go with all their events.
    `events` are those that no run needs any more, and messages that were set aside.
    """
    given = {"runs": runs, "events": events, "queries": queries, "profiles": profiles}
    ages = {kind: age for kind, age in given.items() if age is not None} or _configured()
    limits = {kind: _limit(age) for kind, age in ages.items()}
    door = lineal._door
    store = door.standing[0]
    deed = Deed(
        "prune", ", ".join(limits), {k: f"{time_of(at):%FT%RZ}" for k, at in limits.items()}
    )
    pruner = Pruner(store, dry_run, lambda: door._books.record(deed))
    return Pruning(dry_run, [_pruned(pruner, kind, before) for kind, before in limits.items()])


def _pruned(pruner: Pruner, kind: str, before: int) -> PrunedKind:
    if kind == "runs":
        return PrunedKind(kind, time_of(before), pruner.runs(before), pruner.kept_runs)
    if kind == "events":
        removed = pruner.events(before) + pruner.rows(old_rows.SET_ASIDE, before)
    elif kind == "queries":
        removed = pruner.rows(old_rows.QUERIES, before)
        pruner.rows(old_rows.DRAWINGS, before)
        pruner.drawn_keys()
    else:
        removed = pruner.rows(old_rows.PROFILES, before)
    return PrunedKind(kind, time_of(before), removed)


def _configured() -> dict[str, str]:
    if ages := working_project().config.retention.ages:
        return ages
    hint = f"Give an age, as in `--runs 90d`, or add `retention:` to {CONFIG_NAME}."
    raise LinealError("Nothing says what to prune.", hint)


def _limit(age: str) -> int:
    hint = "Give an age in hours, days or weeks, such as 90d, or a past day, such as 2026-01-31."
    try:
        at = time_given(age if AGE.fullmatch(age) else date.fromisoformat(age).isoformat()) or 0
    except ValueError:
        raise LinealError(f"{age[:80]!r} is not an age.", hint) from None
    if at > microseconds(datetime.now(UTC)):
        raise LinealError(f"{age} has not come yet.", hint)
    return at
