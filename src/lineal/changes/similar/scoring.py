"""Shortlists through the store's indexes, and scores by how rare the shared things are."""

import math
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Any

from lineal.changes.similar.profiles import Profile
from lineal.model.names import DatasetKey
from lineal.store.snapshot import Snapshot

_SHARES = {"sources": 2.0, "roots": 1.0, "source_columns": 2.0, "columns": 3.0, "logic": 2.0}
# What a match has on top counts against it less than what it lacks.
_SURPLUS = 0.3
# The most that a match can score where the subject's SQL could not be read.
_BY_SOURCES_ALONE = 0.3
_LEVELS_BELOW_ROOTS = 2


class Scorer:
    def __init__(self, snapshot: Snapshot, subject: Profile) -> None:
        self._snapshot = snapshot
        self._subject = subject
        self._total = snapshot.count("datasets")
        # For each facet, the datasets that have each thing of the subject's.
        self._having: dict[str, dict[Hashable, set[DatasetKey]]] = {
            facet: defaultdict(set) for facet in _SHARES
        }
        for link in snapshot.dataset_edges("source", subject.sources):
            self._having["sources"][link.source].add(link.target)
        for edge in snapshot.edges_of_columns("source", subject.source_columns):
            self._having["source_columns"][edge[:2]].add(edge.target)
        for key, name in subject.columns.items():
            for spelling in _spellings(name, key):
                self._having["columns"][key].update(snapshot.with_column(spelling))
        self._add_below_roots()

    def _add_below_roots(self) -> None:
        roots = {root: {root} for root in self._subject.roots}
        for _ in range(_LEVELS_BELOW_ROOTS):
            below: dict[DatasetKey, set[DatasetKey]] = defaultdict(set)
            for link in self._snapshot.dataset_edges("source", roots):
                below[link.target] |= roots[link.source]
            roots = below
            for key, own in below.items():
                for root in own:
                    self._having["roots"][root].add(key)

    def candidates(self) -> list[DatasetKey]:
        """All that share anything, the likeliest first."""
        points: dict[DatasetKey, float] = defaultdict(float)
        for facet, things in self._having.items():
            for thing, keys in things.items():
                worth = self.weight(facet, thing) * self._share(facet)
                for key in keys:
                    points[key] += worth
        return sorted(points, key=lambda key: (-round(points[key], 6), key))

    def learn(self, profiles: dict[DatasetKey, Profile]) -> None:
        """The shortlist tells how common those things are that no index holds in this form."""
        for key, profile in profiles.items():
            for facet in ("logic", "roots", "columns"):
                for thing in self.shared(facet, profile):
                    self._having[facet][thing].add(key)

    def shared(self, facet: str, other: Profile) -> list[Any]:
        """Rarest first."""
        both = set(getattr(self._subject, facet)).intersection(getattr(other, facet))
        return sorted(both, key=lambda thing: (-self.weight(facet, thing), thing))

    def score(self, other: Profile) -> float:
        """The weight of what they share, out of all that the subject has and a part of the rest."""
        shared = whole = 0.0
        for facet in _SHARES:
            own, theirs = getattr(self._subject, facet), getattr(other, facet)
            if own:
                both, weight = self.shared(facet, other), self._weights(facet, own)
                surplus = _SURPLUS * (len(theirs) - len(both)) * weight / len(own)
                shared += self._share(facet) * self._weights(facet, both)
                whole += self._share(facet) * (weight + surplus)
        return shared / whole * (1 if self._subject.columns else _BY_SOURCES_ALONE)

    def weight(self, facet: str, thing: Hashable) -> float:
        having = len(self._having[facet].get(thing, ())) or 1
        return math.log(1 + max(self._total, 1) / having) ** 2

    def _weights(self, facet: str, things: Iterable[Hashable]) -> float:
        return sum(self.weight(facet, thing) for thing in things)

    def _share(self, facet: str) -> float:
        """Of one thing, so that a facet counts the same however many it has."""
        return _SHARES[facet] / (len(getattr(self._subject, facet)) or 1)


def _spellings(name: str, squashed: str) -> set[str]:
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z\d])(?=[A-Z])", " ", name).lower())
    return {name.lower(), squashed, "_".join(words), " ".join(words)}
