"""Commands that measure what datasets hold."""

from typing import Annotated, Any

import typer

from lineal.cli import common
from lineal.cli.common import Format, open_store

_MOST_IN_FULL = 5


def profile(
    name: Annotated[
        str | None,
        typer.Argument(
            metavar="[NAME]", help="A dataset, column, source or selector. Default: all."
        ),
    ] = None,
    upstream: Annotated[
        bool, typer.Option("--upstream", help="Also measure what NAME is traced to.")
    ] = False,
    at: Annotated[
        str | None,
        typer.Option("--at", metavar="TIME", help="Store the figures under this time, not now."),
    ] = None,
    strict: common.Strict = False,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Measure scanned tables and files: rows, freshness, nulls, distinct values and ranges."""
    from lineal.render.profiles import profile_lines

    with open_store(store, space) as lineal:
        report = lineal.profile(name, upstream=upstream, at=at)
    in_full = name is not None and len(report.profiles) <= _MOST_IN_FULL
    common.emit(report, output, lambda result: profile_lines(result, in_full))
    if report.problems and (strict or not report.profiles):
        raise typer.Exit(1 if report.profiles else 2)


COMMANDS: list[Any] = [profile]
