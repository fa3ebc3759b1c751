"""A part of the store that belongs to no space, and so never waits for a space's writer."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import sqlalchemy as sa

from lineal.model.errors import StoreUnavailableError
from lineal.store.backends.choosing import backend_for
from lineal.store.versions import created_or_checked


class Layout(NamedTuple):
    name: str
    tables: sa.MetaData
    head: str


class SharedPart:
    """Its name begins with `_`, as no space's can."""

    def __init__(self, location: str, name: str, tables: sa.MetaData, head: str) -> None:
        self._backend = backend_for(location, name)
        self.layout = Layout(name, tables, head)
        self._tables = tables
        self._head = head
        self._checked: object = None

    def close(self) -> None:
        self._backend.close()

    def create(self) -> None:
        with self._writing():
            pass

    def _upgrade(self, connection: sa.Connection) -> None:
        """A part that has had several formats brings an earlier one up to date."""
        raise NotImplementedError

    def _exists(self) -> bool:
        with self._explained():
            return self._backend.exists()

    @property
    def _is_ready(self) -> bool:
        return self._checked is self._backend.identity

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """A database can come back from an outage without its tables."""
        try:
            with self._backend.explained():
                yield
        except StoreUnavailableError:
            self._checked = None
            raise

    @contextmanager
    def _writing(self) -> Iterator[sa.Connection]:
        with self._explained(), self._backend.writing(lambda: None) as connection:
            if not self._is_ready:
                version = created_or_checked(connection, self._tables, self._head)
                if version != self._head:
                    self._upgrade(connection)
            yield connection
            connection.commit()
            self._checked = self._backend.identity

    @contextmanager
    def _reading(self) -> Iterator[sa.Connection]:
        if not (self._exists() and self._is_ready):
            self.create()
        with self._explained(), self._backend.reading() as connection:
            yield connection
