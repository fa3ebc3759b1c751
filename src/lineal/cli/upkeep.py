"""The commands that move, back up, restore and prune a store."""

from __future__ import annotations

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lineal.cli import common
from lineal.cli.progress import progress_bar

if TYPE_CHECKING:
    from rich.console import RenderableType

    from lineal.api.pruning import Pruning
    from lineal.api.upkeep import StoreCopy

_AFTER_MOVE = (
    "The source is as it was, and what is written to it from now on stays there. "
    "Point --store or LINEAL_STORE of every server, scan and consumer at the target."
)
_AFTER_REPLACE = "Users and tokens are as they were then too: revoke again what was revoked since."
_NOUNS = {"runs": "run", "events": "event", "queries": "statement", "profiles": "profile"}


def _age(flag: str, what: str) -> Any:
    return typer.Option(flag, metavar="AGE", help=what)


@contextmanager
def _tidy_on_sigterm() -> Iterator[None]:
    """As on Ctrl+C, so that a job's time limit leaves no half copy on the disk."""
    usual = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, usual)


def store_move(
    to: Annotated[
        str, typer.Option("--to", metavar="FOLDER|URL", help="A new folder or an empty database.")
    ],
    store: common.Store = None,
    output: common.Output = common.Format.TEXT,
) -> None:
    """Copy every space, with history and users, to SQLite or PostgreSQL. Stop writers first."""
    from lineal.api.upkeep import move_store

    with _tidy_on_sigterm(), progress_bar("Copying", "Copying", "Checking") as progress:
        copy = move_store(to, store=store, progress=progress)
    common.emit(copy, output, lambda _: _copy_lines("Copied", copy, _AFTER_MOVE))
    raise typer.Exit(1 if copy.warnings else 0)


def store_backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="An earlier one is replaced.")],
    store: common.Store = None,
    output: common.Output = common.Format.TEXT,
) -> None:
    """Write the whole store into one file. Servers go on serving."""
    from lineal.api.upkeep import backup_store

    with _tidy_on_sigterm(), progress_bar("Copying", "Copying", "Closing") as progress:
        copy = backup_store(file, store=store, progress=progress)
    common.emit(copy, output, lambda _: _copy_lines("Backed up", copy))


def store_restore(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A backup, of either kind of store.")
    ],
    replace: Annotated[
        bool, typer.Option("--replace", help="Give up what the store holds now, in every space.")
    ] = False,
    store: common.Store = None,
    output: common.Output = common.Format.TEXT,
) -> None:
    """Fill a store from a backup. Servers go on serving."""
    from lineal.api.upkeep import restore_store
    from lineal.render.pieces import moment

    with _tidy_on_sigterm(), progress_bar("Checking", "Copying", "Checking") as progress:
        copy = restore_store(file, store=store, replace=replace, progress=progress)
    remark = f"The store is as it was at {moment(copy.as_of)}. {_AFTER_REPLACE * replace}"
    common.emit(copy, output, lambda _: _copy_lines("Restored", copy, remark))


def store_prune(
    runs: Annotated[str | None, _age("--runs", "Runs older than 90d, 12w or a day.")] = None,
    events: Annotated[str | None, _age("--events", "Heartbeats, and bad messages.")] = None,
    queries: Annotated[str | None, _age("--queries", "Single statements. Totals stay.")] = None,
    profiles: Annotated[str | None, _age("--profiles", "But for each dataset's newest.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count.")] = False,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = common.Format.TEXT,
) -> None:
    """Remove a space's old history, by default as `retention:` says. The graph stays as it is."""
    with common.open_store(store, space) as lineal:
        result = lineal.prune(
            runs=runs, events=events, queries=queries, profiles=profiles, dry_run=dry_run
        )
    common.emit(result, output, _prune_lines)


def _copy_lines(verb: str, copy: StoreCopy, remark: str = "") -> Iterator[RenderableType]:
    from lineal.model.phrases import counted
    from lineal.render.pieces import table, text

    yield text(f"{verb} {counted(copy.rows, 'row')} from {copy.source} to {copy.target}.")
    yield table(["space or part", "rows"], [(p.name, f"{p.rows:,}") for p in copy.parts])
    yield from (text((warning, "yellow")) for warning in copy.warnings)
    yield from [text((remark.strip(), "dim"))] if remark else ()


def _prune_lines(result: Pruning) -> Iterator[RenderableType]:
    from lineal.model.phrases import counted
    from lineal.render.pieces import moment, text

    for each in result.pruned:
        verb = "Would remove" if result.dry_run else "Removed"
        kept = f" Kept {each.kept:,} that the graph rests on, or may come to." if each.kept else ""
        removed = counted(each.removed, _NOUNS[each.kind])
        yield text(f"{verb} {removed} from before {moment(each.before)}.", (kept, "dim"))


COMMANDS: list[Any] = [store_move, store_backup, store_restore, store_prune]
