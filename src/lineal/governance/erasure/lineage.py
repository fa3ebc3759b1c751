"""All that has ever fed what, loaded as a search gets there."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from lineal.governance.handovers import Handover, logged_handovers, run_handovers
from lineal.graph.effects import without_echoes
from lineal.graph.likely_pairs import likely_pairs
from lineal.model.datasets import Column, Dataset
from lineal.model.edges import ColumnEdge, Coverage, DatasetEdge, Effect
from lineal.model.names import DatasetKey, OriginId
from lineal.model.namespaces import system_of
from lineal.sql.dialects import is_dialect, rules_for
from lineal.store.differences import mentioning
from lineal.store.snapshot import End, Snapshot
from lineal.store.spans import Held, Spans

STILL = datetime.max.replace(tzinfo=UTC)


class Feed(NamedTuple):
    """`until` is STILL while it lasts. `how` tells of one that never was an edge."""

    source: DatasetKey
    target: DatasetKey
    effect: Effect
    coverage: Coverage
    until: datetime
    origin: OriginId | None = None
    job: str = ""
    how: str = ""


class Lineage:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.spans = Spans(snapshot)
        self.out: dict[DatasetKey, list[Feed]] = defaultdict(list)
        self.into: dict[DatasetKey, list[Feed]] = defaultdict(list)
        self.edges_into: dict[DatasetKey, list[Held[ColumnEdge]]] = defaultdict(list)
        self._datasets: dict[DatasetKey, Held[Dataset]] = {}
        self._loaded: set[DatasetKey] = set()
        self.conditional = mentioning(snapshot, "not exists")

    def load(self, keys: Iterable[DatasetKey]) -> None:
        if not (new := set(keys) - self._loaded):
            return
        self._loaded |= new
        self._datasets |= self.spans.datasets(new, columns=True)
        for held in self.spans.column_edges("target", new):
            self.edges_into[held.fact.target].append(held)
        for feed in self._feeds("source", new):
            self.out[feed.source].append(feed)
        for feed in self._feeds("target", new):
            self.into[feed.target].append(feed)
        for moved in logged_handovers(self.snapshot, self.spans, new):
            if moved.how == "export":
                self.out[moved.source].append(_as_feed(moved))
                self.into[moved.target].append(_as_feed(moved))

    def below(self, keys: Iterable[DatasetKey], limit: int) -> tuple[list[DatasetKey], bool]:
        """With these themselves, nearest first, and whether there are more than the limit."""
        found = dict.fromkeys(keys)
        frontier = list(found)
        while frontier and len(found) <= limit:
            self.load(frontier)
            fed = (feed.target for key in frontier for feed in self.out[key])
            frontier = sorted(set(fed) - found.keys())
            found.update(dict.fromkeys(frontier))
        kept = list(found)[:limit]
        self.load(kept)
        return kept, len(found) > limit

    def dataset(self, key: DatasetKey) -> Dataset:
        self.load([key])
        if held := self._datasets.get(key):
            return held.fact
        system = system_of(key.namespace)
        name = f"{key.namespace}/{key.name}" if system.kind and "://" in key.namespace else key.name
        return Dataset(key, name, system.kind, platform=system.platform)

    def name(self, key: DatasetKey, column: str = "") -> str:
        own = self.dataset(key).name
        return f"{own}.{self.column(key, column).name}" if column else own

    def column(self, key: DatasetKey, column: str) -> Column:
        known = (each for each in self.dataset(key).columns if each.key == column)
        return next(known, None) or Column(column, column)

    def dialect(self, key: DatasetKey) -> str:
        platform = self.dataset(key).platform or system_of(key.namespace).platform
        return rules_for(platform).name if platform and is_dialect(platform) else ""

    def gone_since(self, key: DatasetKey) -> datetime | None:
        self.load([key])
        return self._datasets[key].until if key in self._datasets else None

    def twins(self, keys: Collection[DatasetKey]) -> dict[DatasetKey, list[DatasetKey]]:
        """The other datasets that each may be, as `lineal merges` suggests."""
        leaves, found = {key.leaf for key in keys}, defaultdict(list)
        alike = {key: each for key, each in self.snapshot.datasets().items() if key.leaf in leaves}
        for pair in likely_pairs(self.snapshot, alike):
            for own, other in (pair, pair[::-1]):
                if own.key in keys and other.key not in keys:
                    found[own.key].append(other.key)
        return found

    def _feeds(self, end: End, keys: Collection[DatasetKey]) -> Iterator[Feed]:
        every = self.spans.dataset_edges(end, keys)
        kept: set[DatasetEdge] = set(without_echoes([held.fact for held in every]))
        for held in every:
            if held.fact in kept and held.fact.effect is not Effect.MENTION:
                yield Feed(*held.fact[:4], held.until or STILL, held.fact.origin, held.fact.job)
        moved = run_handovers(self.snapshot, self.spans, end, keys)
        pairs = {held.fact[:2] for held in every}
        yield from (_as_feed(each) for each in moved if (each.source, each.target) not in pairs)


def _as_feed(moved: Handover) -> Feed:
    how = f"a run of {moved.by}" if moved.how == "run" else f"a logged export by {moved.by}"
    return Feed(moved.source, moved.target, Effect.VALUES, Coverage.UNKNOWN, moved.last, how=how)
