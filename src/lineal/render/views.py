"""Virtual datasets, their changes and their rows, as text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.console import RenderableType

from lineal.model.phrases import some_of
from lineal.render.diffs import affected_lines, change_lines, needs_attention
from lineal.render.pieces import BLANK, heading, name, problem_lines, table, text
from lineal.render.query import grid_lines

if TYPE_CHECKING:
    from lineal.virtual.views.records import Preview, View, ViewChange, Views

_NUMBER = re.compile(r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|DECIMAL\(.*\)|DOUBLE|FLOAT")


def views_lines(found: Views) -> Iterator[RenderableType]:
    if not found.views:
        yield text("No virtual datasets. Make one with `lineal view create NAME SQL`.")
        return
    rows = (
        (
            text(name(each.name), (" broken", "bold red") if each.broken else None),
            f"{each.columns:,}",
            some_of(each.reads, 3),
            each.description,
        )
        for each in found.views
    )
    yield table(("name", "columns", "reads", "description"), rows)


def view_lines(view: View) -> Iterator[RenderableType]:
    yield text(name(view.name), view.description and f"  {view.description}")
    yield from heading("SQL")
    yield from (text(f"  {line.expandtabs(4)}") for line in view.sql.splitlines())
    yield from heading("Columns", len(view.columns))
    yield table(("", ""), ((text((each.name, "cyan")), each.type) for each in view.columns))
    if view.reads:
        yield from heading("Reads", len(view.reads))
        yield table(("", "", ""), ((r.written, name(r.name), r.kind) for r in view.reads))
    yield from problem_lines(view.problems)


def change_of_view_lines(change: ViewChange) -> Iterator[RenderableType]:
    if change.revision is None:
        yield text(f"{change.name} is defined so already.", (" Nothing changed.", "dim"))
        return
    yield text(change.message, (f" Revision {change.revision}.", "dim"))
    if change.impact and any(map(needs_attention, change.impact.changes)):
        yield from change_lines(change.impact.changes)
        yield from affected_lines(change.impact)
        yield from [BLANK] * bool(change.warnings)
    yield from (text((warning, "yellow")) for warning in change.warnings)


def preview_lines(preview: Preview, explain: bool) -> Iterator[RenderableType]:
    numeric = [bool(_NUMBER.fullmatch(each.type)) for each in preview.columns]
    yield from grid_lines([each.name for each in preview.columns], preview.rows, numeric)
    if explain:
        yield from heading("Sent to databases", len(preview.sent))
        yield from (text("  ", name(each.name), f": {each.request}") for each in preview.sent)
