"""What `slas`, `compare_runs` and `durations` answer. Durations are in seconds."""

from dataclasses import dataclass, field
from datetime import datetime

from lineal.graph.runs import RunRecord
from lineal.monitoring.records import MetricSeries


@dataclass(slots=True)
class SlaDataset:
    name: str
    id: str


@dataclass(slots=True)
class SlaStatus:
    """`kind` is max_duration, finish_by or freshness. `state` is met, at-risk, breached or unknown.

    `datasets` are the one that it is about, or those that its job writes. `at_risk` are all that
    lie downstream of them while it is breached or at risk. `due` is the deadline that counts now.
    An `error` is an SLA that cannot be judged as written, such as one with an unknown name.
    """

    name: str
    kind: str
    promise: str
    state: str
    reason: str
    job: str | None = None
    run_id: str | None = None
    due: datetime | None = None
    datasets: list[SlaDataset] = field(default_factory=list)
    at_risk: list[SlaDataset] = field(default_factory=list)
    error: bool = False


@dataclass(slots=True)
class Slas:
    """The breached come first."""

    slas: list[SlaStatus]
    now: datetime


@dataclass(slots=True)
class StepChange:
    """A step that only one side has is null on the other.

    Several runs of one job below one parent add up. `slowed` marks the way to the step that did.
    """

    job: str
    depth: int
    run_id: str | None
    state: str | None
    duration: float | None
    before: float | None
    change: float | None
    rows_out: int | None
    rows_before: int | None
    slowed: bool = False


@dataclass(slots=True)
class RunComparison:
    """With no `baseline`, `before` is the median of as many earlier successes as `compared`."""

    run: RunRecord
    baseline: RunRecord | None
    compared: int
    duration: float | None
    before: float | None
    slowed_step: str | None
    summary: str
    steps: list[StepChange]


@dataclass(slots=True)
class DurationSeries:
    """`run_ids` go with the points. The job itself has depth 0."""

    job: str
    depth: int
    series: MetricSeries
    run_ids: list[str]


@dataclass(slots=True)
class JobDurations:
    job: str
    durations: list[DurationSeries]
