"""Commands that look for the cause of a wrong number."""

from typing import Annotated, Any

import typer

from lineal.cli import common
from lineal.cli.common import Format, open_store


def why(
    name: common.Name,
    since: Annotated[
        str | None,
        typer.Option("--since", help="When it was still right: a time, a revision, or 2d."),
    ] = None,
    limit: common.ListLimit = 10,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """The likely causes of a wrong number, best first."""
    from lineal.graph.times import pinned_when
    from lineal.render.causes import why_lines

    with open_store(store, space) as lineal:
        found = lineal.why(name, since=since and pinned_when(since, start=True), limit=limit)
    common.emit(found, output, why_lines)


def metrics(
    name: common.Name,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """A dataset's or column's figures over time, against what was expected."""
    from lineal.render.causes import metrics_lines

    with open_store(store, space) as lineal:
        common.emit(lineal.metrics(name), output, metrics_lines)


COMMANDS: list[Any] = [why, metrics]
