"""What differs between SQLite and PostgreSQL: connecting, locking and bulk work."""

from __future__ import annotations

import json
import os
import re
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from lineal.model.errors import LinealError, StoreUnavailableError, missing_extra
from lineal.store.pools import pool_for

# A file that lies in a folder while a move or a restore commits its parts.
UNFINISHED = "unfinished"
_BUSY_SECONDS = 60
_VALUES_AT_ONCE = 800
_LOCK_POLL_SECONDS = 0.002
# PostgreSQL's classes of errors that the data causes, and that trying again would not cure.
_DATA_ERRORS = ("22", "23", "54")
_MAKE_ROOM = "Make room on its disk."
_RESTORE = "If it is damaged, restore a backup into a new folder."
# By PostgreSQL's SQLSTATE, or SQLite's name for the error.
_NEXT_STEPS = {
    "22P05": "Move the store to a database with ENCODING 'UTF8'.",
    "25006": "Give a database that takes writes, not a standby.",
    "42501": "Its role needs CREATE on the database, and the use of all its lineal_ schemas.",
    "53100": _MAKE_ROOM,
    "SQLITE_FULL": _MAKE_ROOM,
    "SQLITE_CORRUPT": _RESTORE,
    "SQLITE_NOTADB": _RESTORE,
}
# A URL without its two slashes or its scheme, or libpq's keywords.
_MEANT_AS_ADDRESS = re.compile(
    r"(postgres(ql)?(\+\w+)?|https?)(:|//)|[^/]*(:\d+(/|$)|:[^/]*@)|(host|dbname|user|service)="
)
_AT_IN_PASSWORD = re.compile(r"://[^:/]*:[^@]*@[^=]*@")
_compiled: sa.util.LRUCache[Any, Any] = sa.util.LRUCache(1000)


class Backend(ABC):
    """One space of one store."""

    engine: sa.Engine
    # For messages: it holds no password.
    location: str
    # Likewise, of the whole store.
    place: str
    # It changes once `exists` or `writing` has found another database in this one's place.
    identity: object = object()
    _usual_step: str

    @abstractmethod
    def exists(self) -> bool:
        """False if it is plain, without connecting, that nothing was ever written."""

    @abstractmethod
    def reading(self) -> AbstractContextManager[sa.Connection]:
        """A connection that sees one state of the space throughout."""

    @abstractmethod
    def writing(self, on_wait: Callable[[], None]) -> AbstractContextManager[sa.Connection]:
        """The space's only writer, in a transaction that the caller commits."""

    @abstractmethod
    def turn(self, work: str, on_wait: Callable[[], None]) -> AbstractContextManager[object]:
        """A lock on some work in the space, which ends with its holder. It holds up no writer."""

    @abstractmethod
    def clock(self, connection: sa.Connection) -> int | None:
        """The database's time in microseconds, if it may be on another machine."""

    @abstractmethod
    def close(self) -> None:
        """It can still be used afterwards."""

    @abstractmethod
    def insert(
        self, connection: sa.Connection, table: str, fields: Sequence[str], rows: Sequence[Any]
    ) -> None:
        """Straight through the driver: building a dict for each row would double the cost."""

    @abstractmethod
    def pairs(self, pairs: Sequence[tuple[int, str]]) -> sa.Select[Any, Any]:
        """The pairs as a query, which IN can look up in an index with one parameter."""

    @abstractmethod
    def numbers(self, numbers: Collection[int]) -> sa.Select[Any]:
        """Likewise for any count of numbers."""

    @abstractmethod
    def siblings(self) -> list[str]:
        """The names of the store's spaces and shared parts."""

    @abstractmethod
    def has_sibling(self, connection: sa.Connection, name: str) -> bool:
        """Cheap enough to ask with every question."""

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except (sa.exc.DBAPIError, sa.exc.TimeoutError, PermissionError) as error:
            cause = getattr(error, "orig", error)
            state = getattr(cause, "sqlstate", None) or getattr(cause, "sqlite_errorname", "")
            reason = " ".join(str(cause).split())[:300].rstrip(".")
            if state.startswith(_DATA_ERRORS) or isinstance(error, sa.exc.DataError):
                step = _NEXT_STEPS.get(state, "Look for a very long name, or a NUL character.")
                message = f"The store cannot take this data: {reason}."
                raise LinealError(message, f"Nothing was changed. {step}") from error
            step = _NEXT_STEPS.get(state, self._usual_step)
            message = f"The store {self.location} cannot be used: {reason}."
            raise StoreUnavailableError(message, f"Nothing was changed. {step}") from error
        except UnicodeEncodeError as error:
            message = "A name or a text is not valid UTF-8."
            raise LinealError(message, "Convert it, or check the terminal's encoding.") from error


def backend_for(location: str, name: str) -> Backend:
    scheme, is_url, _ = location.partition("://")
    if not is_url:
        if _MEANT_AS_ADDRESS.match(location) and not Path(location).is_dir():
            hint = "Begin it with postgresql:// or http://, or with ./ if it is a folder."
            raise LinealError("The store's name looks like an address, but is no URL.", hint)
        return Sqlite(Path(location).expanduser(), name)
    if scheme.partition("+")[0] in ("postgresql", "postgres"):
        return Postgres(location, name)
    hint = "Give a folder, a postgresql:// URL, or a Lineal server's http(s):// URL."
    raise LinealError(f"A store cannot be a {scheme}:// URL.", hint)


