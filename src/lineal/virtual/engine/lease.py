"""One session's hold on a child: its calls, its limits, and its end."""

import math
import pickle
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from lineal.model.errors import LinealError
from lineal.sources.virtual.settings import Limits
from lineal.virtual.engine.failures import (
    QueryCancelledError,
    QueryMemoryError,
    QueryTimeoutError,
    QueryUnreadError,
    TrialError,
    crashed,
    explained,
)
from lineal.virtual.engine.workers import OWN_MEGABYTES, TICK_S, Pool, Worker

_GRACE_S = 2
# After these an unread result gives up its turn to one that waits, or else is stopped.
_UNREAD_S, _LONG_UNREAD_S = 0.5, 10
_TRIAL_CPU_S = 15
_RESULT = TypeVar("_RESULT")


class Lease:
    """`stop` and `watch` may come from any thread. Once stopped, it stays so.

    `pull` gives the next batch of a scan, and `on_stop` lets go of the sources.
    """

    def __init__(
        self,
        pool: Pool,
        limits: Limits,
        pull: Callable[[int, str], Any],
        on_stop: Callable[[], None],
    ) -> None:
        self._pool, self._limits, self._pull, self._on_stop = pool, limits, pull, on_stop
        self.names: dict[str, str] = {}
        self._lock = threading.Lock()
        self._worker: Worker | None = None
        self._failure: LinealError | None = None
        self._deadline = time.monotonic() + limits.timeout
        self._is_answering = False
        self._unread_since = math.inf
        # By the clock, and by the child's processor time.
        self._trial_ends: tuple[float, float] | None = None
        self._has_failed_trial = False
        # Sources are read here, so that a stop need not wait for one that hangs.
        self.helper = ThreadPoolExecutor(1, "lineal-sources")

    def begin(self) -> None:
        """A query, in place of any that has not been read to its end."""
        self._unread_since = math.inf
        self._abandon()
        self._deadline = time.monotonic() + self._limits.timeout
        self.check()

    @contextmanager
    def trial(self) -> Iterator[None]:
        """Its limits are tighter, and end only the child, with a TrialError."""
        used = self._worker.cpu_seconds if self._worker else 0
        self._trial_ends = time.monotonic() + self._limits.timeout / 2, used + _TRIAL_CPU_S
        try:
            yield
        except QueryMemoryError:
            self._has_failed_trial = True
            raise
        finally:
            with self._lock:
                self._trial_ends = None
                if self._has_failed_trial and not self._failure:
                    self._drop_worker()
                    raise TrialError("The query passed the limits of a trial.")

    def _drop_worker(self) -> None:
        if self._worker:
            self._pool.kill(self._worker)
            self._worker.close()
        self._worker, self._is_answering, self._has_failed_trial = None, False, False

    def check(self) -> None:
        if self._failure:
            raise self._failure

    def aside(self, work: Callable[..., _RESULT], *arguments: Any) -> _RESULT:
        self.check()
        future = self.helper.submit(work, *arguments)
        while wait([future], TICK_S).not_done:
            self.check()
        self.check()
        return future.result()

    def allow(self, files: list[str]) -> None:
        if self._worker is None:
            worker = self._pool.take(files, self.check)
            with self._lock:
                if self._failure:
                    self._pool.give_back(worker)
                    raise self._failure
                self._worker = worker
        self._worker.files = files
        self.call("allow", files)

    def call(self, name: str, *arguments: Any) -> Any:
        self._ask(name, arguments)
        return self._answer()[0][1]

    def stream(self, sql: str, parameters: Any) -> Iterator[bytes]:
        """The schema, and then each batch."""
        self._ask("run", (sql, parameters))
        while (answer := self._answer())[0][0] != "done":
            self._unread_since = time.monotonic()
            yield answer[1]
            self._unread_since = math.inf
        self._unread_since = time.monotonic()

    def _ask(self, name: str, arguments: tuple[Any, ...]) -> None:
        body = pickle.dumps(arguments, pickle.HIGHEST_PROTOCOL)
        self._is_answering, self._unread_since = True, math.inf
        self._send(["call", name], body)

    def _answer(self) -> tuple[list[Any], bytes]:
        head, body = self._receive()
        while head[0] == "pull":
            self._send(["rows", head[1]], self._pulled(*head[1:]))
            head, body = self._receive()
        if head[0] == "failed":
            error = explained(head[1], head[2], self.names, self._limits)
            if head[2].startswith(("FATAL", "INTERNAL")):
                self.stop(error)
            raise error
        return head, body

    def _pulled(self, scan: int, relation: str) -> Any:
        try:
            return self.aside(self._pull, scan, relation)
        except LinealError as error:
            # What was kept of the relation would look complete to a later query.
            raise self.stop(error) from None

    def _send(self, head: list[Any], body: Any = b"") -> None:
        try:
            self._own_worker().send(head, body)
        except OSError:
            raise self._lost() from None

    def _receive(self) -> tuple[list[Any], bytes]:
        try:
            head, body = self._own_worker().receive()
        except (EOFError, OSError):
            raise self._lost() from None
        except KeyboardInterrupt:
            # Half a message may have been read.
            self.stop(QueryCancelledError())
            raise
        self._is_answering = head[0] not in ("done", "failed")
        return head, body

    def _lost(self) -> LinealError:
        return crashed() if self._has_failed_trial else self.stop(crashed())

    def _own_worker(self) -> Worker:
        self.check()
        assert self._worker
        return self._worker

    def _abandon(self) -> None:
        if self._is_answering and not self._failure:
            self._deadline = time.monotonic() + _GRACE_S
            self._send(["stop"])
            while self._is_answering:
                self._receive()

    def watch(self) -> None:
        worker, now = self._worker, time.monotonic()
        is_large = bool(worker and worker.megabytes > self._limits.memory + OWN_MEGABYTES)
        if now > self._deadline:
            self.stop(QueryTimeoutError.of(self._limits))
        elif self._ends_trial(worker, is_large):
            return
        elif is_large:
            self.stop(QueryMemoryError.of(self._limits))
        elif self._holds_up_others() and now - self._unread_since > _LONG_UNREAD_S:
            self.stop(QueryUnreadError())

    def _ends_trial(self, worker: Worker | None, is_large: bool) -> bool:
        with self._lock:
            if worker is not self._worker:
                return True
            if worker and self._trial_ends:
                clock, cpu = self._trial_ends
                if is_large or time.monotonic() > clock or worker.cpu_seconds > cpu:
                    self._has_failed_trial = True
                    worker.kill()
            return self._has_failed_trial

    def _holds_up_others(self) -> bool:
        with self._lock:
            worker = None if self._failure else self._worker
            is_unread = time.monotonic() - self._unread_since > _UNREAD_S
            return bool(worker and is_unread and self._pool.holds_up_others(worker))

    def stop(self, failure: LinealError) -> LinealError:
        """It gives the first reason that there was."""
        with self._lock:
            if self._failure is None:
                self._failure = failure
                if self._worker:
                    self._pool.kill(self._worker)
                self._on_stop()
            return self._failure

    def close(self) -> None:
        with suppress(LinealError):
            if self._worker:
                self._abandon()
                self._deadline = time.monotonic() + _GRACE_S
                self.call("rest")
        with self._lock:
            worker, self._worker = self._worker, None
            if worker:
                (Worker.close if self._failure else self._pool.give_back)(worker)
        ended = LinealError("The query's session has ended.", "Read its result within it.")
        if self.stop(ended) is ended:
            # The caller may go on to write to a source.
            wait([self.helper.submit(bool)], _GRACE_S)
        self.helper.shutdown(wait=False)
