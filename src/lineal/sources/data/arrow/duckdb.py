"""A DuckDB file is attached, read-only, for as long as one stream lasts."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import pyarrow

from lineal.model.needs import Filter
from lineal.sources.data.arrow.table import Column, Pages, Table, Tests, select
from lineal.sources.data.arrow.watch import Watch
from lineal.sources.data.file_sessions import attached
from lineal.sources.data.live import DataPlace, name_in
from lineal.sources.data.locating import Locator

_BATCH_ROWS = 2**14
_EXISTS = """SELECT 1 FROM information_schema.tables
    WHERE table_catalog = current_database() AND table_schema = ? AND table_name = ?"""


def table_at(place: DataPlace, locator: Locator) -> Table:
    return _DuckDb(place, locator)


class _DuckDb(Table):
    def __init__(self, place: DataPlace, locator: Locator) -> None:
        self._file, self._parts = locator.database_file(place), place.parts
        self._relation = name_in("duckdb", *place.parts)
        self._folders = locator.around(self._file)

    def columns(self, watch: Watch) -> list[Column]:
        with self._connected(watch) as connection:
            # DuckDB would take a name that it lacks for the path of a file.
            if not connection.execute(_EXISTS, self._parts[-2:]).fetchall():
                return []
            empty = connection.sql(f"FROM {self._relation} LIMIT 0").to_arrow_table()
        return [_column(field) for field in empty.schema]

    def pages(self, columns: list[Column], tests: Tests, watch: Watch) -> Pages:
        watch.sent(*select(self._relation, columns, tests, "?"))
        # With parameters DuckDB would hold the whole result. With variables it streams.
        sql, values = select(self._relation, columns, tests, "getvariable('p{}')")
        with self._connected(watch) as connection:
            for number, value in enumerate(values):
                connection.execute(f"SET VARIABLE p{number} = ?", [value]).fetchall()
            with connection.sql(sql).to_arrow_reader(_BATCH_ROWS) as batches:
                yield from (batch.columns for batch in batches)

    @contextmanager
    def _connected(self, watch: Watch) -> Iterator[Any]:
        with (
            attached(self._file, self._parts[0], self._folders) as database,
            database.explained(),
            watch.interruptible(database.connection.interrupt),
        ):
            yield database.connection


def _column(field: pyarrow.Field) -> Column:
    sql, kind = name_in("duckdb", field.name), field.type
    if pyarrow.types.is_dictionary(kind):
        sql, kind = f"{sql}::VARCHAR", pyarrow.string()
    return Column(field.name, kind, sql, lambda array: array.cast(kind), partial(_operand, sql))


def _operand(sql: str, test: Filter) -> str:
    """The column's collation does not travel with its values."""
    is_ordered = test.operator != "IN" and any(isinstance(each, str) for each in test.values)
    return f'{sql} COLLATE "C"' if is_ordered else sql
