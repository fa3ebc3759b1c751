"""Any two states of a space, side by side."""

from lineal.changes.history_records import Comparison
from lineal.store.snapshot import Snapshot


def compare(snapshot: Snapshot, before: int | str, after: int | str | None = None) -> Comparison:
    """What differs between two revisions or times, graded. `after` is by default now."""
    raise NotImplementedError
