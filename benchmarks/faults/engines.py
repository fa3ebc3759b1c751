"""The three databases behind one small interface."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import duckdb
import psycopg
import pyarrow

from benchmarks.faults.feeds import Rows

REFUSALS = (duckdb.BinderException, sqlite3.OperationalError, psycopg.errors.UndefinedColumn)


class Engine:
    """`source` is what Lineal scans, and `names` how it reads the scripts' table names."""

    source: str
    names: dict[str, str]
    cascade = ""

    def __init__(self, folder: Path) -> None:
        self.folder, self._copy = folder, folder.with_name(f"{folder.name}-healthy")

    def save(self) -> None:
        shutil.copytree(self.folder, self._copy)

    def restore(self) -> None:
        shutil.rmtree(self.folder)
        shutil.copytree(self._copy, self.folder)


class DuckDB(Engine):
    source, names = "dwh.duckdb", {"database": "dwh", "schema": "main"}

    def connect(self) -> Any:
        return duckdb.connect(self.folder / self.source, config={"threads": 1})

    def insert(self, connection: Any, table: str, rows: Rows) -> None:
        connection.register("delivery", pyarrow.Table.from_pylist(rows))
        connection.execute(f"INSERT INTO {table} BY NAME FROM delivery")


class SQLite(Engine):
    source, names = "dwh.sqlite", {}

    @contextmanager
    def connect(self) -> Iterator[Any]:
        with closing(sqlite3.connect(self.folder / self.source, isolation_level=None)) as opened:
            opened.executescript("PRAGMA synchronous = OFF; PRAGMA legacy_alter_table = ON")
            yield opened

    def insert(self, connection: Any, table: str, rows: Rows) -> None:
        marks = ", ".join("?" * len(rows[0]))
        values = ([str(v) if hasattr(v, "year") else v for v in row.values()] for row in rows)
        connection.executemany(f"INSERT INTO {table} ({_listed(rows)}) VALUES ({marks})", values)


class Postgres(Engine):
    names, cascade = {"database": "dwh", "schema": "public"}, " CASCADE"

    def __init__(self, folder: Path, server: str) -> None:
        super().__init__(folder)
        self._server, self.source = server, f"{server.rpartition('/')[0]}/dwh"
        self._clone("template0", "dwh")

    def connect(self) -> Any:
        return psycopg.connect(self.source, autocommit=True)

    def insert(self, connection: Any, table: str, rows: Rows) -> None:
        with connection.cursor().copy(f"COPY {table} ({_listed(rows)}) FROM STDIN") as copy:
            for row in rows:
                copy.write_row(list(row.values()))

    def save(self) -> None:
        super().save()
        self._clone("dwh", "healthy")

    def restore(self) -> None:
        super().restore()
        self._clone("healthy", "dwh")

    def _clone(self, template: str, name: str) -> None:
        with psycopg.connect(self._server, autocommit=True) as connection:
            connection.execute(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")


def _listed(rows: Rows) -> str:
    return ", ".join(rows[0])
