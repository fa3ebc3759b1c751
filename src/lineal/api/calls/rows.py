"""Row-level lineage."""


class RowCalls:
    pass
