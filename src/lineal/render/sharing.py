"""A virtual dataset's access for a terminal."""

from collections.abc import Iterator

from rich.console import RenderableType

from lineal.render.pieces import heading, moment, name, table, text
from lineal.virtual.sharing.listing import ViewAccess


def access_lines(found: ViewAccess) -> Iterator[RenderableType]:
    yield name(found.name)
    if stop := found.suspension:
        what = "Suspended" if stop.dataset == found.name else f"{stop.dataset} is suspended"
        when = f" by {stop.by} since {moment(stop.since)}"
        yield text((what, "bold red"), when, f": {stop.reason}" if stop.reason else ".")
    if rows := found.tracking:
        yield text(f"Rows are tracked by {', '.join(rows.key)} since {moment(rows.since)}.")
    else:
        yield text(("Rows are not tracked.", "dim"))
    if found.shares:
        yield from heading("Shared with", len(found.shares))
        shares = ((each.kind, each.name, moment(each.since), each.by) for each in found.shares)
        yield table(["", "name", "since", "by"], shares)
    else:
        yield text(("It is shared with nobody.", "dim"))
