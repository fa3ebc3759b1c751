"""What a query needs of a stored relation."""

from datetime import date
from decimal import Decimal
from typing import Literal, NamedTuple
from uuid import UUID

Operator = Literal["IN", "<>", "<", "<=", ">", ">=", "IS NULL", "IS NOT NULL"]
Constant = bool | int | float | Decimal | str | date | UUID


class Filter(NamedTuple):
    """A test as DuckDB means it. The values are of the column's type, and never null."""

    column: str
    operator: Operator
    values: tuple[Constant, ...] = ()


class Need(NamedTuple):
    """A row that fails one of the `filters` cannot change the result."""

    columns: tuple[str, ...]
    filters: tuple[Filter, ...] = ()
    scans: int = 1
