"""Follows one `dbt build` through its log, and settles each step by run_results.json.

Its runs get the ids that a scan of dbt's artefacts gives them, so that scan doubles none.
"""

from collections import deque
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from lineal.changes.rerun.journal import Journal, Run
from lineal.changes.rerun.records import RerunStep, StepState
from lineal.model.errors import LinealError
from lineal.model.sources import SourceSettings
from lineal.sources.dbt import artifacts
from lineal.sources.dbt.manifest import Manifest
from lineal.sources.dbt.result_events import JOB_NAMESPACE, events_of, run_id_of
from lineal.sources.dbt.results import Result, Results, utc

_STATES = {"COMPLETE": StepState.SUCCEEDED, "ABORT": StepState.SKIPPED}
_LINES_KEPT = 20


class _Info(Struct):
    invocation_id: str
    name: str = ""
    level: str = ""
    msg: str = ""


class _Node(Struct):
    unique_id: str = ""
    node_status: str = ""


class _Data(Struct):
    node_info: _Node | None = None


class _Line(Struct):
    info: _Info
    data: _Data | None = None


class Invocation:
    def __init__(self, steps: Sequence[RerunStep], journal: Journal, project: str) -> None:
        self._steps = {step.job.name: step for step in steps}
        self._journal = journal
        self._job = f"dbt-build-{project}"
        self._id = ""
        self._began = datetime.now(UTC)
        self._errors: deque[str] = deque(maxlen=_LINES_KEPT)

    def read(self, text: str) -> None:
        try:
            line = msgspec.json.decode(text, type=_Line)
        except msgspec.DecodeError:
            self._errors.append(text)
            return
        self._begin(line.info.invocation_id)
        if line.info.level in ("error", "warn"):
            self._errors.append(line.info.msg)
        node = (line.data and line.data.node_info) or _Node()
        step = self._steps.get(node.unique_id)
        if step and line.info.name == "LogStartLine":
            self._journal.begin(step, self._run(node.unique_id))
        elif step and step.state is StepState.RUNNING and node.node_status == "success":
            self._journal.end(step, StepState.SUCCEEDED)

    def break_off(self, error: BaseException) -> None:
        if self._id:
            state = "FAIL" if isinstance(error, Exception) else "ABORT"
            self._journal.note(self._run(), state, str(error))

    def finish(self, status: int, folder: Path, target: Path, settings: SourceSettings) -> None:
        file = target / "run_results.json"
        results = self._results(file)
        failure = "\n".join([f"dbt ended with status {status}.", *self._errors])
        for node, step in self._steps.items():
            if (result := results.get(node)) is not None:
                self._settle(step, result)
            elif step.state is not StepState.SUCCEEDED:
                unbuilt = "dbt did not build it. Scan again if it was renamed or disabled."
                self._journal.end(step, StepState.FAILED, failure if status else unbuilt)
        if results:
            self._keep_artefacts(file, folder, settings)
        if self._id:
            self._journal.note(self._run(), "FAIL" if status else "COMPLETE")
        if status and all(step.state is StepState.SUCCEEDED for step in self._steps.values()):
            # As when a hook at the end of the run fails.
            self._journal.fail(failure)

    def _settle(self, step: RerunStep, result: Result) -> None:
        state = _STATES.get(result.end_type, StepState.FAILED)
        if state is StepState.SKIPPED:
            reason = "dbt skipped it, after a failure above it."
        else:
            reason = "" if state is StepState.SUCCEEDED else str(result.message or result.status)
        if state is not step.state:
            self._journal.end(step, state, reason, self._run(result.unique_id))

    def _results(self, file: Path) -> dict[str, Result]:
        """None from a file that an earlier invocation left."""
        try:
            whole = msgspec.convert(artifacts.load_json(file), Results, strict=False)
            results = msgspec.convert(whole.results, list[Result], strict=False)
        except (LinealError, msgspec.ValidationError):
            return {}
        if whole.metadata.invocation_id != self._id:
            if self._id or utc(whole.metadata.generated_at) < self._began:
                return {}
            # With --quiet, dbt logs nothing.
            self._begin(whole.metadata.invocation_id or "")
        return {result.unique_id: result for result in results}

    def _keep_artefacts(self, file: Path, folder: Path, settings: SourceSettings) -> None:
        try:
            data = artifacts.load_manifest(file.with_name("manifest.json"))
            events = events_of(file, Manifest(data, settings, folder), settings)
            self._journal.send([msgspec.json.decode(event.body) for event in events])
        except LinealError as error:
            self._journal.warn(f"dbt's results were not recorded in full: {error}")

    def _begin(self, invocation_id: str) -> None:
        if not self._id:
            self._id = invocation_id
            self._journal.note(self._run(), "START")

    def _run(self, node: str = "") -> Run:
        parent = self._run() if node else self._journal.own
        run_id = run_id_of(self._id, "build", node)
        return Run(run_id, JOB_NAMESPACE, node or self._job, parent, invocation=self._id)
