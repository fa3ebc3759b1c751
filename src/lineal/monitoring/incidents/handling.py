"""What people do with an incident."""

import re
from datetime import UTC, datetime

from lineal.graph.editor import Editor
from lineal.graph.times import when_given
from lineal.model.errors import LinealError
from lineal.model.phrases import in_utc
from lineal.monitoring.incidents import listing
from lineal.monitoring.incidents.keeping import numbered, save, set_state
from lineal.monitoring.incidents.messages import checked_text, closing_message
from lineal.monitoring.incidents.outbox import enqueue, told_of
from lineal.monitoring.incidents.records import Incident, IncidentState
from lineal.store.incidents import IncidentTables

_LENGTH = re.compile(r"\d{1,5}\s*[mhdw]")


def acknowledge_incident(editor: Editor, id: int, *, note: str = "") -> Incident:
    """Says that someone is looking into it."""
    return _change(editor, id, IncidentState.ACKNOWLEDGED, "Acknowledged.", note)


def mute_incident(editor: Editor, id: int, *, until: str | None = None, note: str = "") -> Incident:
    """Stops its messages: for good, until a time, or for as long as 30m, 12h, 7d or 2w."""
    end = None if until is None else _future(until.strip())
    message = f"Muted until {in_utc(end)}." if end else "Muted for good."
    return _change(editor, id, IncidentState.MUTED, message, note, end)


def resolve_incident(editor: Editor, id: int, *, note: str = "") -> Incident:
    """Closes it, and tells those who were told of it. The same signals do not open another."""
    return _change(editor, id, IncidentState.RESOLVED, "Resolved.", note)


def reopen_incident(editor: Editor, id: int, *, note: str = "") -> Incident:
    """Takes back an acknowledgement, a mute, or a resolution by hand while its signals last."""
    return _change(editor, id, IncidentState.OPEN, "Reopened.", note)


def _change(
    editor: Editor,
    number: int,
    state: IncidentState,
    message: str,
    note: str,
    until: datetime | None = None,
) -> Incident:
    snapshot = editor.writer.snapshot()
    tables, note = IncidentTables(snapshot), checked_text(note)
    incident = numbered(tables, number)
    was = incident.state
    if was is IncidentState.RESOLVED and state is not was:
        is_held = any(row.id == number for row in tables.in_play())
        if not (is_held and state is IncidentState.OPEN):
            hint = "Reopen it first." if is_held else "If it happens again, another one opens."
            raise LinealError(f"Incident {number} is resolved.", hint)
    if state is not was or state is IncidentState.MUTED or note:
        set_state(incident, state, f"{message} {note}".strip(), editor.actor)
        incident.muted_until = until
        save(tables, incident)
    if state is IncidentState.RESOLVED and was not in (state, IncidentState.MUTED):
        enqueue(tables, number, told_of(tables, number), closing_message(incident))
    return listing.incident(snapshot, number)


def _future(given: str) -> datetime:
    hint = "Give a later time, like 2026-01-31T09:30Z, or a length: 30m, 12h, 7d or 2w."
    try:
        time = when_given(given)
    except LinealError:
        time = 0
    now = datetime.now(UTC)
    if isinstance(time, datetime) and _LENGTH.fullmatch(given):
        time = now + (now - time)
    if isinstance(time, int) or time <= now:
        raise LinealError(f"It cannot be muted until {given[:80]!r}.", hint)
    return time
