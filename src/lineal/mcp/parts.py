"""The arguments that tools share, and the parts of their answers."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import Field

from lineal.api.client import Lineal
from lineal.governance.gaps import Gap
from lineal.graph.records import EdgeRecord, ProblemRecord
from lineal.mcp.bounds import Json
from lineal.model.marks import Marks
from lineal.model.phrases import shortened

_NAME = "A dataset or dataset.column, by any unique dotted ending: orders, marts.orders.total."
Name = Annotated[str, Field(description=_NAME, min_length=1, max_length=2_000)]
Limit = Annotated[int, Field(description="At most this many items; 0 is as many as fit.", ge=0)]
Offset = Annotated[int, Field(description="Items to skip: an earlier answer's next_offset.", ge=0)]
Depth = Annotated[int | None, Field(description="Steps to follow. Default: all.", ge=0)]
BRIEF = 200


def fields(record: object, names: str) -> Json:
    return {name: getattr(record, name) for name in names.split()}


def rows(records: Iterable[object], names: str) -> list[Json]:
    return [fields(record, names) for record in records]


def brief(text: str | None) -> str | None:
    """A tool for one thing has the whole of it."""
    return text and shortened(" ".join(text[: 4 * BRIEF].split()), BRIEF)


def formula(edge: EdgeRecord) -> str | None:
    return None if edge.subtype == "IDENTITY" else brief(edge.expression)


def gap_rows(gaps: Iterable[Gap | ProblemRecord]) -> list[Json]:
    """What is not known, and could hide more."""
    return [
        {
            "message": each.message,
            "dataset": each.dataset,
            "at": ":".join(str(part) for part in (each.file, each.line) if part),
            "elsewhere": isinstance(each, Gap) and not each.on_path,
        }
        for each in gaps
    ]


def marks_by_id(lineal: Lineal) -> dict[str, Marks]:
    return {each.id: each.marks for each in lineal.marks().datasets}
