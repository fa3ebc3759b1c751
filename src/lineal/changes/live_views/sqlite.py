"""SQLite: a view is dropped and created, which takes its triggers."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lineal.changes import ddl
from lineal.changes.live_views.replacing import Live
from lineal.connections import databases
from lineal.connections.address import Address
from lineal.connections.failures import Failure
from lineal.sources.databases.embedded.database_file import file_at
from lineal.sources.databases.objects import Relation

_OBJECTS = "SELECT type, sql FROM sqlite_master WHERE tbl_name = ? COLLATE NOCASE ORDER BY rowid"


@contextmanager
def opened(
    address: Address, root: Path, view: Relation, writing: bool
) -> Iterator[databases.Database]:
    def connect() -> object:
        uri = f"{file_at(address, root).as_uri()}?mode={'rw' if writing else 'ro'}"
        return sqlite3.connect(uri, isolation_level=None, uri=True)

    driver = databases.Driver((sqlite3.Error,), lambda _: Failure.OTHER)
    with databases.opened(address, connect, driver) as database:
        database.all("BEGIN IMMEDIATE" if writing else "BEGIN")
        yield database


def inspect(database: databases.Database, now: Relation | None, wanted: Relation) -> Live:
    rows = database.all(_OBJECTS, wanted.name)
    triggers = [row["sql"] for row in rows if row["type"] == "trigger"]
    sql = next((row["sql"] for row in rows if row["type"] in ("view", "table")), None)
    # SQLite creates a view whose tables are gone, and fails only when it is read.
    probe = f"SELECT * FROM {ddl.name_of(wanted, 'sqlite')} LIMIT 0"
    return Live(sql, [*ddl.view_statements("sqlite", now, wanted), *triggers, probe])
