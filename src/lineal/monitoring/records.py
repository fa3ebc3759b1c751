"""What `metrics` and `why` answer."""

from dataclasses import dataclass, field
from datetime import datetime


@dataclass(slots=True)
class MetricPoint:
    """`low` and `high` are the band that earlier points gave. The first few have none."""

    time: datetime
    value: float
    expected: float | None
    low: float | None
    high: float | None
    anomalous: bool


@dataclass(slots=True)
class MetricSeries:
    """`unit` is count, share, number, length or seconds. `basis` says who measured it."""

    column: str | None
    metric: str
    unit: str
    basis: str
    points: list[MetricPoint]


@dataclass(slots=True)
class AnomalyRecord:
    name: str
    column: str | None
    kind: str
    reason: str
    since: datetime
    id: str


@dataclass(slots=True)
class MetricHistory:
    """`anomalies` are those that still last."""

    name: str
    series: list[MetricSeries]
    anomalies: list[AnomalyRecord]


@dataclass(slots=True)
class PathStep:
    """`effect` is how it reaches the next step."""

    name: str
    column: str | None
    effect: str
    id: str


@dataclass(slots=True)
class Suspect:
    """`path` leads from it down to the wrong number. `query` shows the fault in the data.

    One that only shows the fault of another `inherits` from that one, by its index.
    """

    name: str
    column: str | None
    kind: str
    reason: str
    evidence: list[str]
    since: datetime
    score: float
    path: list[PathStep]
    query: str | None
    inherits: int | None = None
    job: str | None = None
    run_id: str | None = None
    id: str = ""


@dataclass(slots=True)
class AlsoHit:
    """It lies below the first suspect. With a `reason`, its own figures show it."""

    name: str
    column: str | None
    kind: str
    reason: str | None
    owners: list[str]
    id: str


@dataclass(slots=True)
class RowLoss:
    """`target` now has `rows`, where its usual ratio to `source` would give `expected`."""

    source: str
    target: str
    rows: int
    expected: int
    conditions: list[str]


@dataclass(slots=True)
class MissingTest:
    """The test that would have caught the first suspect, in two forms."""

    name: str
    column: str | None
    message: str
    contract: str
    dbt: str | None


@dataclass(slots=True)
class Why:
    """`symptoms` are what its own figures show, and `gaps` what could hide the cause."""

    name: str
    column: str | None
    since: datetime
    symptoms: list[str]
    suspects: list[Suspect]
    also_hit: list[AlsoHit] = field(default_factory=list)
    lost_rows: list[RowLoss] = field(default_factory=list)
    missing_test: MissingTest | None = None
    gaps: list[str] = field(default_factory=list)
