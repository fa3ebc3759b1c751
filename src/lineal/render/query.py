"""The result of users' SQL, and what it can ask for, as text and as CSV."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.console import RenderableType

from lineal.model.phrases import counted
from lineal.render.formats import csv_cell
from lineal.render.pieces import BLANK, heading, table, text

if TYPE_CHECKING:
    from lineal.graph.query import QueryResult, QueryTables

# A longer value is printed whole, and moves only the rest of its own row.
_WIDEST = 80


def _with_head(result: QueryResult) -> list[Sequence[object]]:
    return [result.columns, *result.rows]


def result_csv(result: QueryResult) -> str:
    out = io.StringIO()
    rows = ([*map(csv_cell, row)] for row in _with_head(result))
    csv.writer(out, lineterminator="\r\n").writerows(rows)
    return out.getvalue()


def result_lines(result: QueryResult) -> Iterator[RenderableType]:
    numeric = [
        bool(result.rows) and not any(isinstance(row[at], str) for row in result.rows)
        for at in range(len(result.columns))
    ]
    return grid_lines(result.columns, result.rows, numeric)


def grid_lines(
    names: Sequence[str], rows: Sequence[Sequence[object]], numeric: Sequence[bool]
) -> Iterator[RenderableType]:
    """Laid out here: a Rich table takes a millisecond a row, and drops empty columns."""
    cells = [[*map(_shown, row)] for row in (names, *rows)]
    widths = [min(max(map(cell_len, column)), _WIDEST) for column in zip(*cells, strict=True)]
    for number, row in enumerate(cells):
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        padded = zip(row, gaps, numeric, strict=True)
        line = "  ".join(gap + cell if is_right else cell + gap for cell, gap, is_right in padded)
        yield text((line.rstrip(), "" if number else "bold"))
    yield text((counted(len(rows), "row"), "dim"))


def _shown(value: object) -> str:
    shown = "NULL" if value is None else str(value)
    return shown if shown.isprintable() else text(shown).plain


def tables_lines(found: QueryTables) -> Iterator[RenderableType]:
    yield text("Times are ISO 8601 in UTC. What is not known is null.")
    for each in found.tables:
        yield from heading(each.name)
        yield text(each.description)
        rows = ((text((c.name, "cyan")), c.type, c.description) for c in each.columns)
        yield table(["", "", ""], rows)


def examples_lines(found: QueryTables) -> Iterator[RenderableType]:
    for each in found.examples:
        yield text((f"-- {each.name}", "bold"), (f": {each.title}", "dim"))
        yield from map(text, each.sql.splitlines())
        yield BLANK
    yield text(("Run one: ", "dim"), f"lineal query --example {found.examples[0].name}")
