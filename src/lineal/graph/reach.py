"""impact, trace and path."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING

from lineal.graph.affected_readers import AffectedReader, Columns, columns_read, readers_of
from lineal.graph.consequences import (
    AffectedDashboard,
    AffectedJob,
    AffectedPerson,
    AffectedTest,
    consequences,
)
from lineal.graph.effects import Changing, Dropping, Tracing
from lineal.graph.lookup import Found, find
from lineal.graph.records import EdgeRecord, Namer, ProblemRecord
from lineal.graph.walk import DEFAULT_LIMIT, Edge, Spot, Walk, walk
from lineal.model.edges import Effect, Subtype
from lineal.model.errors import NameLookupError
from lineal.model.jobs import job_id
from lineal.model.names import DatasetKey, nested_name
from lineal.store.snapshot import Snapshot

if TYPE_CHECKING:
    from lineal.graph.job_start import JobStart

_edge_of = attrgetter("edge")
_STRONGEST_FIRST = [
    *(Effect.BREAKS, Effect.DROPPED, Effect.STALE),
    *(Effect.VALUES, Effect.ROWS, Effect.UNKNOWN, Effect.MENTION),
]


@dataclass(slots=True)
class Reached:
    """`parent` is the node before it on a shortest path, by index, or null next to the start.

    `via` are the edges that lead to it, by index, the one from its parent first.
    """

    name: str
    column: str | None
    depth: int
    effect: str
    kind: str
    parent: int | None = None
    via: list[int] = field(default_factory=list)
    reason: str | None = None
    partial: bool = False
    stale: bool = False
    dropped: bool = False
    id: str = ""


@dataclass(slots=True)
class Trace:
    """`problems` are those of the datasets on the way, which could hide more."""

    start: Reached
    nodes: list[Reached]
    edges: list[EdgeRecord]
    problems: list[ProblemRecord]
    truncated: bool


@dataclass(slots=True)
class Impact(Trace):
    """`people` own what is affected. `readers` and `tools` have read it, as query history shows."""

    drop: bool
    jobs: list[AffectedJob]
    tests: list[AffectedTest]
    dashboards: list[AffectedDashboard]
    people: list[AffectedPerson]
    readers: list[AffectedReader]
    tools: list[AffectedReader]


@dataclass(slots=True)
class Route:
    """`reversed` says that data flows from the second name that was given to the first."""

    source: str
    target: str
    found: bool
    reversed: bool
    effect: str | None
    edges: list[EdgeRecord]


_Unread = tuple[Impact, Namer, Columns]


def impact(
    snapshot: Snapshot,
    name: str,
    *,
    depth: int | None = None,
    drop: bool = False,
    steps: bool = False,
    limit: int = DEFAULT_LIMIT,
) -> Impact:
    """Everything downstream of a dataset, column or job or, with `drop`, what fails without it."""
    found = _subject(snapshot, name.strip())
    if isinstance(found, Found):
        question = "impact", _spot(found, Effect.VALUES), depth, drop, steps, limit
        work = partial(_dataset_impact, snapshot, found, depth, drop, steps, limit)
        result, namer, columns = snapshot.shared(question, work, lambda own: len(own[0].edges))
    else:
        result, namer, columns = _job_impact(snapshot, found, depth, drop, steps, limit)
    # Queries are logged without a revision.
    readers, tools = readers_of(snapshot, namer, columns)
    return replace(result, readers=readers, tools=tools)


def _dataset_impact(
    snapshot: Snapshot, found: Found, depth: int | None, drop: bool, steps: bool, limit: int
) -> _Unread:
    start = _spot(found, Effect.DROPPED if drop else Effect.VALUES)
    dropping = Dropping(snapshot)
    walked = walk(start, dropping if drop else Changing(snapshot), depth, limit)
    if any(s.effect is Effect.DROPPED and s.dataset in dropping.broken for s in walked.arrivals):
        # A longer path broke what a shorter one had already passed through.
        walked = walk(start, Dropping(snapshot, dropping.broken), depth, limit)
    return _impact(snapshot, _namer(snapshot, walked), walked, drop, steps)


def _subject(snapshot: Snapshot, name: str) -> "Found | JobStart":
    """A dataset or column comes before a job, unless the name is a job's `name in namespace`."""
    job_ids = (
        {job_id(*job) for job in snapshot.log.job_names().values()} if " in " in name else set()
    )
    if name in job_ids and (job := _job(snapshot, name)):
        return job
    try:
        return find(snapshot, name)
    except NameLookupError as error:
        if error.message.startswith("No dataset") and (job := _job(snapshot, name)):
            return job
        raise


