"""Reads query history: statements, their shapes and callers, and the totals kept beside them."""

from collections.abc import Collection, Generator, Sequence
from typing import Any

import msgspec
import sqlalchemy as sa

from lineal.model.names import DatasetKey
from lineal.model.queries import Basis, Caller, Membership, Outcome, QueryShape, Size, Tally
from lineal.store import schema
from lineal.store.pruned import Pruned
from lineal.store.tables import Tables

_MICROSECONDS = 1_000_000
_shape_of = msgspec.json.Decoder(QueryShape).decode
_Q = schema.queries.c


def totals() -> sa.Select[*tuple[Any, ...]]:
    """Tallies, worked out from the statements themselves."""

    def of(outcome: Outcome, value: sa.ColumnElement[int]) -> sa.ColumnElement[int]:
        return sa.case((_Q.outcome == int(outcome), value), else_=0)

    sums = (_Q.calls, of(Outcome.SUCCEEDED, _Q.calls), of(Outcome.FAILED, _Q.calls))
    return sa.select(
        *(_Q.shape_id, _Q.caller_id),
        *(_sum(each) for each in (*sums, sa.func.coalesce(_Q.duration, 0))),
        *(sa.func.min(_Q.at), sa.func.max(_Q.at), sa.func.max(of(Outcome.SUCCEEDED, _Q.at))),
    ).group_by(_Q.shape_id, _Q.caller_id)


def _sum(value: sa.ColumnElement[int]) -> sa.ColumnElement[int]:
    """PostgreSQL would give a decimal."""
    return sa.cast(sa.func.sum(value), sa.BigInteger)


def within(since: int | None, until: int | None = None) -> list[sa.ColumnElement[bool]]:
    """Bounds on the second too, which is what the table is ordered by."""
    start = [] if since is None else [_Q.second >= since // _MICROSECONDS, _Q.at >= since]
    return start if until is None else [*start, _Q.second <= until // _MICROSECONDS, _Q.at <= until]


class QueryLog:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._connection = tables.connection
        self._until: int | None = None

    def shapes(self, ids: Collection[int] | None = None) -> dict[int, QueryShape]:
        rows = self._tables.select_in(sa.select(schema.shapes), schema.shapes.c.id, ids)
        return {number: _shape_of(body) for number, body in rows}

    def callers(self, ids: Collection[int] | None = None) -> dict[int, Caller]:
        rows = self._tables.select_in(sa.select(schema.callers), schema.callers.c.id, ids)
        return {row[0]: Caller(row[1], row[2], row[3], row[4], Basis(row[5])) for row in rows}

    def tallies(
        self,
        shapes: Collection[int] | None = None,
        since: int | None = None,
        until: int | None = None,
    ) -> list[Tally]:
        until = min((each for each in (until, self._until) if each is not None), default=None)
        if since is None and until is None:
            rows = self._tables.select_in(
                sa.select(schema.tallies), schema.tallies.c.shape_id, shapes
            )
        else:
            rows = self._tables.select_in(
                totals().where(*within(since, until)), _Q.shape_id, shapes
            )
        return [Tally(*row) for row in rows]

    def undated(self, shapes: Collection[int]) -> list[Tally]:
        """Of exported totals, which no `since` finds. Their time is that of their scan."""
        query = totals().where(_Q.second == 0, *within(None, self._until))
        return [Tally(*row) for row in self._tables.select_in(query, _Q.shape_id, shapes)]

    def times_of(self, callers: Collection[int]) -> list[int]:
        """The distinct times of their statements, oldest first."""
        own = _Q.caller_id.in_(self._tables.backend.numbers(callers))
        query = sa.select(_Q.at).where(own, *within(None, self._until)).distinct()
        return sorted(self._connection.scalars(query))

    def by_period(
        self, shapes: Collection[int], callers: Collection[int], since: int | None, length: int
    ) -> list[tuple[int, int]]:
        """The start of each period with statements that did not fail, and how many those are."""
        numbers = self._tables.backend.numbers
        period = (_Q.at // sa.literal_column(str(length), sa.BigInteger)).label("period")
        own = _Q.shape_id.in_(numbers(shapes)), _Q.caller_id.in_(numbers(callers))
        query = sa.select(period, _sum(_Q.calls)).group_by(period)
        query = query.where(*own, _Q.outcome != int(Outcome.FAILED), *within(since, self._until))
        return [(number * length, count) for number, count in self._connection.execute(query)]

    def newest(
        self,
        shapes: Collection[int] | None,
        callers: Collection[int] | None,
        outcomes: Collection[Outcome],
        period: tuple[int | None, int | None],
    ) -> Generator[Sequence[Any], None, None]:
        """Statements, newest first, read only as far as they are taken."""
        query = sa.select(schema.queries).where(*within(*period))
        backend = self._tables.backend
        for column, wanted in ((_Q.shape_id, shapes), (_Q.caller_id, callers)):
            if wanted is not None:
                query = query.where(column.in_(backend.numbers(wanted)))
        if outcomes:
            query = query.where(_Q.outcome.in_([int(each) for each in outcomes]))
        query = query.order_by(_Q.second.desc(), _Q.at.desc(), _Q.mark)
        with self._connection.execute(query, execution_options={"yield_per": 500}) as rows:
            yield from rows

    def audited_shapes(self, times: Collection[int]) -> set[tuple[int, int]]:
        """For the audit records of these times, their own shape and that of their query."""
        seconds = {time // _MICROSECONDS for time in times}
        shapes = {
            row[0]: row[1]
            for row in self._tables.select_in(sa.select(_Q.mark, _Q.shape_id), _Q.second, seconds)
        }
        return {
            (own, shapes[mark - 1])
            for mark, own in shapes.items()
            if mark % 2 and mark - 1 in shapes
        }

    def period(self) -> tuple[int, int] | None:
        """From the oldest statement to the newest, without the time that was pruned."""
        both = sa.func.min(schema.tallies.c.first_at), sa.func.max(schema.tallies.c.last_at)
        first, last = self._connection.execute(sa.select(*both)).one()
        if first is None:
            return None
        first = max(first, Pruned(self._tables).before("queries") or first)
        return first, max(first, last)

    def bookmarks(self) -> dict[str, dict[str, str]]:
        found: dict[str, dict[str, str]] = {}
        for source, name, body in self._connection.execute(sa.select(schema.bookmarks)):
            found.setdefault(source, {})[name] = body
        return found

    def memberships(self) -> list[Membership]:
        rows = self._connection.execute(sa.select(*schema.memberships.c["kind", "name", "member"]))
        return sorted({Membership(*row) for row in rows})

    def sizes(self, keys: Collection[DatasetKey] | None = None) -> list[Size]:
        """Under the names that their catalogs gave."""
        query = sa.select(*schema.sizes.c["namespace", "name", "row_count", "byte_count"])
        names = None if keys is None else {key.name for key in keys}
        rows = self._tables.select_in(query, schema.sizes.c.name, names)
        found = [Size(DatasetKey(namespace, name), *counts) for namespace, name, *counts in rows]
        return found if keys is None else [size for size in found if size.dataset in keys]
