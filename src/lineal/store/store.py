"""Opens one space of a store, for reading or for writing."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from lineal.model.errors import EmptySpaceError, LinealError
from lineal.model.names import DEFAULT_SPACE
from lineal.store.backends.choosing import backend_for
from lineal.store.memory import Memory
from lineal.store.schema import HEAD, JOURNAL
from lineal.store.snapshot import Snapshot
from lineal.store.versions import bring_up_to_date, stored_version
from lineal.store.writer import Writer

if TYPE_CHECKING:
    from lineal.store.journal import Journal

_SPACE = re.compile(r"[a-z0-9][a-z0-9_-]{0,49}")


class Store:
    def __init__(self, location: str, space: str = DEFAULT_SPACE) -> None:
        check_space_name(space)
        self._backend = backend_for(location, space)
        self._memory = Memory()
        self._place = location, space

    def close(self) -> None:
        self._backend.close()
        if "journal" in vars(self):
            self.journal.close()

    @cached_property
    def journal(self) -> "Journal":
        from lineal.store.journal import Journal

        return Journal(*self._place)

    @contextmanager
    def read_all_known(self) -> Iterator[Snapshot]:
        """The graph as it is now, with the served queries that were waiting to be applied."""
        with self.read() as snapshot:
            has_journal = self._backend.has_sibling(snapshot.tables.connection, JOURNAL)
            if not (has_journal and self.journal.has_any()):
                yield snapshot
                return
        from lineal.store.ledger import Ledger

        Ledger(self).catch_up()
        with self.read() as snapshot:
            yield snapshot

    @contextmanager
    def read(self, revision: int | None = None) -> Iterator[Snapshot]:
        """The graph as it is now, or as it was at a revision."""
        with self._backend.explained():
            if not self._backend.exists():
                raise self._empty()
            with self._backend.reading() as connection:
                version = stored_version(connection)
                if version is None:
                    raise self._empty()
                if version == HEAD:
                    yield Snapshot(self._backend, connection, revision, self._recall)
                    return
        with self.write():
            pass
        with self.read(revision) as snapshot:
            yield snapshot

    @contextmanager
    def write(self, on_wait: Callable[[], None] = lambda: None) -> Iterator[Writer]:
        """One transaction, committed only if the block ends well."""
        with self._backend.explained(), self._backend.writing(on_wait) as connection:
            bring_up_to_date(connection)
            yield Writer(self._backend, connection)
            connection.commit()

    @contextmanager
    def turn(self, work: str, on_wait: Callable[[], None]) -> Iterator[None]:
        """Of all who use the space, one at a time does this work. Writers go on meanwhile."""
        with self._backend.explained(), self._backend.turn(work, on_wait):
            yield

    def create(self) -> None:
        """Makes the space if it is new, and migrates it if it is old. Else it takes no lock."""
        try:
            with self.read():
                return
        except EmptySpaceError:
            with self.write():
                return

    def spaces(self) -> list[str]:
        """All that the store holds, beside this one."""
        with self._backend.explained():
            return sorted(filter(is_space_name, self._backend.siblings()))

    def _recall(self, state: object) -> Memory:
        memory = self._memory
        if memory.of != state or memory.is_full:
            memory = self._memory = Memory(state)
        return memory

    def _empty(self) -> LinealError:
        message = f"Nothing has been scanned into {self._backend.location}."
        return EmptySpaceError(message, "Run `lineal scan PATH`, or check --store and --space.")


def is_space_name(name: str) -> bool:
    return _SPACE.fullmatch(name) is not None


def check_space_name(name: str) -> None:
    if not is_space_name(name):
        hint = "Use up to 50 lower-case letters, digits, - and _."
        raise LinealError(f"{name!r} cannot name a space.", hint)
