"""What was resolved earlier, which is read only as far as a change reaches."""

from collections.abc import Collection, Iterable, Mapping
from typing import Protocol

from lineal.model.datasets import Dataset
from lineal.model.facts import Needs, Offer
from lineal.model.names import OriginId


class Archive(Protocol):
    """It stands still while it is in use. Its terms are those of `subjects.terms_of`."""

    def offers(self, origins: Collection[OriginId]) -> Mapping[OriginId, Offer]: ...

    def needs(self, origins: Collection[OriginId]) -> Mapping[OriginId, Needs]: ...

    def claims(self, names: Collection[str]) -> Iterable[tuple[OriginId, Dataset]]:
        """On these names, in every namespace."""

    def names_under(self, terms: Collection[str]) -> Collection[str]: ...

    def origins_under(self, terms: Collection[str]) -> Collection[OriginId]: ...

    def count_under(self, term: str) -> int: ...
