"""Going back to an earlier state."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from lineal import api, changes
from lineal.api.questions import Operation, Task

if TYPE_CHECKING:
    from lineal.changes.rollback_records import Rollback


def _rollback() -> Callable[..., Rollback]:
    from lineal.api.view_rollbacks import also_virtual

    return also_virtual(api.rolling_back.rollback)


class RollbackCalls:
    versions = Operation(lambda: changes.versions.versions, runs_sql=True)
    preview_rollback = Operation(lambda: changes.restoring.preview_rollback, "editor")
    _rollback_basis = Operation(lambda: changes.restoring.rollback_basis, "editor")
    rollback = Task(_rollback, "admin")
    undo = Operation(lambda: changes.undoing.undo, "editor")
