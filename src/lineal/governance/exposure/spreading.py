"""Where a source's data can have gone, over every edge that held since the period began."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from lineal.governance.erasure.storage import storage_of
from lineal.governance.exposure.periods import Period
from lineal.governance.exposure.records import Arrives
from lineal.governance.exposure.steps import Steps
from lineal.graph.walk import Edge, Move, Spot, Walk, walk
from lineal.model.datasets import Dataset
from lineal.model.edges import ColumnEdge, DatasetEdge, Effect, Reveals
from lineal.model.jobs import ANY_COLUMN
from lineal.model.names import DatasetKey
from lineal.sources.databases.objects import FOREIGN, PARTITION
from lineal.store.snapshot import Snapshot
from lineal.store.spans import Spans

STRONGEST_FIRST: list[Arrives] = ["values", "hashed", "unknown", "rows"]
_ROOT = Spot(DatasetKey("", ""), "", Effect.VALUES)
_BY_EFFECT: dict[Effect, Arrives] = {Effect.UNKNOWN: "unknown", Effect.ROWS: "rows"}
_BY_REVEALS: dict[Reveals, Arrives] = {Reveals.HASHED: "hashed", Reveals.NOTHING: "rows"}


def strongest(effects: Iterable[Arrives]) -> Arrives:
    return min(effects, key=STRONGEST_FIRST.index)


@dataclass
class Place:
    """`effects` are by column key, or "" for the whole. `feeds` say when each input was cut off."""

    dataset: Dataset
    depth: int
    is_gone: bool
    effects: dict[str, Arrives] = field(default_factory=dict)
    feeds: dict[DatasetKey, int] = field(default_factory=dict)
    edges: list[Edge] = field(default_factory=list)

    @property
    def effect(self) -> Arrives:
        return strongest(self.effects.values())

    @cached_property
    def is_stored(self) -> bool:
        """It keeps a copy, or may. Otherwise it shows what its inputs hold at the moment."""
        if self.edges and all(edge.reason in (PARTITION, FOREIGN) for edge in self.edges):
            return False
        return storage_of(self.dataset) != "view"

    def effect_on(self, columns: Collection[str]) -> Arrives | None:
        """On a query that reads these. Where they are not known it may have read any."""
        if ANY_COLUMN in columns:
            return self.effect
        found = [self.effects[each] for each in ("", *columns) if each in self.effects]
        return strongest(found) if found else None

    def gives(self, column: str) -> bool:
        """Whether reading it gets more than a say in rows."""
        return self.effect_on([column]) not in (None, "rows")

    def column_names(self, keys: Collection[str]) -> list[str]:
        names = {each.key: each.name for each in self.dataset.columns if each.key in keys}
        return [*names.values(), *sorted(key for key in keys if key and key not in names)]


Places = dict[DatasetKey, Place]


def spread(
    snapshot: Snapshot, starts: Collection[Spot], period: Period, limit: int
) -> tuple[Places, bool]:
    """The places, nearest first, and whether the limit cut them short."""
    since = period.times[0]
    steps = Steps(snapshot, Spans(snapshot, snapshot.revision_at(since) if since else 0), period)
    entries = [Move(_ROOT, DatasetEdge(_ROOT.dataset, each.dataset), each) for each in starts]
    walked = walk(_ROOT, lambda spots: entries if spots == [_ROOT] else steps(spots), None, limit)
    effects = _effects(walked)
    known = steps.spans.datasets({spot.dataset for spot in effects}, columns=True)
    places: Places = {}
    for spot in (each for each in walked.arrivals if each in effects):
        key, held = spot.dataset, known.get(spot.dataset)
        if key not in places:
            dataset = held.fact if held else Dataset(key, key.name, _kind_by_name(key))
            is_gone = bool((held and held.until) or dataset.attributes.get("dropped"))
            places[key] = Place(dataset, walked.depths[spot] - 1, is_gone)
        place = places[key]
        place.effects[spot.column] = strongest(
            (effects[spot], place.effects.get(spot.column, "rows"))
        )
        for start, edge, _ in walked.arrivals[spot]:
            if start.dataset not in (key, _ROOT.dataset):
                ended = steps.ends[edge]
                place.feeds[start.dataset] = max(ended, place.feeds.get(start.dataset, ended))
                place.edges.append(edge)
    return places, walked.truncated


def _kind_by_name(key: DatasetKey) -> str:
    return "file" if "/" in key.name or key.namespace.startswith("file") else "table"


def _effects(walked: Walk) -> dict[Spot, Arrives]:
    """The strongest of its paths, each of which is as strong as its weakest step."""
    onward: dict[Spot, list[tuple[Spot, Arrives]]] = defaultdict(list)
    for start, edge, end in (move for moves in walked.arrivals.values() for move in moves):
        hidden = _BY_REVEALS.get(edge.reveals) if isinstance(edge, ColumnEdge) else None
        onward[start].append((end, _BY_EFFECT.get(end.effect) or hidden or "values"))
    found: dict[Spot, Arrives] = {}
    waiting: dict[Arrives, list[Spot]] = {each: [] for each in STRONGEST_FIRST}
    waiting["values"].append(_ROOT)
    for effect, spots in waiting.items():
        while spots:
            if (spot := spots.pop()) not in found:
                found[spot] = effect
                for end, step in onward[spot]:
                    waiting[max(effect, step, key=STRONGEST_FIRST.index)].append(end)
    del found[_ROOT]
    return found
