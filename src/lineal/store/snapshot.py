"""One consistent state of a space's graph. Linked names appear as the one dataset that they are."""

from collections.abc import Callable, Collection, Hashable
from datetime import UTC, datetime
from operator import itemgetter
from typing import NamedTuple, TypeVar

import sqlalchemy as sa

from lineal.model.datasets import Column, Dataset
from lineal.model.errors import LinealError
from lineal.model.names import DatasetKey
from lineal.model.queries import Size
from lineal.store import schema
from lineal.store.backends.base import Backend
from lineal.store.known_datasets import Link
from lineal.store.known_edges import End, KnownEdges
from lineal.store.known_origins import KnownOrigins
from lineal.store.memory import Memory
from lineal.store.past_logs import Fold, PastQueryLog, PastRunLog
from lineal.store.query_log import QueryLog
from lineal.store.rows import column_of
from lineal.store.run_log import RunLog
from lineal.store.search_index import Flag
from lineal.store.tables import Tables

__all__ = ["End", "Link", "Revision", "Snapshot"]

_Columns = list[tuple[DatasetKey, Column]]
_Key = TypeVar("_Key", bound=Hashable)
_Derived = TypeVar("_Derived")
_LATEST = sa.select(*schema.revisions.c["id", "learnt_at"]).order_by(sa.desc("id")).limit(1)


class Revision(NamedTuple):
    number: int
    learnt_at: datetime
    happened_at: datetime | None
    actor: str
    summary: str


class Snapshot(KnownEdges, KnownOrigins):
    def __init__(
        self,
        backend: Backend,
        connection: sa.Connection,
        revision: int | None = None,
        recall: Callable[[object], Memory] = Memory,
    ) -> None:
        """`recall` gives what earlier readers of a state have read."""
        latest, learnt = connection.execute(_LATEST).first() or (0, None)
        if revision is not None and not 0 <= revision <= latest:
            raise LinealError(f"There is no revision {revision}.", f"The latest is {latest}.")
        self.revision: int = latest if revision is None else revision
        self.is_past = is_past = self.revision != latest
        # The time tells apart two stores that were made in one place.
        memory = Memory() if is_past else recall((latest, learnt))
        super().__init__(Tables(backend, connection, revision if is_past else None), memory)
        self.log = RunLog(self.tables)
        self.queries = QueryLog(self.tables)
        self.moment: int | None = None
        # Set by a reader that only encodes its answer, and so may share it with other readers.
        self.shares_answers = False

    def at(self, revision: int) -> "Snapshot":
        """The same space at another revision, for as long as this snapshot is open."""
        return Snapshot(self.tables.backend, self._connection, revision)

    def at_moment(self, revision: int, moment: int, fold: Fold) -> "Snapshot":
        """Likewise, with only the runs and queries up to a moment, in microseconds."""
        other = self.at(revision)
        other.moment, other.log = moment, PastRunLog(other.tables, moment, fold)
        other.queries = PastQueryLog(other.tables, moment)
        return other

    def revision_at(self, time: datetime) -> int:
        """The one that was current then, or 0 before the first."""
        own = schema.revisions.c
        query = sa.select(own.id).where(own.learnt_at <= time.astimezone(UTC))
        found = self._connection.scalar(query.order_by(own.learnt_at.desc()).limit(1))
        return min(found or 0, self.revision)

    def revision_record(self, number: int) -> Revision:
        query = sa.select(schema.revisions).where(schema.revisions.c.id == number)
        return _revision(*self._connection.execute(query).one())

    def annotated(self) -> tuple[list[Dataset], _Columns]:
        """The datasets and columns that may have tags, or attributes that speak of tags."""
        return self._memory.once("annotated", self._annotated)[:2]

    def annotated_but_missing(self) -> _Columns:
        """Such columns that their table's definition lacks, whether or not anything reads them."""
        return self._memory.once("annotated", self._annotated)[2]

    def _annotated(self) -> tuple[list[Dataset], _Columns, _Columns]:
        rows = self._annotated_columns()
        found = [(self._key(row[0]), column_of(row), row[7]) for row in rows]
        # A column that its table has lost, and that nothing reads, lives on in an edit alone.
        missing = [(key, column) for key, column, is_missing in found if is_missing]
        lost = {(key, column.key) for key, column in missing}
        lost -= {edge[:2] for edge in self.edges_of_columns("source", lost)}
        kept = [(key, column) for key, column, _ in found if (key, column.key) not in lost]
        return self.flagged(Flag.ANNOTATED), kept, missing

    def remembered(self, topic: str, work: Callable[[], _Derived]) -> _Derived:
        """Something derived from this revision alone, worked out once for all its readers."""
        return self._memory.once(topic, work)

    def remembered_of(
        self,
        topic: Hashable,
        keys: Collection[_Key],
        work: Callable[[list[_Key]], list[tuple[_Key, _Derived]]],
    ) -> list[tuple[_Key, _Derived]]:
        """Likewise for each of some keys."""
        return self._memory.about(topic, keys, work, itemgetter(0))

    def shared(
        self, question: Hashable, work: Callable[[], _Derived], size_of: Callable[[_Derived], int]
    ) -> _Derived:
        """An answer that depends on the revision alone. Each of its pages asks for it again."""
        return self._memory.answer(question, work, size_of) if self.shares_answers else work()

    def sizes(self, keys: Collection[DatasetKey] | None = None) -> dict[DatasetKey, Size]:
        names = keys and {*keys, *(link.name for key in keys for link in self.links(key))}
        found = self.queries.sizes(names)
        known = self.goes_by([size.dataset for size in found])
        return {known[size.dataset]: size for size in found if size.dataset in known}

    def revisions(self, limit: int, offset: int) -> list[Revision]:
        """Newest first. A limit of 0 is all."""
        table = schema.revisions
        query = sa.select(table).where(table.c.id <= self.revision).order_by(table.c.id.desc())
        rows = self._connection.execute(query.limit(limit or None).offset(offset))
        return [_revision(*row) for row in rows]


def _revision(number: int, learnt: datetime, happened: datetime | None, *rest: str) -> Revision:
    return Revision(number, _in_utc(learnt), happened and _in_utc(happened), *rest)


def _in_utc(time: datetime) -> datetime:
    """SQLite keeps no zone."""
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
