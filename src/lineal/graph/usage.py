"""Who uses a dataset or column, how and when."""

from collections import Counter, defaultdict
from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass
from datetime import date, datetime
from itertools import islice

from lineal.graph.lookup import Found, find
from lineal.graph.paging import page
from lineal.graph.query_history import QueryRecord, history, shapes_writing
from lineal.graph.read_through import ByView, read_through, served
from lineal.graph.readership import (
    UNKNOWN,
    Readership,
    Share,
    UserShare,
    ran,
    shape_of,
    shapes_touching,
)
from lineal.graph.times import time_given
from lineal.model.jobs import ANY_COLUMN
from lineal.model.names import DatasetKey
from lineal.model.queries import Basis, Outcome, Tally, Touch, TouchRole, shape_key
from lineal.model.runs import time_of
from lineal.model.virtual import NAMESPACE
from lineal.model.zones import zone_named
from lineal.store.pruned import Pruned
from lineal.store.snapshot import Snapshot

_QUARTER_HOUR = 900 * 1_000_000


@dataclass(slots=True)
class TopQuery:
    """`mean_ms` is null where the source has no durations."""

    shape: str
    text: str
    queries: int
    users: list[str]
    mean_ms: float | None
    last: datetime


@dataclass(slots=True)
class Companion:
    """Another dataset, and the queries that join it with this one or read this one through it."""

    name: str
    id: str
    queries: int
    on: list[str]


@dataclass(slots=True)
class ColumnUse:
    name: str
    queries: int


@dataclass(slots=True)
class Day:
    day: date
    queries: int


@dataclass(slots=True)
class Rhythm:
    """`hours` are the 24 of a day, and `week` has them for each weekday from Monday."""

    timezone: str
    hours: list[int]
    week: list[list[int]]
    days: list[Day]


@dataclass(slots=True)
class Usage:
    """`queries` counts the statements that read it and did not fail.

    `through` are the views on it that were read. Those who read a virtual dataset are among its
    own readers; those who read a database's view are not.
    `history_from` and `history_to` are the ends of all the space's query history.
    Before `pruned_before` only totals are left, which count unless `since` is given.
    """

    name: str
    column: str | None
    id: str
    queries: int
    failed: int
    users: list[UserShare]
    teams: list[Share]
    tools: list[Share]
    sources: list[Share]
    top_queries: list[TopQuery]
    busy: Rhythm
    joined_with: list[Companion]
    through: list[Companion]
    columns: list[ColumnUse]
    writers: list[UserShare]
    manual_changes: list[QueryRecord]
    rows: int | None
    bytes: int | None
    history_from: datetime | None
    history_to: datetime | None
    pruned_before: datetime | None = None


def usage(
    snapshot: Snapshot,
    name: str,
    *,
    since: str | None = None,
    timezone: str = "UTC",
    limit: int = 10,
) -> Usage:
    """Who reads and writes a dataset or column, from query history.

    `since` is ISO 8601, or how long ago: 12h, 7d, 2w. `limit` is for the top queries and the
    manual changes; 0 is all.
    """
    limit, _ = page(limit, 0)
    found, start = find(snapshot, name), time_given(since)
    key, column = found.dataset.key, found.column.key if found.column else ""
    touches = snapshot.touches([key])
    by_view = read_through(snapshot, key, [column])[column]
    reading = shapes_touching(touches, TouchRole.READ, column) | served(by_view)
    writing = shapes_writing(touches, column)
    people = Readership(snapshot, reading | writing, start)
    tallies = people.tallies(reading)
    counts: Counter[int] = Counter()
    for tally in tallies:
        counts[tally.shape_id] += ran(tally)
    changes = history(snapshot, writing, None, [Outcome.SUCCEEDED], (start, None), only_manual=True)
    with closing(changes):
        manual = list(islice(changes, limit or None))
    period, size = snapshot.queries.period(), snapshot.sizes([key]).get(key)
    return Usage(
        name=found.dataset.name,
        column=found.column.name if found.column else None,
        id=key.uuid,
        queries=counts.total(),
        failed=sum(tally.failed for tally in tallies),
        users=_users(snapshot, people, tallies, by_view),
        teams=people.teams(tallies),
        tools=people.tools(tallies),
        sources=people.shares(tallies, lambda caller: [caller.source]),
        top_queries=_top_queries(snapshot, people, tallies, +counts, limit),
        busy=_rhythm(snapshot, people, tallies, start, timezone),
        joined_with=_joined_with(snapshot, touches, column, +counts),
        through=_through(snapshot, by_view, start),
        columns=[] if column else _columns(snapshot, found, touches, counts, by_view),
        writers=people.users(
            [t._replace(failed=t.queries - t.succeeded) for t in people.tallies(writing)]
        ),
        manual_changes=manual,
        rows=size.rows if size else None,
        bytes=size.bytes if size else None,
        history_from=time_of(period[0]) if period else None,
        history_to=time_of(period[1]) if period else None,
        pruned_before=Pruned(snapshot.tables).missing("queries", start),
    )


