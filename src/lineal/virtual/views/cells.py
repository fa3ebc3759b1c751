"""Arrow's values as JSON can hold them."""

import math
from collections.abc import Iterator
from typing import Any

import duckdb
import pyarrow as pa

from lineal.virtual.views.records import Cell

# A browser rounds a larger one.
_EXACT = 2**53


def cells_of(batch: pa.RecordBatch) -> list[list[Cell]]:
    with converter() as connection:
        relation = connection.from_arrow(numbered(batch))
        rows = relation.project(", ".join(_shown(relation))).fetchall()
    return [[*map(json_cell, row)] for row in rows]


def converter() -> duckdb.DuckDBPyConnection:
    """Lineal's own DuckDB, which only spells values. Python cannot hold them all."""
    settings = {"autoinstall_known_extensions": False, "enable_external_access": False}
    connection = duckdb.connect(config={**settings, "threads": 1})
    connection.execute("SET TimeZone = 'UTC'")
    return connection


def numbered(batch: pa.RecordBatch) -> pa.RecordBatch:
    return batch.rename_columns([f"c{number}" for number in range(batch.num_columns)])


def as_text(column: str, type: Any) -> str:
    is_nested = type.id in ("list", "array", "struct", "map")
    return f"CAST({f'to_json({column})' if is_nested else column} AS VARCHAR)"


def _shown(relation: duckdb.DuckDBPyRelation) -> Iterator[str]:
    for column, type in zip(relation.columns, relation.types, strict=True):
        is_plain = type.id in ("boolean", "double") or type.id.endswith(("int", "integer"))
        yield column if is_plain else as_text(column, type)


def json_cell(value: Cell) -> Cell:
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    return str(value) if isinstance(value, int) and abs(value) > _EXACT else value
