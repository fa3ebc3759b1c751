"""What is told of incidents and their messages."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from lineal.model.alerts import AlertKind
from lineal.monitoring.signals import Sign


class IncidentState(StrEnum):
    OPEN = "open"
    ACKNOWLEDGED = "acknowledged"
    MUTED = "muted"
    RESOLVED = "resolved"


@dataclass(slots=True)
class IncidentSignal:
    """It is in the dataset `name`, whose `id` it has, or else in a `job`.

    It was first seen at `since` and last at `at`. A change has its `revision`.
    """

    sign: Sign
    kind: AlertKind
    name: str | None
    column: str | None
    id: str | None
    reason: str
    since: datetime
    at: datetime
    ongoing: bool = True
    evidence: list[str] = field(default_factory=list)
    job: str | None = None
    run_id: str | None = None
    revision: int | None = None
    found_by: str = ""

    @property
    def place(self) -> str:
        return ".".join(filter(None, (self.name, self.column))) or self.job or ""


@dataclass(slots=True)
class ImpactedDataset:
    """`depth` is how many steps it is below the origin."""

    name: str
    id: str
    kind: str
    depth: int
    owners: list[str]


@dataclass(slots=True)
class IncidentImpact:
    """What is downstream, nearest first. `datasets` leaves out `reports`.

    `owners` are those of the origin and of all that is below it. `watchers` asked to be told.
    """

    datasets: list[ImpactedDataset] = field(default_factory=list)
    reports: list[ImpactedDataset] = field(default_factory=list)
    owners: list[str] = field(default_factory=list)
    watchers: list[str] = field(default_factory=list)
    truncated: bool = False


@dataclass(slots=True)
class IncidentEvent:
    """`actor` is null for what monitoring did by itself."""

    at: datetime
    actor: str | None
    message: str


@dataclass(slots=True)
class AlertDelivery:
    """`to` is a mail address, or null for the channel's own readers.

    One that is neither `sent` nor `due` has been given up.
    """

    id: str
    incident: int | None
    channel: str
    to: str | None
    title: str
    body: str
    made: datetime
    attempts: int = 0
    due: datetime | None = None
    sent: datetime | None = None
    error: str | None = None


@dataclass(slots=True)
class Incident:
    """The first of its `signals` is the origin. A muted one without `muted_until` stays muted.

    `actor` set its state, unless monitoring did. `unreached` owners have no channel.
    """

    id: int
    state: IncidentState
    kind: AlertKind
    title: str
    opened: datetime
    updated: datetime
    signals: list[IncidentSignal]
    impact: IncidentImpact
    actor: str | None = None
    muted_until: datetime | None = None
    unreached: list[str] = field(default_factory=list)
    log: list[IncidentEvent] = field(default_factory=list)
    deliveries: list[AlertDelivery] = field(default_factory=list)


@dataclass(slots=True)
class IncidentSummary:
    """`signals`, `datasets` and `reports` are counts."""

    id: int
    state: IncidentState
    kind: AlertKind
    title: str
    opened: datetime
    updated: datetime
    origin: IncidentSignal
    signals: int
    datasets: int
    reports: int
    owners: list[str]
    actor: str | None
    muted_until: datetime | None


@dataclass(slots=True)
class IncidentList:
    """Newest first. `total` counts all that match. Monitoring last looked at `judged`."""

    incidents: list[IncidentSummary]
    total: int
    judged: datetime | None


class IncidentRole(StrEnum):
    ORIGIN = "origin"
    INHERITS = "inherits"
    AT_RISK = "at-risk"


@dataclass(slots=True)
class IncidentBadge:
    """A dataset's gravest role, with the `kind` and `title` of the first of its `incidents`."""

    id: str
    role: IncidentRole
    kind: AlertKind
    title: str
    incidents: list[int]


@dataclass(slots=True)
class IncidentBadges:
    badges: list[IncidentBadge]


@dataclass(slots=True)
class MonitorReport:
    """`incidents` are all that are unresolved. `waiting` messages will be tried again.

    `failures` kept a step from working, and `warnings` are about a part of one.
    """

    profiled: int = 0
    checked: int = 0
    opened: list[int] = field(default_factory=list)
    resolved: list[int] = field(default_factory=list)
    incidents: list[IncidentSummary] = field(default_factory=list)
    sent: list[AlertDelivery] = field(default_factory=list)
    waiting: list[AlertDelivery] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
