"""Finds what is wrong now, and groups it by cause. It only reads."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial

from lineal.graph.records import Namer
from lineal.model.alerts import AlertKind
from lineal.model.errors import LinealError
from lineal.model.runs import time_of
from lineal.monitoring.anomalies import anomalies
from lineal.monitoring.causes import by_cause
from lineal.monitoring.contracts.signals import violations
from lineal.monitoring.incidents.changed import NEWS_LASTS, Changed, changed
from lineal.monitoring.incidents.keeping import decoded, last_judged, unresolved
from lineal.monitoring.incidents.reach import reach_of
from lineal.monitoring.incidents.records import IncidentImpact, IncidentSignal
from lineal.monitoring.incidents.watches import WatchedDataset, every_watch
from lineal.monitoring.runs.signals import run_signals
from lineal.monitoring.runs.slas import breaches
from lineal.monitoring.runs.unexplained import unexplained_changes
from lineal.monitoring.signals import OF_FIGURES, OF_RUNS, Sign, Signal
from lineal.monitoring.tag_rules import tag_causes
from lineal.scan.schedules import store_now
from lineal.sources.monitors import Watch
from lineal.store.incidents import IncidentTables
from lineal.store.snapshot import Snapshot

# The rest wait for the next time.
_MOST_REVISIONS = 200
_CHANGES, _TAG_RULES = "changes", "tag rules"
_FINDERS: dict[str, Callable[[Snapshot], list[Signal]]] = {
    "figures": anomalies,
    "contracts": violations,
    "runs": partial(run_signals, only_alarms=True),
    "writes": unexplained_changes,
    "SLAs": breaches,
}
_KINDS = {
    **dict.fromkeys((*OF_FIGURES, Sign.SLOW_RUN), AlertKind.ANOMALY),
    **dict.fromkeys((Sign.FAILED_RUN, Sign.LATE_RUN, Sign.MISSING_RUN), AlertKind.FAILURE),
    **dict.fromkeys((Sign.VIOLATION, Sign.FAILED_CHECK), AlertKind.VIOLATION),
    Sign.SLA_BREACH: AlertKind.BREACH,
    Sign.TAG_RULE: AlertKind.TAG_RULE,
}


@dataclass(slots=True)
class FoundCause:
    """The first signal is its origin."""

    signals: list[IncidentSignal]
    impact: IncidentImpact


@dataclass(slots=True)
class FoundCauses:
    """Changes are covered up to `revision`. The `unjudged` finders failed, as `problems` says.

    `looks` had been recorded before this one.
    """

    at: datetime
    revision: int
    causes: list[FoundCause] = field(default_factory=list)
    unjudged: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    looks: int = 0


def find_causes(snapshot: Snapshot, watch: str = "[]") -> FoundCauses:
    """What is alarming now, by cause. `watch` is the list of lineal.yml, as JSON."""
    last = last_judged(IncidentTables(snapshot))
    found = FoundCauses(time_of(store_now(snapshot)), 0, looks=last.looks if last else 0)
    watches, found.problems = every_watch(snapshot, decoded(watch, list[Watch]))
    changes: dict[int, Changed] = {}
    with _judging(_CHANGES, found):
        changes = {id(each.signal): each for each in _changes(snapshot, found, watches)}
    by_finder = {_CHANGES: [each.signal for each in changes.values()]}
    for name, finder in _FINDERS.items():
        with _judging(name, found):
            by_finder[name] = finder(snapshot)
    # A fault in the data neither explains a leak nor follows from one, so leaks come grouped.
    leaks: list[list[Signal]] = []
    with _judging(_TAG_RULES, found):
        leaks = tag_causes(snapshot)
    signals = [s for own in by_finder.values() for s in own if s.alarming and s.ongoing]
    finders = {id(each): name for name, own in by_finder.items() for each in own}
    finders |= {id(each): _TAG_RULES for group in leaks for each in group}
    for group in (*_joined(by_cause(snapshot, signals)), *leaks):
        found.causes.append(_cause(snapshot, group, finders, changes, watches))
    return found


def pulse(snapshot: Snapshot) -> frozenset[tuple[object, ...]]:
    """It is cheap, and moves when a run, the clock, a check or a scan may raise an alarm."""
    signals = (*_FINDERS["runs"](snapshot), *breaches(snapshot), *violations(snapshot))
    marks = {(s.sign, s.place, s.job, s.run_id) for s in signals if s.alarming and s.ongoing}
    now, incidents = time_of(store_now(snapshot)), unresolved(IncidentTables(snapshot))
    waking = {(each.id,) for each in incidents if each.muted_until and each.muted_until <= now}
    return frozenset({*marks, *waking, ("revision", snapshot.revision)})


def failure(error: Exception) -> str:
    """Another error's text is left out, as it may hold a secret."""
    is_ours = isinstance(error, LinealError)
    return str(error) if is_ours else f"Lineal failed with {type(error).__name__}. Report it."


