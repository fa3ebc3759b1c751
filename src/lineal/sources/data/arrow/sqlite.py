"""A column of SQLite can hold anything, so its values decide its type."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any

import pyarrow

from lineal.connections.address import Address
from lineal.connections.databases import opened
from lineal.model.needs import Filter
from lineal.sources.data.arrow import texts
from lineal.sources.data.arrow.table import Column, Pages, Table, Tests, paged, select
from lineal.sources.data.arrow.texts import DOUBLE, MOMENT, TEXT
from lineal.sources.data.arrow.watch import Watch
from lineal.sources.data.live import DataPlace, name_in
from lineal.sources.data.locating import Locator
from lineal.sources.databases.embedded.sqlite import DRIVER, connect

_COLUMNS = """SELECT name, upper(type), (SELECT rootpage > 0 FROM sqlite_master WHERE name = ?1)
    FROM pragma_table_xinfo(?1) WHERE hidden <> 1"""
_SORTS = """group_concat(DISTINCT CASE typeof({0}) WHEN 'null' THEN NULL
    WHEN 'integer' THEN CASE WHEN +{0} IN (0, 1) THEN 'flag'
      WHEN +{0} BETWEEN -9007199254740992 AND 9007199254740992 THEN 'integer' ELSE 'long' END
    WHEN 'text' THEN {1} ELSE typeof({0}) END)"""
_TIME_SORTS = """CASE WHEN date({0}, '+0 days') IS NOT substr({0}, 1, 10) THEN 'text'
    WHEN length({0}) = 10 THEN 'date'
    WHEN length({0}) NOT IN (20) AND length({0}) <= 26 AND substr({0}, 21) NOT GLOB '*[^0-9]*'
      AND substr({0} || '.', 11) GLOB '[ T][0-2][0-9]:[0-5][0-9]:[0-5][0-9].*' THEN 'moment'
    ELSE 'text' END"""
# The first that holds all the sorts of values. Text holds any.
_HOLDERS = (
    ("BOOL", {"flag"}, pyarrow.bool_()),
    ("TIME", {"date", "moment"}, MOMENT),
    ("DATE", {"date"}, pyarrow.date32()),
    ("DATE", {"date", "moment"}, MOMENT),
    *((word, {"flag", "integer", "real"}, DOUBLE) for word in ("REAL", "FLOA", "DOUB", "DEC")),
    ("", {"flag", "integer", "long"}, pyarrow.int64()),
    ("", {"flag", "integer", "real"}, DOUBLE),
    ("", {"blob"}, pyarrow.binary()),
)
# What a column with no values is taken to hold, by a word in its type.
_USUAL = {"INT": "integer", "BOOL": "flag", "DATE": "date", "TIME": "moment", "BLOB": "blob"}
_USUAL |= dict.fromkeys(("REAL", "FLOA", "DOUB", "DEC", "NUM"), "real")


def table_at(place: DataPlace, locator: Locator) -> Table:
    return _Sqlite(place, locator)


class _Sqlite(Table):
    def __init__(self, place: DataPlace, locator: Locator) -> None:
        self._file, self._name = locator.database_file(place), place.parts[-1]
        self._relation = name_in("sqlite", self._name)

    def columns(self, watch: Watch) -> list[Column]:
        with self._connected(watch) as connection:
            rows = connection.execute(_COLUMNS, [self._name]).fetchall()
        return [replace(_column(n, (t, stored), None), is_guess=True) for n, t, stored in rows]

    def measured(self, guesses: list[Column], watch: Watch) -> list[Column]:
        listed = ", ".join(map(_sorts_of, guesses))
        with self._connected(watch) as connection:
            found = connection.execute(f"SELECT {listed} FROM {self._relation} t").fetchone()
        return [_column(c.name, c.declared, own) for c, own in zip(guesses, found, strict=True)]

    def pages(self, columns: list[Column], tests: Tests, watch: Watch) -> Pages:
        sql, values = select(f"{self._relation} t", columns, tests, "?")
        values = [str(each) if isinstance(each, date) else each for each in values]
        watch.sent(sql, values)
        with self._connected(watch) as connection:
            cursor = connection.execute(sql, values)
            try:
                yield from paged(cursor.fetchmany)
            finally:
                cursor.close()

    @contextmanager
    def _connected(self, watch: Watch) -> Iterator[Any]:
        address = Address("sqlite", self._file.name)
        with opened(address, partial(connect, self._file), DRIVER) as database:
            connection = database.connection
            connection.text_factory = partial(str, encoding="utf-8", errors="backslashreplace")
            with database.explained(), watch.interruptible(connection.interrupt):
                yield connection


def _sorts_of(column: Column) -> str:
    is_time = any(word in column.declared[0] for word in ("DATE", "TIME"))
    return _SORTS.format(column.sql, _TIME_SORTS.format(column.sql) if is_time else "'text'")


def _column(name: str, declared: tuple[str, bool], found: str | None) -> Column:
    stated, is_stored = declared
    usual = next((sort for word, sort in _USUAL.items() if word in stated), "text")
    sorts = set((found or usual).split(","))
    kind = next((k for word, held, k in _HOLDERS if word in stated and sorts <= held), TEXT)
    # Without its table, SQLite would take the name of a column that has gone for a text.
    sql = f"t.{name_in('sqlite', name)}"
    if kind == TEXT and not sorts <= {"text", "date", "moment"}:
        return Column(name, TEXT, sql, texts.each_by(_written, TEXT), declared=declared)
    # A plus takes away the affinity, by which a value could be converted before it is compared.
    operand = partial(_operand, sql if is_stored else f"+{sql}", kind)
    return Column(name, kind, sql, partial(_decoded, kind), operand, declared=declared)


def _operand(sql: str, kind: pyarrow.DataType, test: Filter) -> str:
    """Texts are not ordered: the file may be UTF-16. Timestamps are written in several ways."""
    if kind == TEXT and test.values:
        is_plain = test.operator in ("IN", "<>") and "\\x" not in "".join(map(str, test.values))
        return f"{sql} COLLATE BINARY" if is_plain else ""
    return "" if kind == MOMENT and test.values else sql


def _decoded(kind: pyarrow.DataType, values: Any) -> pyarrow.Array:
    if pyarrow.types.is_temporal(kind):
        return texts.strings(values).cast(kind)
    return pyarrow.array(values, pyarrow.int8() if kind == pyarrow.bool_() else kind).cast(kind)


def _written(value: object) -> str:
    return f"\\x{value.hex()}" if isinstance(value, bytes) else str(value)
