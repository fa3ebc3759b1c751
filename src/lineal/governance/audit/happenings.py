"""What happened on a figure's path during a period: changes, manual writes and incidents."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from itertools import islice

from lineal.changes.history import history_in
from lineal.changes.history_records import HistoryChange
from lineal.changes.history_scope import Scope
from lineal.governance.audit.records import AuditChange, AuditIncident, AuditWrite
from lineal.governance.audit.running import Period
from lineal.governance.gaps import Gap
from lineal.governance.trust.origins import Ancestry
from lineal.graph import query_history
from lineal.model.names import DatasetKey
from lineal.model.phrases import dotted, shortened
from lineal.model.queries import Outcome
from lineal.model.runs import time_of
from lineal.monitoring.incidents.keeping import incident_of
from lineal.monitoring.incidents.records import Incident, IncidentState
from lineal.monitoring.runs.writes import writing_shapes
from lineal.store.incidents import IncidentTables

MOST_REVISIONS, MOST_WRITES = 100, 500
_LONGEST_STATEMENT = 600
_SHORTER = "Choose a shorter period with --since."
# An incident's log has no states, only the words that came with them.
_CLOSING = ("Resolved.", "Its signals have ended.", "The change is no", "It has the same cause")


def changes_in(ancestry: Ancestry, name: str, period: Period, gaps: list[Gap]) -> list[AuditChange]:
    """What the first scan found is no change."""
    snapshot = ancestry.snapshot
    numbers = range(snapshot.revision, max(snapshot.revision_at(time_of(period.since - 1)), 1), -1)
    scope = Scope(snapshot, name, upstream=True, owners=True)
    found = history_in(snapshot, scope, numbers, MOST_REVISIONS)
    if found.next is not None:
        message = f"Changes in revision {found.next} and before it are not listed."
        gaps.append(Gap("truncated", message, _SHORTER))
    if omitted := sum(entry.omitted for entry in found.entries):
        message = f"Lesser changes that are not listed: {omitted:,}."
        gaps.append(Gap("truncated", message, "See `lineal history`."))
    return [
        AuditChange(entry.revision, entry.learnt, entry.actor, c.severity, _place(c), c.message)
        for entry in found.entries
        for c in entry.changes
    ]


def _place(change: HistoryChange) -> str | None:
    return dotted(change.dataset, change.column) or change.job or change.source


def manual_writes_in(ancestry: Ancestry, period: Period, gaps: list[Gap]) -> list[AuditWrite]:
    """A statement that sets only columns with no say in the figure is left out."""
    snapshot, written = ancestry.snapshot, defaultdict(list)
    for shape, datasets in writing_shapes(snapshot, ancestry.spots).items():
        for key, columns in datasets.items():
            if any(ancestry.counts(key, column) for column in columns or [""]):
                written[shape].append(ancestry.namer.dataset(key))
    if not written:
        return []
    outcomes = [Outcome.SUCCEEDED]
    with closing(query_history.history(snapshot, written, None, outcomes, period, True)) as every:
        records = list(islice(every, MOST_WRITES + 1))
    if len(records) > MOST_WRITES:
        message = f"Only the newest {MOST_WRITES:,} manual writes are listed."
        gaps.append(Gap("truncated", message, _SHORTER))
    shapes = snapshot.queries.shapes({int(each.shape, 16) for each in records})
    return [
        AuditWrite(
            *(each.time, each.user, each.application, sorted(written[int(each.shape, 16)])),
            rows=each.rows,
            text=shortened(" ".join(shapes[int(each.shape, 16)].text.split()), _LONGEST_STATEMENT),
        )
        for each in records[:MOST_WRITES]
    ]


def incidents_in(ancestry: Ancestry, period: Period) -> Iterator[AuditIncident]:
    """Incidents have no revisions, so what was added to one later is taken out here."""
    since, until = map(time_of, period)
    keys = {key.uuid: key for key in ancestry.spots}
    for row in reversed(IncidentTables(ancestry.snapshot).every()):
        if row.opened > period.until:
            continue
        incident = incident_of(row)
        resolved, is_as_then = _resolved(incident, until), incident.updated <= until
        signals = [s for s in incident.signals if is_as_then or s.since <= until]
        own = [s for s in signals if s.id in keys and _bears(ancestry, keys[s.id], s.column)]
        if own and (resolved is None or resolved >= since):
            title = incident.title if is_as_then else None
            yield AuditIncident(
                incident.id, own[0].place, own[0].kind, title, incident.opened, resolved
            )


def _bears(ancestry: Ancestry, key: DatasetKey, column: str | None) -> bool:
    known = (c.key for c in ancestry.datasets[key].columns if c.name == column)
    return ancestry.counts(key, next(known, ""))


def _resolved(incident: Incident, until: datetime) -> datetime | None:
    if incident.updated <= until and incident.state is not IncidentState.RESOLVED:
        return None
    events = [e for e in incident.log if e.at <= until]
    turns = [e for e in events if e.message.startswith((*_CLOSING, "Reopened."))]
    return turns[-1].at if turns and turns[-1].message.startswith(_CLOSING) else None
