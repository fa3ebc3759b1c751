"""Lists logged queries."""

from collections import defaultdict
from collections.abc import Collection, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import Any

from lineal.graph.authorship import Authorship
from lineal.graph.lookup import find
from lineal.graph.paging import page
from lineal.graph.read_through import read_through, served
from lineal.graph.readership import shape_of, shapes_touching
from lineal.graph.times import time_given
from lineal.model.names import DatasetKey
from lineal.model.queries import (
    MARK,
    SHAPE,
    Basis,
    Outcome,
    QueryShape,
    Touch,
    TouchRole,
    Verb,
    shape_key,
)
from lineal.model.runs import time_of
from lineal.model.served import SERVED_SOURCES, SIGNED_IN
from lineal.store.pruned import Pruned
from lineal.store.snapshot import Snapshot

_AT_ONCE = 500
_NOT_CHANGES = (Verb.SELECT, Verb.TEMPORARY, Verb.DEFINE, Verb.OTHER)
Period = tuple[int | None, int | None]


@dataclass(slots=True)
class QueryRecord:
    """`outcome` is succeeded, failed, rolled-back, or open while its transaction is.

    It is unconfirmed where the log does not mark failures. `text` has no literals unless the scan
    kept them. `manual` is a write that took effect and belongs to no known job. With `calls`
    above 1 it stands for a total, as of `time`.

    Of a query that Lineal ran, `signed_in` says whether the user had a token. Such a one is
    interrupted if it failed after some rows, and open while it runs or if Lineal was killed.
    """

    time: datetime
    user: str | None
    application: str | None
    verb: str
    outcome: str
    duration_ms: float | None
    rows: int | None
    calls: int
    text: str
    reads: list[str]
    writes: list[str]
    job: str | None
    manual: bool
    source: str
    shape: str
    signed_in: bool | None = None


@dataclass(slots=True)
class Queries:
    """`users` and `tools` are all that the history has. It is cut off at `pruned_before`."""

    queries: list[QueryRecord]
    more: bool
    users: list[str]
    tools: list[str]
    pruned_before: datetime | None = None


def queries(
    snapshot: Snapshot,
    name: str | None = None,
    *,
    user: str | None = None,
    application: str | None = None,
    since: str | None = None,
    until: str | None = None,
    writes: bool = False,
    manual: bool = False,
    failed: bool = False,
    limit: int = 50,
    offset: int = 0,
) -> Queries:
    """Logged queries, newest first: all, or those that read or wrote a dataset or column.

    A time is ISO 8601, or how long ago: 30m, 12h, 7d, 2w. A limit of 0 is all.
    """
    limit, offset = page(limit, offset)
    known = snapshot.queries.callers()
    callers = {
        number
        for number, caller in known.items()
        if _fits(user, caller.user) and _fits(application, caller.application)
    }
    shapes = _shapes(snapshot, name, writes or manual)
    period = time_given(since), time_given(until)
    outcomes = [Outcome.FAILED, Outcome.INTERRUPTED] if failed else []
    every = history(
        snapshot, shapes, callers if user or application else None, outcomes, period, manual
    )
    with closing(every):
        found = list(islice(every, offset, offset + limit + 1 if limit else None))
    users = sorted({caller.user for caller in known.values()} - {""})
    tools = sorted({caller.application for caller in known.values()} - {""})
    pruned = Pruned(snapshot.tables).missing("queries", time_given(since))
    return Queries(found[: limit or None], 0 < limit < len(found), users, tools, pruned)


def _fits(wanted: str | None, name: str) -> bool:
    return not wanted or wanted.lower() == name.lower()


def _shapes(snapshot: Snapshot, name: str | None, only_writes: bool) -> set[int] | None:
    if not name:
        return shapes_touching(snapshot.touches(), TouchRole.WRITE) if only_writes else None
    found = find(snapshot, name)
    touches, column = (
        snapshot.touches([found.dataset.key]),
        found.column.key if found.column else "",
    )
    if only_writes:
        return shapes_writing(touches, column)
    read = served(read_through(snapshot, found.dataset.key, [column])[column])
    return read | shapes_touching(touches, TouchRole.READ, column) | shapes_writing(touches, column)


def shapes_writing(touches: Collection[Touch], column: str) -> set[int]:
    """A statement that sets no column, as DELETE does, changes them all."""
    written = [touch for touch in touches if touch.role is TouchRole.WRITE]
    setting = {shape_of(touch) for touch in written if touch.column}
    whole = {shape_of(touch) for touch in written} - setting
    return shapes_touching(written, TouchRole.WRITE, column) | whole


