"""Holds several parts of a store open at once."""

import shutil
from abc import ABC, abstractmethod
from collections.abc import Collection
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import sqlalchemy as sa

from lineal.model.errors import StoreUnavailableError
from lineal.store.backends.base import Backend
from lineal.store.backends.choosing import backend_for
from lineal.store.backends.postgres import Postgres
from lineal.store.backends.sqlite import UNFINISHED, Sqlite
from lineal.store.store import is_space_name
from lineal.store.versions import VERSION_TABLE, stored_version

# For each page's heading in the log, and the log's index.
_LOG_OVERHEAD = 1.02


class Session(ABC):
    def __init__(self, location: str, writes: bool) -> None:
        self._location = location
        self._writes = writes
        self._held = ExitStack()
        self.backend = backend_for(location, "default")
        self.backend.location = self.backend.place
        self._held.callback(self.backend.close)

    def close(self) -> None:
        """A connection that is lost has rolled back already."""
        with suppress(sa.exc.DBAPIError):
            self._held.close()

    def names(self) -> list[str]:
        return sorted(n for n in self._siblings() if is_space_name(n.removeprefix("_")))

    def format_of(self, part: str) -> str | None:
        """None for what is only a lock, or someone else's."""
        return stored_version(self.enter(part))

    def tables_of(self, part: str) -> list[str]:
        return [n for n in sa.inspect(self.enter(part)).get_table_names() if n != VERSION_TABLE]

    def has_rows(self, part: str) -> bool:
        asked = [sa.select(sa.exists().select_from(sa.table(t))) for t in self.tables_of(part)]
        return any(map(self.enter(part).scalar, asked))

    @property
    def is_unfinished(self) -> bool:
        return False

    @abstractmethod
    def _siblings(self) -> list[str]: ...

    @abstractmethod
    def enter(self, part: str) -> sa.Connection:
        """Good until another part is entered. The first call fixes its state, or takes its lock."""

    @abstractmethod
    def commit(self, dropping: Collection[str] = ()) -> None:
        """Of every part, or else of none that can be opened."""


def session(location: str, writes: bool = False) -> closing[Session]:
    return closing((_Schemas if "://" in location else _Files)(location, writes))


class _Files(Session):
    def __init__(self, location: str, writes: bool) -> None:
        super().__init__(location, writes)
        self._folder = Path(location).expanduser()
        self._connections: dict[str, sa.Connection] = {}
        self._unmade: set[str] = set()

    @property
    def is_unfinished(self) -> bool:
        return (self._folder / UNFINISHED).exists()

    def _siblings(self) -> list[str]:
        return self.backend.siblings()

    def enter(self, part: str) -> sa.Connection:
        if part not in self._connections:
            self._connections[part] = self._opened(part)
        return self._connections[part]

    def _opened(self, part: str) -> sa.Connection:
        backend: Backend = Sqlite(self._folder, part, is_mending=self._writes)
        self._held.callback(backend.close)
        backend.exists()
        opening = backend.writing(lambda: None) if self._writes else backend.reading()
        connection = self._held.enter_context(opening)
        # A transaction sees the state of its first read.
        if stored_version(connection) is None and self._writes:
            self._unmade.add(part)
            self._held.callback(self._remove_if_unmade, part)
        return connection

    def _remove_if_unmade(self, part: str) -> None:
        if part in self._unmade:
            self._remove(part)

    def _remove(self, part: str) -> None:
        self._connections[part].invalidate()
        for ending in ("db", "db-wal", "db-shm"):
            (self._folder / f"{part}.{ending}").unlink(missing_ok=True)

    def commit(self, dropping: Collection[str] = ()) -> None:
        """Files commit one by one, so a mark keeps the store shut until the last has."""
        mark = self._folder / UNFINISHED
        for connection in self._connections.values():
            connection.exec_driver_sql("PRAGMA wal_autocheckpoint = 0")
        self._check_room()
        mark.touch()
        self._unmade.clear()
        try:
            for connection in reversed(self._connections.values()):
                connection.commit()
        except sa.exc.DBAPIError as error:
            message = f"Only a part of {self._folder} could be written: {error.orig}."
            hint = "The store stays shut. Check its disk, and run this again."
            raise StoreUnavailableError(message, hint) from error
        for part in dropping:
            self._remove(part)
        mark.unlink()

    def _check_room(self) -> None:
        """Until the first file commits, all can be taken back."""
        needed = _LOG_OVERHEAD * sum(map(_most_unwritten, self._connections.values()))
        if needed > shutil.disk_usage(self._folder).free:
            message = f"The disk of the store {self._folder} is full."
            raise StoreUnavailableError(message, "Nothing was changed. Make room on it.")


def _most_unwritten(connection: sa.Connection) -> int:
    """The bytes that a commit may still have to write are those in SQLite's cache."""
    pages, page_size, minus_kilobytes = (
        int(connection.exec_driver_sql(f"PRAGMA {name}").scalar_one())
        for name in ("page_count", "page_size", "cache_size")
    )
    return min(pages * page_size, -minus_kilobytes * 1024)


class _Schemas(Session):
    """One transaction spans them all."""

    def __init__(self, location: str, writes: bool) -> None:
        super().__init__(location, writes)
        self._connection: sa.Connection | None = None

    def _connected(self) -> sa.Connection:
        if self._connection is None:
            self._connection = self._held.enter_context(self.backend.engine.connect())
            if not self._writes:
                self._connection.execution_options(isolation_level="REPEATABLE READ")
            for limit in ("statement_timeout", "idle_in_transaction_session_timeout"):
                self._connection.exec_driver_sql(f"SET LOCAL {limit} = 0")
            if not self._writes:
                self._connection.exec_driver_sql("SAVEPOINT unlocked")
        return self._connection

    def _siblings(self) -> list[str]:
        schemas = sa.inspect(self._connected()).get_schema_names()
        return [name.removeprefix("lineal_") for name in schemas if name.startswith("lineal_")]

    def enter(self, part: str) -> sa.Connection:
        connection, own = self._connected(), Postgres(self._location, part)
        if self._writes:
            own.lock(connection, lambda: None)
        else:
            # It keeps the snapshot. The locks on many spaces' tables would fill the server's room.
            connection.exec_driver_sql("ROLLBACK TO unlocked")
        own.enter(connection)
        return connection

    def commit(self, dropping: Collection[str] = ()) -> None:
        for part in dropping:
            self._connected().execute(sa.schema.DropSchema(f"lineal_{part}", cascade=True))
        self._connected().commit()
