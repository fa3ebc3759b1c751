"""Reads one state of a whole store, while others write to it."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

import sqlalchemy as sa

from lineal.model.errors import EmptySpaceError
from lineal.store.store import is_space_name
from lineal.store.whole.contents import Part, Rows, Table, described
from lineal.store.whole.layouts import AUDIT
from lineal.store.whole.sessions import Session, session

_ROWS_AT_ONCE = 1_000
# One of these can hold megabytes of events.
_PARCELS_AT_ONCE = 8


class StoreContents:
    def __init__(self, opened: Session) -> None:
        self._session = opened
        self.parts = [
            Part(name, format, [described(opened.enter(name), t) for t in opened.tables_of(name)])
            for name, format in _formats(opened).items()
            if format
        ]

    def batches(self, part: Part, table: Table) -> Iterator[Rows]:
        kinds = {field.kind for field in table.fields}
        size = _PARCELS_AT_ONCE if "bytes" in kinds else _ROWS_AT_ONCE
        query = sa.select(table.defined(sa.MetaData())).execution_options(yield_per=size)
        with self._session.backend.explained():
            for rows in self._session.enter(part.name).execute(query).partitions():
                yield [*map(_in_utc if "time" in kinds else tuple, rows)]


@contextmanager
def contents_of(location: str) -> Iterator[StoreContents]:
    with session(location) as opened:
        with opened.backend.explained():
            contents = StoreContents(opened)
        if not contents.parts:
            message = f"There is no store at {opened.backend.place}."
            raise EmptySpaceError(message, "Check --store.")
        yield contents


def _formats(opened: Session) -> dict[str, str | None]:
    """SQLite's files have no common snapshot, so their order matters.

    An event leaves the inbox after it is in its space, and a change is in the audit log before
    it is made. The list is taken anew at each step, since the one before may lead to a new part.
    """
    steps = (lambda n: n != AUDIT and not is_space_name(n), is_space_name, AUDIT.__eq__)
    return {name: opened.format_of(name) for step in steps for name in filter(step, opened.names())}


def _in_utc(row: sa.Row[*tuple[object, ...]]) -> tuple[object, ...]:
    """SQLite keeps times in UTC, without saying so."""
    return tuple(
        v.replace(tzinfo=v.tzinfo or UTC).astimezone(UTC) if isinstance(v, datetime) else v
        for v in row
    )
