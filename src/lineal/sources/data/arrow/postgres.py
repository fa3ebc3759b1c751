"""PostgreSQL's rows come by COPY, as CSV that Arrow parses."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow
from pyarrow import csv

from lineal.connections.databases import Database
from lineal.sources.data.arrow.postgres_types import Declared, column_of, measures_of
from lineal.sources.data.arrow.table import PAGE_BYTES, Column, Page, Pages, Table, Tests, select
from lineal.sources.data.arrow.watch import Watch
from lineal.sources.data.live import DataPlace, name_in
from lineal.sources.data.locating import Locator
from lineal.sources.databases.metastore.backends import without_own_options
from lineal.sources.databases.postgres.connection import connected

# Whatever the server, database or role has set, values are written in one way.
_SETTINGS = """SET TimeZone = 'UTC'; SET DateStyle = 'ISO'; SET IntervalStyle = 'iso_8601';
    SET extra_float_digits = 3; SET bytea_output = 'hex'; SET standard_conforming_strings = on;
    SET statement_timeout = {:.0f}"""
# Each step takes off a domain, or the array.
_COLUMNS = """WITH RECURSIVE step AS (
      SELECT attnum, attname, atttypid AS id, atttypmod AS modifier, false AS is_array, 0 AS depth
      FROM pg_attribute WHERE attrelid = to_regclass(%s) AND attnum > 0 AND NOT attisdropped
      UNION ALL
      SELECT attnum, attname, CASE typtype WHEN 'd' THEN typbasetype ELSE typelem END,
        greatest(modifier, typtypmod), is_array OR typtype <> 'd', depth + 1
      FROM step JOIN pg_type t ON t.oid = id
      WHERE typtype = 'd' OR (typinput = 'array_in'::regproc AND NOT is_array))
    SELECT DISTINCT ON (attnum) attname, modifier, is_array,
      CASE WHEN typnamespace = 'pg_catalog'::regnamespace THEN typname ELSE '' END AS type,
      current_setting('server_encoding') = 'UTF8' AS is_utf8
    FROM step JOIN pg_type t ON t.oid = id ORDER BY attnum, depth DESC"""
_PARSING = csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False)


def table_at(place: DataPlace, locator: Locator) -> Table:
    return _Postgres(place, locator)


class _Postgres(Table):
    def __init__(self, place: DataPlace, locator: Locator) -> None:
        self._address = without_own_options(locator.server(place).address)
        self._database, self._relation = place.parts[0], name_in("postgres", *place.parts[-2:])

    def columns(self, watch: Watch) -> list[Column]:
        with self._connected(watch) as database:
            rows = database.all(_COLUMNS, [self._relation])
        return [column_of(row.pop("attname"), Declared(**row)) for row in rows]

    def measured(self, guesses: list[Column], watch: Watch) -> list[Column]:
        listed = ", ".join(map(measures_of, guesses))
        with self._connected(watch) as database:
            found = database.connection.execute(f"SELECT {listed} FROM {self._relation}").fetchone()
        return [column_of(c.name, c.declared, own) for c, own in zip(guesses, found, strict=True)]

    def pages(self, columns: list[Column], tests: Tests, watch: Watch) -> Pages:
        from psycopg import ClientCursor

        sql, values = select(self._relation, columns, tests, "%s")
        watch.sent(sql, values)
        with self._connected(watch) as database:
            # COPY takes no parameters on the server, so the driver binds them.
            cursor = ClientCursor(database.connection)
            with cursor.copy(
                cursor.mogrify(f"COPY ({sql}) TO STDOUT (FORMAT csv)", values)
            ) as rows:
                yield from _parsed(rows, len(columns))

    @contextmanager
    def _connected(self, watch: Watch) -> Iterator[Database]:
        with connected(self._address, self._database) as database, database.explained():

            def cancel() -> None:
                with database.explained():
                    database.connection.cancel_safe(timeout=5)

            database.all(_SETTINGS.format(min(watch.seconds * 1000 + 1000, 2**31 - 1)))
            with watch.interruptible(cancel):
                yield database


def _parsed(rows: Iterable[Any], width: int) -> Iterator[Page]:
    # The header keeps Arrow from taking the start of a value for a byte-order mark.
    names = [f"c{n}" for n in range(width)]
    block = bytearray(header := f"{','.join(names)}\n".encode())
    for row in rows:
        block += row
        if len(block) > PAGE_BYTES:
            yield _columns(block, names)
            block = bytearray(header)
    if block != header:
        yield _columns(block, names)


def _columns(block: bytearray, names: list[str]) -> Page:
    reading = csv.ReadOptions(use_threads=False, block_size=len(block) + 1)
    converting = csv.ConvertOptions(
        column_types=dict.fromkeys(names, pyarrow.string()),
        null_values=[""],
        strings_can_be_null=True,
        quoted_strings_can_be_null=False,
    )
    table = csv.read_csv(pyarrow.BufferReader(block), reading, _PARSING, converting)
    return [column.combine_chunks() for column in table.columns]
