"""The command that writes an audit report."""

from typing import Annotated, Any

import typer

from lineal.cli import common, reporting


def audit(
    name: common.Name,
    since: Annotated[
        str | None,
        typer.Option("--since", help="When the period begins. Default: 90 days before its end."),
    ] = None,
    as_of: common.AsOf = None,
    store: common.Store = None,
    space: common.Space = None,
    output: reporting.Output = None,
    file: reporting.File = None,
) -> None:
    """How a reported figure is made, for an auditor: sources, steps, owners, checks and runs."""
    from lineal.graph.times import pinned_when

    with common.store_as_of(store, space, as_of) as lineal:
        report = lineal.audit(name, since=since and pinned_when(since, start=True))
        reporting.emit_report(lineal, "audit", report, output, file)


COMMANDS: list[Any] = [audit]