def _job(snapshot: Snapshot, name: str) -> "JobStart | None":
    # Jobs bring in all that reads events, which a question about a dataset should not wait for.
    from lineal.graph.job_start import job_start

    return job_start(snapshot, name)


def _job_impact(
    snapshot: Snapshot, job: "JobStart", depth: int | None, drop: bool, steps: bool, limit: int
) -> _Unread:
    key = job.stand_in.key
    start = Spot(key, "", Effect.DROPPED if drop else Effect.VALUES)
    walked = walk(start, job.then((Dropping if drop else Changing)(snapshot)), depth, limit)
    namer = _namer(snapshot, walked)
    namer.datasets = {**namer.datasets, key: job.stand_in}
    result, _, columns = _impact(snapshot, namer, walked, drop, steps)
    result.start.id = job.id
    result.jobs = [each for each in result.jobs if each.name != job.stand_in.name]
    for edge in result.edges:
        if edge.source_id == key.uuid:
            edge.source_id = job.id
    return result, namer, columns


def _impact(snapshot: Snapshot, namer: Namer, walked: Walk, drop: bool, steps: bool) -> _Unread:
    spots = strongest(walked)
    told = consequences(snapshot, namer, walked, [walked.start, *spots], drop)
    described = _describe(snapshot, namer, walked, spots, steps)
    result = Impact(
        described.start,
        described.nodes,
        described.edges,
        described.problems,
        walked.truncated,
        drop,
        *told,
        [],
        [],
    )
    return result, namer, columns_read([walked.start, *spots])


def trace(
    snapshot: Snapshot,
    name: str,
    *,
    depth: int | None = None,
    steps: bool = False,
    limit: int = DEFAULT_LIMIT,
) -> Trace:
    """Everything upstream of a dataset or column, with the joins and filters on the way."""
    start = _spot(find(snapshot, name), Effect.VALUES)

    def work() -> Trace:
        walked = walk(start, Tracing(snapshot, bool(start.column)), depth, limit)
        return _describe(snapshot, _namer(snapshot, walked), walked, strongest(walked), steps)

    return snapshot.shared(("trace", start, depth, steps, limit), work, lambda own: len(own.edges))


def path(snapshot: Snapshot, source: str, target: str, *, steps: bool = False) -> Route:
    """A shortest path of the strongest effect between two datasets or columns, either way."""
    one, other = find(snapshot, source), find(snapshot, target)
    for start, end in ((one, other), (other, one)):
        # From a dataset to a column, only the walk upstream keeps to that column.
        backwards = start.column is None and end.column is not None
        first, goal = (end, start) if backwards else (start, end)
        steps_taken = Tracing(snapshot, True) if backwards else Changing(snapshot)
        walked = walk(_spot(first, Effect.VALUES), steps_taken)
        if hits := [
            spot for spot in walked.arrivals if spot != walked.start and _is_at(spot, goal)
        ]:
            best = min(
                hits, key=lambda spot: (_STRONGEST_FIRST.index(spot.effect), walked.depths[spot])
            )
            moves = walked.path_to(best)[:: -1 if backwards else 1]
            namer = _namer(snapshot, walked)
            edges = [namer.edge(move.edge, steps) for move in moves]
            return Route(start.name, end.name, True, start is other, best.effect, edges)
    return Route(one.name, other.name, False, False, None, [])


def _is_at(spot: Spot, goal: Found) -> bool:
    if spot.dataset != goal.dataset.key:
        return False
    whole = not spot.column and spot.effect is not Effect.MENTION
    return goal.column is None or spot.column == goal.column.key or whole


