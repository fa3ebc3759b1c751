"""The columns that statements use on a dataset, kept up to date without going through them all."""

from collections.abc import Mapping
from typing import NamedTuple

from lineal.model.datasets import Dataset, Standing
from lineal.model.names import DatasetKey, OriginId


class Use(NamedTuple):
    """The first use in this order gives the spelling, whatever the order of resolving."""

    origin: OriginId
    position: int
    key: str
    name: str


class FirstUses:
    def __init__(self, claims: Mapping[DatasetKey, Mapping[OriginId, Dataset]]) -> None:
        self._claims = claims
        self._known: dict[DatasetKey, dict[str, Use]] = {}

    def on(self, key: DatasetKey) -> list[Use]:
        if key not in self._known:
            self._known[key] = {}
            for origin, claim in self._claims.get(key, {}).items():
                self.add(origin, claim)
        return list(self._known[key].values())

    def add(self, origin: OriginId, claim: Dataset) -> None:
        known = self._known.get(claim.key)
        if known is None:
            return
        for position, column in enumerate(claim.columns):
            if column.standing is Standing.USED:
                use = Use(origin, position, column.key, column.name)
                known[column.key] = min(known.get(column.key, use), use)

    def withdraw(self, origin: OriginId, key: DatasetKey) -> None:
        if any(use.origin == origin for use in self._known.get(key, {}).values()):
            del self._known[key]
