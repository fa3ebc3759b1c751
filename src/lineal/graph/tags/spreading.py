"""How a tag travels. A spot's effect is VALUES where it surely arrives, and else UNKNOWN."""

import sys
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from lineal.graph.effects import BaseSteps, Edges, carried_path
from lineal.graph.tags.spelling import covers, is_denial
from lineal.graph.tags.stated import Override, Stated, Statements, statements
from lineal.graph.walk import Move, Spot, walk
from lineal.model.datasets import Column, Derivation
from lineal.model.edges import DIRECT_SUBTYPES, Coverage, DatasetEdge, Effect, Reveals
from lineal.model.names import DatasetKey
from lineal.store.snapshot import End, Snapshot

_EXPLAINED = (Derivation.DERIVED, Derivation.CONSTANT)
_GIVE_VALUES = (Effect.VALUES, Effect.UNKNOWN)


@dataclass(slots=True)
class Spread:
    """Where one tag is, nearest first.

    `wholes` gives the dataset's spot for a column that has the tag only as a part of it.
    """

    tag: str
    travels: bool
    depths: dict[Spot, int] = field(default_factory=dict)
    arrivals: dict[Spot, list[Move]] = field(default_factory=dict)
    wholes: dict[Spot, Spot] = field(default_factory=dict)
    overridden: dict[Spot, Override] = field(default_factory=dict)
    stopped: dict[Spot, Override] = field(default_factory=dict)

    def parent(self, spot: Spot) -> Spot | None:
        return self.arrivals[spot][0].start if self.depths[spot] else self.wholes.get(spot)

    def way_to(self, spot: Spot) -> list[Spot]:
        way = [spot]
        while parent := self.parent(way[-1]):
            way.append(parent)
        return way[::-1]

    def origins(self) -> dict[Spot, Spot]:
        """For each spot, where the tag that reaches it first was stated."""
        found: dict[Spot, Spot] = {}
        for spot in self.depths:
            parent = self.parent(spot)
            found[spot] = found[parent] if parent else spot
        return found


def weakness(spot: Spot) -> tuple[bool, bool]:
    """Sorts what is sure before what may be, and then clear before masked."""
    return spot.effect is not Effect.VALUES, spot.masked


def spreads_of(
    snapshot: Snapshot, wide: str, within: Collection[DatasetKey] | None = None
) -> list[Spread]:
    """Of each tag that this one covers."""
    said = statements(snapshot)
    tags = [(tag, stated) for tag, stated in said.by_tag().items() if covers(wide, tag)]
    return [spread(snapshot, said, tag, stated, within) for tag, stated in tags]


def spread(
    graph: Edges,
    said: Statements,
    tag: str,
    stated: Iterable[Stated],
    within: Collection[DatasetKey] | None = None,
    travels: bool = True,
) -> Spread:
    """With `within`, no other dataset is entered."""
    result = Spread(tag, travels and not is_denial(tag))
    steps = _Carrying(graph, said, result, within)
    near = (each for each in stated if within is None or each.dataset in within)
    starts = steps.starts(near, result.travels)
    result.depths = dict.fromkeys(starts, 0)
    if starts and result.travels:
        walked = walk(starts[0], steps, limit=sys.maxsize, others=starts)
        result.depths, result.arrivals = walked.depths, walked.arrivals
    return result


