"""Pipelines that resemble a given one."""

from dataclasses import dataclass, field

from lineal.graph.records import ProblemRecord


@dataclass(slots=True)
class SimilarMatch:
    """`score` runs from 0 to 1. The lists hold what both have, rarest first.

    `lacks` are the subject's columns that it has not. `read_by` are the datasets made directly
    from it, and `downstream` counts all that lie below it.
    """

    name: str
    id: str
    kind: str
    file: str | None
    score: float
    reasons: list[str] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    root_sources: list[str] = field(default_factory=list)
    source_columns: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    logic: list[str] = field(default_factory=list)
    lacks: list[str] = field(default_factory=list)
    read_by: list[str] = field(default_factory=list)
    downstream: int = 0


@dataclass(slots=True)
class Similar:
    """Best first. `compared` is pipelines, or sources for a subject that has only columns."""

    name: str
    compared: str
    matches: list[SimilarMatch]
    problems: list[ProblemRecord]
