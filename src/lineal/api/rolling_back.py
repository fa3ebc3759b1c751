"""Restores a definition where it lives: in the project's files, a database or the store."""

import shlex
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from lineal.api.reporting_tasks import reported
from lineal.changes import ddl, rewriting
from lineal.changes.live_views.replacing import replace_view
from lineal.changes.restoring import FROM_THE_SCAN
from lineal.changes.rollback_records import FileRestore, Rollback, RollbackBasis, ViewRestore
from lineal.changes.trials import check_allowed, check_unmoved
from lineal.model.errors import LinealError
from lineal.model.facts import VIRTUAL_SOURCE
from lineal.model.sources import SourceSettings
from lineal.scan.collecting import Delivery, Keeper, collect
from lineal.sources.config import Project, working_project
from lineal.sources.dbt.reader import with_restored
from lineal.sql.redaction import redacted


def rollback(
    lineal: Any,
    name: str,
    *,
    to: int | str | None = None,
    source: str | None = None,
    apply: bool = False,
    force: bool = False,
    if_revision: int | None = None,
) -> Rollback:
    """Gives the patch or DDL that restores a definition and, with `apply`, applies it and scans.

    `force` allows a breaking change. With `if_revision` it is refused unless that is the latest.
    """
    latest = lineal.versions(name, source=source, limit=1).versions
    if latest and latest[0].source == VIRTUAL_SOURCE:
        planned: Rollback = lineal.preview_rollback(name, to=to, source=source)
        check_unmoved(planned.revision, if_revision)
        return _in_store(lineal, planned, force) if apply else planned
    basis: RollbackBasis = lineal._rollback_basis(name, to=to, source=source)
    result, project = basis.rollback, working_project()
    check_unmoved(result.revision, if_revision)
    if apply and result.obstacle:
        raise LinealError(result.obstacle, "Nothing was changed.")
    if apply:
        check_allowed(result.breaking, force)
    if result.obstacle:
        return result
    details = {"to": result.to, "source": result.source, "breaking": result.breaking}
    try:
        with reported(lineal, "rollback", result.name, **details) if apply else nullcontext():
            if basis.view:
                changed = _in_database(project, basis.view, result, apply)
            else:
                changed = _in_files(project, basis.files, result, apply)
    except LinealError as error:
        if apply:
            raise
        result.obstacle = str(error).replace("Nothing was changed. ", "")
        result.patch = result.patch if isinstance(error, rewriting.ElsewhereError) else None
        return result
    if apply:
        result.applied = True
        _scan(lineal, changed, basis)
    return result


def _in_store(lineal: Any, result: Rollback, force: bool) -> Rollback:
    check_allowed(result.breaking, force)
    change = lineal._restore_view(result.name, result.to, force=force)
    result.applied, result.new_revision = True, change.revision
    result.notes += change.warnings
    return result


def _in_files(
    project: Project, files: Sequence[FileRestore], result: Rollback, apply: bool
) -> list[str | Path]:
    rewrites = [rewriting.rewrite_of(project, each) for each in files]
    result.patch = rewriting.patch_for(project, rewrites) or None
    if result.patch is None:
        result.notes.append("The files on disk have this definition already.")
    elif redacted(result.patch) != result.patch:
        result.patch = None
        result.notes.append("The patch is left out, because it seems to hold a secret.")
    if apply:
        rewriting.write(rewrites)
        rerun = f"`lineal rerun {shlex.quote(result.name)} --apply`"
        result.notes.append(f"No data has changed: {rerun} builds it again.")
    return [project.root / each.source_path for each in files]


def _in_database(
    project: Project, view: ViewRestore, result: Rollback, apply: bool
) -> list[str | Path]:
    result.ddl = redacted(ddl.script(replace_view(project, view, apply)))
    result.notes.remove(FROM_THE_SCAN)
    if view.now is None:
        result.notes.append(
            "A scan keeps none of a view's options, such as security_barrier or DEFINER, and "
            "none of its triggers, so it comes back without them."
        )
    return [project.root / view.file if view.file else result.source]


def _scan(lineal: Any, places: Sequence[str | Path], basis: RollbackBasis) -> None:
    """The rollback is done by now, whatever becomes of this."""
    read = partial(_collect, paths=[*dict.fromkeys(places)], basis=basis, store=lineal._folder)
    try:
        basis.rollback.new_revision = lineal._door.scan(read, None, None).revision
    except LinealError as error:
        basis.rollback.notes.append(f"The scan afterwards failed: {error}")


def _collect(
    keeper: Keeper, paths: Sequence[str | Path], basis: RollbackBasis, store: Path | None
) -> Delivery:
    delivery, done = collect(keeper, paths, SourceSettings(), False, store), basis.rollback
    delivery.summary = f"rollback of {done.name} to revision {done.to}"
    for source in basis.dbt_nodes.keys() & delivery.definitions.keys():
        scanned = delivery.definitions[source]
        delivery.definitions[source] = with_restored(scanned, basis.dbt_nodes[source])
    return delivery
