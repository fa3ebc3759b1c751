"""Commands for incidents and alerts."""

from typing import Annotated, Any

import typer

from lineal.cli import common
from lineal.cli.common import Format, open_store
from lineal.model.errors import LinealError


def _flag(name: str, summary: str) -> Any:
    return typer.Option(name, help=summary, rich_help_panel="Change its state")


def monitor(
    measure: Annotated[
        bool, typer.Option(help="Profile data and check contracts before judging.")
    ] = True,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Profile, check contracts, open and resolve incidents, and send alerts. For cron."""
    from lineal.render.incidents import monitor_lines

    with open_store(store, space) as lineal:
        report = lineal.monitor(measure=measure)
    common.emit(report, output, monitor_lines)
    is_open = any(each.state == "open" for each in report.incidents)
    raise typer.Exit(1 if is_open else 2 if report.failures else 0)


def incidents(
    number: Annotated[
        int | None, typer.Argument(metavar="[ID]", min=0, help="Default: a list.")
    ] = None,
    state: Annotated[
        str, typer.Option(help="unresolved, open, acknowledged, muted, resolved or all.")
    ] = "unresolved",
    name: Annotated[
        str | None, typer.Option("--dataset", help="Those that began in it or reach it.")
    ] = None,
    limit: common.ListLimit = 50,
    acknowledge: Annotated[bool, _flag("--acknowledge", "Someone is looking into it.")] = False,
    mute: Annotated[bool, _flag("--mute", "Stop its messages, for good or --until.")] = False,
    until: Annotated[str | None, _flag("--until", "A time, or 30m, 12h, 7d, 2w from now.")] = None,
    resolve: Annotated[bool, _flag("--resolve", "Close it.")] = False,
    reopen: Annotated[bool, _flag("--reopen", "Take any of these back.")] = False,
    note: Annotated[str, _flag("--note", "Words for its log.")] = "",
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """List incidents, show one, or acknowledge, mute or resolve it."""
    from lineal.render.incidents import change_lines, incident_lines, incidents_lines

    changes = acknowledge + mute + resolve + reopen
    if changes > 1 or (changes and number is None) or (note and not changes):
        hint = "Give an ID, and one of --acknowledge, --mute, --resolve and --reopen."
        raise LinealError("It is not clear what to change.", hint)
    if until is not None and not mute:
        raise LinealError("--until is the end of a mute.", "Add --mute.")
    with open_store(store, space) as lineal:
        if number is None:
            common.emit(lineal.incidents(name, state=state, limit=limit), output, incidents_lines)
        elif mute:
            common.emit(lineal.mute_incident(number, until=until, note=note), output, change_lines)
        elif changes:
            undo_or_close = lineal.reopen_incident if reopen else lineal.resolve_incident
            change = lineal.acknowledge_incident if acknowledge else undo_or_close
            common.emit(change(number, note=note), output, change_lines)
        else:
            common.emit(lineal.incident(number), output, incident_lines)


def notify(
    name: common.Name,
    message: Annotated[str, typer.Option("--message", "-m", help="What to tell them.")] = "",
    bad_data: Annotated[
        bool, typer.Option("--bad-data", help="It is about bad data, not a planned change.")
    ] = False,
    send: Annotated[bool, typer.Option("--send", help="Send it. Default: a preview.")] = False,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Tell everyone downstream of a planned change or of bad data."""
    from lineal.render.incidents import notice_lines

    with open_store(store, space) as lineal:
        notice = lineal.notify(name, message, about="bad-data" if bad_data else "change", send=send)
    common.emit(notice, output, notice_lines)
    if any(each.error for each in notice.deliveries):
        raise LinealError("Not every message was sent.", "`lineal monitor` tries them again.")


def watch(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="A report or dataset. Default: a list.")
    ] = None,
    tell: Annotated[
        list[str] | None,
        typer.Option("--tell", metavar="WHO", help="A channel, team or mail address; repeatable."),
    ] = None,
    stop: Annotated[bool, typer.Option("--stop", help="End the watch.")] = False,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Be alerted when a report, or anything that it is made from, changes."""
    from lineal.render.incidents import watch_lines

    if (name is None and (stop or tell)) or (stop and tell):
        raise LinealError("It is not clear what to change.", "Give a NAME, and --tell or --stop.")
    with open_store(store, space) as lineal:
        if name is None:
            found = lineal.watches()
        else:
            found = lineal.remove_watch(name) if stop else lineal.add_watch(name, tell=tell)
    common.emit(found, output, watch_lines)


COMMANDS: list[Any] = [monitor, incidents, notify, watch]
