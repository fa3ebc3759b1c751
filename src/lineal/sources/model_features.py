"""The datasets and columns that the names in a model's declaration mean."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from lineal.schemas.view import Match, ShapeColumn


class Feature(NamedTuple):
    """With no column it is a whole dataset, whose columns are not known."""

    dataset: Match
    column: ShapeColumn | None


class FeatureNames:
    """A scan and a report each have their own `matches`. `faults` are messages by name."""

    def __init__(self, matches: Callable[[str], Sequence[Match]]) -> None:
        self._matches = matches
        self.faults: dict[str, str] = {}

    def dataset(self, name: str) -> Match | None:
        found = self._matches(name)
        self._require_one(name, [each.name for each in found])
        return found[0] if len(found) == 1 else None

    def features(self, names: Iterable[str], data: Sequence[Match]) -> list[Feature]:
        """Each name is a column of the data, a whole dataset, or `dataset.column`."""
        return list(dict.fromkeys(each for name in names for each in self._named(name, data)))

    def _named(self, name: str, data: Sequence[Match]) -> list[Feature]:
        found = _columns(data, name)
        if not found and (wholes := self._matches(name)):
            self._require_one(name, [each.name for each in wholes])
            return features_of(wholes[0]) if len(wholes) == 1 else []
        table, _, column = name.rpartition(".")
        holders = self._matches(table) if table else data
        found = found or _columns(holders, column)
        if not found and len(holders) == 1 and holders[0].open:
            found = [Feature(holders[0], ShapeColumn(column.lower(), column))]
        if not found and holders:
            self.faults[name] = (
                f"There is no column {column} in {_either(h.name for h in holders)}."
            )
            return []
        self._require_one(name, [each.dataset.name for each in found])
        return found if len(found) == 1 else []

    def _require_one(self, name: str, found: list[str]) -> None:
        if len(found) != 1:
            told = f"{name} could be in {_either(found)}." if found else f"Nothing is named {name}."
            self.faults[name] = told


def features_of(dataset: Match) -> list[Feature]:
    columns = [each for each in dataset.columns if each.name in dataset.features]
    return [Feature(dataset, each) for each in columns or dataset.columns or (None,)]


def _columns(datasets: Iterable[Match], name: str) -> list[Feature]:
    return [Feature(d, c) for d in datasets for c in d.columns if c.name.lower() == name.lower()]


def _either(names: Iterable[str]) -> str:
    return " or ".join(sorted(names)[:5])
