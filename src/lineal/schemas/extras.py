"""What origins offer besides datasets' columns: routines, kinds, rules and live schemas."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from lineal.model.datasets import Authority, Dataset
from lineal.model.facts import Offer
from lineal.model.names import DatasetKey, OriginId
from lineal.schemas import subjects
from lineal.schemas.archive import Archive
from lineal.schemas.live import containers_of


class Extras:
    def __init__(self, archive: Archive | None) -> None:
        self._archive = archive
        self._read: set[str] = set()
        self._known: set[OriginId] = set()
        self._by_subject: dict[str, dict[OriginId, list[Any]]] = defaultdict(dict)

    def replace(self, origin: OriginId, old: Offer, new: Offer) -> set[str]:
        """Gives the subjects that this changes."""
        before, after = [*subjects.extras_of(old)], [*subjects.extras_of(new)]
        self._known.add(origin)
        for subject, _ in before:
            self._by_subject[subject].pop(origin, None)
        for subject, extra in after:
            self._by_subject[subject].setdefault(origin, []).append(extra)
        return set() if before == after else {subject for subject, _ in (*before, *after)}

    def on(self, subject: str, without: OriginId | None = None) -> tuple[Any, ...]:
        self._read_about([subject])
        found = self._by_subject.get(subject, {})
        return tuple(each for o in sorted(found) if o != without for each in found[o])

    def routines_among(self, words: Collection[str]) -> list[str]:
        self._read_about(map(subjects.routines_called, words))
        return [word for word in words if subjects.routines_called(word) in self._by_subject]

    def _read_about(self, about: Iterable[str]) -> None:
        if self._archive and (wanted := set(about) - self._read):
            self._read |= wanted
            new = [each for each in self._archive.origins_under(wanted) if each not in self._known]
            for origin, offer in self._archive.offers(new).items():
                self.replace(origin, Offer(), offer)


class Containers:
    """How many relations the live catalogs have in each database and schema."""

    def __init__(self, archive: Archive | None) -> None:
        self._archive = archive
        self._by_leaf: dict[str, dict[DatasetKey, int]] = defaultdict(dict)

    def __bool__(self) -> bool:
        return any(any(counts.values()) for counts in self._by_leaf.values())

    def count(self, claim: Dataset, change: int) -> list[str]:
        """Gives the subjects of the containers that have come or gone."""
        moved = []
        for each in containers_of(claim.key) if claim.authority is Authority.LIVE_CATALOG else ():
            was_held = self.holds(each)
            self._by_leaf[each.leaf][each] += change
            moved += [] if was_held == self.holds(each) else [subjects.relations_in(each)]
        return moved

    def holds(self, container: DatasetKey) -> bool:
        counts = self._by_leaf[container.leaf]
        if container not in counts:
            term = subjects.relations_in(container)
            counts[container] = self._archive.count_under(term) if self._archive else 0
        return counts[container] > 0

    def among(self, words: Iterable[str]) -> Iterator[DatasetKey]:
        """Those met so far whose name ends in one of these."""
        return (c for word in words for c, count in self._by_leaf.get(word, {}).items() if count)
