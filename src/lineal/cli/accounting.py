"""Commands for the audit log."""

from typing import Annotated, Any

import typer

from lineal.cli import common
from lineal.cli.common import Format, open_store
from lineal.model.errors import LinealError

_LIMIT = 50


def audit_log(
    actor: Annotated[str | None, typer.Option("--actor", help="Only what this user did.")] = None,
    action: Annotated[
        str | None, typer.Option("--action", help="Only this: scan, export, tag, create_token, ...")
    ] = None,
    since: common.Since = None,
    limit: common.ListLimit = _LIMIT,
    verify: Annotated[
        bool, typer.Option("--verify", help="Look for tampering, and exit with status 1 on any.")
    ] = False,
    anchor: Annotated[
        str | None,
        typer.Option("--anchor", metavar="N:HASH", help="What an earlier --verify printed."),
    ] = None,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Who changed or exported what, and whether that record was tampered with."""
    from lineal.render.audit_log import log_lines, verdict_lines

    verify = verify or anchor is not None
    if verify and (actor or action or since or limit != _LIMIT):
        hint = "Leave out --actor, --action, --since and --limit."
        raise LinealError("--verify checks the whole log.", hint)
    with open_store(store, space) as lineal:
        if not verify:
            found = lineal.audit_log(actor=actor, action=action, since=since, limit=limit)
            return common.emit(found, output, log_lines)
        verdict = lineal.verify_audit_log(anchor=anchor)
    common.emit(verdict, output, verdict_lines)
    raise typer.Exit(0 if verdict.intact else 1)


COMMANDS: list[Any] = [audit_log]