@contextmanager
def _judging(finder: str, found: FoundCauses) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # noqa: BLE001 - one fault must not silence all other alerts
        found.unjudged.append(finder)
        found.problems.append(f"The {finder} could not be judged. {failure(error)}")


def _changes(
    snapshot: Snapshot, found: FoundCauses, watches: list[WatchedDataset]
) -> list[Changed]:
    tables = IncidentTables(snapshot)
    judged = last_judged(tables)
    last = judged.revision if judged else snapshot.revision_at(found.at - NEWS_LASTS)
    new = range(max(last, 1) + 1, snapshot.revision + 1)[:_MOST_REVISIONS]
    signals = (each for incident in unresolved(tables) for each in incident.signals)
    every = changed(
        snapshot, new, {s.revision for s in signals if s.revision and s.ongoing}, watches
    )
    found.revision = new[-1] if new else snapshot.revision
    return every


def _joined(groups: list[list[Signal]]) -> list[list[Signal]]:
    """Origins are one cause if they are of one job, one revision, or one look at a dataset."""
    if len(groups) < 2:
        return groups
    from networkx.utils import UnionFind

    sets: UnionFind[object] = UnionFind()
    for number, (origin, *_) in enumerate(groups):
        sets.union(number, *_bonds(origin))
    joined: dict[object, list[Signal]] = {}
    for number, group in sorted(enumerate(groups), key=lambda each: -each[1][0].strength):
        joined.setdefault(sets[number], []).extend(group)
    return list(joined.values())


def _bonds(origin: Signal) -> Iterator[tuple[object, ...]]:
    yield origin.sign, origin.place, origin.job, origin.sign is Sign.SQL_CHANGE and origin.since
    if origin.dataset:
        yield origin.dataset, origin.since
    if origin.job and origin.sign in OF_RUNS | {Sign.SLA_BREACH}:
        yield ("job", origin.job)
    if origin.sign in (Sign.SCHEMA_CHANGE, Sign.SQL_CHANGE):
        yield ("change", origin.since)


def _cause(
    snapshot: Snapshot,
    group: list[Signal],
    finders: dict[int, str],
    changes: dict[int, Changed],
    watches: Sequence[WatchedDataset],
) -> FoundCause:
    first = changes.get(id(group[0]))
    # What was dropped has its readers only in the graph from before.
    graph = snapshot.at(first.revision - 1) if first and first.is_breaking else snapshot
    places = dict.fromkeys((each.dataset, each.column) for each in group if each.dataset)
    keys = [key for key, _ in places]
    namer = Namer(graph.datasets(keys, columns=True) | snapshot.datasets(keys, columns=True))
    reach = reach_of(graph, list(places), [each.job for each in group])
    watched = reach.ids.union(*(changes[id(s)].watched for s in group if id(s) in changes))
    reach.impact.watchers = sorted({p for each in watches if each.id in watched for p in each.tell})
    told = [_told(namer, each, finders[id(each)], changes.get(id(each))) for each in group]
    return FoundCause(told, reach.impact)


def _told(namer: Namer, signal: Signal, finder: str, change: Changed | None) -> IncidentSignal:
    key, kind = signal.dataset, _KINDS.get(signal.sign, AlertKind.CHANGE)
    return IncidentSignal(
        signal.sign,
        AlertKind.WATCH if change and not change.is_breaking else kind,
        namer.dataset(key) if key else None,
        namer.column(key, signal.column) if key else None,
        key.uuid if key else None,
        *(signal.reason, time_of(signal.since), time_of(signal.at)),
        evidence=signal.evidence,
        job=signal.job or None,
        run_id=signal.run_id or None,
        revision=change.revision if change else None,
        found_by=finder,
    )
