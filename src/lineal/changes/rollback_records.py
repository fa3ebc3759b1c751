"""A dataset's earlier definitions, and what going back would do or has done."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from lineal.changes.records import Diff

Side = Literal["code", "catalog"]
RollbackKind = Literal["files", "migration", "view", "table", "virtual"]


@dataclass(slots=True)
class DefinitionVersion:
    """`text` has its secrets masked, and is null where the definition was removed.

    Code and a live catalog each have their own versions, and so each a `current` one.
    """

    revision: int
    learnt: datetime
    actor: str
    summary: str
    side: Side
    source: str
    files: list[str]
    text: str | None
    current: bool


@dataclass(slots=True)
class DefinitionVersions:
    name: str
    versions: list[DefinitionVersion]
    total: int


@dataclass(slots=True)
class Rollback:
    """From the definition at `revision`, which is `before`, to that of `to`, which is `after`.

    Files have a `patch`, and a view or a new migration has `ddl`. `obstacle` says why Lineal
    cannot apply it. `new_revision` is that of the scan that follows once it is `applied`.
    """

    name: str
    kind: RollbackKind
    source: str
    revision: int
    to: int
    before: str | None
    after: str
    impact: Diff
    breaking: bool
    files: list[str] = field(default_factory=list)
    patch: str | None = None
    ddl: str | None = None
    obstacle: str | None = None
    notes: list[str] = field(default_factory=list)
    applied: bool = False
    new_revision: int | None = None


@dataclass(slots=True)
class FileRestore:
    """`file` counts from `folder`, and that from the project's root. Null is no text at all.

    `holds` says whether the texts are the whole file, a dbt model or a dbt snapshot's block.
    """

    project: str
    source_path: str
    location: str
    folder: str
    file: str
    holds: Literal["whole", "model", "block"] = "whole"
    now: str | None = None
    wanted: str | None = None
    block_name: str = ""


@dataclass(slots=True)
class ViewRestore:
    """`file` is set for a database among a source's files. The two objects are as stored."""

    location: str
    file: str
    dialect: str
    now: dict[str, Any] | None
    wanted: dict[str, Any]


@dataclass(slots=True)
class RollbackBasis:
    """A preview, with the unmasked texts that applying it takes.

    `dbt_nodes` are the restored nodes by source, which no manifest has until dbt runs again.
    """

    rollback: Rollback
    files: list[FileRestore] = field(default_factory=list)
    view: ViewRestore | None = None
    dbt_nodes: dict[str, list[dict[str, Any]]] = field(default_factory=dict)


@dataclass(slots=True)
class UndoneOrigin:
    """`changed_in` is a later revision that changed it too, whose change an undo would lose."""

    source: str
    key: str
    action: Literal["restored", "removed", "reverted"]
    changed_in: int | None = None


@dataclass(slots=True)
class Undo:
    """`undone` is the revision that is taken back, and `revision` the latest before that."""

    undone: int
    summary: str
    actor: str
    revision: int
    origins: list[UndoneOrigin]
    conflicts: int
    impact: Diff
    breaking: bool
    notes: list[str] = field(default_factory=list)
    applied: bool = False
    new_revision: int | None = None
