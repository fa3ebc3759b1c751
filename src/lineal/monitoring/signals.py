"""A sign that something went wrong in one place. Times are microseconds since 1970."""

from dataclasses import dataclass, field
from enum import StrEnum

from lineal.model.names import DatasetKey


class Sign(StrEnum):
    # In a dataset's figures.
    ROWS = "rows"
    DUPLICATES = "duplicates"
    STALE = "stale"
    # In a column's.
    NULLS = "nulls"
    BLANKS = "blanks"
    DISTINCT = "distinct"
    MEAN = "mean"
    RANGE = "range"
    # In what was done to it.
    SCHEMA_CHANGE = "schema-change"
    SQL_CHANGE = "sql-change"
    MANUAL_WRITE = "manual-write"
    UNEXPLAINED_CHANGE = "unexplained-change"
    # In the runs that write it.
    FAILED_RUN = "failed-run"
    LATE_RUN = "late-run"
    MISSING_RUN = "missing-run"
    UNSCHEDULED_RUN = "unscheduled-run"
    SLOW_RUN = "slow-run"
    # In what was promised of it.
    FAILED_CHECK = "failed-check"
    VIOLATION = "violation"
    SLA_BREACH = "sla-breach"
    # In what it holds.
    TAG_RULE = "tag-rule"


@dataclass(slots=True)
class Signal:
    """An empty `column` is the whole dataset, and a job that writes nothing known has no `dataset`.

    It began after `after`, where that is known, and was first seen at `since` and last at `at`.
    One that is over is not `ongoing`. `strength`, from 0 to 1, is how sure it is that something
    happened, and only an `alarming` one is worth an alert. `size` is the signed change:
    relative, or for a share absolute.
    """

    sign: Sign
    dataset: DatasetKey | None
    column: str
    reason: str
    since: int
    at: int
    after: int | None = None
    ongoing: bool = True
    alarming: bool = True
    strength: float = 1.0
    size: float | None = None
    evidence: list[str] = field(default_factory=list)
    job: str = ""
    run_id: str = ""
    value: float | None = None
    expected: float | None = None
    # However small, it is the first error of a forecast that had always been exact.
    is_unheard_of: bool = False

    @property
    def place(self) -> tuple[DatasetKey | None, str]:
        return self.dataset, self.column


OF_ROWS = frozenset({Sign.ROWS, Sign.DUPLICATES, Sign.STALE})
OF_FIGURES = OF_ROWS | {Sign.NULLS, Sign.BLANKS, Sign.DISTINCT, Sign.MEAN, Sign.RANGE}
OF_RUNS = frozenset({Sign.FAILED_RUN, Sign.LATE_RUN, Sign.MISSING_RUN, Sign.SLOW_RUN})
OF_PROMISES = frozenset({Sign.FAILED_CHECK, Sign.VIOLATION, Sign.SLA_BREACH})
