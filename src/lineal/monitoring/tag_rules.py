"""Violations of tag rules as signals, grouped by where the data crosses into a forbidden place."""

from collections import defaultdict

from lineal.graph.records import Namer
from lineal.graph.tags.rules import Breach, described, stored_breaches
from lineal.graph.tags.stated import stored_rules
from lineal.model.runs import microseconds
from lineal.model.tags import TagViolation
from lineal.monitoring.incidents.keeping import incident_of
from lineal.monitoring.signals import Sign, Signal
from lineal.store.incidents import IncidentTables
from lineal.store.snapshot import Snapshot

_MOST_SIGNALS = 200


def tag_causes(snapshot: Snapshot) -> list[list[Signal]]:
    """Crossings are one cause if they enter one dataset, or leave one column."""
    found = [each for each in stored_breaches(snapshot, stored_rules(snapshot)) if each.fails]
    if not found:
        return []
    from networkx.utils import UnionFind

    found.sort(key=lambda each: (len(each.way) - each.entry, each.spot))
    sets: UnionFind[object] = UnionFind()
    for each in found:
        before = [spot[:2] for spot in each.way[: each.entry][-1:]]
        sets.union(each.spot.dataset, each.way[each.entry].dataset, *before)
    now = microseconds(snapshot.revision_record(snapshot.revision).learnt_at)
    began = _first_seen(snapshot)
    groups: dict[object, dict[object, Signal]] = defaultdict(dict)
    told = described(snapshot, found, Namer({}, snapshot.sources()))
    for breach, violation in zip(found, told, strict=True):
        own = groups[sets[breach.spot.dataset]]
        if signal := own.get(breach.spot[:2]):
            signal.evidence.append(violation.message)
        else:
            since = began.get((violation.id, breach.spot.column.lower()), now)
            own[breach.spot[:2]] = _signal(breach, violation, since, now)
    return [list(own.values())[:_MOST_SIGNALS] for own in groups.values()]


def _signal(breach: Breach, violation: TagViolation, since: int, now: int) -> Signal:
    evidence = [f"Path: {' → '.join(violation.path)}"] if violation.path[1:] else []
    if violation.file:
        evidence.append(
            f"It enters in {violation.file}{f':{violation.line}' * bool(violation.line)}."
        )
    return Signal(Sign.TAG_RULE, *breach.spot[:2], violation.message, since, now, evidence=evidence)


def _first_seen(snapshot: Snapshot) -> dict[tuple[str | None, str], int]:
    """The graph does not say since when a rule is broken, but its incident does."""
    incidents = map(incident_of, IncidentTables(snapshot).in_play())
    return {
        (signal.id, (signal.column or "").lower()): microseconds(signal.since)
        for incident in incidents
        for signal in incident.signals
        if signal.sign is Sign.TAG_RULE and signal.ongoing
    }
