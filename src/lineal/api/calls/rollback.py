"""Going back to an earlier state."""

from lineal import api, changes
from lineal.api.questions import Operation, Task


class RollbackCalls:
    versions = Operation(lambda: changes.versions.versions, runs_sql=True)
    preview_rollback = Operation(lambda: changes.restoring.preview_rollback, "editor")
    _rollback_basis = Operation(lambda: changes.restoring.rollback_basis, "editor")
    rollback = Task(lambda: api.rolling_back.rollback, "admin")
    undo = Operation(lambda: changes.undoing.undo, "editor")
