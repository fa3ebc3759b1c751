"""Reads versioned tables at one revision, and replaces their rows by owner."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, TypeVar

import sqlalchemy as sa

from lineal.store import search_index
from lineal.store.backends.base import Backend
from lineal.store.rows import Row
from lineal.store.schema import Versioned

CHUNK = 2_000
_PAST_STATEMENTS = 32
_WORTH_COUNTING = 1_000
_COUNTED = sa.text("SELECT reltuples FROM pg_class WHERE oid = to_regclass(:name)")

_Item = TypeVar("_Item")


def chunks(items: Collection[_Item]) -> Iterator[list[_Item]]:
    listed = list(items)
    return (listed[start : start + CHUNK] for start in range(0, len(listed), CHUNK))


def _rows_at(table: Versioned, revision: int | None) -> sa.FromClause:
    return table.live if revision is None else _past_rows(table, revision)


# Building a statement costs several times as much as running a small one. One of a past revision
# holds about 50 KB, and a monitor reads each revision only for a while.
@lru_cache(maxsize=_PAST_STATEMENTS)
def _past_rows(table: Versioned, revision: int) -> sa.FromClause:
    live, past = table.live, table.history
    held = (past.c.since <= revision) & (past.c.until > revision)
    return sa.union_all(
        sa.select(*live.c[*table.fields]).where(live.c.since <= revision),
        sa.select(*past.c[*table.fields]).where(held),
    ).subquery()


def _reading(table: Versioned, revision: int | None, by: str = "") -> sa.Select[*tuple[Any, ...]]:
    return (_live_statement if revision is None else _past_statement)(table, revision, by)


def _statement(table: Versioned, revision: int | None, by: str) -> sa.Select[*tuple[Any, ...]]:
    source = _rows_at(table, revision)
    query = sa.select(*source.c[*table.fields])
    return query.where(_is_wanted(source.c[by])) if by else query


_live_statement = cache(_statement)
_past_statement = lru_cache(maxsize=_PAST_STATEMENTS)(_statement)


def _is_wanted(column: sa.ColumnElement[Any]) -> sa.ColumnElement[bool]:
    """Given the list itself, `in_` would inspect each of its members."""
    return column.in_(sa.bindparam("wanted", expanding=True))


class Tables:
    def __init__(
        self, backend: Backend, connection: sa.Connection, revision: int | None = None
    ) -> None:
        self.backend = backend
        self.connection = connection
        self._revision = revision
        self._inserted: Counter[str] = Counter()

    def at_revision(self, table: Versioned) -> sa.FromClause:
        return _rows_at(table, self._revision)

    def all(self, table: Versioned) -> Sequence[Sequence[Any]]:
        return self.connection.execute(_reading(table, self._revision)).all()

    def where_in(
        self, table: Versioned, field: str, values: Collection[Any]
    ) -> list[Sequence[Any]]:
        return self._looked_up(_reading(table, self._revision, field), values) if values else []

    def select_in(
        self,
        query: sa.Select[*tuple[Any, ...]],
        column: sa.ColumnElement[Any],
        values: Collection[Any] | None,
    ) -> list[Sequence[Any]]:
        """None is every row."""
        if values is None:
            return list(self.connection.execute(query).all())
        return self._looked_up(query.where(_is_wanted(column)), values) if values else []

    def _looked_up(
        self, lookup: sa.Select[*tuple[Any, ...]], values: Collection[Any]
    ) -> list[Sequence[Any]]:
        execute = self.connection.execute
        return [row for chunk in chunks(values) for row in execute(lookup, {"wanted": chunk}).all()]

    def where_pair_in(
        self, table: Versioned, fields: tuple[str, str], pairs: Collection[tuple[int, str]]
    ) -> list[Sequence[Any]]:
        source = self.at_revision(table)
        query, both = sa.select(*source.c[*table.fields]), sa.tuple_(*source.c[*fields])
        lookups = (query.where(both.in_(self.backend.pairs(chunk))) for chunk in chunks(pairs))
        return [row for lookup in lookups for row in self.connection.execute(lookup).all()]

    def replace(
        self,
        table: Versioned,
        by_owner: Mapping[int, Sequence[Row]],
        revision: int,
        new_after: int | None = None,
    ) -> list[Row]:
        """Writes only the difference, and returns the rows that came or went.

        Owners above `new_after` have no rows yet, so none are looked for.
        """
        live = table.live
        owners = [owner for owner in by_owner if new_after is None or owner <= new_after]
        wanted = dict.fromkeys(row for rows in by_owner.values() for row in rows)
        query = sa.select(live.c.id, *live.c[*table.fields], live.c.since)
        gone: dict[int, Row] = {}
        for stored in self.select_in(query, live.c[table.owner], owners):
            row = tuple(stored[1:-1])
            if row in wanted:
                del wanted[row]
            else:
                gone[stored[0]] = tuple(stored[1:])
        for chunk in chunks(gone):
            self.connection.execute(live.delete().where(live.c.id.in_(chunk)))
        self.insert(table.history, [(*row, revision) for row in gone.values()])
        self.insert(live, [(*row, revision) for row in wanted], [*table.fields, "since"])
        search_index.add(self.connection, table, wanted)
        return [*(row[:-1] for row in gone.values()), *wanted]

    def insert(
        self, table: sa.Table, rows: Sequence[Sequence[Any]], fields: Sequence[str] = ()
    ) -> None:
        if rows:
            self.backend.insert(self.connection, table.name, fields or table.c.keys(), rows)
            self._inserted[table.name] += len(rows)

    def analyse(self) -> None:
        """Until it has counted a table that has just filled, PostgreSQL reads all of it."""
        if self.connection.dialect.name != "postgresql":
            return
        for name, count in list(self._inserted.items()):
            if count >= _WORTH_COUNTING:
                del self._inserted[name]
                if count * 10 > self.connection.scalar(_COUNTED, {"name": name}):
                    self.connection.exec_driver_sql(f"ANALYZE {name}")
