"""One bounded pool of connections for each process and PostgreSQL store, whatever its spaces."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any
from weakref import WeakSet

import sqlalchemy as sa

MOST_CONNECTIONS = 12
# The rest are for those who hold one and need a second, or all could wait for each other.
_MOST_QUEUED = 8
_WAIT_SECONDS = 30
# Both ends notice within a minute that the other's machine is gone, which frees its locks.
_KEEPALIVES = {"keepalives_idle": 15, "keepalives_interval": 5, "keepalives_count": 3}
_SILENCE = {"tcp_user_timeout": 60_000}
# By that name, a scan of this server's log leaves the store's own statements out.
_DEFAULTS = {"connect_timeout": 10, "application_name": "lineal", **_KEEPALIVES, **_SILENCE}


class Pool:
    def __init__(self, url: sa.URL) -> None:
        self.engine = sa.create_engine(
            url,
            connect_args={name: v for name, v in _DEFAULTS.items() if name not in url.query},
            pool_pre_ping=True,
            pool_size=MOST_CONNECTIONS,
            max_overflow=0,
            pool_timeout=_WAIT_SECONDS,
            pool_use_lifo=True,
        )
        sa.event.listen(self.engine, "connect", _set_up)
        self._users: WeakSet[object] = WeakSet()
        self._places = threading.Semaphore(_MOST_QUEUED)
        self._holders: set[int] = set()

    @contextmanager
    def connection(self, user: object, is_brief: bool = False) -> Iterator[sa.Connection]:
        """One that `is_brief` needs no second connection, and does not queue behind slow ones."""
        self._users.add(user)
        with self._place(is_brief), self.engine.connect() as connection:
            yield connection

    def leave(self, user: object) -> None:
        """The last to leave closes the connections."""
        self._users.discard(user)
        if not self._users:
            self.engine.dispose()

    @contextmanager
    def _place(self, is_brief: bool) -> Iterator[None]:
        thread = threading.get_ident()
        if is_brief or thread in self._holders:
            yield
            return
        if not self._places.acquire(timeout=_WAIT_SECONDS):
            raise sa.exc.TimeoutError(f"its connections have been busy for {_WAIT_SECONDS} s")
        self._holders.add(thread)
        try:
            yield
        finally:
            self._holders.discard(thread)
            self._places.release()


def pool_for(url: sa.URL) -> Pool:
    return _pool(url, os.getpid())


@cache
def _pool(url: sa.URL, _process: int) -> Pool:
    """A forked process must not use its parent's connections."""
    return Pool(url)


def _set_up(connection: Any, _: object) -> None:
    """By statements, since PgBouncer refuses these among a connection's options."""
    settings = {f"tcp_{name}": value for name, value in _KEEPALIVES.items()} | _SILENCE
    # On a large table it spends up to seconds compiling a query that reads fifty rows.
    settings |= {"jit": 0}
    connection.execute("; ".join(f"SET {name} = {value}" for name, value in settings.items()))
    connection.commit()
