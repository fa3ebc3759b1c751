"""Incidents as the store keeps them."""

from datetime import UTC, datetime
from typing import TypeVar

import msgspec

from lineal.model.errors import LinealError, NameLookupError
from lineal.model.runs import microseconds
from lineal.monitoring.incidents.records import Incident, IncidentEvent, IncidentState
from lineal.store.incidents import IncidentRow, IncidentTables

_Record = TypeVar("_Record")
MOST_EVENTS = 200
_JUDGED = "judged"


class Judged(msgspec.Struct):
    """When signals were last gathered, and up to which revision changes have been."""

    at: datetime
    revision: int
    looks: int = 0


def decoded(text: str, record: type[_Record]) -> _Record:
    try:
        return msgspec.json.decode(text, type=record)
    except (ValueError, RecursionError) as error:
        hint = "Use `lineal monitor` or `lineal notify`, from the server's version of Lineal."
        raise LinealError(f"This is not what monitoring sends: {error}.", hint) from None


def last_judged(tables: IncidentTables) -> Judged | None:
    note = tables.note(_JUDGED)
    return msgspec.json.decode(note, type=Judged) if note else None


def save_judged(tables: IncidentTables, judged: Judged) -> None:
    tables.save_note(_JUDGED, msgspec.json.encode(judged).decode())


def incident_of(row: IncidentRow) -> Incident:
    return msgspec.json.decode(row.body, type=Incident)


def numbered(tables: IncidentTables, number: int) -> Incident:
    if (row := tables.incident(number)) is None:
        hint = "`lineal incidents --state all` lists them."
        raise NameLookupError(f"There is no incident {number}.", hint)
    return incident_of(row)


def unresolved(tables: IncidentTables) -> list[Incident]:
    return [incident_of(row) for row in tables.in_play() if row.state != IncidentState.RESOLVED]


def save(tables: IncidentTables, incident: Incident) -> None:
    """One that was resolved by hand stays in play while its signals last, to hold them back."""
    is_in_play = incident.state is not IncidentState.RESOLVED or (
        incident.actor is not None and any(each.ongoing for each in incident.signals)
    )
    cause = incident.signals[0].sign.value if is_in_play else ""
    times = microseconds(incident.opened), microseconds(incident.updated)
    body = msgspec.json.encode(incident).decode()
    tables.save_incident(IncidentRow(incident.id, cause, incident.state.value, *times, body))


def log(incident: Incident, message: str, actor: str | None = None) -> None:
    """A long log keeps its first line and its latest."""
    incident.updated = datetime.now(UTC)
    incident.log.append(IncidentEvent(incident.updated, actor, message))
    del incident.log[1 : 1 - MOST_EVENTS]


def set_state(
    incident: Incident, state: IncidentState, message: str, actor: str | None = None
) -> None:
    incident.state, incident.actor, incident.muted_until = state, actor, None
    log(incident, message, actor)
