"""Records a run of the caller's own code as OpenLineage events."""

from __future__ import annotations

import logging
import traceback
import uuid
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Self

from lineal.api.recorded import ColumnName, Frame, Name, Recorded, Touch, text_of
from lineal.graph.event_names import EventName, is_url, new_name
from lineal.model.errors import EmptySpaceError, ForbiddenError, LinealError, NameLookupError
from lineal.sources.openlineage.writing import Json, event, facet, present

if TYPE_CHECKING:
    from lineal.api.client import Lineal

_log = logging.getLogger("lineal")
_ERROR_CHARS = 2**16


class Recording:
    """One run, which starts and ends with its `with` block. `id` is its OpenLineage run id."""

    _JOB_TYPE = "JOB"

    def __init__(
        self,
        lineal: Lineal,
        job: str,
        namespace: str,
        strict: bool,
        parent: Recording | None = None,
    ) -> None:
        if not job.strip() or not namespace.strip():
            raise LinealError("A job's name or namespace is empty.", "Give it one.")
        self.id = str(uuid.uuid4())
        self._lineal, self._strict, self._parent = lineal, strict, parent
        self._job = {"namespace": namespace, "name": job}
        self._recorded = Recorded()
        self._names: dict[str, EventName] = parent._names if parent else {}
        self._has_started = self._has_ended = self._is_down = False

    def __enter__(self) -> Self:
        if self._has_started:
            raise LinealError("This run has started already.", "Call `record` again for another.")
        self._has_started = True
        self._send("START")
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        self._has_ended = True
        if error is None or (isinstance(error, SystemExit) and not error.code):
            self._send("COMPLETE")
        else:
            self._send("FAIL" if isinstance(error, Exception | SystemExit) else "ABORT", error)

    def reads(
        self,
        name: Name,
        frame: Frame | None = None,
        *,
        rows: int | None = None,
        kind: str = "",
        version: str | int | None = None,
    ) -> None:
        """Adds an input. A data frame gives its columns and its number of rows."""
        self._touch(self._recorded.inputs, name, kind).measure(frame, rows, version)

    def writes(
        self,
        name: Name,
        frame: Frame | None = None,
        *,
        rows: int | None = None,
        kind: str = "",
        columns: Mapping[str, str | Iterable[ColumnName]] | None = None,
        version: str | int | None = None,
    ) -> None:
        """Adds an output. `columns` gives the sources of its columns, which become inputs."""
        touch = self._touch(self._recorded.outputs, name, kind)
        touch.measure(frame, rows, version)
        for column, given in (columns or {}).items():
            sources = [*map(self._recorded.source, [given] if isinstance(given, str) else given)]
            for dataset, _ in sources:
                self.reads(dataset)
            touch.sources[str(column)] = sources

    def check(
        self,
        name: str,
        passed: object,
        *,
        dataset: Name | None = None,
        column: str | None = None,
        expected: object = None,
        actual: object = None,
        severity: str | None = None,
    ) -> bool:
        """Notes a check, and returns whether it passed. A failed one does not fail the run."""
        self._require_open()
        if column and dataset is None:
            raise LinealError(f"The column {column} has no dataset.", "Give `dataset=` too.")
        success = bool(passed)
        expected, actual = (None if value is None else str(value) for value in (expected, actual))
        more = present(severity=severity, expected=expected, actual=actual)
        if dataset is None:
            verdict = {"name": name, "status": "pass" if success else "fail"}
            self._recorded.tests.append(verdict | more)
        else:
            verdict = present(assertion=name, success=success, column=column)
            self._recorded.assertions.append((self._checked(dataset), verdict | more))
        return success

    def step(self, name: str) -> Recording:
        """A child run, for a `with` block of its own. Its job is `<this job>.<name>`."""
        job, namespace = f"{self._job['name']}.{name}", self._job["namespace"]
        return Recording(self._lineal, job, namespace, self._strict, self)

    def _require_open(self) -> None:
        if self._has_ended:
            raise LinealError("This run has ended.", "Say it inside the `with` block.")

    def _touch(self, side: dict[str, Touch], name: Name, kind: str) -> Touch:
        touch = side.setdefault(self._checked(name), Touch())
        touch.kind = kind or touch.kind
        return touch

    def _checked(self, name: Name) -> str:
        """Raises at once for a bad name. If the store is down, the next event looks it up."""
        self._require_open()
        text = text_of(name)
        new_name(text)
        try:
            if not self._is_down:
                self._locate(text)
        except LinealError as error:
            if self._strict or isinstance(error, NameLookupError):
                raise
            self._is_down = True
        return text

    def _locate(self, name: str) -> EventName:
        if name not in self._names:
            found = new_name(name)
            # A URL says all, and its credentials must not travel to a server.
            if not is_url(name):
                with suppress(ForbiddenError, EmptySpaceError):
                    found = self._lineal.event_name(name)
            self._names[name] = found
        return self._names[name]

    def _send(self, state: str, cause: BaseException | None = None) -> None:
        """Each event holds all that is known, so the last one is enough."""
        try:
            for refused in self._lineal.ingest([self._event(state, cause)]).refused:
                raise LinealError(refused.reason)
            self._is_down = False
        # Whatever goes wrong here must not take the place of the caller's own exception.
        except Exception as error:
            if self._strict and cause is None:
                raise
            self._is_down = True
            _log.warning("Lineal did not record the %s of %s: %s", state, self._job["name"], error)

    def _event(self, state: str, cause: BaseException | None) -> Json:
        facets = facet("TestRunFacet", tests=self._recorded.tests) | self._own_facets()
        if self._parent:
            facets |= facet("ParentRunFacet", **self._parent._reference(), root=self._root())
        if cause is not None:
            message, stack = (
                traceback.format_exception_only(cause),
                traceback.format_exception(cause),
            )
            facets |= facet(
                "ErrorMessageRunFacet",
                message=_text(message)[:_ERROR_CHARS],
                programmingLanguage="python",
                stackTrace=_text(stack)[-_ERROR_CHARS:],
            )
        kind = facet(
            "JobTypeJobFacet", processingType="BATCH", integration="PYTHON", jobType=self._JOB_TYPE
        )
        return event(
            *("RunEvent", datetime.now(UTC)),
            eventType=state,
            run={"runId": self.id, "facets": facets},
            job={**self._job, "facets": kind},
            **self._recorded.datasets(self._locate),
        )

    def _own_facets(self) -> Json:
        return {}

    def _reference(self) -> Json:
        return {"run": {"runId": self.id}, "job": self._job}

    def _root(self) -> Json:
        return self._parent._root() if self._parent else self._reference()


def _text(lines: Iterable[str]) -> str:
    """An undecodable file name in a message would get the whole event refused."""
    return "".join(lines).strip().encode(errors="backslashreplace").decode()
