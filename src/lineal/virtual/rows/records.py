"""What is told of the rows behind other rows."""

from dataclasses import dataclass, field
from typing import Literal

from lineal.virtual.views.records import Cell


@dataclass(slots=True)
class RowSet:
    """Rows of one dataset. `count` is of all, though `rows` may be `truncated`.

    Where it is not `exact`, any row of the dataset may belong to it, and `reason` says why.
    """

    id: str
    name: str
    columns: list[str]
    rows: list[list[Cell]]
    count: int
    truncated: bool
    exact: bool = True
    reason: str = ""


@dataclass(slots=True)
class ChosenRow:
    """`reproduced` says whether its sources alone gave it again. It is null where not tried."""

    values: list[Cell]
    sources: list[RowSet] = field(default_factory=list)
    reproduced: bool | None = None


@dataclass(slots=True)
class RowLineage:
    """The `count` rows of `name` that meet a condition.

    Backward, each has its sources. Forward, `reached` has the rows that they reach together.
    `matches_stored` says whether a scanned view's SQL gave the rows that the view has.
    """

    name: str
    direction: Literal["backward", "forward"]
    columns: list[str]
    rows: list[ChosenRow]
    count: int
    truncated: bool
    reached: list[RowSet] = field(default_factory=list)
    exact: bool = True
    matches_stored: bool | None = None
    notes: list[str] = field(default_factory=list)
