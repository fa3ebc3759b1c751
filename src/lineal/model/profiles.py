"""Figures about a dataset's contents at one time. Times are microseconds since 1970."""

from enum import StrEnum

from msgspec import Struct

from lineal.model.names import DatasetKey

# The basis of what `lineal profile` measured. Any other names who reported the figures.
MEASURED = "profile"
# Before a job's name: the figures of its checks, and the rows that each of its runs wrote.
CHECKED_BY, WRITTEN_BY = "checked by ", "written by "


class ValueKind(StrEnum):
    NUMBER = "number"
    TIME = "time"
    TEXT = "text"
    TRUTH = "truth"
    OTHER = "other"


class ColumnFigures(Struct, frozen=True, omit_defaults=True):
    """Counts are among the rows that were looked at. None is not measured.

    Of text only lengths are kept: `low`, `high`, `mean` and `deviation` are of those. Those of a
    time are in seconds since 1970, and the mean of a truth value is the share that is true.
    `blanks` are zeros, or empty texts. `duplicates` is how many values occur more than once.
    """

    name: str
    kind: ValueKind = ValueKind.OTHER
    nulls: int | None = None
    distinct: int | None = None
    blanks: int | None = None
    low: float | None = None
    high: float | None = None
    mean: float | None = None
    deviation: float | None = None
    duplicates: int | None = None


class Profile(Struct, frozen=True, omit_defaults=True):
    """Profiles of one `basis` are comparable. `columns` go by their keys.

    `sample` is how many rows the columns' figures come from, if not from all. `newest` is the time
    of the newest data. A `complete` one lists every column, so one that it lacks has gone.
    `relation` and `dialect` say how a query names the dataset. One with an `error` could not be
    measured, and has no figures.
    """

    dataset: DatasetKey
    at: int
    basis: str = MEASURED
    rows: int | None = None
    sample: int | None = None
    newest: int | None = None
    columns: dict[str, ColumnFigures] = {}
    complete: bool = False
    relation: str = ""
    dialect: str = ""
    error: str = ""

    @property
    def counted(self) -> int | None:
        return self.rows if self.sample is None else self.sample
