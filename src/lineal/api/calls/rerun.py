"""Running jobs again, and finding what to reuse."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from lineal.api.questions import Operation, Task
from lineal.changes import rerun as reruns
from lineal.changes import similar as similars

if TYPE_CHECKING:
    from lineal.api.rerunning import plan_rerun as _plan_rerun
    from lineal.api.rerunning import rerun as _rerun


class RerunCalls:
    rerun_jobs = Operation(lambda: reruns.affected.rerun_jobs, runs_sql=True)
    similar = Operation(lambda: similars.ranking.similar, runs_sql=True)
    if TYPE_CHECKING:
        plan_rerun, rerun = Task(lambda: _plan_rerun), Task(lambda: _rerun)
    else:
        plan_rerun = Task(lambda: import_module("lineal.api.rerunning").plan_rerun)
        rerun = Task(lambda: import_module("lineal.api.rerunning").rerun, "admin")
