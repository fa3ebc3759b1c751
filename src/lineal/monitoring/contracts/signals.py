"""Violated contracts, as signs for `why` and for alerts."""

from collections.abc import Collection

from lineal.model.contracts import folded
from lineal.model.datasets import Dataset
from lineal.model.names import DatasetKey
from lineal.monitoring.contracts.standing import bound_contracts, standing
from lineal.monitoring.signals import Sign, Signal
from lineal.store.snapshot import Snapshot


def violations(snapshot: Snapshot, keys: Collection[DatasetKey] | None = None) -> list[Signal]:
    """What stands violated now, in these datasets or in all."""
    return [
        Signal(
            *(Sign.VIOLATION, bound.dataset.key, _column_key(bound.dataset, broken.column)),
            reason=f"{broken.message.removesuffix('.')}, against the contract {bound.name}.",
            since=since,
            at=at,
            after=after,
            evidence=[f"The rule `{broken.rule}` of {bound.name} is violated: {evidence}."],
        )
        for bound in bound_contracts(snapshot, keys)
        if bound.dataset
        for broken, evidence, since, at, after in standing(snapshot, bound)
    ]


def _column_key(dataset: Dataset, name: str | None) -> str:
    """A key of several columns is about whole rows. A missing column keeps its name."""
    own = (each.key for each in dataset.columns if folded(each.name) == folded(name or ""))
    return next(own, "" if name is None or ", " in name else name.lower())