class _Carrying(BaseSteps):
    end: End = "source"

    def __init__(
        self,
        graph: Edges,
        said: Statements,
        result: Spread,
        within: Collection[DatasetKey] | None,
    ) -> None:
        super().__init__(graph)
        self._said, self._result, self._within = said, result, within

    def starts(self, stated: Iterable[Stated], with_columns: bool) -> list[Spot]:
        own = (Spot(each.dataset, each.column, Effect.VALUES, each.path) for each in stated)
        starts = dict.fromkeys(filter(None, map(self._allowed, own)))
        wholes = [spot for spot in starts if with_columns and not spot.column]
        datasets = self._snapshot.datasets({spot.dataset for spot in wholes}, columns=True)
        for whole in wholes:
            for column in datasets[whole.dataset].columns:
                spot = self._allowed(Spot(whole.dataset, column.key, Effect.VALUES))
                if spot and spot not in starts:
                    starts[spot], self._result.wholes[spot] = None, whole
        return list(starts)

    def __call__(self, frontier: list[Spot]) -> Iterator[Move]:
        within, has_overrides = self._within, bool(self._said.overrides)
        for moves in (self._values(frontier), self._tables(frontier)):
            for move in moves:
                if within is not None and move.end.dataset not in within:
                    continue
                if not has_overrides:
                    yield move
                elif end := self._allowed(move.end):
                    yield move if end is move.end else move._replace(end=end)

    def _values(self, frontier: list[Spot]) -> Iterator[Move]:
        for spot, edge in self._column_edges([spot for spot in frontier if spot.column]):
            reveals = edge.reveals
            if edge.subtype not in DIRECT_SUBTYPES or reveals is Reveals.NOTHING:
                continue
            # What is read may be a field with an override of its own.
            read: Spot | None = spot
            if len(edge.source_path) > len(spot.path) and self._said.overrides:
                read = self._allowed(spot._replace(path=edge.source_path))
            if read and edge.target_column:
                path = carried_path(spot, edge, edge.target_path, edge.source_path)
                masked = read.masked or reveals is Reveals.HASHED
                yield Move(spot, edge, Spot(*edge[2:4], spot.effect, path, masked))

    def _tables(self, frontier: list[Spot]) -> Iterator[Move]:
        links = [pair for pair in self._dataset_edges(frontier) if pair[1].effect in _GIVE_VALUES]
        # One column is enough to cast doubt, and a whole table would give its square.
        untraced = {
            (link, spot.masked): spot
            for spot, link in sorted(
                (pair for pair in links if pair[1].coverage is Coverage.UNKNOWN),
                key=lambda pair: (weakness(pair[0]), pair[0]),
                reverse=True,
            )
        }
        suspects = self._suspects({link for link, _ in untraced})
        for (link, masked), spot in untraced.items():
            for column in ("", *(each.key for each in suspects[link])):
                yield Move(spot, link, Spot(link.target, column, Effect.UNKNOWN, "", masked))
        # A star also hands on the columns that nobody has named yet.
        wholes = [(spot, link) for spot, link in links if not spot.column]
        if not wholes:
            return
        targets = self._snapshot.datasets({link.target for _, link in wholes})
        passed = self._snapshot.goes_by({key for each in targets.values() for key in each.passes})
        for spot, link in wholes:
            if link.source in map(passed.get, targets[link.target].passes):
                yield Move(spot, link, spot._replace(dataset=link.target))

    def _suspects(self, links: set[DatasetEdge]) -> dict[DatasetEdge, list[Column]]:
        """The columns that an untraced link may feed: those that its origin does not explain."""
        targets = {link.target for link in links}
        datasets = self._snapshot.datasets(targets, columns=True)
        places = [(key, c.key) for key, each in datasets.items() for c in each.columns]
        tracing = {(e.target, e.origin) for e in self._snapshot.edges_of_columns("target", places)}
        return {
            link: [
                column
                for column in datasets[link.target].columns
                if column.derivation not in _EXPLAINED or (link.target, link.origin) not in tracing
            ]
            for link in links
        }

    def _override(self, spot: Spot) -> Override | None:
        return self._said.override(self._result.tag, spot.dataset, spot.column, spot.path)

    def _allowed(self, spot: Spot) -> Spot | None:
        override = self._override(spot)
        if override is None:
            return spot
        if override.state == "stopped":
            self._result.stopped[spot] = override
            return None
        spot = spot._replace(masked=override.state == "masked")
        self._result.overridden[spot] = override
        return spot
