"""Row-level lineage as text and as CSV."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.console import RenderableType
from rich.text import Text

from lineal.model.phrases import counted
from lineal.render.formats import csv_cell
from lineal.render.pieces import BLANK, more, name, text
from lineal.render.query import grid_lines

if TYPE_CHECKING:
    from lineal.virtual.rows.records import RowLineage, RowSet
    from lineal.virtual.views.records import Cell

_HEAD = ("row", "role", "dataset", "exact")


def lineage_lines(answer: RowLineage) -> Iterator[RenderableType]:
    verb = "meets" if answer.count == 1 else "meet"
    yield text(counted(answer.count, "row"), " of ", name(answer.name), f" {verb} the condition.")
    if answer.direction == "backward":
        yield from _backward_lines(answer)
    elif answer.rows:
        yield from _grid(answer.columns, [row.values for row in answer.rows])
    yield from more(answer.count - len(answer.rows))
    for each in answer.reached:
        yield BLANK
        yield from _set_lines("Reaches " if each.exact else "May reach ", each)
    for note in answer.notes:
        yield BLANK
        yield text((note, "yellow"))


def _backward_lines(answer: RowLineage) -> Iterator[RenderableType]:
    for number, row in enumerate(answer.rows, 1):
        yield BLANK
        yield text((f"Row {number}", "bold"))
        yield from _grid(answer.columns, [row.values])
        for each in row.sources:
            yield from _set_lines("  from ", each, indent=4)
        if not row.sources:
            yield text(("  from no source row", "dim"))


def _set_lines(lead: str, rows: RowSet, indent: int = 2) -> Iterator[RenderableType]:
    yield text(lead, counted(rows.count, "row"), " of ", name(rows.name))
    if rows.reason:
        yield text(" " * indent, (rows.reason, "yellow"))
    if rows.rows:
        yield from _grid(rows.columns, rows.rows, indent)
    yield from (text(" " * indent, line) for line in more(rows.count - len(rows.rows)))


def _grid(columns: list[str], rows: list[list[Cell]], indent: int = 2) -> Iterator[RenderableType]:
    """Without its last line, which counts the rows."""
    numeric = [not any(isinstance(cell, str) for cell in own) for own in zip(*rows, strict=True)]
    *lines, _ = grid_lines(columns, rows, numeric)
    return (text(" " * indent, line) for line in lines if isinstance(line, Text))


def lineage_csv(answer: RowLineage) -> str:
    """One table with the columns of all datasets, each as `dataset.column`."""
    lines = list(_records(answer))
    out = io.StringIO()
    fields = list(dict.fromkeys([*_HEAD, *(field for line in lines for field in line)]))
    writer = csv.writer(out, lineterminator="\r\n")
    writer.writerow(map(csv_cell, fields))
    writer.writerows([csv_cell(line.get(field)) for field in fields] for line in lines)
    return out.getvalue()


def _records(answer: RowLineage) -> Iterator[dict[str, Cell]]:
    for number, row in enumerate(answer.rows, 1):
        yield _record((number, "chosen", answer.name, True), answer.columns, row.values)
        for each in row.sources:
            head = number, "source", each.name, each.exact
            yield from (_record(head, each.columns, values) for values in each.rows)
    for each in answer.reached:
        own = None, "reached", each.name, each.exact
        yield from (_record(own, each.columns, values) for values in each.rows)


def _record(head: tuple[Cell, ...], columns: list[str], values: list[Cell]) -> dict[str, Cell]:
    names = (*_HEAD, *(f"{head[2]}.{column}" for column in columns))
    return dict(zip(names, (*head, *values), strict=True))


def left_out(answer: RowLineage) -> Iterator[str]:
    """What CSV has no place for."""
    sets = [*(each for row in answer.rows for each in row.sources), *answer.reached]
    if answer.truncated or any(each.truncated for each in sets):
        yield "There are more rows than these. Raise --limit."
    yield from dict.fromkeys(f"{each.name}: {each.reason}" for each in sets if each.reason)
    yield from answer.notes