def _sqlite_engine(file: Path) -> sa.Engine:
    """All share their compiled statements, which cost a small request more than running them."""
    url = sa.URL.create("sqlite", database=str(file))
    options = {"timeout": _BUSY_SECONDS}
    pool = sa.create_engine(url, connect_args=options, isolation_level="AUTOCOMMIT").pool
    return sa.Engine(pool, _sqlite_dialect(), url, execution_options={"compiled_cache": _compiled})


@cache
def _sqlite_dialect() -> sa.Dialect:
    """A compiled statement serves only the dialect that made it."""
    with sa.create_engine("sqlite://", isolation_level="AUTOCOMMIT").connect() as connection:
        return connection.dialect


class Sqlite(Backend):
    _usual_step = "Check its path, its permissions and its disk."

    def __init__(self, folder: Path, space: str, is_mending: bool = False) -> None:
        self._file = folder / f"{space}.db"
        self._file_id: object = None
        self._is_mending = is_mending
        self.location, self.place = str(self._file), str(folder)
        self.engine = _sqlite_engine(self._file)

    def exists(self) -> bool:
        """Drops connections to a deleted or replaced file, which would go on working unseen."""
        try:
            found = self._file.stat()
            file_id: object = found.st_dev, found.st_ino
        except (FileNotFoundError, NotADirectoryError):
            file_id = None
        if file_id is None or file_id != self._file_id:
            self._check_finished()
            self.engine.dispose()
            self._file_id, self.identity = file_id, object()
        return file_id is not None

    def _check_finished(self) -> None:
        if not self._is_mending and self._file.with_name(UNFINISHED).exists():
            message = f"A move or a restore into {self.place} has not finished."
            raise StoreUnavailableError(message, "Try again. If it was cut short, run it again.")

    def siblings(self) -> list[str]:
        """Not by `glob`, to which a folder that may not be read is empty."""
        folder = self._file.parent
        return [f.stem for f in folder.iterdir() if f.suffix == ".db"] if folder.is_dir() else []

    def has_sibling(self, connection: sa.Connection, name: str) -> bool:
        return self._file.with_stem(name).exists()

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        is_closed = not self._file.with_suffix(".db-wal").exists()
        is_frozen = is_closed and not os.access(self._file.parent, os.W_OK)
        with self._frozen() if is_frozen else self.engine.connect() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def _frozen(self) -> Iterator[sa.Connection]:
        """In a read-only folder SQLite cannot make the files by which it takes locks."""
        options = {"uri": "true", "immutable": "1"}
        url = sa.URL.create("sqlite", database=self._file.absolute().as_uri(), query=options)
        engine = sa.create_engine(url, isolation_level="AUTOCOMMIT", poolclass=sa.NullPool)
        before = self._file.stat().st_mtime_ns
        with engine.connect() as connection:
            yield connection
        if self._file.stat().st_mtime_ns != before:
            message = f"The store {self.location} was changed while it was being read."
            raise StoreUnavailableError(message, "Try again.")

    @contextmanager
    def writing(self, on_wait: Callable[[], None]) -> Iterator[sa.Connection]:
        with self._locked(".lock", on_wait), self.engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA page_size = 16384")
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            connection.exec_driver_sql("PRAGMA cache_size = -32000")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def turn(self, work: str, on_wait: Callable[[], None]) -> AbstractContextManager[object]:
        return self._locked(f".{work}.lock", on_wait)

    def clock(self, connection: sa.Connection) -> None:
        return None

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _locked(self, suffix: str, on_wait: Callable[[], None]) -> Iterator[None]:
        from filelock import FileLock, Timeout

        if not self.exists():
            self._make_folder()
        lock = FileLock(self._file.with_suffix(suffix))
        try:
            lock.acquire(blocking=False)
        except Timeout:
            on_wait()
            lock.acquire(poll_interval=_LOCK_POLL_SECONDS)
        except OSError as error:
            message = f"The store {self.location} cannot be written: {error.strerror}."
            hint = "Nothing was changed. Check the folder's permissions and its disk."
            raise StoreUnavailableError(message, hint) from None
        try:
            yield
        finally:
            lock.release()

    def _make_folder(self) -> None:
        folder = self._file.parent
        try:
            if not folder.is_dir():
                folder.mkdir(parents=True, exist_ok=True)
                (folder / ".gitignore").write_text("*\n")
        except OSError as error:
            message = f"Cannot make the store's folder {folder}: {error.strerror}."
            raise LinealError(message, "Give a folder that can be written.") from None

    def insert(
        self, connection: sa.Connection, table: str, fields: Sequence[str], rows: Sequence[Any]
    ) -> None:
        """Several rows to a statement, since running one costs as much as writing a row."""
        start = f"INSERT INTO {table} ({', '.join(fields)}) VALUES "
        marks = f"({', '.join('?' * len(fields))})"
        size = _VALUES_AT_ONCE // len(fields)
        whole = len(rows) - len(rows) % size
        groups = [tuple(chain.from_iterable(rows[at : at + size])) for at in range(0, whole, size)]
        for count, values in ((size, groups), (1, list(map(tuple, rows[whole:])))):
            if values:
                connection.exec_driver_sql(start + ", ".join([marks] * count), values)

    def pairs(self, pairs: Sequence[tuple[int, str]]) -> sa.Select[Any, Any]:
        each = sa.func.json_each(json.dumps(pairs)).table_valued("value")
        return sa.select(*(sa.func.json_extract(each.c.value, f"$[{index}]") for index in (0, 1)))

    def numbers(self, numbers: Collection[int]) -> sa.Select[Any]:
        return sa.select(sa.func.json_each(json.dumps(list(numbers))).table_valued("value").c.value)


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
