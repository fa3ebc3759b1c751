"""A table that the code and a scanned database name differently, and that nobody has merged.

The lineage then lies with one name and the figures with the other.
"""

from collections import Counter
from functools import cached_property

from lineal.graph.likely_pairs import likely_pairs
from lineal.graph.lookup import Found, find, matches
from lineal.model.datasets import Dataset
from lineal.model.names import DatasetKey
from lineal.model.profiles import Profile
from lineal.monitoring.series import PROFILES_JUDGED
from lineal.store.profiles import Profiles
from lineal.store.snapshot import Snapshot


class Twins:
    """`assumed` has the pairs of names that were taken for one."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._profiles = Profiles(snapshot)
        self.assumed: set[tuple[str, str]] = set()

    def profiles(self, key: DatasetKey) -> dict[str, list[Profile]]:
        own = self._profiles.of(key, PROFILES_JUDGED)
        for short, full in () if own else self._pairs:
            if short.key == key and (own := self._profiles.of(full.key, PROFILES_JUDGED)):
                self.assumed.add((short.name, full.name))
        return own

    def find(self, name: str) -> Found:
        """Of two twins, the one with the lineage."""
        both = {each.dataset.key: each for each in matches(self._snapshot, name)}
        for short, full in self._pairs if len(both) == 2 else ():
            if {short.key, full.key} == both.keys():
                return self._with_lineage(both[full.key])
        return self._with_lineage(find(self._snapshot, name))

    def _with_lineage(self, found: Found) -> Found:
        if self._snapshot.dataset_edges("target", [found.dataset.key]):
            return found
        for short, full in self._pairs:
            if full.key == found.dataset.key and self._snapshot.dataset_edges(
                "target", [short.key]
            ):
                wanted = found.column.key if found.column else None
                column = next((c for c in short.columns if c.key == wanted), None)
                return Found(short, column) if column or not found.column else found
        return found

    @cached_property
    def _pairs(self) -> list[tuple[Dataset, Dataset]]:
        """Only those of which neither has another candidate."""
        if not self._profiles.datasets():
            return []
        pairs = list(likely_pairs(self._snapshot, self._snapshot.datasets()))
        counts = Counter(each.key for pair in pairs for each in pair)
        return [pair for pair in pairs if all(counts[each.key] == 1 for each in pair)]
