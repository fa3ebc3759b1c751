"""The catalog of a SQLite file."""

import re
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from lineal.connections.databases import Database, DatabaseError, Driver, Row, opened
from lineal.connections.failures import Failure
from lineal.model.queries import Size
from lineal.sources.databases.embedded.database_file import (
    DatabaseFile,
    formulas_in,
    project_around,
)
from lineal.sources.databases.objects import ForeignKey, Program, Relation, TableColumn
from lineal.sources.databases.shared.rows import grouped

DRIVER = Driver((sqlite3.Error,), lambda _: Failure.OTHER)
_WAIT_FOR_WRITER_S = 3
# Measuring reads every page.
_MOST_BYTES_MEASURED = 256 * 2**20
_WAL_VERSION = b"\x02"
# The tables in which a full-text or R-tree table keeps its index.
_SHADOW = re.compile(
    r"_(?:data|idx|content|docsize|config|seg(?:ments|dir)|stat|node|parent|rowid)$"
)
_HIDDEN, _GENERATED = 1, (2, 3)

_OBJECTS = r"""SELECT type, name, sql, rootpage FROM sqlite_master
    WHERE type <> 'index' AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name"""
_STORED = "(SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0) t"
_COLUMNS = f"SELECT t.name AS owner, c.* FROM {_STORED}, pragma_table_xinfo(t.name) c ORDER BY cid"
_KEYS = f"""SELECT t.name AS owner, k.* FROM {_STORED}, pragma_foreign_key_list(t.name) k
    ORDER BY id, seq"""
_SIZES = """SELECT m.tbl_name AS name, sum(pgsize) AS bytes,
      sum(ncell * (m.type = 'table' AND pagetype = 'leaf')) AS rows
    FROM dbstat JOIN sqlite_master m USING (name) GROUP BY 1"""


def namespace_of(path: Path) -> str:
    return f"sqlite://{project_around(path).relative(path)}"


def read(file: DatabaseFile) -> Iterator[Relation | Program | Size]:
    try:
        with opened(file.address, lambda: connect(file.path), DRIVER) as database:
            database.all("BEGIN")
            yield from _objects(database)
            if file.path.stat().st_size <= _MOST_BYTES_MEASURED:
                for row in _if_possible(database, _SIZES):
                    yield file.instance.size((row["name"],), row["rows"], row["bytes"])
    except DatabaseError as error:
        raise file.unusable(error, "is locked" in error.message) from None


def connect(path: Path) -> sqlite3.Connection:
    mode = "ro&immutable=1" if _is_idle_wal(path) else "ro"
    uri = f"{path.as_uri()}?mode={mode}"
    connection = sqlite3.connect(
        uri, _WAIT_FOR_WRITER_S, isolation_level=None, uri=True, check_same_thread=False
    )
    connection.text_factory = lambda data: data.decode(errors="replace")
    return connection


def _is_idle_wal(path: Path) -> bool:
    """Even to read it, SQLite would leave two files beside it, or fail where it may not."""
    try:
        with path.open("rb") as file:
            return file.read(20)[19:] == _WAL_VERSION and not Path(f"{path.resolve()}-wal").exists()
    except OSError:
        return False


def _objects(database: Database) -> Iterator[Relation | Program]:
    objects = database.all(_OBJECTS)
    columns = grouped(database.rows(_COLUMNS), "owner")
    keys = grouped(database.rows(_KEYS), "owner")
    primary = {name.lower(): _primary_key(rows) for name, rows in columns.items()}
    virtual = {row["name"] for row in objects if row["type"] == "table" and not row["rootpage"]}
    for row in objects:
        name, is_view = row["name"], row["type"] == "view"
        if row["type"] == "trigger":
            yield Program((name,), "trigger", row["sql"])
        elif name in virtual or is_view:
            # One at a time, since a view of a dropped table or an unknown module fails.
            own = _if_possible(database, "SELECT * FROM pragma_table_xinfo(?)", name)
            kind, sql = row["type"], row["sql"] if is_view else ""
            yield Relation((name,), kind, _columns(own, ""), sql=sql)
        elif _SHADOW.sub("", name) not in virtual:
            yield Relation(
                (name,),
                columns=_columns(columns[name], row["sql"]),
                primary_key=primary[name.lower()],
                foreign_keys=tuple(
                    _foreign_key(k, primary) for k in grouped(keys[name], "id").values()
                ),
            )


def _if_possible(database: Database, sql: str, *parameters: str) -> list[Row]:
    try:
        return database.all(sql, parameters)
    except DatabaseError as error:
        if "malformed" in error.message:
            raise
        return []


def _columns(rows: list[Row], create: str) -> tuple[TableColumn, ...]:
    has_formulas = any(row["hidden"] in _GENERATED for row in rows)
    formulas = formulas_in(create, "sqlite") if has_formulas else {}
    return tuple(
        TableColumn(row["name"], row["type"], expression=formulas.get(row["name"].lower(), ""))
        for row in rows
        if row["hidden"] != _HIDDEN
    )


def _primary_key(columns: list[Row]) -> tuple[str, ...]:
    return tuple(row["name"] for row in sorted(columns, key=lambda row: row["pk"]) if row["pk"])


def _foreign_key(rows: list[Row], primary: dict[str, tuple[str, ...]]) -> ForeignKey:
    """One that names no columns is to the primary key."""
    table = rows[0]["table"]
    references = tuple(row["to"] for row in rows if row["to"]) or primary.get(table.lower(), ())
    return ForeignKey(tuple(row["from"] for row in rows), (table,), references)
