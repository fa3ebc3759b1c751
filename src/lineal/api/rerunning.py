"""Plans and applies a rerun with the runners of the lineal.yml that is here."""

from collections.abc import Sequence
from typing import Any

from lineal.changes.rerun.records import Rerun


def plan_rerun(
    lineal: Any,
    name: str,
    *,
    downstream_only: bool = False,
    skip: Sequence[str] = (),
    full_refresh: bool = False,
) -> Rerun:
    """What `rerun` would run for a dataset, column or job, in order. It runs nothing."""
    raise NotImplementedError


def rerun(
    lineal: Any,
    name: str,
    *,
    downstream_only: bool = False,
    skip: Sequence[str] = (),
    full_refresh: bool = False,
    plan: str | None = None,
    run_id: str | None = None,
) -> Rerun:
    """Runs the jobs that make NAME and those below it, and returns when all have ended.

    Given the `plan` of an earlier answer, it refuses to run any other. Choose `run_id`, a new
    UUID, to follow it with `run` meanwhile.
    """
    raise NotImplementedError