def history(
    snapshot: Snapshot,
    shapes: Collection[int] | None,
    callers: Collection[int] | None,
    outcomes: Collection[Outcome],
    period: Period,
    only_manual: bool,
) -> Generator[QueryRecord, None, None]:
    describer = _Describer(snapshot)
    if only_manual and shapes is not None:
        shapes, callers = describer.suspects(shapes, callers)
    with closing(snapshot.queries.newest(shapes, callers, outcomes, period)) as rows:
        distinct = _without_audits_of_known(rows)
        while chunk := list(islice(distinct, _AT_ONCE)):
            describer.learn({row[SHAPE] for row in chunk})
            records = (describer.record(row) for row in chunk)
            yield from (each for each in records if each and (each.manual or not only_manual))


def _without_audits_of_known(rows: Iterator[Sequence[Any]]) -> Iterator[Sequence[Any]]:
    last = None
    for row in rows:
        if not (row[MARK] % 2 and row[MARK] - 1 == last):
            yield row
        last = row[MARK]


class _Describer:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._authorship = Authorship(snapshot)
        self._callers = snapshot.queries.callers()
        self._shapes: dict[int, QueryShape] = {}
        self._touches: dict[tuple[int, TouchRole], list[Touch]] = defaultdict(list)
        self._names: dict[DatasetKey, str] = {}

    def learn(self, shapes: Collection[int]) -> None:
        new = set(shapes) - self._shapes.keys()
        self._shapes |= self._snapshot.queries.shapes(new)
        touches = self._snapshot.touches_by(new)
        for touch in touches:
            self._touches[shape_of(touch), touch.role].append(touch)
        known = self._snapshot.datasets({touch.dataset for touch in touches})
        self._names |= {key: dataset.name for key, dataset in known.items()}

    def suspects(
        self, shapes: Collection[int], callers: Collection[int] | None
    ) -> tuple[set[int], set[int]]:
        """Leaves out what is a job's whenever it ran, which is most of a log."""
        self.learn(shapes)
        pairs = [
            (tally.shape_id, tally.caller_id)
            for tally in self._snapshot.queries.tallies(shapes)
            if tally.succeeded and (callers is None or tally.caller_id in callers)
        ]
        kept = [pair for pair in pairs if self._is_known(*pair) and not self._job(*pair, 0)]
        return {shape for shape, _ in kept}, {caller for _, caller in kept}

    def _is_known(self, shape: int, caller: int) -> bool:
        """A scan from afar may have sent only a part so far."""
        return shape in self._shapes and caller in self._callers

    def _job(self, shape: int, caller: int, at: int) -> str | None:
        writes = self._touches[shape, TouchRole.WRITE]
        return self._authorship.job_of(
            shape, self._shapes[shape], self._callers[caller], writes, at
        )

    def _named(self, shape: int, role: TouchRole) -> list[str]:
        keys = {touch.dataset for touch in self._touches[shape, role]}
        return sorted(self._names.get(key, key.name) for key in keys)

    def record(self, row: Sequence[Any]) -> QueryRecord | None:
        _, _, at, number, caller_id, outcome, calls, duration, count, literal = row
        if not self._is_known(number, caller_id):
            return None
        shape, caller = self._shapes[number], self._callers[caller_id]
        job, writes = self._job(number, caller_id, at), self._named(number, TouchRole.WRITE)
        is_change = (
            bool(writes) and outcome == Outcome.SUCCEEDED and shape.act.verb not in _NOT_CHANGES
        )
        return QueryRecord(
            time_of(at),
            caller.user or None,
            caller.application or None,
            shape.act.verb,
            _outcome(Outcome(outcome), shape),
            None if duration is None else duration / 1000,
            count,
            calls,
            literal or shape.text,
            self._named(number, TouchRole.READ),
            writes,
            job,
            is_change and job is None and caller.basis is not Basis.COUNTED,
            caller.source,
            shape_key(number),
            caller.source == SIGNED_IN if caller.source in SERVED_SOURCES else None,
        )


def _outcome(outcome: Outcome, shape: QueryShape) -> str:
    is_unknown = shape.unconfirmed and outcome is Outcome.SUCCEEDED
    return "unconfirmed" if is_unknown else outcome.name.lower().replace("_", "-")
