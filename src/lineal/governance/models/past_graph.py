"""The lineage above some datasets as it stood at a time, under today's names and tags.

A revision tells when Lineal learnt something, which may be long after it became true. So where the
revision of that time knew less of a dataset's lineage than is known now, the first revision that
knew as much speaks for it too.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cache
from typing import Any, TypeVar

from msgspec import structs

from lineal.model.datasets import Column, Dataset
from lineal.model.edges import ColumnEdge, Coverage, DatasetEdge
from lineal.model.names import DatasetKey
from lineal.store.snapshot import End, Snapshot

_Edge = TypeVar("_Edge", ColumnEdge, DatasetEdge)
_Derived = TypeVar("_Derived")
_UNFED, _UNTRACED, _TRACED = range(3)


class PastGraph(Snapshot):
    """Only its datasets, edges and tags differ from today's.

    `learnt_later` has the datasets for which a later revision had to speak, with its number.
    """

    def __init__(self, now: Snapshot, revision: int, roots: Collection[DatasetKey]) -> None:
        vars(self).update(vars(now))
        self._now, self._at = now, cache(now.at)
        self._then: dict[DatasetKey, Dataset] = {}
        self._links_at: dict[tuple[End, DatasetKey], list[DatasetEdge]] = defaultdict(list)
        self._edges_at: dict[tuple[End, DatasetKey, str], list[ColumnEdge]] = defaultdict(list)
        self._derived: dict[str, Any] = {}
        self.learnt_later: dict[DatasetKey, int] = {}
        seen, frontier = set(roots), set(roots)
        while frontier:
            frontier = self._load(frontier, revision) - seen
            seen |= frontier

    def datasets(
        self, keys: Collection[DatasetKey] | None = None, columns: bool = False
    ) -> dict[DatasetKey, Dataset]:
        found = self._now.datasets(keys, columns)
        if keys is None:
            return found
        then = {key: self._then[key] for key in keys if key in self._then}
        return found | {key: _as_it_was(key, old, found.get(key)) for key, old in then.items()}

    def dataset_edges(
        self, end: End = "source", keys: Collection[DatasetKey] | None = None
    ) -> list[DatasetEdge]:
        keys = {key for _, key in self._links_at} if keys is None else keys
        return [edge for key in keys for edge in self._links_at.get((end, key), ())]

    def edges_of_columns(
        self, end: End, columns: Collection[tuple[DatasetKey, str]]
    ) -> list[ColumnEdge]:
        return [edge for place in columns for edge in self._edges_at.get((end, *place), ())]

    def annotated(self) -> tuple[list[Dataset], list[tuple[DatasetKey, Column]]]:
        """What has gone since keeps the tags that it had."""
        datasets, columns = self._now.annotated()
        today = self._now.datasets(self._then, columns=True)
        left = {(key, column.key) for key, each in today.items() for column in each.columns}
        gone = [structs.replace(d, key=key) for key, d in self._then.items() if key not in today]
        lost = [(k, c) for k, d in self._then.items() for c in d.columns if (k, c.key) not in left]
        return [*datasets, *gone], [*columns, *lost]

    def remembered(self, topic: str, work: Callable[[], _Derived]) -> _Derived:
        if topic not in self._derived:
            self._derived[topic] = work()
        found: _Derived = self._derived[topic]
        return found

    def _load(self, keys: set[DatasetKey], revision: int) -> set[DatasetKey]:
        """Returns their sources."""
        then, today = self._known(revision, keys), self._known(self.revision, keys)
        sources = self._take(revision, keys)
        if later := {key: today[key] for key in keys if then[key] < today[key]}:
            for number, own in self._firsts(later, revision, self.revision):
                self.learnt_later |= dict.fromkeys(own, number)
                sources |= self._take(number, own)
        return sources

    def _firsts(
        self, wanted: dict[DatasetKey, int], low: int, high: int
    ) -> list[tuple[int, Collection[DatasetKey]]]:
        """By bisection, the first revision after `low` that knows as much of each."""
        if not wanted or high - low <= 1:
            return [(high, wanted.keys())] if wanted else []
        middle = (low + high) // 2
        known = self._known(middle, wanted)
        early = {key: much for key, much in wanted.items() if known[key] >= much}
        late = {key: much for key, much in wanted.items() if key not in early}
        return self._firsts(early, low, middle) + self._firsts(late, middle, high)

    def _known(self, revision: int, keys: Collection[DatasetKey]) -> dict[DatasetKey, int]:
        names, found = self._names_at(revision, keys), dict.fromkeys(keys, _UNFED)
        for edge in self._at(revision).dataset_edges("target", names):
            much = _UNTRACED if edge.coverage is Coverage.UNKNOWN else _TRACED
            found[names[edge.target]] = max(found[names[edge.target]], much)
        return found

    def _names_at(self, revision: int, keys: Iterable[DatasetKey]) -> dict[DatasetKey, DatasetKey]:
        """From the keys of then to today's, since names may have been merged."""
        today = {name: key for key in keys for name in (key, *(n.name for n in self.links(key)))}
        return {then: today[name] for name, then in self._at(revision).goes_by(today).items()}

    def _take(self, revision: int, keys: Collection[DatasetKey]) -> set[DatasetKey]:
        past, names = self._at(revision), self._names_at(revision, keys)
        self._then |= {names[key]: each for key, each in past.datasets(names, True).items()}
        links, edges = past.dataset_edges("target", names), past.column_edges("target", names)
        sources = {edge.source for edge in links} | {edge.source for edge in edges}
        names |= {key: key for key in sources - names.keys()} | self._now.goes_by(sources)
        for link in _renamed(links, names):
            self._links_at["source", link.source].append(link)
            self._links_at["target", link.target].append(link)
        for edge in _renamed(edges, names):
            self._edges_at["source", edge.source, edge.source_column].append(edge)
            self._edges_at["target", edge.target, edge.target_column].append(edge)
        return {names[key] for key in sources}


def _renamed(edges: list[_Edge], names: dict[DatasetKey, DatasetKey]) -> list[_Edge]:
    return [edge._replace(source=names[edge.source], target=names[edge.target]) for edge in edges]


def _as_it_was(key: DatasetKey, old: Dataset, new: Dataset | None) -> Dataset:
    """Columns that were not all known then may have been learnt since."""
    if new is None:
        return structs.replace(old, key=key)
    had = {column.key for column in old.columns}
    more = [column for column in new.columns if old.open and column.key not in had]
    return structs.replace(new, columns=(*old.columns, *more), open=old.open, passes=old.passes)
