"""The audit log's rows, and the mark of its newest change that each space keeps."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import sqlalchemy as sa

from lineal.store import schema
from lineal.store.shared import SharedPart
from lineal.store.snapshot import Snapshot

_metadata = sa.MetaData()
_entries = schema.plain_table(
    _metadata,
    "entries",
    "space number",
    "space number:big at:big actor actor_is token_id action subject details reported:int "
    "revision:int? previous hash seal",
)
_E = _entries.c
_REFUSAL = "'The audit log is append-only.'"
_ABORT = f"BEGIN SELECT RAISE(ABORT, {_REFUSAL}); END"
_TRIGGERS = {
    "sqlite": [
        f"CREATE TRIGGER no_update BEFORE UPDATE ON entries {_ABORT}",
        f"CREATE TRIGGER no_delete BEFORE DELETE ON entries {_ABORT}",
        # INSERT OR REPLACE deletes without firing the trigger above.
        "CREATE TRIGGER no_replace BEFORE INSERT ON entries WHEN EXISTS "
        f"(SELECT 1 FROM entries WHERE space = NEW.space AND number = NEW.number) {_ABORT}",
    ],
    "postgresql": [
        "CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS "
        f"$$ BEGIN RAISE EXCEPTION {_REFUSAL}; END $$",
        "CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON entries "
        "EXECUTE FUNCTION refuse()",
    ],
}
_WITNESS = "audit log"
_ROWS_AT_ONCE = 2_000


@sa.event.listens_for(_entries, "after_create")
def _protect(_: sa.Table, connection: sa.Connection, **__: object) -> None:
    for statement in _TRIGGERS[connection.dialect.name]:
        connection.exec_driver_sql(statement)


class Link(NamedTuple):
    """One entry as it is stored. `details` is JSON, and `previous` the hash of the one before."""

    space: str
    number: int
    at: int
    actor: str
    actor_is: str
    token_id: str
    action: str
    subject: str
    details: str
    reported: int
    revision: int | None
    previous: str
    hash: str = ""
    seal: str = ""


class Chain:
    """One space's entries."""

    def __init__(self, connection: sa.Connection, space: str) -> None:
        self._connection = connection
        self._own = _E.space == space

    def head(self) -> tuple[int, str]:
        query = sa.select(_E.number, _E.hash).where(self._own).order_by(_E.number.desc()).limit(1)
        number, digest = self._connection.execute(query).first() or (0, "")
        return number, digest

    def hash_of(self, number: int) -> str | None:
        return self._connection.scalar(sa.select(_E.hash).where(self._own, _E.number == number))

    def add(self, link: Link) -> None:
        self._connection.execute(_entries.insert(), link._asdict())

    def links(self) -> Iterable[Link]:
        query = sa.select(_entries).where(self._own).order_by(_E.number)
        rows = self._connection.execute(query.execution_options(yield_per=_ROWS_AT_ONCE))
        return map(Link._make, rows)

    def newest(
        self, actor: str | None, action: str | None, since: int | None, limit: int, offset: int
    ) -> tuple[list[Link], int]:
        """A page of those that match, and how many do."""
        wanted = [self._own]
        wanted += [] if actor is None else [_E.actor == actor]
        wanted += [] if action is None else [_E.action == action]
        wanted += [] if since is None else [_E.at >= since]
        query = sa.select(_entries).where(*wanted).order_by(_E.number.desc())
        rows = self._connection.execute(query.limit(limit or None).offset(offset)).all()
        total = self._connection.scalar(sa.select(sa.func.count()).where(*wanted))
        return [*map(Link._make, rows)], total or 0


class AuditTables(SharedPart):
    def __init__(self, location: str) -> None:
        super().__init__(location, "_audit", _metadata, "0001")

    @contextmanager
    def read(self, space: str) -> Iterator[Chain | None]:
        """None where there is no log. Looking does not make one."""
        if not self._exists():
            yield None
            return
        with self._explained(), self._backend.reading() as connection:
            is_there = connection.dialect.has_table(connection, _entries.name)
            yield Chain(connection, space) if is_there else None

    @contextmanager
    def write(self, space: str) -> Iterator[Chain]:
        with self._writing() as connection:
            yield Chain(connection, space)


def witness(snapshot: Snapshot) -> str | None:
    notes = schema.monitor_notes.c
    return snapshot.tables.connection.scalar(sa.select(notes.body).where(notes.name == _WITNESS))


def save_witness(snapshot: Snapshot, anchor: str) -> None:
    notes = schema.monitor_notes
    snapshot.tables.connection.execute(notes.delete().where(notes.c.name == _WITNESS))
    snapshot.tables.insert(notes, [(_WITNESS, anchor)])


def watch_writes(snapshot: Snapshot) -> Callable[[], bool]:
    """The function tells whether the transaction has written a row since."""
    connection = snapshot.tables.connection
    is_sqlite = connection.dialect.name == "sqlite"
    query = f"SELECT {'total_changes' if is_sqlite else 'txid_current_if_assigned'}()"
    before = connection.exec_driver_sql(query).scalar()
    return lambda: connection.exec_driver_sql(query).scalar() != before
