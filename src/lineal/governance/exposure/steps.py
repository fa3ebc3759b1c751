"""The steps that exposed data takes: along past and present edges, and where it left none."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import TypeVar, cast

from lineal.governance.exposure.periods import LATEST, Period
from lineal.governance.handovers import logged_handovers, run_handovers
from lineal.graph.effects import Changing, without_echoes
from lineal.graph.readership import shapes_touching
from lineal.graph.walk import Edge, Move, Spot
from lineal.model.edges import ColumnEdge, Coverage, DatasetEdge, Effect
from lineal.model.names import DatasetKey
from lineal.model.queries import TouchRole
from lineal.model.runs import microseconds
from lineal.sources.databases.objects import PARTITION
from lineal.store.snapshot import End, Snapshot
from lineal.store.spans import Held, Spans

_Edge = TypeVar("_Edge", ColumnEdge, DatasetEdge)


class Steps:
    """Also stands in for the snapshot of `Changing`, and notes when each edge ended."""

    def __init__(self, snapshot: Snapshot, spans: Spans, period: Period) -> None:
        self.spans, self._snapshot, self._since = spans, snapshot, period.bounds[0]
        self.ends: dict[Edge, int] = {}
        self._risen: set[Spot] = set()
        self._descended: set[Spot] = set()
        self._changing = Changing(cast(Snapshot, self))

    def __call__(self, frontier: list[Spot]) -> list[Move]:
        whole = {s.dataset: s for s in frontier if not s.column and s.effect is Effect.VALUES}
        parts = [spot for spot in frontier if whole.get(spot.dataset) != spot]
        moves = [*self._changing(parts), *self._from_whole(whole), *self._handed_over(frontier)]
        moves = [move for move in moves if self._leads_on(move)]
        self._risen.update(move.end for move in moves if move.edge.reason == PARTITION)
        return [*moves, *self._into_partitions(frontier)]

    def _leads_on(self, move: Move) -> bool:
        is_back = move.edge.reason == PARTITION and move.start in self._descended
        return move.end.effect is not Effect.MENTION and not is_back

    def edges_of_columns(
        self, end: End, columns: Collection[tuple[DatasetKey, str]]
    ) -> list[ColumnEdge]:
        return self._noted(self.spans.edges_of_columns(end, columns))

    def dataset_edges(self, end: End, keys: Collection[DatasetKey]) -> list[DatasetEdge]:
        return self._noted(self.spans.dataset_edges(end, keys))

    def _noted(self, every: list[Held[_Edge]]) -> list[_Edge]:
        for held in every:
            self.ends[held.fact] = microseconds(held.until) if held.until else LATEST
        return [held.fact for held in every]

    def _from_whole(self, spots: dict[DatasetKey, Spot]) -> Iterator[Move]:
        """By its columns where they are traced, so that only what they feed is exposed."""
        for edge in self._noted(self.spans.column_edges("source", spots)):
            if edge.target_column:
                end = Spot(edge.target, edge.target_column, Effect.VALUES)
                yield Move(spots[edge.source], edge, end)
        for link in without_echoes(self.dataset_edges("source", spots)):
            if link.coverage is Coverage.UNKNOWN:
                yield Move(spots[link.source], link, Spot(link.target, "", link.effect))
            elif link.coverage is not Coverage.COLUMNS_ONLY and link.effect is not Effect.MENTION:
                yield Move(spots[link.source], link, Spot(link.target, "", Effect.ROWS))

    def _into_partitions(self, frontier: list[Spot]) -> Iterator[Move]:
        """What is put into a table lies in its partitions. What one of them holds, only there."""
        spots = _by_dataset(spot for spot in frontier if spot not in self._risen)
        for link in self.dataset_edges("target", spots):
            for spot in spots[link.target] if link.reason == PARTITION else ():
                self._descended.add(end := spot._replace(dataset=link.source))
                yield Move(spot, link, end)

    def _handed_over(self, frontier: list[Spot]) -> Iterator[Move]:
        """Older runs, exports and dropped copies, whose columns are not known."""
        spots = _by_dataset(frontier)
        snapshot, spans, since = self._snapshot, self.spans, self._since
        for each in (
            *run_handovers(snapshot, spans, "source", spots, since),
            *logged_handovers(snapshot, spans, spots, since),
        ):
            link = DatasetEdge(each.source, each.target, job=each.by, reason=each.how)
            self.ends[link] = max(microseconds(each.last), self.ends.get(link, 0))
            for spot in spots[each.source]:
                if each.how == "run" or self._was_read_for(spot, each.target):
                    effect = Effect.UNKNOWN if spot.column else spot.effect
                    yield Move(spot, link, Spot(each.target, "", effect))

    def _was_read_for(self, spot: Spot, target: DatasetKey) -> bool:
        touches = self._snapshot.touches
        reading = shapes_touching(touches([spot.dataset]), TouchRole.READ, spot.column)
        return not reading.isdisjoint(shapes_touching(touches([target]), TouchRole.WRITE))


def _by_dataset(spots: Iterable[Spot]) -> dict[DatasetKey, list[Spot]]:
    found = defaultdict(list)
    for spot in spots:
        found[spot.dataset].append(spot)
    return found