def _users(
    snapshot: Snapshot, people: Readership, tallies: list[Tally], by_view: ByView
) -> list[UserShare]:
    users = {each.name: each for each in people.users(tallies)}
    virtual = snapshot.datasets([view for view in by_view if view.namespace == NAMESPACE])
    for key, view in sorted(virtual.items()):
        for each in people.users(people.tallies(by_view[key])):
            if each.name in users:
                users[each.name].through.append(view.name)
    return list(users.values())


def _top_queries(
    snapshot: Snapshot, people: Readership, tallies: list[Tally], counts: Counter[int], limit: int
) -> list[TopQuery]:
    top = sorted(counts, key=lambda shape: (-counts[shape], shape))[: limit or None]
    shapes = snapshot.queries.shapes(top)
    by_shape: dict[int, list[Tally]] = defaultdict(list)
    for tally in filter(ran, tallies):
        by_shape[tally.shape_id].append(tally)

    def described(number: int, own: list[Tally]) -> TopQuery:
        users = sorted({people.callers[tally.caller_id].user or UNKNOWN for tally in own})
        timed = [tally for tally in own if tally.duration]
        mean = sum(t.duration for t in timed) / sum(map(ran, timed)) / 1000 if timed else None
        last = time_of(max(tally.last for tally in own))
        return TopQuery(shape_key(number), shapes[number].text, counts[number], users, mean, last)

    return [described(number, by_shape[number]) for number in top]


def _rhythm(
    snapshot: Snapshot, people: Readership, tallies: list[Tally], since: int | None, timezone: str
) -> Rhythm:
    """Totals say nothing of when their queries ran."""
    zone = zone_named(timezone)
    timed = [t for t in tallies if people.callers[t.caller_id].basis is not Basis.COUNTED]
    shapes, callers = {t.shape_id for t in timed}, {t.caller_id for t in timed}
    week = [[0] * 24 for _ in range(7)]
    days: Counter[date] = Counter()
    for start, count in snapshot.queries.by_period(shapes, callers, since, _QUARTER_HOUR):
        time = time_of(start).astimezone(zone)
        week[time.weekday()][time.hour] += count
        days[time.date()] += count
    hours = [sum(day[hour] for day in week) for hour in range(24)]
    return Rhythm(timezone, hours, week, [Day(*each) for each in sorted(days.items())])


def _joined_with(
    snapshot: Snapshot, touches: list[Touch], column: str, counts: Counter[int]
) -> list[Companion]:
    joins = [t for t in touches if t.role is TouchRole.JOIN and shape_of(t) in counts]
    own = {(t.origin, t.detail): t.dataset for t in joins if column in ("", t.column)}
    shapes: dict[DatasetKey, set[int]] = defaultdict(set)
    columns: dict[DatasetKey, set[str]] = defaultdict(set)
    for other in snapshot.touches_by({shape_of(touch) for touch in joins}):
        mine = own.get((other.origin, other.detail))
        if other.role is TouchRole.JOIN and mine not in (None, other.dataset):
            shapes[other.dataset].add(shape_of(other))
            columns[other.dataset].add(other.column)
    totals = {key: sum(counts[shape] for shape in own) for key, own in shapes.items()}
    return _companions(snapshot, totals, columns)


def _through(snapshot: Snapshot, shapes: ByView, since: int | None) -> list[Companion]:
    people = Readership(snapshot, set().union(*shapes.values()), since)
    totals = {view: sum(map(ran, people.tallies(own))) for view, own in shapes.items()}
    return _companions(snapshot, totals, {})


def _companions(
    snapshot: Snapshot, totals: dict[DatasetKey, int], columns: dict[DatasetKey, set[str]]
) -> list[Companion]:
    found = [
        Companion(dataset.name, key.uuid, totals[key], sorted(columns.get(key, ())))
        for key, dataset in snapshot.datasets(totals).items()
        if totals.get(key)
    ]
    return sorted(found, key=lambda each: (-each.queries, each.name))


def _columns(
    snapshot: Snapshot,
    found: Found,
    touches: Collection[Touch],
    counts: Counter[int],
    by_view: ByView,
) -> list[ColumnUse]:
    shapes: dict[str, set[int]] = defaultdict(set)
    for touch in touches:
        if touch.role is TouchRole.READ:
            shapes[touch.column].add(shape_of(touch))
    keys = [each.key for each in found.dataset.columns] if served(by_view) else []
    for column, own in read_through(snapshot, found.dataset.key, keys).items():
        shapes[column] |= served(own)
    uses = [
        ColumnUse(column.name, sum(counts[n] for n in shapes[column.key] | shapes[ANY_COLUMN]))
        for column in found.dataset.columns
    ]
    return sorted(uses, key=lambda use: -use.queries)
