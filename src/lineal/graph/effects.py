"""How an effect travels along an edge: for a change, for a drop, and backwards."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from typing import Protocol, TypeVar

from lineal.graph.walk import Move, Spot
from lineal.model.datasets import Dataset, Derivation
from lineal.model.edges import ColumnEdge, Coverage, DatasetEdge, Effect, Subtype, Via
from lineal.model.facts import EVENTS_SOURCE
from lineal.model.names import DatasetKey, path_steps
from lineal.store.snapshot import End, Snapshot

_Edge = TypeVar("_Edge", ColumnEdge, DatasetEdge)
_STRENGTH = list(Effect)


@cache
def weaker(one: Effect, other: Effect) -> Effect:
    return max(one, other, key=_STRENGTH.index)


def _overlap(one: str, other: str) -> bool:
    """Whether two fields of a column are the same, or one holds the other."""
    return all(map(str.__eq__, path_steps(one), path_steps(other)))


def _pairs(spots: Iterable[Spot], edges: list[_Edge], end: End) -> Iterator[tuple[Spot, _Edge]]:
    by_dataset: dict[DatasetKey, list[_Edge]] = defaultdict(list)
    for edge in edges:
        by_dataset[getattr(edge, end)].append(edge)
    return ((spot, edge) for spot in spots for edge in by_dataset.get(spot.dataset, ()))


class Edges(Protocol):
    """What a walk reads of a snapshot."""

    def datasets(
        self, keys: Collection[DatasetKey] | None = None, columns: bool = False
    ) -> dict[DatasetKey, Dataset]: ...

    def goes_by(self, keys: Collection[DatasetKey]) -> dict[DatasetKey, DatasetKey]: ...

    def dataset_edges(
        self, end: End = "source", keys: Collection[DatasetKey] | None = None
    ) -> list[DatasetEdge]: ...

    def edges_of_columns(
        self, end: End, columns: Collection[tuple[DatasetKey, str]]
    ) -> list[ColumnEdge]: ...


class BaseSteps:
    end: End

    def __init__(self, snapshot: Edges) -> None:
        self._snapshot = snapshot

    def _column_edges(self, spots: list[Spot]) -> Iterator[tuple[Spot, ColumnEdge]]:
        by_column: dict[tuple[DatasetKey, str], list[Spot]] = defaultdict(list)
        for spot in spots:
            by_column[spot.dataset, spot.column].append(spot)
        downstream = self.end == "source"
        for edge in self._snapshot.edges_of_columns(self.end, by_column):
            path = edge.source_path if downstream else edge.target_path
            for spot in by_column[edge[:2] if downstream else edge[2:4]]:
                if not (spot.path and path) or _overlap(spot.path, path):
                    yield spot, edge

    def _dataset_edges(self, spots: list[Spot]) -> Iterator[tuple[Spot, DatasetEdge]]:
        edges = self._snapshot.dataset_edges(self.end, {spot.dataset for spot in spots})
        return _pairs(spots, without_echoes(edges), self.end)


def without_echoes(edges: list[DatasetEdge]) -> list[DatasetEdge]:
    """A job that reports no columns is taken to be doing what another origin traces."""
    untraced = [edge for edge in edges if edge.coverage == "unknown"]
    vague = {edge for edge in untraced if edge.origin and edge.origin.source == EVENTS_SOURCE}
    if not vague:
        return edges
    traced = {edge[:2] for edge in edges if edge.coverage is not Coverage.UNKNOWN}
    return [edge for edge in edges if edge not in vague or edge[:2] not in traced]


def carried_path(spot: Spot, edge: ColumnEdge, far_path: str, near_path: str) -> str:
    """A struct that is handed on whole hands on its fields."""
    whole = edge.subtype is Subtype.IDENTITY and not far_path and not near_path
    return spot.path if whole else far_path


class Changing(BaseSteps):
    end: End = "source"

    def __call__(self, frontier: list[Spot]) -> Iterator[Move]:
        frontier = [spot for spot in frontier if spot.effect is not Effect.MENTION]
        for spot, edge in self._column_edges([spot for spot in frontier if spot.column]):
            if edge.target_column:
                path = carried_path(spot, edge, edge.target_path, edge.source_path)
                yield Move(spot, edge, Spot(edge.target, edge.target_column, Effect.VALUES, path))
            else:
                effect = Effect.MENTION if edge.subtype is Subtype.MENTION else Effect.ROWS
                yield Move(spot, edge, Spot(edge.target, "", effect))
        for spot, link in self._dataset_edges(frontier):
            if spot.column and link.coverage is Coverage.UNKNOWN:
                yield Move(spot, link, Spot(link.target, "", Effect.UNKNOWN))
            elif not spot.column and (
                spot.effect is Effect.VALUES or link.effect is not Effect.MENTION
            ):
                yield Move(spot, link, Spot(link.target, "", weaker(spot.effect, link.effect)))


class Dropping(BaseSteps):
    """A statement that breaks gives no new shape to those below it."""

    end: End = "source"

    def __init__(self, snapshot: Snapshot, broken: Iterable[DatasetKey] = ()) -> None:
        super().__init__(snapshot)
        self.broken = set(broken)

    def __call__(self, frontier: list[Spot]) -> Iterator[Move]:
        moves = [
            Move(spot, edge, _after_drop(edge))
            for spot, edge in self._column_edges([spot for spot in frontier if spot.column])
        ]
        self.broken.update(move.end.dataset for move in moves if move.end.effect is Effect.BREAKS)
        for move in moves:
            if move.end.effect is not Effect.DROPPED or move.end.dataset not in self.broken:
                yield move
        for spot, link in self._dataset_edges(frontier):
            if spot.column:
                effect = Effect.UNKNOWN if link.coverage is Coverage.UNKNOWN else None
            elif spot.effect is Effect.DROPPED:
                effect = Effect.BREAKS
            else:
                effect = Effect.UNKNOWN if spot.effect is Effect.UNKNOWN else Effect.STALE
            if effect is not None:
                yield Move(spot, link, Spot(link.target, "", effect))


def _after_drop(edge: ColumnEdge) -> Spot:
    if edge.via is not Via.STAR:
        return Spot(edge.target, "", Effect.BREAKS)
    if edge.target_column and edge.subtype is Subtype.IDENTITY:
        return Spot(edge.target, edge.target_column, Effect.DROPPED)
    # Under a whole-row value or a DISTINCT *, nothing fails but what is stored no longer fits.
    return Spot(edge.target, "", Effect.STALE)


class Tracing(BaseSteps):
    end: End = "target"

    def __init__(self, snapshot: Snapshot, from_column: bool) -> None:
        super().__init__(snapshot)
        self._from_column = from_column
        self._rows_traced: set[DatasetKey] = set()

    def __call__(self, frontier: list[Spot]) -> Iterator[Move]:
        frontier = [spot for spot in frontier if spot.effect is not Effect.MENTION]
        if not self._from_column:
            for spot, link in self._dataset_edges(frontier):
                yield Move(spot, link, Spot(link.source, "", weaker(spot.effect, link.effect)))
            return
        moves = [*self._values(frontier), *self._rows(frontier)]
        yield from moves
        yield from self._tables(frontier, moves)

    def _values(self, frontier: list[Spot]) -> Iterator[Move]:
        for spot, edge in self._column_edges([spot for spot in frontier if spot.column]):
            path = carried_path(spot, edge, edge.source_path, edge.target_path)
            yield Move(spot, edge, Spot(edge.source, edge.source_column, spot.effect, path))

    def _tables(self, frontier: list[Spot], moves: list[Move]) -> Iterator[Move]:
        """Tables whose columns are not known, and those that give only their rows."""
        links = list(self._dataset_edges(frontier))
        explained = {(move.start, move.edge.origin) for move in moves}
        resolved = self._resolved([s for s, link in links if link.coverage is Coverage.UNKNOWN])
        reached = self._rows_traced | {move.end.dataset for move in moves}
        for spot, link in links:
            is_beside = link.coverage is Coverage.COLUMNS_ONLY and spot.effect is not Effect.UNKNOWN
            if link.effect is Effect.MENTION or is_beside:
                continue
            known = spot in resolved and (spot, link.origin) in explained
            if spot.effect is Effect.UNKNOWN or (link.coverage is Coverage.UNKNOWN and not known):
                yield Move(spot, link, Spot(link.source, "", weaker(spot.effect, Effect.UNKNOWN)))
            elif link.source not in reached:
                yield Move(spot, link, Spot(link.source, "", Effect.ROWS))

    def _rows(self, frontier: list[Spot]) -> Iterator[Move]:
        """The joins, filters and groupings of each dataset on the way, once."""
        firsts: dict[DatasetKey, Spot] = {}
        for spot in sorted(frontier, key=lambda spot: _STRENGTH.index(spot.effect)):
            if spot.dataset not in self._rows_traced:
                firsts.setdefault(spot.dataset, spot)
        self._rows_traced.update(firsts)
        for edge in self._snapshot.edges_of_columns("target", [(key, "") for key in firsts]):
            if edge.subtype is not Subtype.MENTION:
                source = Spot(edge.source, edge.source_column, Effect.ROWS, edge.source_path)
                yield Move(firsts[edge.target], edge, source)

    def _resolved(self, spots: list[Spot]) -> set[Spot]:
        """Where one column of a statement is unresolved, its others are still fully known."""
        datasets = self._snapshot.datasets({spot.dataset for spot in spots}, columns=True)
        derived = {
            (key, c.key)
            for key, d in datasets.items()
            for c in d.columns
            if c.derivation is Derivation.DERIVED
        }
        return {spot for spot in spots if spot[:2] in derived}
