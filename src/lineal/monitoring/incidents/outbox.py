"""Messages wait in the store until a channel has taken them."""

import uuid
from collections.abc import Iterable
from dataclasses import dataclass

import msgspec

from lineal.graph.editor import Editor
from lineal.model.runs import time_of
from lineal.monitoring.incidents.messages import Message, one_line
from lineal.monitoring.incidents.records import AlertDelivery
from lineal.scan.schedules import now
from lineal.store.incidents import DeliveryRow, IncidentTables
from lineal.store.snapshot import Snapshot

# A channel, and a mail address or nothing.
Target = tuple[str, str]

_SECOND = 1_000_000
# If its sender dies, a message is free again after this long.
LEASE = 300 * _SECOND
_FIRST_WAIT, _LONGEST_WAIT, _GIVEN_UP_AFTER = 30 * _SECOND, 3_600 * _SECOND, 7 * 86_400 * _SECOND


@dataclass(slots=True)
class AlertDeliveries:
    deliveries: list[AlertDelivery]


def delivery_of(row: DeliveryRow) -> AlertDelivery:
    to, title, body = msgspec.json.decode(row.body)
    due, sent = (None if each is None else time_of(each) for each in (row.due, row.sent))
    return AlertDelivery(
        *(row.id, row.incident_id, row.channel, to or None, title, body, time_of(row.made)),
        *(row.attempts, due, sent, row.error or None),
    )


def enqueue(
    tables: IncidentTables, incident: int | None, targets: Iterable[Target], message: Message
) -> list[AlertDelivery]:
    rows, made = [], now()
    for channel, to in sorted(targets):
        body = msgspec.json.encode([to, *message]).decode()
        rows.append(DeliveryRow(uuid.uuid4().hex, incident, channel, made, made, 0, None, "", body))
        tables.save_delivery(rows[-1])
    return [delivery_of(row) for row in rows]


def give_up_old(tables: IncidentTables) -> None:
    for row in tables.waiting():
        if row.made + _GIVEN_UP_AFTER < now():
            tables.save_delivery(row._replace(due=None))


def told_of(tables: IncidentTables, incident: int) -> set[Target]:
    return {_target(row) for row in tables.deliveries_of(incident)}


def waiting_deliveries(snapshot: Snapshot) -> AlertDeliveries:
    """The messages that have yet to be sent, oldest first."""
    return AlertDeliveries([delivery_of(row) for row in IncidentTables(snapshot).waiting()])


def claim_delivery(editor: Editor, id: str) -> AlertDeliveries:
    """Reserves a message for its sender. It is left out if it is not due, or another has it."""
    tables, time = IncidentTables(editor.writer.snapshot()), now()
    for row in tables.deliveries([id]):
        if row.due is not None and row.due <= time and not _follows_another(tables, row):
            claimed = row._replace(due=time + LEASE, attempts=row.attempts + 1)
            tables.save_delivery(claimed)
            return AlertDeliveries([delivery_of(claimed)])
    return AlertDeliveries([])


def finish_delivery(editor: Editor, id: str, error: str = "") -> AlertDeliveries:
    """Records that a reserved message was sent, or why it was not."""
    tables = IncidentTables(editor.writer.snapshot())
    for row in tables.deliveries([id]):
        if row.sent is None:
            failed = row._replace(due=_retry_time(row), error=one_line(error))
            tables.save_delivery(failed if error else row._replace(due=None, sent=now(), error=""))
    return AlertDeliveries([delivery_of(row) for row in tables.deliveries([id])])


def _retry_time(row: DeliveryRow) -> int:
    """The first retry waits only for the next round of sending."""
    wait = 0 if row.attempts < 2 else min(_FIRST_WAIT << (row.attempts - 2), _LONGEST_WAIT)
    return now() + wait


def _follows_another(tables: IncidentTables, row: DeliveryRow) -> bool:
    """The end of an incident must not be told before its start."""
    others = tables.deliveries_of(row.incident_id) if row.incident_id else []
    return any(e.due and e.made < row.made and _target(e) == _target(row) for e in others)


def _target(row: DeliveryRow) -> Target:
    return row.channel, delivery_of(row).to or ""
