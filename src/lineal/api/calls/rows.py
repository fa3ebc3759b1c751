"""Row-level lineage."""

from lineal.api.questions import StoreTask
from lineal.virtual import rows as tracing


class RowCalls:
    rows = StoreTask(lambda: tracing.asking.rows, "editor")
