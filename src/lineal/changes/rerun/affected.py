"""The jobs that make a dataset, and those below it."""

from lineal.changes.rerun.records import RerunJobs
from lineal.store.snapshot import Snapshot


def rerun_jobs(snapshot: Snapshot, name: str, *, downstream_only: bool = False) -> RerunJobs:
    """The jobs that a rerun concerns, without runners. `plan_rerun` adds those."""
    raise NotImplementedError
