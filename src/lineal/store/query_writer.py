"""Adds to query history. A statement that is there already is only completed, never counted."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from operator import itemgetter
from typing import Any

import sqlalchemy as sa

from lineal.model.queries import (
    CALLS,
    DURATION,
    LITERAL,
    MARK,
    OUTCOME,
    ROW_COUNT,
    ROW_FIELDS,
    SECOND,
    SHARED_BOOKMARK,
    Membership,
    Outcome,
    QueryBatch,
    QueryRow,
    Size,
)
from lineal.store import schema
from lineal.store.pruned import Pruned
from lineal.store.query_log import QueryLog
from lineal.store.rows import to_json
from lineal.store.tables import Tables, chunks

_Q = schema.queries.c
_LEARNT_LATER = {
    "outcome": OUTCOME,
    "calls": CALLS,
    "duration": DURATION,
    "row_count": ROW_COUNT,
    "literal": LITERAL,
}
_SUCCEEDED, _FAILED = int(Outcome.SUCCEEDED), int(Outcome.FAILED)
_UNWRITTEN_TALLIES = 100_000
_BULK = 100_000
(_BY_SHAPE,) = schema.queries.indexes


class QueryWriter(QueryLog):
    """Call `add` for the batches, then `finish`."""

    def __init__(self, tables: Tables) -> None:
        super().__init__(tables)
        self._changes: dict[tuple[int, int], list[int]] = {}
        self._newest: int | None = None
        self._inserted = 0
        self._has_index = True

    @cached_property
    def _count_before(self) -> int:
        return self._connection.scalar(sa.select(sa.func.sum(schema.tallies.c.queries))) or 0

    @cached_property
    def _newest_before(self) -> int:
        return self._connection.scalar(sa.select(sa.func.max(_Q.second))) or 0

    def add(self, source: str, batch: QueryBatch) -> int:
        """How many of its statements are new."""
        self._add_missing(schema.shapes, {n: (to_json(s),) for n, s in batch.shapes.items()})
        self._add_missing(schema.callers, {n: map(str, c) for n, c in batch.callers.items()})
        rows = self._without_known(Pruned(self._tables).without_queries(batch.rows))
        self._insert(rows)
        self._tally(rows, 1)
        if len(self._changes) > _UNWRITTEN_TALLIES:
            self._write_tallies()
        marks = schema.bookmarks
        for owner, name, body in batch.bookmarks_of(source):
            self._delete(marks.c.name, [name], marks.c.source == owner)
            self._tables.insert(marks, [(owner, name, body)])
        return sum(map(itemgetter(CALLS), rows))

    def _insert(self, rows: list[QueryRow]) -> None:
        self._inserted += len(rows)
        is_bulk = self._inserted > _BULK and self._inserted > self._count_before
        # Sorting once is far quicker. On PostgreSQL, dropping an index would lock readers out.
        if is_bulk and self._has_index and self._connection.dialect.name == "sqlite":
            _BY_SHAPE.drop(self._connection)
            self._has_index = False
        fields = ROW_FIELDS.split()
        # The driver takes longer over None than over any value.
        while rows and set(map(itemgetter(len(fields) - 1), rows)) == {None}:
            fields.pop()
        self._tables.insert(schema.queries, [*map(itemgetter(slice(len(fields))), rows)], fields)

    def _add_missing(self, table: sa.Table, rows: Mapping[int, Iterable[str]]) -> None:
        known = {row[0] for row in self._tables.select_in(sa.select(table.c.id), table.c.id, rows)}
        self._tables.insert(table, [(n, *row) for n, row in rows.items() if n not in known])

    def _without_known(self, rows: list[QueryRow]) -> list[QueryRow]:
        """A log that goes on from the last is compared with one second of what is stored."""
        newest = self._newest or self._newest_before
        seconds = set(map(itemgetter(SECOND), rows))
        self._newest = max(newest, *seconds, 0)
        overlap = [second for second in seconds if second <= newest]
        stored = self._tables.select_in(sa.select(schema.queries), _Q.second, overlap)
        known = {row[MARK]: row for row in stored}
        if known.keys().isdisjoint(map(itemgetter(MARK), rows)):
            return rows
        self._complete([(known[row[MARK]], row) for row in rows if row[MARK] in known])
        return [row for row in rows if row[MARK] not in known]

    def _complete(self, pairs: list[tuple[Sequence[Any], QueryRow]]) -> None:
        before, after = [], []
        for old, new in pairs:
            merged = [new[at] if value is None else value for at, value in enumerate(old)]
            merged[OUTCOME] = max(old[OUTCOME], new[OUTCOME])
            if new[CALLS] > old[CALLS]:
                merged[CALLS:] = new[CALLS:]
            if merged != list(old):
                before.append(old)
                after.append(merged)
        if after:
            self._tally(before, -1)
            self._tally(after, 1)
            same = (_Q.second == sa.bindparam("s")) & (_Q.mark == sa.bindparam("m"))
            values = [
                {"s": row[SECOND], "m": row[MARK]} | {n: row[i] for n, i in _LEARNT_LATER.items()}
                for row in after
            ]
            self._connection.execute(schema.queries.update().where(same), values)

    def _tally(self, rows: Iterable[Sequence[Any]], sign: int) -> None:
        changes = self._changes
        for _, _, at, shape, caller, outcome, calls, duration, _, _ in rows:
            own = changes.get((shape, caller))
            if own is None:
                own = changes[shape, caller] = [0, 0, 0, 0, at, at, 0]
            calls *= sign
            own[0] += calls
            if outcome == _SUCCEEDED:
                own[1] += calls
                if at > own[6] and sign > 0:
                    own[6] = at
            elif outcome == _FAILED:
                own[2] += calls
            if duration:
                own[3] += duration * sign
            if at > own[5]:
                own[5] = at
            elif at < own[4]:
                own[4] = at

    def finish(self) -> None:
        self._write_tallies()
        if not self._has_index:
            _BY_SHAPE.create(self._connection)
            self._has_index = True

    def _write_tallies(self) -> None:
        changes, self._changes = self._changes, {}
        shapes = {shape for shape, _ in changes}
        for shape, caller, *old in self.tallies(shapes):
            own = changes.get((shape, caller), [0, 0, 0, 0, *old[4:]])
            sums = [one + other for one, other in zip(old[:4], own[:4], strict=True)]
            changes[shape, caller] = [*sums, min(old[4], own[4]), *map(max, old[5:], own[5:])]
        self._delete(schema.tallies.c.shape_id, shapes)
        self._tables.insert(schema.tallies, [(*pair, *own) for pair, own in changes.items()])

    def remove(self, source: str) -> bool:
        """Whether the source had any queries."""
        for table in (schema.bookmarks, schema.sizes):
            self._delete(table.c.source, [source])
        own = [number for number, caller in self.callers().items() if caller.source == source]
        if not own:
            return False
        # Another source may have passed over the same statements.
        self._delete(schema.bookmarks.c.source, [SHARED_BOOKMARK])
        self._delete(_Q.caller_id, own)
        self._delete(schema.callers.c.id, own)
        self._delete(schema.tallies.c.caller_id, own)
        used = sa.select(schema.tallies.c.shape_id)
        self._connection.execute(schema.shapes.delete().where(schema.shapes.c.id.not_in(used)))
        return True

    def save_sizes(self, source: str, sizes: Collection[Size]) -> None:
        table = schema.sizes
        by_key = {size.dataset: size for size in sizes}
        for namespace in {key.namespace for key in by_key}:
            names = [key.name for key in by_key if key.namespace == namespace]
            self._delete(table.c.name, names, table.c.namespace == namespace)
        rows = [(key.name, key.namespace, source, *size[1:]) for key, size in by_key.items()]
        self._tables.insert(table, rows)

    def save_memberships(self, project: str, memberships: Collection[Membership]) -> None:
        self._delete(schema.memberships.c.project, [project])
        self._tables.insert(schema.memberships, [(project, *each) for each in set(memberships)])

    def _delete(self, column: sa.Column[Any], values: Collection[Any], *also: Any) -> None:
        for chunk in chunks(values):
            self._connection.execute(column.table.delete().where(column.in_(chunk), *also))
