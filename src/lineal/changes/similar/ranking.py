"""Ranks what the store holds by its likeness to a subject."""

from collections.abc import Sequence

from lineal.changes.similar.records import Similar
from lineal.store.snapshot import Snapshot


def similar(
    snapshot: Snapshot,
    name: str = "",
    *,
    sql: str = "",
    columns: str | Sequence[str] = (),
    dialect: str | None = None,
    limit: int = 10,
) -> Similar:
    """The pipelines most like a dataset, or like `sql`; or the sources most like `columns`."""
    raise NotImplementedError
