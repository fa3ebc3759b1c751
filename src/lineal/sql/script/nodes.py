"""The structure of a script: statements, branches, loops and routines."""

from __future__ import annotations

from dataclasses import dataclass, field

from lineal.sql.cursor import Cursor, Part
from lineal.sql.failures import StatementError


@dataclass(slots=True)
class Simple:
    """With a `flaw`, such as a missing semicolon, it is still run."""

    tokens: Cursor
    flaw: StatementError | None = None


@dataclass(slots=True)
class Declaration:
    tokens: Cursor


@dataclass(slots=True)
class Broken:
    """What could not even be cut into a statement."""

    error: StatementError


@dataclass(slots=True)
class Block:
    body: list[Node]
    handlers: list[list[Node]] = field(default_factory=list)
    # The errors that each handler is for.
    catches: list[Cursor] = field(default_factory=list)


@dataclass(slots=True)
class InSchema:
    """The tables and views that are part of a CREATE SCHEMA."""

    schema: Part
    body: list[Node]


@dataclass(slots=True)
class Branch:
    """With `exhaustive`, one of the arms always runs."""

    conditions: list[Cursor]
    arms: list[list[Node]]
    exhaustive: bool = False


@dataclass(slots=True)
class Loop:
    body: list[Node]
    variables: Cursor | None = None
    source: Cursor | None = None


@dataclass(slots=True)
class RoutineNode:
    """`text` is a body given as a string, which is read when the routine first runs."""

    kind: str
    keyword: str
    name: list[Part]
    whole: Cursor
    header: Cursor
    parameters: list[Cursor] = field(default_factory=list)
    body: list[Node] = field(default_factory=list)
    text: Cursor | None = None
    language: str = ""
    gives_table: bool = False


Node = Simple | Declaration | Broken | Block | InSchema | Branch | Loop | RoutineNode
