"""Where code and the live catalog disagree."""

from dataclasses import dataclass, field

from lineal.store.snapshot import Snapshot


@dataclass(slots=True)
class TypeDrift:
    column: str
    code: str
    database: str


@dataclass(slots=True)
class DriftedDataset:
    """`missing` says that the database lacks it, though its schema was catalogued.

    `differences` tell all of it in words. The two texts are a view's, with secrets masked.
    """

    name: str
    id: str
    file: str | None
    line: int | None
    missing: bool = False
    differences: list[str] = field(default_factory=list)
    only_in_code: list[str] = field(default_factory=list)
    only_in_database: list[str] = field(default_factory=list)
    types: list[TypeDrift] = field(default_factory=list)
    code_sql: str | None = None
    database_sql: str | None = None


@dataclass(slots=True)
class Drift:
    """`compared` counts the datasets of the code that a live catalog has, or should have."""

    datasets: list[DriftedDataset]
    compared: int


def drift(snapshot: Snapshot, name: str | None = None) -> Drift:
    """Where code and the live catalog disagree, in all datasets or in one."""
    raise NotImplementedError
