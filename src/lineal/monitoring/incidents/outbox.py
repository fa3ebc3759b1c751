"""Messages wait in the store until a channel has taken them."""

import uuid
from collections.abc import Iterable
from dataclasses import dataclass

import msgspec

from lineal.graph.editor import Editor
from lineal.model.runs import time_of
from lineal.monitoring.incidents.messages import Message, one_line
from lineal.monitoring.incidents.records import AlertDelivery
from lineal.scan.schedules import store_now
from lineal.store.incidents import DeliveryRow, IncidentTables
from lineal.store.snapshot import Snapshot

# A channel, and a mail address or nothing.
Target = tuple[str, str]

_SECOND = 1_000_000
# If its sender dies, a message is free again after this long.
LEASE = 120 * _SECOND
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
    rows, made = [], store_now(tables.snapshot)
    for channel, to in sorted(targets):
        body = msgspec.json.encode([to, *message]).decode()
        rows.append(DeliveryRow(uuid.uuid4().hex, incident, channel, made, made, 0, None, "", body))
        tables.save_delivery(rows[-1])
    return [delivery_of(row) for row in rows]


def give_up_old(tables: IncidentTables) -> None:
    time = store_now(tables.snapshot)
    for row in tables.waiting():
        if row.made + _GIVEN_UP_AFTER < time:
            tables.save_delivery(row._replace(due=None))


def told_of(tables: IncidentTables, incident: int) -> set[Target]:
    return {_target(row) for row in tables.deliveries_of(incident)}


def waiting_deliveries(snapshot: Snapshot) -> AlertDeliveries:
    """The messages that have yet to be sent, oldest first."""
    return AlertDeliveries([delivery_of(row) for row in IncidentTables(snapshot).waiting()])


def due_deliveries(snapshot: Snapshot) -> AlertDeliveries:
    """Those of them that neither wait for a retry nor are with a sender."""
    waiting, time = IncidentTables(snapshot).waiting(), store_now(snapshot)
    return AlertDeliveries([delivery_of(row) for row in waiting if (row.due or 0) <= time])


def claim_delivery(editor: Editor, id: str) -> AlertDeliveries:
    """Reserves a message for its sender. It is left out if it is not due, or another has it."""
    tables = IncidentTables(editor.writer.snapshot())
    time = store_now(tables.snapshot)
    for row in tables.deliveries([id]):
        if row.due is not None and row.due <= time and not _follows_another(tables, row):
            claimed = row._replace(due=time + LEASE, attempts=row.attempts + 1)
            tables.save_delivery(claimed)
            return AlertDeliveries([delivery_of(claimed)])
    return AlertDeliveries([])


def finish_delivery(editor: Editor, id: str, error: str = "", attempt: int = 0) -> AlertDeliveries:
    """Records that a reserved message was sent, or why it was not.

    The failure of an earlier `attempt` must not free a message that another sender has now.
    """
    tables = IncidentTables(editor.writer.snapshot())
    time = store_now(tables.snapshot)
    for row in tables.deliveries([id]):
        if row.sent is None and not error:
            tables.save_delivery(row._replace(due=None, sent=time, error=""))
        elif row.sent is None and attempt in (0, row.attempts):
            tables.save_delivery(row._replace(due=time + _wait_after(row), error=one_line(error)))
    return AlertDeliveries([delivery_of(row) for row in tables.deliveries([id])])


def _wait_after(row: DeliveryRow) -> int:
    """The first retry waits only for the next round of sending."""
    return 0 if row.attempts < 2 else min(_FIRST_WAIT << (row.attempts - 2), _LONGEST_WAIT)


def _follows_another(tables: IncidentTables, row: DeliveryRow) -> bool:
    """The end of an incident must not be told before its start."""
    others = tables.deliveries_of(row.incident_id) if row.incident_id else []
    return any(e.due and e.made < row.made and _target(e) == _target(row) for e in others)


def _target(row: DeliveryRow) -> Target:
    return row.channel, delivery_of(row).to or ""
