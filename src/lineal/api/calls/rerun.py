"""Running jobs again, and finding what to reuse."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from lineal import api
from lineal.api.questions import Operation, Task
from lineal.changes import rerun as reruns
from lineal.changes import similar as similars

if TYPE_CHECKING:
    from lineal.changes.similar.records import Similar


class RerunCalls:
    _rerun_jobs = Operation(lambda: reruns.affected.rerun_jobs, runs_sql=True)
    plan_rerun = Task(lambda: api.rerunning.plan_rerun)
    rerun = Task(lambda: api.rerunning.rerun, "admin")
    similar = Operation(lambda: similars.ranking.similar, runs_sql=True)

    def similar_to_file(
        self, file: str | Path, *, dialect: str | None = None, limit: int = 10
    ) -> Similar:
        """`similar` for a file of SQL, a dbt model or a data file, which is read here."""
        from lineal.changes.similar.files import subject_in

        name, sql, columns = subject_in(Path(file))
        return self.similar(name, sql=sql, columns=columns, dialect=dialect, limit=limit)
