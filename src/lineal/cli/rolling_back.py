"""Commands that go back to an earlier state."""

from __future__ import annotations

from enum import StrEnum
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lineal.cli import common
from lineal.cli.common import Format, open_store
from lineal.model.errors import LinealError

if TYPE_CHECKING:
    from lineal.changes.rollback_records import Rollback


class RollbackFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    PATCH = "patch"
    SQL = "sql"


Dataset = Annotated[str, typer.Argument(metavar="NAME", help="A dataset, which may be dropped.")]
Source = Annotated[
    str | None, typer.Option("--source", help="Only this source, where several define it.")
]
Apply = Annotated[bool, typer.Option("--apply", help="Do it. Without this nothing changes.")]
Force = Annotated[bool, typer.Option("--force", help="Apply it even if it is breaking.")]


def versions(
    name: Dataset,
    source: Source = None,
    limit: common.ListLimit = 20,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Show each definition that a dataset has had."""
    from lineal.render.rollback import version_lines

    with open_store(store, space) as lineal:
        common.emit(lineal.versions(name, source=source, limit=limit), output, version_lines)


def rollback(
    name: Dataset,
    to: Annotated[
        str | None,
        typer.Option("--to", metavar="REVISION|TIME", help="Default: before its last change."),
    ] = None,
    source: Source = None,
    apply: Apply = False,
    force: Force = False,
    store: common.Store = None,
    space: common.Space = None,
    output: Annotated[
        RollbackFormat, typer.Option("--format", help="patch is for `git apply`; sql is the DDL.")
    ] = RollbackFormat.TEXT,
) -> None:
    """Restore a dataset's earlier definition in its file or database."""
    from lineal.render.rollback import rollback_lines, rollback_outcome

    if apply and output in (RollbackFormat.PATCH, RollbackFormat.SQL):
        raise LinealError(f"--format {output} only prints.", "Leave out --apply or --format.")
    with open_store(store, space) as lineal:
        ask = partial(lineal.rollback, name, to=to, source=source, force=force)
        if output is RollbackFormat.JSON:
            common.emit(ask(apply=apply), Format.JSON, rollback_lines)
        elif output is RollbackFormat.TEXT:
            common.show_lines(rollback_lines(plan := ask()))
            done = ask(apply=True, if_revision=plan.revision) if apply else plan
            common.show_lines(rollback_outcome(done, plan.notes))
        else:
            _print_code(ask(), output)


def _print_code(plan: Rollback, output: RollbackFormat) -> None:
    from lineal.render.diffs import summary
    from lineal.render.pieces import text

    code = plan.patch if output is RollbackFormat.PATCH else plan.ddl
    remarks = [*filter(None, [plan.obstacle]), *plan.notes]
    if not code:
        other = ["Use --format sql."] if plan.ddl else ["Use --format patch."] if plan.patch else []
        message = f"There is no {'patch' if output is RollbackFormat.PATCH else 'DDL'} to print."
        raise LinealError(message, " ".join(other or remarks))
    for line in (f"{'BREAKING. ' * plan.breaking}Impact: {summary(plan.impact)}.", *remarks):
        common.warn(text(line).plain)
    common.write(code)


def undo(
    revision: Annotated[int, typer.Argument(metavar="REVISION", help="From `lineal revisions`.")],
    apply: Apply = False,
    force: Force = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Lose later changes to the same files or edits.")
    ] = False,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Take back an edit or a scan in the store, as a new revision."""
    from lineal.render.rollback import undo_lines, undo_outcome

    with open_store(store, space) as lineal:
        ask = partial(lineal.undo, revision, force=force, overwrite=overwrite)
        if output is Format.JSON:
            common.emit(ask(apply=apply), output, undo_lines)
        else:
            common.show_lines(undo_lines(plan := ask()))
            done = ask(apply=True, if_revision=plan.revision) if apply else plan
            common.show_lines(undo_outcome(done))


COMMANDS: list[Any] = [versions, rollback, undo]
