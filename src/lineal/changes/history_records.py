"""What history tells: each revision's changes, and two states side by side."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from lineal.changes.records import ChangeKind, Diff
from lineal.model.severities import Severity


class HistoryKind(StrEnum):
    SOURCE_ADDED = "source-added"
    SOURCE_REMOVED = "source-removed"
    STEP_ADDED = "step-added"
    STEP_REMOVED = "step-removed"
    STEP_RENAMED = "step-renamed"
    TRANSFORMATION_MODIFIED = "transformation-modified"
    SCHEDULE_UPDATED = "schedule-updated"
    COLUMN_ADDED = "column-added"
    COLUMN_DROPPED = "column-dropped"
    COLUMN_RENAMED = "column-renamed"
    COLUMN_RETYPED = "column-retyped"
    UNREADABLE = "unreadable"
    CURATED = "curated"
    ROLLED_BACK = "rolled-back"


@dataclass(slots=True)
class HistoryChange:
    """It is about a `dataset`, whose `id` it has, or a `job`, or a scanned `source`.

    `detail` is the finer kind that `diff` would give it, and `breaks` names what it made fail.
    """

    kind: HistoryKind
    message: str
    severity: Severity = Severity.SAFE
    dataset: str | None = None
    column: str | None = None
    id: str | None = None
    job: str | None = None
    source: str | None = None
    before: str | None = None
    after: str | None = None
    detail: ChangeKind | None = None
    breaks: list[str] = field(default_factory=list)


@dataclass(slots=True)
class LastCommit:
    id: str
    author: str
    subject: str


@dataclass(slots=True)
class SqlChange:
    """Secrets are masked. A text is null where it did not exist. `diff` is a unified diff.

    `commit` is the last that touched the file, if the scanned file had no edits beyond it.
    """

    name: str
    origin: str
    datasets: list[str]
    before: str | None
    after: str | None
    diff: str
    commit: LastCommit | None = None


@dataclass(slots=True)
class HistoryEntry:
    """One revision. `omitted` counts the changes beyond those listed, which come worst first."""

    revision: int
    learnt: datetime
    happened: datetime | None
    actor: str
    summary: str
    severity: Severity
    changes: list[HistoryChange]
    omitted: int = 0
    sql: list[SqlChange] = field(default_factory=list)


@dataclass(slots=True)
class History:
    """Newest first. If there may be more, `next` is the `until` that gives the following page."""

    name: str | None
    entries: list[HistoryEntry]
    next: int | None
    revision: int


@dataclass(slots=True)
class MarkedDataset:
    id: str
    name: str
    kind: str


@dataclass(slots=True)
class MarkedDependency:
    source: str
    target: str
    source_id: str
    target_id: str


@dataclass(slots=True)
class Comparison:
    """`before` and `after` are revisions. `changed` datasets are in both."""

    before: int
    after: int
    diff: Diff
    added: list[MarkedDataset]
    removed: list[MarkedDataset]
    changed: list[MarkedDataset]
    added_dependencies: list[MarkedDependency]
    removed_dependencies: list[MarkedDependency]
    sql: list[SqlChange]
