"""Runs the plain query on only the rows that were found, to see the chosen row come again."""

import math
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lineal.sql.virtual.provenance.marks import HIDDEN
from lineal.virtual.engine.failures import QueryError
from lineal.virtual.rows.marking import Columns
from lineal.virtual.rows.querying import Querier, as_cells, cells
from lineal.virtual.views.records import Cell

NUMBER = f"{HIDDEN}number"
MOST_REPLAYED = 10_000
_SECONDS = 3


class Drawn(NamedTuple):
    """The first `numbers` of a source's `total` rows, of which `listed` are shown."""

    total: int
    numbers: list[int]
    listed: int


class Found(NamedTuple):
    values: list[Cell]
    drawn: dict[str, Drawn]


def numbered(relation: str, parameter: int) -> str:
    """Goes after FROM: the rows whose numbers the parameter lists."""
    rows = f"(SELECT *, row_number() OVER () AS {NUMBER} FROM {relation})"
    return f"{rows} WHERE {NUMBER} IN (SELECT unnest(${parameter}::BIGINT[]))"


def replayed(querier: Querier, columns: Columns, found: Sequence[Found]) -> Iterator[bool | None]:
    """For as many as a few seconds allow."""
    end = time.monotonic() + _SECONDS
    for each in found:
        is_whole = all(drawn.total == len(drawn.numbers) for drawn in each.drawn.values())
        yield _comes_again(querier, columns, each) if is_whole and each.drawn else None
        if time.monotonic() > end:
            return


def _comes_again(querier: Querier, columns: Columns, found: Found) -> bool:
    ctes = [
        f"{name} AS (SELECT * EXCLUDE ({NUMBER}) FROM {numbered(name, at)} ORDER BY {NUMBER})"
        for at, name in enumerate(found.drawn, 1)
    ]
    ctes += [f"{each.id} AS ({each.sql}\n)" for each in querier.relations if each.sql]
    sql = f"WITH {', '.join(ctes)} SELECT {as_cells(columns)} FROM {querier.top.id}"
    try:
        rows = querier.rows(sql, [drawn.numbers for drawn in found.drawn.values()])
        return any(all(map(_is_same, cells(row), found.values)) for row in rows)
    except QueryError:
        return False


def _is_same(one: Cell, other: Cell) -> bool:
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, abs_tol=1e-9)
    return one == other
