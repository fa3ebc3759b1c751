"""A space as a schema in the store's database."""

from __future__ import annotations

import re
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa

from lineal.model.errors import LinealError, missing_extra
from lineal.store.backends.base import Backend
from lineal.store.backends.pools import pool_for

_AT_IN_PASSWORD = re.compile(r"://[^:/]*:[^@]*@[^=]*@")


class Postgres(Backend):
    _usual_step = "Check its URL, and that PostgreSQL is running."

    def __init__(self, url: str, space: str) -> None:
        # The rest of the password would be taken for the host, looked up and printed.
        if _AT_IN_PASSWORD.search(url):
            hint = "Write an @ in its password as %40, or give that in PGPASSWORD."
            raise LinealError("The store's URL cannot be read.", hint)
        try:
            parsed = sa.make_url(url).set(drivername="postgresql+psycopg")
        except (sa.exc.ArgumentError, ValueError):
            hint = "Write it as postgresql://user:password@host:port/database."
            raise LinealError("The store's URL cannot be read.", hint) from None
        self._schema = f"lineal_{space}"
        self.place = f"{parsed.host or 'localhost'}/{parsed.database or ''}"
        self.location = f"{self.place} ({self._schema})"
        self._is_shared, self._is_inbox = space.startswith("_"), space == "_inbox"
        try:
            # From a database in SQL_ASCII, texts would otherwise come as bytes.
            self._pool = pool_for(parsed.update_query_dict({"client_encoding": "utf8"}))
        except ImportError:
            raise missing_extra("A PostgreSQL store", "postgres") from None
        self.engine = self._pool.engine

    def close(self) -> None:
        self._pool.leave(self)

    def exists(self) -> bool:
        return True

    def siblings(self) -> list[str]:
        with self._pool.connection(self, is_brief=True) as connection:
            schemas = sa.inspect(connection).get_schema_names()
        return [name.removeprefix("lineal_") for name in schemas if name.startswith("lineal_")]

    def has_sibling(self, connection: sa.Connection, name: str) -> bool:
        return connection.dialect.has_schema(connection, f"lineal_{name}")

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        with self._pool.connection(self, is_brief=self._is_shared) as connection:
            self.enter(connection.execution_options(isolation_level="REPEATABLE READ"))
            yield connection

    @contextmanager
    def writing(self, on_wait: Callable[[], None]) -> Iterator[sa.Connection]:
        with self._pool.connection(self, is_brief=self._is_inbox) as connection:
            self.lock(connection, on_wait)
            self.enter(connection)
            yield connection

    @contextmanager
    def turn(self, work: str, on_wait: Callable[[], None]) -> Iterator[None]:
        with self._pool.connection(self) as connection:
            _hold(connection, f"{self._schema}.{work}", on_wait)
            yield

    def clock(self, connection: sa.Connection) -> int:
        query = "SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint"
        return int(connection.exec_driver_sql(query).scalar_one())

    def lock(self, connection: sa.Connection, on_wait: Callable[[], None]) -> None:
        """Makes the transaction the only writer of this schema, and makes the schema."""
        _hold(connection, self._schema, on_wait)
        if not connection.dialect.has_schema(connection, self._schema):
            connection.execute(sa.schema.CreateSchema(self._schema))

    def enter(self, connection: sa.Connection) -> None:
        """The lookup fails if the role may not use the schema, which would else seem empty."""
        schema = f'"{self._schema}"'
        connection.exec_driver_sql(
            f"SET LOCAL search_path = {schema}; SELECT to_regclass('{schema}.any')"
        )

    def insert(
        self, connection: sa.Connection, table: str, fields: Sequence[str], rows: Sequence[Any]
    ) -> None:
        import psycopg

        statement = f"COPY {table} ({', '.join(fields)}) FROM STDIN"
        driver: Any = connection.connection.driver_connection
        try:
            with driver.cursor() as cursor, cursor.copy(statement) as copy:
                for row in rows:
                    copy.write_row(row)
        except (KeyboardInterrupt, SystemExit):
            # In the middle of a COPY it could not roll back.
            connection.invalidate()
            raise
        except psycopg.Error as error:
            if driver.broken:
                connection.invalidate()
            kind = sa.exc.DataError if isinstance(error, psycopg.DataError) else sa.exc.DBAPIError
            raise kind(statement, None, error) from None

    def pairs(self, pairs: Sequence[tuple[int, str]]) -> sa.Select[Any, Any]:
        numbers = sa.cast([number for number, _ in pairs], sa.ARRAY(sa.Integer))
        texts = sa.cast([text for _, text in pairs], sa.ARRAY(sa.Text))
        return sa.select(sa.func.unnest(numbers), sa.func.unnest(texts))

    def numbers(self, numbers: Collection[int]) -> sa.Select[Any]:
        return sa.select(sa.func.unnest(sa.cast(list(numbers), sa.ARRAY(sa.BigInteger))))


def _hold(connection: sa.Connection, name: str, on_wait: Callable[[], None]) -> None:
    lock = zlib.crc32(name.encode())
    if not connection.scalar(sa.select(sa.func.pg_try_advisory_xact_lock(lock))):
        on_wait()
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(lock)))
