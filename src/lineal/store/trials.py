"""Writes that are looked at and then taken back."""

from collections.abc import Iterator
from contextlib import contextmanager

from lineal.store.writer import Writer


@contextmanager
def trial(writer: Writer) -> Iterator[Writer]:
    """A writer of its own, since one remembers the ids that it has handed out."""
    tables = writer.snapshot().tables
    savepoint = tables.connection.begin_nested()
    try:
        yield Writer(tables.backend, tables.connection)
    finally:
        savepoint.rollback()
