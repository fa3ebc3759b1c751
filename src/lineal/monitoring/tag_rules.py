"""Violations of tag rules as signals, grouped by where the data crosses into a forbidden place."""

from collections import defaultdict

from lineal.graph.records import Namer
from lineal.graph.tags.rules import described, stored_breaches
from lineal.graph.tags.stated import Place, stored_rules
from lineal.model.runs import microseconds
from lineal.model.tags import TagViolation
from lineal.monitoring.incidents.keeping import incident_of
from lineal.monitoring.signals import Sign, Signal
from lineal.store.incidents import IncidentTables
from lineal.store.snapshot import Snapshot

_MOST_SIGNALS = 200


def tag_causes(snapshot: Snapshot) -> list[list[Signal]]:
    """Crossings are one cause if they enter one dataset, or began to leave one column together."""
    found = [each for each in stored_breaches(snapshot, stored_rules(snapshot)) if each.fails]
    if not found:
        return []
    from networkx.utils import UnionFind

    found.sort(key=lambda each: (len(each.way) - each.entry, each.spot))
    now = microseconds(snapshot.revision_record(snapshot.revision).learnt_at)
    began, told = _first_seen(snapshot), described(snapshot, found, Namer({}, snapshot.sources()))
    signals: dict[Place, Signal] = {}
    sets: UnionFind[object] = UnionFind()
    for breach, violation in zip(found, told, strict=True):
        place = breach.spot[:2]
        since = began.get((violation.id, _whole(violation.column)), now)
        if place in signals:
            signals[place].evidence.append(violation.message)
        else:
            signals[place] = _signal(place, violation, since, now)
        left = [(spot[:2], since) for spot in breach.way[: breach.entry][-1:]]
        sets.union(breach.spot.dataset, breach.way[breach.entry].dataset, *left)
    groups: dict[object, list[Signal]] = defaultdict(list)
    for (key, _), signal in signals.items():
        groups[sets[key]].append(signal)
    return [group[:_MOST_SIGNALS] for group in groups.values()]


def _signal(place: Place, violation: TagViolation, since: int, now: int) -> Signal:
    evidence = [f"Path: {' → '.join(violation.path)}"] if violation.path[1:] else []
    if violation.file:
        line = f":{violation.line}" if violation.line else ""
        evidence.append(f"It enters in {violation.file}{line}.")
    return Signal(Sign.TAG_RULE, *place, violation.message, since, now, evidence=evidence)


def _whole(column: str | None) -> str:
    return (column or "").lower().partition(".")[0]


def _first_seen(snapshot: Snapshot) -> dict[tuple[str | None, str], int]:
    """The graph does not say since when a rule is broken, but its incident does."""
    incidents = map(incident_of, IncidentTables(snapshot).in_play())
    return {
        (signal.id, _whole(signal.column)): microseconds(signal.since)
        for incident in incidents
        for signal in incident.signals
        if signal.sign is Sign.TAG_RULE and signal.ongoing
    }
