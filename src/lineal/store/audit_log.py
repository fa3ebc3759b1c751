"""The audit log's rows, and the mark of its newest change that each space keeps."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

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
_UNGUARDING = {
    "sqlite": ("DROP TRIGGER IF EXISTS no_update", _TRIGGERS["sqlite"][0]),
    "postgresql": tuple(f"ALTER TABLE entries {v} TRIGGER USER" for v in ("DISABLE", "ENABLE")),
}
_WITNESS = "audit log"
_ROWS_AT_ONCE = 2_000


@sa.event.listens_for(_entries, "after_create")
def _protect(_: sa.Table, connection: sa.Connection, **__: object) -> None:
    for statement in _TRIGGERS[connection.dialect.name]:
        connection.execute(sa.text(statement))


def _run(connection: sa.Connection, statement: str, *values: object) -> sa.CursorResult[Any]:
    """Every scan and edit runs these once, and compiling one costs more than running it."""
    mark = "?" if connection.dialect.name == "sqlite" else "%s"
    return connection.exec_driver_sql(statement.replace("?", mark), values)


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
        self._space = space

    def head(self) -> tuple[int, str]:
        query = "SELECT number, hash FROM entries WHERE space = ? ORDER BY number DESC LIMIT 1"
        last = _run(self._connection, query, self._space).first()
        return (last.number, last.hash) if last else (0, "")

    def hash_of(self, number: int) -> str | None:
        query = "SELECT hash FROM entries WHERE space = ? AND number = ?"
        return _run(self._connection, query, self._space, number).scalar()

    def add(self, link: Link) -> None:
        _run(self._connection, f"INSERT INTO entries VALUES ({', '.join('?' * len(link))})", *link)

    def set_aside_as(self, name: str) -> None:
        """For a restore of another history. The entries stay, under a name that no space has."""
        off, on = _UNGUARDING[self._connection.dialect.name]
        self._connection.exec_driver_sql(off)
        _run(self._connection, "UPDATE entries SET space = ? WHERE space = ?", name, self._space)
        self._connection.exec_driver_sql(on)

    def links(self) -> Iterable[Link]:
        query = sa.select(_entries).where(_E.space == self._space).order_by(_E.number)
        rows = self._connection.execute(query.execution_options(yield_per=_ROWS_AT_ONCE))
        return map(Link._make, rows)

    def newest(
        self, actor: str | None, action: str | None, since: int | None, limit: int, offset: int
    ) -> tuple[list[Link], int]:
        """A page of those that match, and how many do."""
        wanted = [_E.space == self._space]
        wanted += [] if actor is None else [sa.func.lower(_E.actor) == sa.func.lower(actor)]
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
    query = "SELECT body FROM monitor_notes WHERE name = ?"
    return _run(snapshot.tables.connection, query, _WITNESS).scalar()


def save_witness(snapshot: Snapshot, anchor: str) -> None:
    connection = snapshot.tables.connection
    _run(connection, "DELETE FROM monitor_notes WHERE name = ?", _WITNESS)
    _run(connection, "INSERT INTO monitor_notes (name, body) VALUES (?, ?)", _WITNESS, anchor)


def summary_of(snapshot: Snapshot, revision: int) -> str:
    query = "SELECT summary FROM revisions WHERE id = ?"
    return str(_run(snapshot.tables.connection, query, revision).scalar())


def watch_writes(snapshot: Snapshot) -> Callable[[], bool]:
    """The function tells whether the transaction has written a row since."""
    connection = snapshot.tables.connection
    is_sqlite = connection.dialect.name == "sqlite"
    query = f"SELECT {'total_changes' if is_sqlite else 'txid_current_if_assigned'}()"
    before = connection.exec_driver_sql(query).scalar()
    return lambda: connection.exec_driver_sql(query).scalar() != before
