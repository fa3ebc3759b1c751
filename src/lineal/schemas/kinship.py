"""Which names are one dataset, kept up to date while claims come and go."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from lineal.model.datasets import Dataset
from lineal.model.identity import Tie, identities, relatives
from lineal.model.names import DatasetKey


class Kinship:
    def __init__(self) -> None:
        # For each name and each namespace that has it, how many claims state each platform.
        self._platforms: dict[str, dict[str, Counter[str]]] = defaultdict(dict)
        self._ties: dict[DatasetKey, Counter[Tie]] = {}

    def add(self, claim: Dataset) -> bool:
        """Whether that may change which names are one dataset."""
        namespace, name = claim.key
        if namespace not in self._platforms[name]:
            self._platforms[name][namespace] = Counter()
        self._platforms[name][namespace][claim.platform] += 1
        if claim.ties:
            self._ties.setdefault(claim.key, Counter()).update(claim.ties)
        return self._is_decisive(claim)

    def withdraw(self, claim: Dataset) -> bool:
        """Likewise."""
        namespace, name = claim.key
        was_decisive = self._is_decisive(claim)
        self._platforms[name][namespace] -= Counter([claim.platform])
        if not self._platforms[name][namespace]:
            del self._platforms[name][namespace]
        if claim.ties:
            self._ties[claim.key] -= Counter(claim.ties)
        return was_decisive

    def _is_decisive(self, claim: Dataset) -> bool:
        namespace, name = claim.key
        return bool(claim.ties) or self._platforms[name][namespace][claim.platform] == 1

    def relatives(self, key: DatasetKey) -> Collection[DatasetKey]:
        if key not in self._ties and self._namespaces(key.name) <= {key.namespace}:
            return (key,)
        return relatives(key, self._ties_of, self._namespaces)

    def members(self, key: DatasetKey) -> list[DatasetKey]:
        """The names that mean the same as this one, the one that it goes by first."""
        family = list(self.relatives(key))
        if len(family) == 1:
            return family
        platforms = {each: self._platforms[each.name].get(each.namespace, ()) for each in family}
        known = identities(platforms, {tie for each in family for tie in self._ties_of(each)})
        own = known[key].key
        return [own, *sorted(each for each in family if known[each].key == own != each)]

    def _ties_of(self, key: DatasetKey) -> Iterable[Tie]:
        return self._ties.get(key, ())

    def _namespaces(self, name: str) -> set[str]:
        return set(self._platforms.get(name, ()))
