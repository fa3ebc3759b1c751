"""Triggers a DAG, or clears a task in its DAG's newest run, and waits for the end."""

import re
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from typing import Any

from lineal.changes.rerun.journal import Journal
from lineal.changes.rerun.records import RerunJob, RerunStep, StepState
from lineal.changes.rerun.runners.airflow_api import AirflowApi, MissingError, UnansweredError
from lineal.changes.rerun.runners.base import BaseRunner
from lineal.model.errors import LinealError
from lineal.sources.runners import Airflow

# As Airflow's own rule for ids, but no `.` or `..`, which would change a URL's path.
_ID = re.compile(r"(?!\.+$)[\w.-]+")
_ENDS = frozenset(("success", "failed", "upstream_failed", "skipped", "removed"))


class AirflowRunner(BaseRunner[Airflow]):
    def takes(self, job: RerunJob) -> bool:
        """Old providers say neither that they are Airflow nor what kind of job it is."""
        settings = self.settings
        if not super().takes(job) or settings.namespace not in ("", job.namespace):
            return False
        if job.system != "airflow" and not (settings.namespace and job.system == "events"):
            return False
        if job.kind == "dag" or (job.kind == "job" and not job.parent):
            return True
        return job.kind in ("task", "job") and settings.tasks == "clear" and bool(_ids(job)[1])

    def objection(self, job: RerunJob) -> str:
        is_valid = all(_ID.fullmatch(each) for each in filter(None, _ids(job)))
        return "" if is_valid else "Its name is no id of a DAG or a task."

    def command(self, jobs: Sequence[RerunJob]) -> str:
        dag, task = _ids(jobs[0])
        url = re.sub(r"//.*@", "//", self.settings.url).rstrip("/")
        place = f"POST {url}/api/v{self.settings.version - 1}/dags/{dag}"
        return f"{place}/clearTaskInstances ({task}, newest run)" if task else f"{place}/dagRuns"

    def prepare(self) -> None:
        settings = self.settings
        self._url, self._token = self.expanded(settings.url), self.expanded(settings.token)
        self._account = self.expanded(settings.username), self.expanded(settings.password)
        self.secrets |= {self._token, self._account[1]}

    def run(self, steps: Sequence[RerunStep], journal: Journal) -> None:
        [step] = steps
        settings, (dag, task) = self.settings, _ids(step.job)
        journal.begin(step, sends_events=settings.sends_events and bool(step.job.namespace))
        api = AirflowApi(self._url, settings.version, self._account, self._token, settings.poll)
        with closing(api):
            try:
                if api.get("dags", dag)["is_paused"]:
                    raise LinealError(f"The DAG {dag} is paused.", "Unpause it in Airflow.")
                if task:
                    self._clear(api, dag, task)
                else:
                    self._trigger(api, dag, f"lineal__{step.run_id}")
            except (KeyError, TypeError) as error:
                hint = "Check the runner's `url` and `version`."
                raise LinealError(f"That is not Airflow's API ({error!r}).", hint) from None
        journal.end(step, StepState.SUCCEEDED)

    def _trigger(self, api: AirflowApi, dag: str, run_id: str) -> None:
        """The run's id is ours, so a lost answer is made up for by asking for that run."""
        run = ("dags", dag, "dagRuns", run_id)
        body = {"dag_run_id": run_id} | ({"logical_date": None} if self._is_3 else {})
        try:
            api.send("POST", *run[:-1], json=body)
        except UnansweredError as error:
            time.sleep(self.settings.poll)
            try:
                api.get(*run)
            except MissingError:
                raise error from None
        self._await(
            f"The run {run_id}",
            lambda: [api.get(*run)["state"]],
            lambda: api.send("PATCH", *run, json={"state": "failed"}),
        )

    def _clear(self, api: AirflowApi, dag: str, task: str) -> None:
        newest = "-run_after" if self._is_3 else "-execution_date"
        runs = api.get("dags", dag, "dagRuns", order_by=newest, limit=1)["dag_runs"]
        if not runs:
            hint = "Set `tasks: trigger` on the runner, to start one."
            raise LinealError(f"The DAG {dag} has no run in which to clear {task}.", hint)
        run_id = runs[0]["dag_run_id"]
        own = ("dags", dag, "dagRuns", run_id, "taskInstances", task)
        before = _instances(api, own)
        if any(each["state"] not in _ENDS for each in before):
            raise LinealError(f"{task} has not ended in the run {run_id}.", "Wait for it.")
        body = {"dag_run_id": run_id, "task_ids": [task], "dry_run": False}
        body |= {"only_failed": False, "reset_dag_runs": True}
        try:
            api.send("POST", "dags", dag, "clearTaskInstances", json=body)
        except UnansweredError as error:
            hint = "It was not asked again. See in Airflow whether the task is running."
            raise LinealError(error.message, hint) from None

        def states() -> list[str | None]:
            """The end of the earlier try is not this one's."""
            now = _instances(api, own)
            return [None] if _tries(now) == _tries(before) else [each["state"] for each in now]

        failed = {"new_state": "failed"} | ({} if self._is_3 else {"dry_run": False})
        self._await(
            f"The task {task} of the run {run_id}",
            states,
            lambda: api.send("PATCH", *own, json=failed),
        )

    def _await(
        self, subject: str, states: Callable[[], Sequence[str | None]], stop: Callable[[], object]
    ) -> None:
        deadline = time.monotonic() + self.settings.timeout
        try:
            while not _ENDS.issuperset(found := states()):
                if time.monotonic() > deadline:
                    raise TimeoutError
                time.sleep(self.settings.poll)
        except (TimeoutError, KeyboardInterrupt) as error:
            fate = "could not be stopped"
            with suppress(LinealError):
                stop()
                fate = "was marked as failed"
            if isinstance(error, KeyboardInterrupt):
                raise
            message = f"{subject} had not ended after {self.settings.timeout:g} s, and {fate}."
            raise LinealError(message, "Raise the runner's `timeout`.") from None
        ends = set(map(str, found))
        if "success" not in ends or ends & {"failed", "upstream_failed"}:
            shown = ", ".join(sorted(ends - {"success"}))
            raise LinealError(f"{subject} ended as {shown}.", "See its log in Airflow.")

    @property
    def _is_3(self) -> bool:
        return self.settings.version == 3


def _ids(job: RerunJob) -> tuple[str, str]:
    """A task is reported as `dag.task`. Either id may hold dots, so its parent tells which."""
    if job.kind == "dag" or (job.kind == "job" and not job.parent):
        return job.name, ""
    dag = job.parent or job.name.partition(".")[0]
    return dag, job.name.removeprefix(f"{dag}.") if job.name.startswith(f"{dag}.") else ""


def _instances(api: AirflowApi, task: Sequence[str]) -> list[Any]:
    """A mapped task has several, and none under its plain address."""
    with suppress(MissingError):
        return [api.get(*task)]
    found: list[Any] = []
    while page := api.get(*task, "listMapped", offset=len(found))["task_instances"]:
        found += page
    return found


def _tries(instances: list[Any]) -> list[tuple[object, ...]]:
    return [(each["state"], each["end_date"], each["try_number"]) for each in instances]
