"""A change with its grade, and the verdict on a set of them."""

from dataclasses import dataclass, field
from enum import StrEnum

from lineal.graph.affected_readers import AffectedReader
from lineal.graph.consequences import AffectedDashboard, AffectedJob, AffectedPerson, AffectedTest
from lineal.graph.reach import Reached
from lineal.graph.records import ProblemRecord
from lineal.model.severities import Severity
from lineal.model.tags import TagViolation


class ChangeKind(StrEnum):
    DATASET_ADDED = "dataset-added"
    DATASET_DROPPED = "dataset-dropped"
    DATASET_RENAMED = "dataset-renamed"
    COLUMN_ADDED = "column-added"
    COLUMN_DROPPED = "column-dropped"
    COLUMN_RENAMED = "column-renamed"
    COLUMN_RETYPED = "column-retyped"
    COLUMNS_REORDERED = "columns-reordered"
    EXPRESSION_CHANGED = "expression-changed"
    ROWS_CHANGED = "rows-changed"
    ROUTINE_CHANGED = "routine-changed"
    STATEMENT_FAILS = "statement-fails"
    UNREADABLE = "unreadable"
    REFORMATTED = "reformatted"


@dataclass(slots=True)
class Casualty:
    """What would fail. `kind` is a dataset's, or test, job or contract."""

    name: str
    kind: str
    reason: str
    file: str | None = None
    line: int | None = None


@dataclass(slots=True)
class Change:
    """A renamed dataset or column goes by its old name here, and `after` is its new one.

    `fails` says that it fails the check, and `waived` is the reason why it does not.
    """

    dataset: str
    column: str | None
    severity: Severity
    kind: ChangeKind
    message: str
    before: str | None = None
    after: str | None = None
    file: str | None = None
    line: int | None = None
    breaks: list[Casualty] = field(default_factory=list)
    fails: bool = False
    waived: str | None = None
    id: str = ""


@dataclass(slots=True)
class FailedAssertion:
    """`path` has the names along the path that must not exist."""

    message: str
    reason: str | None = None
    path: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Diff:
    """`severity` is the worst among `changes`, which come worst first.

    In `impact`, `parent` is an index, or null next to a change; `flows` are the pairs of datasets
    along which it spreads. `problems` could hide more. `selector` is for `dbt build --select`.
    `in_store` says that the impact goes on through a store. `tag_violations` are those that the
    change brings in.
    """

    passed: bool
    severity: Severity | None
    base: str
    changes: list[Change] = field(default_factory=list)
    impact: list[Reached] = field(default_factory=list)
    flows: list[tuple[str, str]] = field(default_factory=list)
    truncated: bool = False
    assertions: list[FailedAssertion] = field(default_factory=list)
    jobs: list[AffectedJob] = field(default_factory=list)
    tests: list[AffectedTest] = field(default_factory=list)
    dashboards: list[AffectedDashboard] = field(default_factory=list)
    people: list[AffectedPerson] = field(default_factory=list)
    readers: list[AffectedReader] = field(default_factory=list)
    tools: list[AffectedReader] = field(default_factory=list)
    problems: list[ProblemRecord] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    selector: str | None = None
    in_store: bool = False
    tag_violations: list[TagViolation] = field(default_factory=list)
