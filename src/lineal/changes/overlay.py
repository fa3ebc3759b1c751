"""One side of a change laid over a store's graph, so that one walk goes through both."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from msgspec import structs

from lineal.graph.lookup import matches
from lineal.graph.tags.stated import Override, Stated, Statements, statements
from lineal.model.datasets import Dataset
from lineal.model.edges import ColumnEdge, Coverage, DatasetEdge, Learnt
from lineal.model.names import DatasetKey
from lineal.store.snapshot import End, Snapshot

_Pair = tuple[DatasetKey, DatasetKey]
_Overrides = list[tuple[DatasetKey, str, Override]]


@dataclass(slots=True)
class Layer:
    """What the compared files say. `forbidden` has the datasets of each rule."""

    datasets: list[Dataset]
    links: list[DatasetEdge]
    edges: list[ColumnEdge]
    tags: list[Stated]
    overrides: _Overrides
    forbidden: list[list[DatasetKey]]


class Translation:
    """From the files' keys to the store's. A dbt id finds a model in whichever schema."""

    def __init__(self, store: Snapshot, datasets: Iterable[Dataset]) -> None:
        own = {each.key: each for each in datasets}
        self._keys = store.goes_by(own)
        for key in own.keys() - self._keys.keys():
            if found := _counterpart(store, own[key]):
                self._keys[key] = found
        self.known = store.datasets(set(self._keys.values()), columns=True)
        self._columns = {
            (key, spelling): column.key
            for key, dataset in self.known.items()
            for fold in (str.lower, str)
            for column in dataset.columns
            for spelling in [fold(column.key)]
        }

    def key(self, key: DatasetKey) -> DatasetKey:
        return self._keys.get(key, key)

    def place(self, key: DatasetKey, column: str) -> tuple[DatasetKey, str]:
        key = self.key(key)
        found = self._columns.get((key, column)) or self._columns.get((key, column.lower()))
        return key, found or column

    def layer(self, layer: Layer) -> Layer:
        key, place = self.key, self.place
        return Layer(
            [*map(self._dataset, layer.datasets)],
            [DatasetEdge(key(e.source), key(e.target), *e[2:]) for e in layer.links],
            [ColumnEdge._make((*place(*e[:2]), *place(*e[2:4]), *e[4:])) for e in layer.edges],
            [Stated(each.tag, *place(*each[1:3]), each.path) for each in layer.tags],
            [(*place(dataset, column), said) for dataset, column, said in layer.overrides],
            [[*map(key, keys)] for keys in layer.forbidden],
        )

    def _dataset(self, own: Dataset) -> Dataset:
        key, passes = self.key(own.key), tuple(map(self.key, own.passes))
        columns = [structs.replace(c, key=self.place(own.key, c.key)[1]) for c in own.columns]
        stored = self.known.get(key)
        if stored is None:
            return structs.replace(own, passes=passes)
        every = {c.key: c for c in (*stored.columns, *columns)} if own.open else {}
        return structs.replace(
            stored,
            columns=tuple(every.values() or columns),
            passes=passes if own.authority else stored.passes,
        )


def _counterpart(store: Snapshot, dataset: Dataset) -> DatasetKey | None:
    is_hosted = "://" in dataset.key.namespace
    name = f"{dataset.name} in {dataset.key.namespace}" if is_hosted else dataset.name
    for each in filter(None, (dataset.attributes.get("dbt_id"), name)):
        found = [match.dataset.key for match in matches(store, each) if match.column is None]
        if len(found) == 1:
            return found[0]
    return None


class Overlay:
    """The store may have been scanned at either side, so what either says is the files' to say."""

    def __init__(self, store: Snapshot, own: Layer, both: Collection[Layer]) -> None:
        self._store = store
        self._datasets = {each.key: each for each in own.datasets}
        self._replaced: set[_Pair] = {
            *(e[:2] for each in both for e in each.links if e.coverage is not Coverage.UNKNOWN),
            *((e.source, e.target) for each in both for e in each.edges),
        }
        self._listed = {e[:2] for each in both for e in each.links}
        wrong = {each[:4] for each in store.rejections()}
        self._links: dict[tuple[End, DatasetKey], list[DatasetEdge]] = defaultdict(list)
        for link in (e for e in own.links if (e.source, "", e.target, "") not in wrong):
            self._links["source", link.source].append(link)
            self._links["target", link.target].append(link)
        self._edges: dict[tuple[End, DatasetKey, str], list[ColumnEdge]] = defaultdict(list)
        for edge in own.edges:
            if edge[:4] not in wrong and (edge.source, "", edge.target, "") not in wrong:
                self._edges["source", edge.source, edge.source_column].append(edge)
                self._edges["target", edge.target, edge.target_column].append(edge)
        self.said = _statements(statements(store), own, both)

    def datasets(
        self, keys: Collection[DatasetKey] | None = None, columns: bool = False
    ) -> dict[DatasetKey, Dataset]:
        own = {key: self._datasets[key] for key in keys or () if key in self._datasets}
        return self._store.datasets(keys, columns) | own

    def goes_by(self, keys: Collection[DatasetKey]) -> dict[DatasetKey, DatasetKey]:
        return {key: key for key in keys} | self._store.goes_by(keys)

    def dataset_edges(
        self, end: End = "source", keys: Collection[DatasetKey] | None = None
    ) -> list[DatasetEdge]:
        stored = [
            link
            for link in self._store.dataset_edges(end, keys)
            if link.learnt is Learnt.MANUAL or link[:2] not in self._listed
        ]
        return stored + [link for key in keys or () for link in self._links.get((end, key), ())]

    def edges_of_columns(
        self, end: End, columns: Collection[tuple[DatasetKey, str]]
    ) -> list[ColumnEdge]:
        stored = [
            edge
            for edge in self._store.edges_of_columns(end, columns)
            if edge.learnt is Learnt.MANUAL or (edge.source, edge.target) not in self._replaced
        ]
        return stored + [edge for place in columns for edge in self._edges.get((end, *place), ())]


def overrides_of(said: Statements) -> _Overrides:
    return [(*place, each) for place, own in said.overrides.items() for each in own]


def _statements(stored: Statements, own: Layer, both: Collection[Layer]) -> Statements:
    tags = set(stored.tags).difference(*(each.tags for each in both)).union(own.tags)
    overrides = set(overrides_of(stored)).difference(*(each.overrides for each in both))
    found = Statements(sorted(tags))
    for key, column, said in (*sorted(overrides), *own.overrides):
        found.overrides.setdefault((key, column), []).append(said)
    return found
