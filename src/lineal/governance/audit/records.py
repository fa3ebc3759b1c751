"""What an audit report tells of a figure."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from lineal.governance.gaps import Gap
from lineal.governance.trust.records import Marks, PathOrigin
from lineal.graph.records import StepRecord
from lineal.graph.runs import RunRecord

CheckState = Literal["failed", "warned", "no-result", "passed"]


@dataclass(slots=True)
class AuditTransformation:
    """With no `column`, it decides rows or, if its `kind` is null too, it is table lineage.

    `effect` is what it gives to the figure: values, rows or unknown. `steps` are all the
    calculations on its way through CTEs and subqueries. `also` are other places that say the same.
    `purpose` is the column's or the link's own. `stated` is a person's word alone.
    """

    column: str | None
    kind: str | None
    effect: str
    expression: str | None
    inputs: list[str]
    file: str | None
    line: int | None
    learnt: str
    job: str | None
    purpose: str | None
    stated: bool
    steps: list[StepRecord] = field(default_factory=list)
    also: list[str] = field(default_factory=list)


@dataclass(slots=True)
class AuditHandling:
    """What is recorded of a dataset or, if it has one, of a `column`."""

    column: str | None
    classification: str | None
    handling: str | None
    update_frequency: str | None
    tags: list[str]
    masked: list[str]


@dataclass(slots=True)
class AuditDataset:
    """`effect` says what it gives to the figure: values, rows or unknown.

    `columns` are those that give it. `inputs` has, by id, what each that feeds it gives. It is
    `documented` if it has a `purpose`, or each of its calculations has. It is `manual` if people
    keep it, or only a person says how it is made.
    """

    name: str
    id: str
    kind: str
    effect: str
    columns: list[str]
    inputs: dict[str, str]
    owners: list[str]
    marks: Marks
    purpose: str | None
    documented: bool
    manual: bool
    transformations: list[AuditTransformation]
    handling: list[AuditHandling]


@dataclass(slots=True)
class AuditCheck:
    """`kind` is test, contract or sla. `at` is the time of its last result.

    `failures` counts a test's failed runs in the period.
    """

    dataset: str
    id: str
    columns: list[str]
    kind: str
    name: str
    state: CheckState
    at: datetime | None = None
    detail: str | None = None
    failures: int = 0


@dataclass(slots=True)
class AuditRuns:
    """One job's runs that wrote a dataset. `later` is a newer one that did not succeed.

    `runs` and `failures` count those in the period.
    """

    dataset: str
    id: str
    job: str
    succeeded: RunRecord | None
    later: RunRecord | None
    runs: int
    failures: int


@dataclass(slots=True)
class AuditChange:
    """`place` is a dataset, column, job or scanned source."""

    revision: int
    learnt: datetime
    actor: str
    severity: str
    place: str | None
    message: str


@dataclass(slots=True)
class AuditWrite:
    """A logged write that belongs to no known job. `text` has no literals."""

    time: datetime
    user: str | None
    application: str | None
    datasets: list[str]
    rows: int | None
    text: str


@dataclass(slots=True)
class AuditIncident:
    """`resolved` is null for one that was still going on."""

    id: int
    place: str
    kind: str
    title: str | None
    opened: datetime
    resolved: datetime | None


@dataclass(slots=True)
class FigureFinding:
    """An `exception` is something that went wrong. Any other is something that is lacking."""

    kind: str
    exception: bool
    message: str
    names: list[str]


@dataclass(slots=True)
class AuditReport:
    """`datasets` go from the sources to the figure. The period is from `since` to `as_of`."""

    name: str
    column: str | None
    id: str
    type: str | None
    description: str | None
    summary: str
    findings: list[FigureFinding]
    origins: list[PathOrigin]
    datasets: list[AuditDataset]
    checks: list[AuditCheck]
    runs: list[AuditRuns]
    changes: list[AuditChange]
    manual_writes: list[AuditWrite]
    incidents: list[AuditIncident]
    gaps: list[Gap]
    since: datetime
    as_of: datetime
    revision: int
    made: datetime
