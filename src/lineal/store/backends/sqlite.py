"""A space as a file in the store's folder."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from lineal.model.errors import LinealError, StoreUnavailableError
from lineal.store.backends.base import Backend

# A file that lies in a folder while a move or a restore commits its parts.
UNFINISHED = "unfinished"
_BUSY_SECONDS = 60
_VALUES_AT_ONCE = 800
_LOCK_POLL_SECONDS = 0.002
_compiled: sa.util.LRUCache[Any, Any] = sa.util.LRUCache(1000)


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
