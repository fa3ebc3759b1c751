"""The command that reports an exposure."""

from __future__ import annotations

from typing import Annotated, Any

import typer

from lineal.cli import common, reporting
from lineal.model.errors import LinealError

_WHEN = "2026-01-31, 2026-01-31T09:30Z, or how long ago: 12h, 7d."


def exposure(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="A dataset, column, namespace or scanned source.")
    ],
    since: Annotated[
        str | None, typer.Option("--since", metavar="TIME", help=f"When it began: {_WHEN}")
    ] = None,
    until: Annotated[
        str | None, typer.Option("--until", metavar="TIME", help="When it ended. Default: not yet.")
    ] = None,
    record: Annotated[
        list[str] | None,
        typer.Option(
            "--record", metavar="KEY", help="Who saw this row? Repeat it for each key column."
        ),
    ] = None,
    notify: Annotated[
        bool,
        typer.Option("--send", "--notify", help="Send the notices. Default: only show them."),
    ] = False,
    message: Annotated[
        str, typer.Option("--message", "-m", help="Your own words, before each notice.")
    ] = "",
    store: common.Store = None,
    space: common.Space = None,
    as_of: common.AsOf = None,
    output: reporting.Output = None,
    file: reporting.File = None,
) -> None:
    """Who received, read or can read a source that was compromised or wrong."""
    from lineal.graph.times import pinned_when

    if as_of is not None and (notify or message):
        raise LinealError("Notices are not sent from the past.", "Leave out --as-of.")
    # A server may be in another zone.
    since, until = since and pinned_when(since, start=True), until and pinned_when(until)
    with common.store_as_of(store, space, as_of) as lineal:
        if notify or message:
            result = lineal.notify_exposure(
                name, message, since=since, until=until, record=record or None, send=notify
            )
        else:
            result = lineal.exposure(name, since=since, until=until, record=record or None)
        reporting.emit_report(lineal, "exposure", result, output, file)
    if any(not each.sent for notice in result.notices for each in notice.deliveries):
        raise LinealError("Not every message was sent.", "`lineal monitor` tries them again.")


COMMANDS: list[Any] = [exposure]
