"""What the store asks of a database, and how its failures are explained."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import sqlalchemy as sa

from lineal.model.errors import LinealError, StoreUnavailableError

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
