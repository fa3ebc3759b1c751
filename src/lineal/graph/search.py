"""Search over names, columns, descriptions, tags and jobs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from lineal.graph.lookup import suggestions
from lineal.graph.paging import page
from lineal.model.errors import LinealError
from lineal.model.jobs import job_id
from lineal.model.marks import marks_of
from lineal.model.names import leaf_of
from lineal.store.search_index import members
from lineal.store.searching import Candidates
from lineal.store.snapshot import Snapshot

_RANKS = 4
_GROWTH = 4


@dataclass(slots=True)
class Hit:
    """`marks` are its dataset's: deprecated, certified, authoritative, and a tier."""

    name: str
    column: str | None
    kind: str
    description: str | None
    tags: list[str]
    id: str
    marks: list[str] = field(default_factory=list)


@dataclass(slots=True)
class SearchResults:
    """With `more`, the search stopped once it had the best, and `total` counts only so far."""

    results: list[Hit]
    total: int
    suggestions: list[str]
    more: bool = False


class _Ranked(NamedTuple):
    rank: int
    hit: Hit


def search(snapshot: Snapshot, text: str, *, limit: int = 50) -> SearchResults:
    """Datasets, columns and jobs that have every word, best first. A limit of 0 is all."""
    limit, _ = page(limit, 0)
    words = text.lower().split()
    if not words:
        raise LinealError("There is nothing to search for.", "Give a word or part of a name.")
    finder = _Finder(snapshot, words, limit)
    more = finder.look()
    hits = [hit for _, hit in sorted(finder.found, key=lambda each: (each.rank, *_order(each.hit)))]
    close = [] if hits else suggestions(snapshot, text)
    return SearchResults(hits[: limit or None], len(hits), close, more)


class _Finder:
    """Tries the candidates rank by rank, until nothing that is left could come before the limit."""

    def __init__(self, snapshot: Snapshot, words: list[str], limit: int) -> None:
        self._snapshot, self._words = snapshot, words
        self._candidates = Candidates(snapshot, words)
        self._limit = limit if limit and not self._candidates.are_few else None
        self._tried: dict[object, set[int]] = {}
        self._jobs_found: set[str] = set()
        self.found: list[_Ranked] = []

    def look(self) -> bool:
        """Whether it left any untried."""
        own = self._candidates
        for rank in range(_RANKS):
            kinds: list[tuple[Callable[[list[int]], list[_Ranked]], Iterator[int], bool]] = []
            kinds.append((self._datasets, own.in_order(own.datasets[rank]), False))
            if rank:
                kinds.append((self._jobs, members(own.jobs[rank - 1]), False))
            kinds += [(self._columns, own.in_order(own.columns[rank]), True)]
            for hits_of, numbers, is_column in kinds:
                if self._try(hits_of, numbers, (rank, is_column)):
                    return True
        return self._try(self._jobs, members(own.jobs[-1]), (_RANKS, False))

    def _try(
        self,
        hits_of: Callable[[list[int]], list[_Ranked]],
        numbers: Iterator[int],
        place: tuple[int, bool],
    ) -> bool:
        tried = self._tried.setdefault(hits_of, set())
        untried = (number for number in numbers if number not in tried)
        size, enough = self._limit and self._limit + 1, self._fills(place.__gt__)
        while batch := list(islice(untried, size)):
            if enough:
                return True
            tried.update(batch)
            self.found += hits_of(batch)
            size, enough = size and size * _GROWTH, self._fills(place.__ge__)
        return False

    def _fills(self, counts: Callable[[tuple[int, bool]], bool]) -> bool:
        places = ((rank, hit.column is not None) for rank, hit in self.found)
        return self._limit is not None and sum(map(counts, places)) > self._limit

    def _datasets(self, numbers: list[int]) -> list[_Ranked]:
        found = []
        for own in self._candidates.datasets_among(numbers):
            described = own.description or None, list(own.tags)
            hit = Hit(own.name, None, own.kind, *described, own.key.uuid, marks_of(own).labels)
            found.append(_Ranked(_rank(self._words, (own.name, *own.aliases), own.tags), hit))
        return found

    def _columns(self, numbers: list[int]) -> list[_Ranked]:
        found = []
        for dataset, columns in self._candidates.columns_among(numbers):
            own = dataset.key.uuid, marks_of(dataset).labels
            for column in columns:
                described = column.description or None, list(column.tags)
                hit = Hit(dataset.name, column.name, "column", *described, *own)
                found.append(_Ranked(_rank(self._words, (column.name,), column.tags), hit))
        return found

    def _jobs(self, origins: list[int]) -> list[_Ranked]:
        jobs = {job_id(j.namespace, j.name): j.name for j in self._candidates.jobs_among(origins)}
        hits = [Hit(jobs[n], None, "job", None, [], n) for n in jobs if n not in self._jobs_found]
        self._jobs_found.update(jobs)
        return [_Ranked(_rank(self._words, (hit.name,), ()) + 1, hit) for hit in hits]


def _order(hit: Hit) -> tuple[bool, bool, bool, str, str]:
    """Among equal matches, the endorsed come first and the deprecated last."""
    is_endorsed = "certified" in hit.marks or "authoritative" in hit.marks
    standing = "deprecated" in hit.marks, not is_endorsed
    return hit.column is not None, *standing, hit.name, hit.column or ""


def _rank(words: list[str], names: Sequence[str], tags: Sequence[str]) -> int:
    leaves = [leaf_of(name) for name in names]
    wanted = [leaf_of(word) for word in words]
    if any(word in leaves for word in wanted):
        return 0
    if any(word in leaf for word in wanted for leaf in leaves):
        return 1
    return 2 if any(tag.lower() in words for tag in tags) else 3
