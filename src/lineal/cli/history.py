"""Commands about what has changed."""

from functools import partial
from typing import Annotated, Any

import typer

from lineal.cli import common
from lineal.cli.common import Format, open_store
from lineal.model.errors import LinealError


def _when(flag: str, words: str) -> Any:
    return typer.Option(flag, metavar="REVISION|TIME", help=words)


def history(
    name: Annotated[
        str | None,
        typer.Argument(metavar="[NAME]", help="A dataset, column or job, even one that is gone."),
    ] = None,
    upstream: Annotated[
        bool, typer.Option("--upstream", help="Also all that it comes from, now or then.")
    ] = False,
    sql: Annotated[
        bool | None,
        typer.Option("--sql/--no-sql", help="Whole SQL diffs, or none. Default: short."),
    ] = None,
    since: Annotated[
        str | None, _when("--since", "12, 2026-01-31, 2026-01-31T09:30Z or 2d.")
    ] = None,
    until: Annotated[str | None, _when("--until", "Likewise. Both are included.")] = None,
    start: Annotated[str | None, _when("--from", "Compare the graph as it was then…")] = None,
    end: Annotated[str | None, _when("--to", "…with this one. Default: now.")] = None,
    limit: common.ListLimit = 20,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """What changed, who changed it and when; or two revisions compared."""
    from lineal.graph.times import pinned_when
    from lineal.render.history import comparison_lines, history_lines

    if (start, end) != (None, None) and (start is None or name or upstream or since or until):
        hint = "Use `--from A [--to B]` alone, or `NAME --since A --until B`."
        raise LinealError("--from and --to compare two whole graphs.", hint)
    first, last = since and pinned_when(since, start=True), until and pinned_when(until)
    with open_store(store, space) as lineal:
        if start is not None:
            compared = lineal.compare(pinned_when(start), end and pinned_when(end))
            common.emit(compared, output, partial(comparison_lines, sql=sql))
        else:
            found = lineal.history(name, upstream=upstream, since=first, until=last, limit=limit)
            common.emit(found, output, partial(history_lines, sql=sql))


def drift(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Only this dataset.")] = None,
    sql: Annotated[bool, typer.Option("--sql", help="Also show both texts.")] = False,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit with status 1 if anything differs.")
    ] = False,
    as_of: common.AsOf = None,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Where the code and the live catalog disagree."""
    from lineal.render.history import drift_lines

    with common.store_as_of(store, space, as_of) as lineal:
        found = lineal.drift(name)
    common.emit(found, output, partial(drift_lines, sql=sql or name is not None))
    raise typer.Exit(1 if strict and found.datasets else 0)


COMMANDS: list[Any] = [history, drift]