def _spot(found: Found, effect: Effect) -> Spot:
    return Spot(found.dataset.key, found.column.key if found.column else "", effect, found.path)


def _namer(snapshot: Snapshot, walked: Walk) -> Namer:
    keys = {spot.dataset for spot in walked.depths}
    return Namer(snapshot.datasets(keys, columns=True), snapshot.sources())


def place_of(spot: Spot) -> tuple[DatasetKey, str]:
    return spot.dataset, nested_name(spot.column, spot.path).lower() if spot.path else spot.column


def strongest(walked: Walk) -> list[Spot]:
    """Each column or dataset once, by the strongest effect that reaches it; nearest first."""
    best = {place_of(walked.start): walked.start}
    for spot in sorted(walked.depths, key=lambda spot: _STRONGEST_FIRST.index(spot.effect)):
        best.setdefault(place_of(spot), spot)
    chosen = set(best.values()) - {walked.start}
    touched = {spot.dataset for spot in chosen if spot.column}
    return [
        spot
        for spot in walked.depths
        if spot in chosen and not (spot.effect is Effect.MENTION and spot.dataset in touched)
    ]


def _describe(
    snapshot: Snapshot, namer: Namer, walked: Walk, spots: list[Spot], steps: bool
) -> Trace:
    places = {spot: place_of(spot) for spot in walked.depths}
    indexes = {places[spot]: index for index, spot in enumerate(spots)}
    arrivals: dict[tuple[DatasetKey, str], list[Edge]] = {}
    for spot in dict.fromkeys([*spots, *walked.arrivals]):
        arrivals.setdefault(places[spot], []).extend(map(_edge_of, walked.arrivals.get(spot, ())))
    if not walked.start.column:
        _add_columns(snapshot, arrivals.values(), steps)
    numbers: dict[Edge, int] = {}
    nodes = []
    for spot in spots:
        node = reached(namer, spot, walked.depths[spot])
        parent = walked.arrivals[spot][0].start
        node.parent = indexes.get(places[parent])
        if node.parent is None and parent != walked.start:
            node.parent = indexes.get((parent.dataset, ""))
        via = [numbers.setdefault(edge, len(numbers)) for edge in arrivals[places[spot]]]
        node.via = list(dict.fromkeys(via)) if via[1:] else via
        nodes.append(node)
    problems = snapshot.problems({spot.dataset for spot in (walked.start, *spots)})
    edges = [namer.edge(edge, steps) for edge in numbers]
    return Trace(
        reached(namer, walked.start, 0), nodes, edges, namer.problems(problems), walked.truncated
    )


def _add_columns(snapshot: Snapshot, hops: Collection[list[Edge]], everything: bool) -> None:
    """Gives hops between datasets their predicates, once each, or all their column edges."""
    targets = {edge.target for hop in hops for edge in hop}
    if everything:
        edges = snapshot.column_edges("target", targets)
    else:
        rows = snapshot.edges_of_columns("target", [(target, "") for target in targets])
        edges = [edge for edge in rows if edge.subtype in (Subtype.JOIN, Subtype.FILTER)]
    between: dict[tuple[DatasetKey, DatasetKey], dict[object, Edge]] = defaultdict(dict)
    for edge in sorted(edges, key=lambda edge: (edge.file, edge.line, edge.column, edge)):
        between[edge.source, edge.target].setdefault(edge if everything else edge.expression, edge)
    for hop in hops if between else ():
        hop[:] = [each for e in hop for each in (e, *between[e.source, e.target].values())]


def reached(namer: Namer, spot: Spot, depth: int) -> Reached:
    dataset = namer.datasets[spot.dataset]
    column = namer.column_fact(spot.dataset, spot.column)
    reason = (column.attributes.get("reason") if column else None) or dataset.attributes.get(
        "reason"
    )
    name = namer.column(spot.dataset, spot.column, spot.path)
    return Reached(
        dataset.name,
        name,
        depth,
        spot.effect,
        dataset.kind,
        None,
        [],
        reason,
        dataset.partial,
        dataset.stale,
        bool(dataset.attributes.get("dropped")),
        spot.dataset.uuid,
    )
