"""Each change in words."""

from lineal.changes.history_records import History
from lineal.store.snapshot import Snapshot


def history(
    snapshot: Snapshot,
    name: str | None = None,
    *,
    upstream: bool = False,
    since: int | str | None = None,
    until: int | str | None = None,
    limit: int = 20,
) -> History:
    """What changed, newest first: everywhere, in a dataset, column or job, or `upstream` of it."""
    raise NotImplementedError
