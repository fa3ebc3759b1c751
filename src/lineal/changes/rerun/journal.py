"""Keeps the state of a rerun's steps, and records each as a run.

The events are marked as saved, so they are history and never lineage. A step is a run of a job of
its own, `NAME (rerun)`, which leaves the real job as its own events describe it.
"""

import os
import re
import uuid
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import UTC, datetime
from time import monotonic
from typing import Any, NamedTuple

from lineal.changes.rerun.records import Rerun, RerunStep, StepState
from lineal.model.errors import LinealError
from lineal.model.runs import RERUN_NAMESPACE
from lineal.sources.dbt import result_datasets
from lineal.sources.openlineage.folding import SAVED_FACET
from lineal.sources.openlineage.secrets import scrubbed_text
from lineal.sources.openlineage.writing import Json, event, facet
from lineal.sql.redaction import MASK

Progress = Callable[[RerunStep], None]
_ENDS = {StepState.SUCCEEDED: "COMPLETE", StepState.FAILED: "FAIL"}
_SECRET_NAME = re.compile(r"passw|secret|token|credential|_key$|_pwd$", re.IGNORECASE)
# Masking anything shorter would hide more of a message than it protects.
_SHORTEST_SECRET = 4
_ERROR_CHARS = 8_000


class Run(NamedTuple):
    id: str
    namespace: str
    job: str
    parent: "Run | None" = None
    outputs: Sequence[tuple[str, str]] = ()
    invocation: str = ""

    @property
    def reference(self) -> Json:
        return {"run": {"runId": self.id}, "job": {"namespace": self.namespace, "name": self.job}}


class Journal:
    def __init__(
        self,
        rerun: Rerun,
        event_names: Mapping[str, Sequence[tuple[str, str]]],
        ingest: Callable[[Sequence[Json]], object],
        secrets: Collection[str],
        progress: Progress,
    ) -> None:
        self._rerun = rerun
        self._event_names = event_names
        self._ingest = ingest
        self._progress = progress
        self._begun: dict[str, tuple[Run, float]] = {}
        self._failures: list[str] = []
        every = {*secrets, *(v for name, v in os.environ.items() if _SECRET_NAME.search(name))}
        self._secrets = sorted((s for s in every if len(s) >= _SHORTEST_SECRET), key=len)[::-1]
        self.own = Run(rerun.run_id or "", RERUN_NAMESPACE, "rerun")

    def open(self, actor: str) -> None:
        """It raises if the store takes no events, so that nothing runs unrecorded."""
        start = self._event(self.own, "START")
        tags = {"asked by": actor, "rerun of": self._rerun.name}
        listed = [{"key": key, "value": value} for key, value in tags.items()]
        start["run"]["facets"]["tags"] = result_datasets.facet(tags=listed)
        self._ingest([start])

    def close(self, *, is_aborted: bool) -> None:
        steps = self._rerun.steps
        undone = [s for s in steps if s.state not in (StepState.SUCCEEDED, StepState.LEFT_OUT)]
        if undone:
            first = next((s for s in undone if s.state is not StepState.SKIPPED), undone[0])
            count = f"{len(undone):,} of {len(steps):,} steps did not succeed"
            self._failures.append(f"{count}, first {first.job.name} ({first.state}).")
        self._rerun.ok = not self._failures and not is_aborted
        state = "ABORT" if is_aborted else "COMPLETE" if self._rerun.ok else "FAIL"
        self.note(self.own, state, "\n".join(self._failures))

    def begin(self, step: RerunStep, run: Run | None = None, *, sends_events: bool = False) -> None:
        """A job that `sends_events` tells the datasets of its run itself."""
        run = run or self._run_of(step, sends_events)
        self._begun[step.job.id] = run, monotonic()
        step.state, step.run_id = StepState.RUNNING, run.id
        self.note(run, "START")
        self._progress(step)

    def end(
        self, step: RerunStep, state: StepState, reason: str = "", run: Run | None = None
    ) -> None:
        if step.job.id in self._begun:
            run, began = self._begun[step.job.id]
            step.duration = round(monotonic() - began, 3)
        run = run or self._run_of(step, sends_events=state is not StepState.FAILED)
        step.state, step.run_id = state, run.id
        step.reason = self._cleaned(reason) or None
        self.note(run, _ENDS.get(state, "ABORT"), reason)
        self._progress(step)

    def note(self, run: Run, state: str, error: str = "") -> None:
        self.send([self._event(run, state, error)])

    def send(self, events: Sequence[Json]) -> None:
        """A store that has gone away must not stop the jobs half-way."""
        for each in events:
            if error := each["run"]["facets"].get("errorMessage"):
                error["message"] = self._cleaned(error["message"])
        try:
            self._ingest(events)
        except LinealError as error:
            self.warn(f"Some runs were not recorded: {error.message}")

    def warn(self, message: str) -> None:
        if (clean := self._cleaned(message)) not in self._rerun.notes:
            self._rerun.notes.append(clean)

    def fail(self, message: str) -> None:
        """For a failure that belongs to no step."""
        self._failures.append(message)
        self.warn(message)

    def _run_of(self, step: RerunStep, sends_events: bool) -> Run:
        names = [] if sends_events else step.writes
        outputs = [each for name in names for each in self._event_names[name]]
        job = f"{step.job.name} (rerun)"
        return Run(str(uuid.uuid4()), RERUN_NAMESPACE, job, self.own, outputs)

    def _event(self, run: Run, state: str, error: str = "") -> Json:
        made: dict[str, Any] = run.reference
        facets = made["run"]["facets"] = {SAVED_FACET: result_datasets.facet()}
        if run.parent:
            facets |= facet("ParentRunFacet", **run.parent.reference)
        if run.invocation:
            facets["dbt_run"] = result_datasets.facet(invocation_id=run.invocation)
        if error:
            facets |= facet("ErrorMessageRunFacet", message=error, programmingLanguage="text")
        outputs = [{"namespace": namespace, "name": name} for namespace, name in run.outputs]
        return event("RunEvent", datetime.now(UTC), eventType=state, outputs=outputs, **made)

    def _cleaned(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        text = scrubbed_text(text).strip()
        half = _ERROR_CHARS // 2
        return text if len(text) <= _ERROR_CHARS else f"{text[:half]}\n…\n{text[-half:]}"
