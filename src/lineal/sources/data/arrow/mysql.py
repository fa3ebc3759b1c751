"""The rows of MySQL and MariaDB come through an unbuffered cursor, as text."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from lineal.sources.data.arrow.mysql_types import column_of, measures_of
from lineal.sources.data.arrow.table import Column, Pages, Table, Tests, paged, select
from lineal.sources.data.arrow.watch import Watch
from lineal.sources.data.live import DataPlace, name_in
from lineal.sources.data.locating import Locator
from lineal.sources.data.server_sessions import mysql_query
from lineal.sources.databases.metastore.backends import without_own_options
from lineal.sources.databases.mysql.connection import connected
from lineal.sources.databases.shared.own_queries import marked

# A server's own settings could change what a test means, or cut the rows short.
_SETTINGS = """SET sql_mode = '', sql_auto_is_null = 0, sql_select_limit = 18446744073709551615,
    net_write_timeout = {:.0f}"""


def table_at(place: DataPlace, locator: Locator) -> Table:
    return _MySql(place, locator)


class _MySql(Table):
    def __init__(self, place: DataPlace, locator: Locator) -> None:
        self._address = without_own_options(locator.server(place).address)
        self._relation = name_in("mysql", *place.parts)

    def columns(self, watch: Watch) -> list[Column]:
        with self._cursor(watch) as cursor:
            cursor.execute(marked(f"SHOW COLUMNS FROM {self._relation}"))
            rows = cursor.fetchall()
        # Some versions type the columns of their catalogs as binary.
        return [column_of(n, t.decode() if isinstance(t, bytes) else t) for n, t, *_ in rows]

    def measured(self, guesses: list[Column], watch: Watch) -> list[Column]:
        listed = ", ".join(map(measures_of, guesses))
        with self._cursor(watch) as cursor:
            cursor.execute(marked(f"SELECT {listed} FROM {self._relation}"))
            found = [int(each or 0) for each in cursor.fetchall()[0]]
        return [column_of(c.name, c.declared, found[2 * n :][:2]) for n, c in enumerate(guesses)]

    def pages(self, columns: list[Column], tests: Tests, watch: Watch) -> Pages:
        sql, values = select(self._relation, columns, tests, "%s")
        watch.sent(sql, values)
        with self._cursor(watch) as cursor:
            cursor.execute(marked(sql), values)
            yield from paged(cursor.fetchmany)

    @contextmanager
    def _cursor(self, watch: Watch) -> Iterator[Any]:
        """The connection is closed first, or the cursor would read the rows that are left."""
        with connected(self._address) as database, database.explained():
            connection = database.connection
            connection.set_character_set("utf8mb4")
            mysql_query(database, watch.seconds + 1)(_SETTINGS.format(watch.seconds + 60))
            connection.decoders = {}
            cursor = connection.cursor()
            with watch.interruptible(partial(self._kill, connection.thread_id())):
                yield cursor

    def _kill(self, thread: int) -> None:
        with connected(self._address) as database:
            database.all(f"KILL {thread:d}")
