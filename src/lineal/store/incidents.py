"""Incidents, the messages about them, and monitoring's notes. Times are microseconds since 1970."""

from collections.abc import Collection
from typing import Any, NamedTuple

import sqlalchemy as sa

from lineal.store import schema
from lineal.store.notes import Notes
from lineal.store.snapshot import Snapshot

_I, _D = schema.incidents.c, schema.deliveries.c


class IncidentRow(NamedTuple):
    """`cause` is emptied once the incident has no say over signals any more."""

    id: int
    cause: str
    state: str
    opened: int
    updated: int
    body: str


class DeliveryRow(NamedTuple):
    """One that is `due` at some time has been neither sent nor given up."""

    id: str
    incident_id: int | None
    channel: str
    made: int
    due: int | None
    attempts: int
    sent: int | None
    error: str
    body: str


class IncidentTables:
    def __init__(self, snapshot: Snapshot) -> None:
        """Only a writer's snapshot can change them."""
        self.snapshot = snapshot
        self._execute = snapshot.tables.connection.execute
        self._notes = Notes(snapshot.tables.connection)

    def incident(self, number: int) -> IncidentRow | None:
        return next(iter(self._incidents(_I.id == number)), None) if 0 < number < 2**31 else None

    def every(self) -> list[IncidentRow]:
        return self._incidents()

    def in_play(self) -> list[IncidentRow]:
        return self._incidents(_I.cause > "")

    def next_number(self) -> int:
        return int(self._execute(sa.select(sa.func.max(_I.id))).scalar() or 0) + 1

    def save_incident(self, row: IncidentRow) -> None:
        self._replace(schema.incidents, row)

    def _incidents(self, *conditions: sa.ColumnElement[bool]) -> list[IncidentRow]:
        query = sa.select(schema.incidents).where(*conditions).order_by(_I.id)
        return [IncidentRow(*row) for row in self._execute(query)]

    def waiting(self) -> list[DeliveryRow]:
        return self._deliveries(_D.due.is_not(None))

    def deliveries_of(self, incident: int) -> list[DeliveryRow]:
        return self._deliveries(_D.incident_id == incident)

    def deliveries(self, ids: Collection[str]) -> list[DeliveryRow]:
        return self._deliveries(_D.id.in_(ids))

    def save_delivery(self, row: DeliveryRow) -> None:
        self._replace(schema.deliveries, row)

    def _deliveries(self, condition: sa.ColumnElement[bool]) -> list[DeliveryRow]:
        query = sa.select(schema.deliveries).where(condition).order_by(_D.made, _D.id)
        return [DeliveryRow(*row) for row in self._execute(query)]

    def notes(self, prefix: str) -> dict[str, str]:
        return self._notes.starting_with(prefix)

    def note(self, name: str) -> str | None:
        return self._notes.get(name)

    def save_note(self, name: str, body: str | None) -> None:
        self._notes.save(name, body)

    def _replace(self, table: sa.Table, row: tuple[Any, ...]) -> None:
        self._execute(table.delete().where(table.c.id == row[0]))
        self.snapshot.tables.insert(table, [tuple(row)])
