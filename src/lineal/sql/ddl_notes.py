"""What DDL says that is no lineage, and is noted only when changes are graded."""

from typing import Literal, NamedTuple

from lineal.model.names import DatasetKey
from lineal.sql.tables import Table

# `names` and `references` are of a column that must exist; `may-name` could be any other word.
# A `required` column is added as NOT NULL with no default.
# `outlives` and `cascades` are of a view, when what it reads is renamed or dropped.
Action = Literal[
    "type",
    "default",
    "not-null",
    "required",
    "drop-schema",
    "drop-rows",
    "names",
    "may-name",
    "references",
    "outlives",
    "cascades",
]


class DdlNote(NamedTuple):
    """`table` and `column` are as they were named then. It is a part of `holder`."""

    action: Action
    at: int
    table: DatasetKey
    column: str = ""
    text: str = ""
    holder: Table | None = None
    # The table's columns are known, and this is none of them.
    is_unknown: bool = False
