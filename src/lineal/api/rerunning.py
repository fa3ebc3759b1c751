"""Plans and applies a rerun with the runners of the lineal.yml that is here."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout

from lineal.api.client import Lineal
from lineal.api.reporting_tasks import reported
from lineal.changes.rerun.applying import apply
from lineal.changes.rerun.journal import Journal, Progress
from lineal.changes.rerun.planning import planned
from lineal.changes.rerun.records import Rerun, StepState
from lineal.changes.rerun.runners.configured import runners_of
from lineal.model.errors import LinealError, NameLookupError
from lineal.sources.config import working_project


def plan_rerun(
    lineal: Lineal,
    name: str,
    *,
    downstream_only: bool = False,
    skip: Sequence[str] = (),
    full_refresh: bool = False,
) -> Rerun:
    """What `rerun` would run for a dataset, column or job, in order. It runs nothing."""
    return Rerunning(lineal, name, downstream_only, skip, full_refresh).rerun


def rerun(
    lineal: Lineal,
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
    UUID, to follow it with `run` meanwhile. There a step's job has its own name if dbt builds it,
    and else that name and ` (rerun)`.
    """
    rerunning = Rerunning(lineal, name, downstream_only, skip, full_refresh)
    if plan not in (None, rerunning.rerun.plan):
        raise LinealError("The plan has changed since it was shown.", "Look at it again.")
    rerunning.apply(run_id)
    return rerunning.rerun


class Rerunning:
    """`rerun` is the plan, and is brought up to date as it is applied."""

    def __init__(
        self,
        lineal: Lineal,
        name: str,
        downstream_only: bool,
        skip: Sequence[str],
        full_refresh: bool,
    ) -> None:
        self._lineal = lineal
        self._project = working_project()
        self._runners = runners_of(self._project, full_refresh)
        self._found = lineal._rerun_jobs(name, downstream_only=downstream_only)
        patterns = [skip] if isinstance(skip, str) else skip
        self.rerun = planned(self._found, list(self._runners.values()), patterns)

    def apply(self, run_id: str | None = None, progress: Progress = lambda _: None) -> None:
        rerun, own_id = self.rerun, self._new_id(run_id)
        used = [self._runners[name] for name in {batch.runner for batch in rerun.batches}]
        for runner in used:
            runner.prepare()
        secrets = {secret for runner in used for secret in runner.secrets}
        details = {"run": own_id, "plan": rerun.plan, "jobs": len(rerun.steps)}
        with self._alone(), reported(self._lineal, "rerun", rerun.name, **details):
            rerun.applied, rerun.run_id = True, own_id
            journal = Journal(
                rerun, self._found.event_names, self._lineal.ingest, secrets, progress
            )
            journal.open(getattr(self._lineal._door, "_actor", ""))
            apply(rerun, self._runners, journal)
        if any(s.job.system == "dbt" and s.state is StepState.SUCCEEDED for s in rerun.steps):
            rerun.notes.append("dbt has written a new manifest. Run `lineal scan` to read it.")

    def _new_id(self, given: str | None) -> str:
        if given is None:
            return str(uuid.uuid4())
        try:
            run_id = str(uuid.UUID(given))
        except ValueError:
            raise LinealError("`run_id` is no UUID.", "Make a new one, or leave it out.") from None
        with suppress(NameLookupError):
            self._lineal.run(run_id)
            raise LinealError(f"The run {run_id} exists already.", "See it with `lineal runs`.")
        return run_id

    @contextmanager
    def _alone(self) -> Iterator[None]:
        lock = FileLock(self._project.root / ".lineal" / "rerun.lock", blocking=False)
        try:
            held = lock.acquire()
        except Timeout:
            hint = "Wait for it to end: `lineal runs --job rerun` shows it."
            raise LinealError("Another rerun is under way in this project.", hint) from None
        except OSError as error:
            message = f"Cannot write {lock.lock_file}: {error.strerror}."
            raise LinealError(message, "A rerun keeps its lock there.") from None
        with held:
            yield
