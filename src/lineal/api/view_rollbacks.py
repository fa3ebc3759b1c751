"""Rolls a virtual dataset back in the store, where alone it lives."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec

if TYPE_CHECKING:
    from lineal.changes.rollback_records import Rollback

_Options = ParamSpec("_Options")
_Rolling = Callable[Concatenate[Any, _Options], "Rollback"]


def also_virtual(rollback: _Rolling[_Options]) -> _Rolling[_Options]:
    from lineal.model.facts import VIRTUAL_SOURCE

    @wraps(rollback)
    def either(lineal: Any, /, *args: _Options.args, **kwargs: _Options.kwargs) -> Rollback:
        given: dict[str, Any] = dict(zip(["name"], args, strict=False)) | kwargs
        latest = lineal.versions(given["name"], source=given.get("source"), limit=1).versions
        if latest and latest[0].source == VIRTUAL_SOURCE:
            return _rolled_back(lineal, **given)
        return rollback(lineal, *args, **kwargs)

    return either


def _rolled_back(
    lineal: Any,
    apply: bool = False,
    force: bool = False,
    if_revision: int | None = None,
    **which: Any,
) -> Rollback:
    from lineal.changes.trials import check_allowed, check_unmoved

    result: Rollback = lineal.preview_rollback(**which)
    check_unmoved(result.revision, if_revision)
    if apply:
        check_allowed(result.breaking, force)
        change = lineal._restore_view(result.name, result.to, force=force)
        result.applied, result.new_revision = True, change.revision
        result.notes += change.warnings
    return result
