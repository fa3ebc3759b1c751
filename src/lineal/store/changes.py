"""What has changed in a space, for one who keeps a copy of it."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import sqlalchemy as sa

from lineal.store import schema
from lineal.store.notes import Notes
from lineal.store.pruned import Pruned
from lineal.store.run_history import happened
from lineal.store.schema import Versioned
from lineal.store.tables import CHUNK, Tables

HOUR = 3_600
DAY = 86_400_000_000
_Q, _R = schema.queries.c, schema.runs.c
# Keeps the sum of any number of rows within 64 bits.
_PRIME = 1_000_003
_RESTORED = "restored"


class Changes:
    """The graph's changes come from its history. Runs and queries have none, so they are summed
    by period, and a period whose sums differ has changed."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._connection = tables.connection

    def learnt_at(self, revision: int) -> str:
        """It tells apart two stores that were made in one place."""
        own = schema.revisions.c
        return str(self._connection.scalar(sa.select(own.learnt_at).where(own.id == revision)))

    def restored_at(self) -> str | None:
        """After a restore, what was only ever added to may have shrunk."""
        return Notes(self._connection).get(_RESTORED)

    def since(self, revision: int, table: Versioned, *fields: str) -> set[int]:
        """The values of these fields in the rows that came or went after a revision."""
        live, past = table.live.c, table.history.c
        # There is one writer, so a later row has a higher id.
        older = sa.select(live.id).where(live.since <= revision).order_by(live.id.desc()).limit(1)
        came = sa.select(*live[*fields]).where(live.id > (self._connection.scalar(older) or 0))
        went = sa.select(*past[*fields]).where(past.until > revision)
        return {n for row in self._connection.execute(sa.union(came, went)) for n in row}

    def targets(self, table: Versioned, sources: Collection[int]) -> set[int]:
        edges = table.live.c
        query = sa.select(edges.target_id).distinct()
        return {row[0] for row in self._tables.select_in(query, edges.source_id, sources)}

    def events_mark(self) -> list[Any]:
        """It is cheap, and moves whenever a run may have."""
        at = schema.events.c.at
        count = sa.select(sa.func.count()).select_from(schema.events)
        marks = map(self._connection.scalar, (count, sa.select(sa.func.max(at))))
        return [*marks, Pruned(self._tables).notes().get("runs")]

    def queries_mark(self) -> list[Any]:
        """Likewise for query history."""
        counts = schema.tallies.c["shape_id", "caller_id", "queries", "succeeded", "duration"]
        sums = self._connection.execute(sa.select(*map(_sum, counts))).one()
        scanned = self._connection.scalar(sa.select(sa.func.max(schema.scans.c.ended)))
        return [*sums, scanned, Pruned(self._tables).notes().get("queries")]

    def run_days(self) -> dict[int, str]:
        numbers = _R["job_id", "at", "started", "ended", "rows_in", "rows_out"]
        texts = map(sa.func.length, _R["state", "parent_id", "error", "basis"])
        sums = map(_sum, (*numbers, _R.checks, _R.failed_checks, *texts))
        return self._periods(_R.at, DAY, [*sums], happened(schema.runs))

    def query_hours(self) -> dict[int, str]:
        """A stored statement can only be completed, which raises one of these."""
        later = _Q.outcome + sa.func.coalesce(_Q.duration + 1, 0)
        later += sa.func.coalesce(_Q.row_count + 1, 0)
        return self._periods(_Q.second, HOUR, [_sum(_Q.mark), _sum(_Q.caller_id), _sum(later)])

    def _periods(
        self, time: sa.ColumnElement[int], length: int, sums: list[Any], *conditions: Any
    ) -> dict[int, str]:
        """Each is summed through the index, since grouping them would sort every row."""
        start = sa.bindparam("start", type_=sa.BigInteger)
        first = sa.select(sa.func.min(time)).where(time >= start)
        within = time >= start, time < sa.bindparam("end", type_=sa.BigInteger)
        summed = sa.select(sa.func.count(), *sums).where(*within, *conditions)
        found, end = {}, -(2**63)
        while (at := self._connection.scalar(first, {"start": end})) is not None:
            end = (at // length + 1) * length
            row = self._connection.execute(summed, {"start": end - length, "end": end}).one()
            found[end - length] = " ".join(map(str, row))
        return found

    def runs_of_day(self, start: int) -> Iterator[Sequence[Any]]:
        query = sa.select(schema.runs).where(happened(schema.runs))
        return self._streamed(query.where(_R.at >= start, _R.at < start + DAY))

    def queries_of_hour(self, start: int) -> Iterator[Sequence[Any]]:
        """Never with their literals."""
        fields = "at", "mark", "shape_id", "caller_id", "outcome", "calls", "duration", "row_count"
        query = sa.select(*_Q[*fields]).where(_Q.second >= start, _Q.second < start + HOUR)
        return self._streamed(query)

    def shape_ids(self) -> set[int]:
        return set(self._connection.scalars(sa.select(schema.shapes.c.id)))

    def _streamed(self, query: sa.Select[*tuple[Any, ...]]) -> Iterator[Sequence[Any]]:
        with self._connection.execute(query, execution_options={"yield_per": CHUNK}) as rows:
            for page in rows.partitions():
                yield from page


def note_restore(connection: sa.Connection, time: str) -> None:
    Notes(connection).save(_RESTORED, time)


def _sum(value: sa.ColumnElement[Any]) -> sa.ColumnElement[int]:
    return sa.cast(sa.func.sum(value % _PRIME), sa.BigInteger)
