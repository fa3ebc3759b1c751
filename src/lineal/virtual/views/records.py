"""What is told of virtual datasets."""

from dataclasses import dataclass, field
from typing import Literal

from lineal.changes.records import Diff
from lineal.graph.records import ProblemRecord

FileFormat = Literal["csv", "parquet", "jsonl"]
Cell = bool | int | float | str | None


@dataclass(slots=True)
class ViewColumn:
    name: str
    type: str


@dataclass(slots=True)
class ViewSummary:
    """A `broken` one names a table or column that its sources have lost."""

    id: str
    name: str
    description: str
    columns: int
    reads: list[str]
    broken: bool


@dataclass(slots=True)
class Views:
    views: list[ViewSummary]


@dataclass(slots=True)
class ViewInput:
    """`written` is how the SQL names it."""

    id: str
    name: str
    kind: str
    written: str


@dataclass(slots=True)
class View:
    id: str
    name: str
    description: str
    sql: str
    columns: list[ViewColumn]
    reads: list[ViewInput]
    problems: list[ProblemRecord]


@dataclass(slots=True)
class ViewChange:
    """`revision` is null where nothing changed, and `impact` where the dataset is new."""

    id: str
    name: str
    message: str
    revision: int | None
    columns: list[ViewColumn] = field(default_factory=list)
    impact: Diff | None = None
    warnings: list[str] = field(default_factory=list)


@dataclass(slots=True)
class SourceRequest:
    """What a database was asked for one of its tables."""

    name: str
    request: str


@dataclass(slots=True)
class Preview:
    """Decimals, times and nested values are text. `truncated` says that there are more rows."""

    columns: list[ViewColumn]
    rows: list[list[Cell]]
    truncated: bool
    sent: list[SourceRequest] = field(default_factory=list)


@dataclass(slots=True)
class ExportedView:
    name: str
    file: str
    format: FileFormat
    rows: int


@dataclass(slots=True)
class ReadableTable:
    """A query calls it `sql_name`, and `stem` suits as its alias. `more_columns` are left out."""

    id: str
    name: str
    sql_name: str
    stem: str
    kind: str
    namespace: str
    columns: list[ViewColumn]
    more_columns: int


@dataclass(slots=True)
class ReadableTables:
    tables: list[ReadableTable]
    total: int
