"""The impact of several changes at once."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field

from lineal.changes.records import Casualty
from lineal.graph.affected_readers import AffectedReader, affected_readers
from lineal.graph.consequences import (
    AffectedDashboard,
    AffectedJob,
    AffectedPerson,
    AffectedTest,
    consequences,
)
from lineal.graph.effects import Changing, Dropping
from lineal.graph.reach import Reached, reached, strongest
from lineal.graph.records import Namer, ProblemRecord
from lineal.graph.walk import Move, Spot, Walk, walk
from lineal.model.datasets import Dataset
from lineal.model.edges import DatasetEdge, Effect
from lineal.model.names import DatasetKey
from lineal.store.snapshot import Snapshot

_START = Spot(DatasetKey("changes:", ""), "", Effect.MENTION)
_OF_A_DROP = (Effect.DROPPED, Effect.BREAKS, Effect.STALE)


@dataclass(slots=True)
class Lost:
    """A dropped name, and what fails for want of it."""

    name: str
    casualty: Casualty


@dataclass(slots=True)
class Radius:
    """`labels` has the `tag:` and `owner:` labels of each dataset that is changed or reached."""

    nodes: list[Reached] = field(default_factory=list)
    flows: list[tuple[str, str]] = field(default_factory=list)
    truncated: bool = False
    jobs: list[AffectedJob] = field(default_factory=list)
    tests: list[AffectedTest] = field(default_factory=list)
    dashboards: list[AffectedDashboard] = field(default_factory=list)
    people: list[AffectedPerson] = field(default_factory=list)
    readers: list[AffectedReader] = field(default_factory=list)
    tools: list[AffectedReader] = field(default_factory=list)
    problems: list[ProblemRecord] = field(default_factory=list)
    labels: dict[str, list[str]] = field(default_factory=dict)
    lost: list[Lost] = field(default_factory=list)


def spread(snapshot: Snapshot, starts: Collection[Spot], follows: Callable[[Move], bool]) -> Walk:
    """Its start stands above the given spots, which are at depth 1."""
    changing, dropping = Changing(snapshot), Dropping(snapshot)

    def steps(frontier: list[Spot]) -> Iterator[Move]:
        if frontier == [_START]:
            yield from (Move(_START, DatasetEdge(_START.dataset, s.dataset), s) for s in starts)
            return
        dropped = [spot for spot in frontier if spot.effect in _OF_A_DROP]
        changed = [spot for spot in frontier if spot.effect not in _OF_A_DROP]
        moves = (*dropping(dropped), *changing(changed))
        yield from (m for m in moves if m.end.effect is not Effect.MENTION and follows(m))

    return walk(_START, steps)


def namer_of(snapshot: Snapshot, walked: Walk, gone: Snapshot | None = None) -> Namer:
    """`gone` knows the datasets that the snapshot no longer has."""
    keys = {spot.dataset for spot in walked.depths}
    datasets = {key: Dataset(key, key.name) for key in keys}
    datasets |= snapshot.datasets(keys, columns=True)
    if gone is not None:
        datasets |= gone.datasets([k for k in keys if not datasets[k].kind], columns=True)
    return Namer(datasets, snapshot.sources())


def radius_of(
    snapshot: Snapshot, namer: Namer, walked: Walk, listed: Callable[[Spot], bool]
) -> Radius:
    """Its nodes are the spots below the changes, and those of the changes that are `listed`."""
    spots = strongest(walked)
    shown = [spot for spot in spots if walked.depths[spot] > 1 or listed(spot)]
    indexes = {spot: index for index, spot in enumerate(shown)}
    nodes: list[Reached] = []
    for spot in shown:
        parent = indexes.get(walked.arrivals[spot][0].start)
        nodes.append(reached(namer, spot, 1 if parent is None else nodes[parent].depth + 1))
        nodes[-1].parent = parent
    moves = (move for each in walked.arrivals.values() for move in each if move.start != _START)
    flows = {(namer.dataset(m.start.dataset), namer.dataset(m.end.dataset)) for m in moves}
    jobs, tests, dashboards, people = consequences(snapshot, namer, walked, [_START, *spots], False)
    readers, tools = affected_readers(snapshot, namer, spots)
    return Radius(
        nodes=nodes,
        flows=sorted(pair for pair in flows if pair[0] != pair[1]),
        truncated=walked.truncated,
        jobs=jobs,
        tests=tests,
        dashboards=dashboards,
        people=people,
        readers=readers,
        tools=tools,
        problems=namer.problems(snapshot.problems({spot.dataset for spot in spots})),
        labels=_labels(namer, spots),
    )


def labels_of(dataset: Dataset, column: str) -> set[str]:
    """A whole dataset has those of all its columns."""
    columns = [each for each in dataset.columns if column in ("", each.key)]
    tags = {*dataset.tags, *(tag for each in columns for tag in each.tags)}
    owners = {*dataset.owners, *(o for each in columns for o in each.attributes.get("owners", ()))}
    return {*(f"tag:{tag}" for tag in tags), *(f"owner:{owner}" for owner in owners)}


def _labels(namer: Namer, spots: list[Spot]) -> dict[str, list[str]]:
    found: dict[str, set[str]] = {}
    for spot in spots:
        dataset = namer.datasets[spot.dataset]
        found.setdefault(dataset.name, set()).update(labels_of(dataset, spot.column))
    return {name: sorted(labels) for name, labels in found.items()}
