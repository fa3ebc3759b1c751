"""Commands that share virtual datasets, suspend them, and track their rows."""

from typing import Annotated, Any

import typer

from lineal.cli import common
from lineal.cli.common import Format, open_store
from lineal.model.errors import LinealError

_View = Annotated[str, typer.Argument(metavar="NAME", help="A virtual dataset.")]
_Trackable = Annotated[
    str, typer.Argument(metavar="NAME", help="A virtual dataset, or a table or file beneath one.")
]
_User = Annotated[str | None, typer.Option("--user", help="A user, as their token names them.")]
_Team = Annotated[str | None, typer.Option("--team", help="A team, as `lineal user` sets them.")]


def view_share(
    name: _View,
    user: _User = None,
    team: _Team = None,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Let a user or a team query a virtual dataset through the gateway."""
    with open_store(store, space) as lineal:
        common.emit_edit(lineal.share_view(name, user=user, team=team), output)


def view_unshare(
    name: _View,
    user: _User = None,
    team: _Team = None,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """End a user's or a team's share."""
    with open_store(store, space) as lineal:
        common.emit_edit(lineal.unshare_view(name, user=user, team=team), output)


def view_suspend(
    name: _View,
    reason: Annotated[
        str, typer.Option("--reason", help="Shown to whoever is refused.", show_default=False)
    ] = "",
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Stop every query of a virtual dataset, and of those on top of it, at once."""
    with open_store(store, space) as lineal:
        common.emit_edit(lineal.suspend_view(name, reason=reason), output)


def view_resume(
    name: _View,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """End a suspension."""
    with open_store(store, space) as lineal:
        common.emit_edit(lineal.resume_view(name), output)


def view_track(
    name: _Trackable,
    more: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="COLUMN...")] = None,
    key: Annotated[
        list[str] | None,
        typer.Option("--key", metavar="COLUMN...", help="The columns that identify a record."),
    ] = None,
    off: Annotated[bool, typer.Option("--off", help="Stop. What is recorded stays.")] = False,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Record which rows each query draws on, for `exposure --record`."""
    if off and key:
        raise LinealError("--off takes no key.", "Leave one of them out.")
    with open_store(store, space) as lineal:
        common.emit_edit(lineal.track_rows(name, [*(key or ()), *(more or ())], on=not off), output)


def view_access(
    name: _Trackable,
    as_of: common.AsOf = None,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """A dataset's shares, suspension and row tracking."""
    from lineal.render.sharing import access_lines

    with common.store_as_of(store, space, as_of) as lineal:
        common.emit(lineal.view_access(name), output, access_lines)


COMMANDS: list[Any] = [view_share, view_unshare, view_suspend, view_resume, view_access, view_track]
