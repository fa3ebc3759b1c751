"""What `profile` answers."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from lineal.graph.records import ProblemRecord
from lineal.model.profiles import Profile, ValueKind
from lineal.monitoring.records import AnomalyRecord

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(slots=True)
class MeasuredColumn:
    """Of text, `low`, `high`, `mean` and `deviation` are of lengths; of times, seconds since 1970.

    `blanks` are zeros or empty texts.
    """

    name: str
    kind: ValueKind
    nulls: int | None
    distinct: int | None
    blanks: int | None
    low: float | None
    high: float | None
    mean: float | None
    deviation: float | None


@dataclass(slots=True)
class MeasuredDataset:
    """`sample` is how many rows the columns' figures come from, if not from all."""

    name: str
    id: str
    rows: int | None
    sample: int | None
    newest: datetime | None
    columns: list[MeasuredColumn]


@dataclass(slots=True)
class ProfileReport:
    """`anomalies` are those that the new profiles show."""

    at: datetime
    profiles: list[MeasuredDataset] = field(default_factory=list)
    problems: list[ProblemRecord] = field(default_factory=list)
    anomalies: list[AnomalyRecord] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def moment_of(microseconds: float) -> datetime | None:
    """None outside the years that Python has."""
    is_usual = -62e15 < microseconds < 253e15
    return _EPOCH + timedelta(microseconds=microseconds) if is_usual else None


def measured(name: str, profile: Profile) -> MeasuredDataset:
    fields = MeasuredColumn.__dataclass_fields__
    return MeasuredDataset(
        *(name, profile.dataset.uuid, profile.rows, profile.sample),
        newest=None if profile.newest is None else moment_of(profile.newest),
        columns=[
            MeasuredColumn(**{name: getattr(each, name) for name in fields})
            for each in profile.columns.values()
        ],
    )
