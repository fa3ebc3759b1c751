"""Answers about incidents."""

from lineal.graph.lookup import find
from lineal.graph.paging import page
from lineal.model.errors import LinealError
from lineal.monitoring.incidents.keeping import incident_of, last_judged, numbered, unresolved
from lineal.monitoring.incidents.outbox import delivery_of
from lineal.monitoring.incidents.records import (
    Incident,
    IncidentBadge,
    IncidentBadges,
    IncidentList,
    IncidentRole,
    IncidentState,
    IncidentSummary,
)
from lineal.store.incidents import IncidentTables
from lineal.store.snapshot import Snapshot

_STATES = {
    "unresolved": set(IncidentState) - {IncidentState.RESOLVED},
    **{state.value: {state} for state in IncidentState},
    "all": set(IncidentState),
}


def incidents(
    snapshot: Snapshot, name: str | None = None, *, state: str = "unresolved", limit: int = 50
) -> IncidentList:
    """Incidents, newest first: all, or those that began in a dataset or reach it.

    `state` is unresolved, open, acknowledged, muted, resolved or all. A limit of 0 is all.
    """
    if state not in _STATES:
        raise LinealError(f"{state[:50]!r} is not a state.", f"Give one of {', '.join(_STATES)}.")
    limit, _ = page(limit, 0)
    tables = IncidentTables(snapshot)
    rows = tables.every() if IncidentState.RESOLVED in _STATES[state] else tables.in_play()
    rows = [row for row in reversed(rows) if row.state in _STATES[state]]
    if name is not None:
        wanted = find(snapshot, name).dataset.key.uuid
        rows = [row for row in rows if wanted in _roles(incident_of(row))]
    shown, judged = [summary(incident_of(r)) for r in rows[: limit or None]], last_judged(tables)
    return IncidentList(shown, len(rows), judged.at if judged else None)


def incident(snapshot: Snapshot, id: int) -> Incident:
    """An incident with its signals, its impact, its log and the messages about it."""
    tables = IncidentTables(snapshot)
    found = numbered(tables, id)
    found.deliveries = [delivery_of(row) for row in tables.deliveries_of(id)]
    return found


def incident_badges(snapshot: Snapshot) -> IncidentBadges:
    """The datasets where an open or acknowledged incident began, shows, or may show."""
    marks = [
        (role, key, each)
        for each in reversed(unresolved(IncidentTables(snapshot)))
        if each.state is not IncidentState.MUTED
        for key, role in _roles(each).items()
    ]
    badges: dict[str, IncidentBadge] = {}
    for role, key, each in sorted(marks, key=lambda mark: list(IncidentRole).index(mark[0])):
        badge = badges.setdefault(key, IncidentBadge(key, role, each.kind, each.title, []))
        badge.incidents.append(each.id)
    return IncidentBadges(list(badges.values()))


def summary(found: Incident) -> IncidentSummary:
    impact = found.impact
    return IncidentSummary(
        *(found.id, found.state, found.kind, found.title, found.opened, found.updated),
        *(found.signals[0], len(found.signals), len(impact.datasets), len(impact.reports)),
        *(impact.owners, found.actor, found.muted_until),
    )


def _roles(found: Incident) -> dict[str, IncidentRole]:
    origin, *others = found.signals
    below = (*found.impact.datasets, *found.impact.reports)
    roles = {each.id: IncidentRole.AT_RISK for each in below}
    roles |= {each.id: IncidentRole.INHERITS for each in others if each.id and each.ongoing}
    return roles | ({origin.id: IncidentRole.ORIGIN} if origin.id else {})
