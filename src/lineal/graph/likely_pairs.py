"""Finds the datasets that may be one under two names."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from lineal.model.datasets import Authority, Dataset
from lineal.model.identity import are_compatible
from lineal.model.names import DEFAULT_NAMESPACE, DatasetKey, has_suffix
from lineal.store.snapshot import Snapshot

# A name that this many datasets end in says nothing about any two of them.
_TOO_COMMON = 30
_DATA_KINDS = ("table", "view", "stream")


def likely_pairs(
    snapshot: Snapshot, datasets: dict[DatasetKey, Dataset]
) -> Iterator[tuple[Dataset, Dataset]]:
    """Datasets that may be one, with the shorter name first."""
    by_leaf: dict[str, list[DatasetKey]] = defaultdict(list)
    for key in sorted(datasets, key=lambda key: _fullness(datasets[key])):
        if datasets[key].kind in _DATA_KINDS:
            by_leaf[key.leaf].append(key)
    pairs = [
        pair
        for keys in by_leaf.values()
        for pair in (combinations(keys, 2) if len(keys) < _TOO_COMMON else ())
        if _could_be_one(*map(datasets.__getitem__, pair))
    ]
    whole = snapshot.datasets({key for pair in pairs for key in pair}, columns=True)
    feeding = {frozenset(edge[:2]) for edge in snapshot.dataset_edges("source", whole)}
    for minor, major in ((whole[one], whole[other]) for one, other in pairs):
        ours, theirs = map(column_names, (minor, major))
        if {minor.key, major.key} not in feeding and (ours & theirs or not (ours and theirs)):
            yield minor, major


def column_names(dataset: Dataset) -> set[str]:
    return {column.name.lower() for column in dataset.columns}


def _fullness(dataset: Dataset) -> tuple[object, ...]:
    return dataset.name.count("."), dataset.key.namespace != DEFAULT_NAMESPACE, dataset.key


def _could_be_one(minor: Dataset, major: Dataset) -> bool:
    both_defined = min(minor.authority, major.authority) >= Authority.SAVED_CATALOG
    if both_defined and minor.key.namespace == major.key.namespace:
        return False
    kept_apart = any(tie.kind == "apart" and tie in major.ties for tie in minor.ties)
    fits = are_compatible([minor.platform], [major.platform])
    fits = fits and (minor.kind == "stream") == (major.kind == "stream")
    return fits and not kept_apart and has_suffix(major.name, minor.name)
