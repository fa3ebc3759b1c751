"""What is unresolved, and how much of the graph is resolved."""

from dataclasses import dataclass

from lineal.graph.lookup import find
from lineal.graph.records import Namer, ProblemRecord
from lineal.model.datasets import Derivation
from lineal.store.search_index import Flag
from lineal.store.snapshot import Snapshot


@dataclass(slots=True)
class ColumnCoverage:
    """`complete` is the share of computed columns that are derived or constant, from 0 to 1.

    A partial dataset may also have columns that are not known at all, and so not counted.
    """

    source: int
    derived: int
    constant: int
    unresolved: int
    complete: float
    partial_datasets: int


@dataclass(slots=True)
class Problems:
    problems: list[ProblemRecord]
    columns: ColumnCoverage
    partial: list[str]
    stale: list[str]


def coverage(snapshot: Snapshot) -> ColumnCoverage:
    counts = snapshot.derivation_counts()
    derived, constant, unresolved = (
        counts[each] for each in (Derivation.DERIVED, Derivation.CONSTANT, Derivation.UNRESOLVED)
    )
    computed = derived + constant + unresolved
    complete = (derived + constant) / computed if computed else 1.0
    return ColumnCoverage(
        counts[Derivation.SOURCE], derived, constant, unresolved, complete, snapshot.partial_count()
    )


def problems(snapshot: Snapshot, name: str | None = None) -> Problems:
    """What is unresolved, in all or for one dataset, and the share of complete columns."""
    keys = [find(snapshot, name).dataset.key] if name else None
    found = snapshot.problems(keys)
    named = snapshot.datasets(keys or {each.dataset for each in found if each.dataset})
    partial = named.values() if keys else snapshot.partial_datasets()
    stale = named.values() if keys else snapshot.flagged(Flag.STALE)
    return Problems(
        problems=Namer(named, snapshot.sources()).problems(found),
        columns=coverage(snapshot),
        partial=sorted(dataset.name for dataset in partial if dataset.partial),
        stale=sorted(dataset.name for dataset in stale if dataset.stale),
    )
