"""All origins' claims on datasets, by name. Stored ones are read when their name comes up."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from lineal.model.datasets import Dataset
from lineal.model.names import DatasetKey, OriginId, leaf_of
from lineal.schemas import subjects
from lineal.schemas.archive import Archive
from lineal.schemas.first_uses import FirstUses, Use
from lineal.schemas.kinship import Kinship

# A chain of stars is followed one lookup at a time, until reading them all is cheaper.
_STAR_LOOKUPS = 100

_Claims = dict[DatasetKey, dict[OriginId, Dataset]]


def gives_shape(claim: Dataset) -> bool:
    return not claim.open or bool(claim.authority or claim.alterations or claim.fate)


class Claims:
    def __init__(self, archive: Archive | None) -> None:
        self._archive = archive
        self._read_names: set[str] = set()
        self._read_terms: set[str] = set()
        self._star_lookups = 0
        self._every: _Claims = {}
        # The claims that say more than that a dataset is used, which a busy table has few of.
        self._shaping: _Claims = {}
        self._uses = FirstUses(self._every)
        self._kinship = Kinship()
        # How many claims have put each key under a term.
        self._filed: dict[str, dict[DatasetKey, int]] = defaultdict(dict)

    def add(self, origin: OriginId, claim: Dataset) -> bool:
        """Whether that may change which names are one dataset."""
        self._every.setdefault(claim.key, {})[origin] = claim
        if gives_shape(claim):
            self._shaping.setdefault(claim.key, {})[origin] = claim
        self._uses.add(origin, claim)
        self._file(claim, 1)
        return self._kinship.add(claim)

    def withdraw(self, origin: OriginId, claim: Dataset) -> bool:
        """Likewise."""
        self._file(claim, -1)
        del self._every[claim.key][origin]
        self._shaping.get(claim.key, {}).pop(origin, None)
        self._uses.withdraw(origin, claim.key)
        return self._kinship.withdraw(claim)

    def _file(self, claim: Dataset, change: int) -> None:
        key = claim.key
        terms = [leaf_of(alias) for alias in claim.aliases]
        terms += (subjects.stars_over(passed.name) for passed in claim.passes)
        if len(self._every[key]) == 1:
            terms += (*subjects.endings(key.name), subjects.shape_of(key.name))
        for term in terms:
            counts = self._filed[term]
            counts[key] = counts.get(key, 0) + change
            if not counts[key]:
                del counts[key]

    def read_names(self, names: Iterable[str]) -> None:
        """With those that are tied to them. A name must be read before its claims change."""
        while self._archive and (wanted := set(names) - self._read_names):
            self._read_names |= wanted
            names = []
            for origin, claim in self._archive.claims(wanted):
                self.add(origin, claim)
                names += (end.name for tie in claim.ties for end in (tie.minor, tie.major))

    def read_terms(self, terms: Iterable[str]) -> None:
        if self._archive and (wanted := set(terms) - self._read_terms):
            self._read_terms |= wanted
            self.read_names(self._archive.names_under(wanted))

    def read_stars_over(self, names: Iterable[str]) -> None:
        if not self._archive or subjects.EVERY_STAR in self._read_terms:
            return
        if wanted := set(map(subjects.stars_over, names)) - self._read_terms:
            self._star_lookups += 1
            self.read_terms(wanted if self._star_lookups < _STAR_LOOKUPS else [subjects.EVERY_STAR])

    def ending(self, ending: str) -> Collection[DatasetKey]:
        """Those whose name ends so, in lower case. One last part may also be an alias's."""
        self.read_terms([subjects.claims_ending(leaf_of(ending))])
        return self._filed.get(ending, ())

    def called(self, name: str) -> Collection[DatasetKey]:
        """In any namespace and letter case."""
        self.read_terms([subjects.claims_ending(leaf_of(name))])
        return self._filed.get(subjects.shape_of(name), ())

    def passing(self, name: str) -> Collection[DatasetKey]:
        """Those that some origin says hand on a dataset of this name by a star."""
        self.read_stars_over([name])
        return self._filed.get(subjects.stars_over(name), ())

    def relatives(self, key: DatasetKey) -> Collection[DatasetKey]:
        self.read_names([key.name])
        return self._kinship.relatives(key)

    def members(self, key: DatasetKey) -> list[DatasetKey]:
        self.read_names([key.name])
        return self._kinship.members(key)

    def shaping(self, key: DatasetKey) -> Mapping[OriginId, Dataset]:
        self.read_names([key.name])
        return self._shaping.get(key, {})

    def every(self, key: DatasetKey) -> Mapping[OriginId, Dataset]:
        self.read_names([key.name])
        return self._every.get(key, {})

    def on_dataset(self, key: DatasetKey, without: OriginId | None = None) -> list[Dataset]:
        """The shaping claims on any of its names."""
        return in_order(map(self.shaping, self.members(key)), without)

    def uses(self, members: Iterable[DatasetKey]) -> list[Use]:
        return sorted(use for member in members for use in self._uses.on(member))


def in_order(
    groups: Iterable[Mapping[OriginId, Dataset]], without: OriginId | None = None
) -> list[Dataset]:
    found = sorted((pair for group in groups for pair in group.items()), key=lambda pair: pair[0])
    return [claim for origin, claim in found if origin != without]
