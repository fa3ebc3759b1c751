"""Sends chunks of origins to the workers of a Dask cluster."""

import logging
import math
import os
import pickle
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any
from uuid import uuid4

from lineal.model.errors import LinealError, missing_extra
from lineal.scan.dask_tasks import INSTALL_HINT, check, packed, versions, work
from lineal.scan.workers import Result, Task
from lineal.sql.redaction import without_credentials

_PATIENCE_VARIABLE = "LINEAL_SCHEDULER_TIMEOUT"
_USUAL_PATIENCE = "15"
# For each of the workers' threads, so that none waits and a large wave is never in memory twice.
_CHUNKS_UNDER_WAY = 4
_UNCHANGED = "Nothing was changed."


@contextmanager
def connected(address: str) -> Iterator["DaskCluster"]:
    try:
        from lineal.scan.dask_client import BoundedClient
    except ImportError:
        raise missing_extra("A scan with --scheduler", "dask") from None
    patience, name = _patience(), without_credentials(address)
    with _quiet():
        try:
            client: Any = BoundedClient(
                address, timeout=patience, set_as_default=False, direct_to_workers=False
            )
        except Exception as error:
            cause = str(error.__cause__ or error).replace(address, name).rpartition(">: ")[2]
            hint = "Give the address that `dask scheduler` prints, such as tcp://HOST:8786."
            message = f"No Dask scheduler answers at {name!r} ({cause[:200] or 'timed out'})."
            raise LinealError(message, hint) from error
        try:
            yield DaskCluster(client, name, patience)
        finally:
            client.close()


def _patience() -> float:
    given = os.environ.get(_PATIENCE_VARIABLE) or _USUAL_PATIENCE
    with suppress(ValueError):
        if 0 < float(given) < math.inf:
            return float(given)
    raise LinealError(f"{_PATIENCE_VARIABLE} is {given!r}.", "Give a number of seconds.")


@contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs tracebacks of what becomes one error here."""
    logger = logging.getLogger("distributed")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        logger.setLevel(level)


class DaskCluster:
    """No wait is longer than `patience` without a sign that a scheduler and a worker are there."""

    def __init__(self, client: Any, name: str, patience: float) -> None:
        self._client = client
        self._name = name
        self._patience = patience
        self._workers: set[str] = set()
        with self._explaining():
            self.size = self._threads()
            self._check_workers()

    @property
    def used(self) -> int:
        return len(self._workers)

    def resolve(self, chunks: Iterable[list[Task]]) -> Iterator[list[Result]]:
        under_way: deque[Any] = deque()
        for chunk in chunks:
            under_way.append(self._submit(chunk))
            if len(under_way) >= self.size * _CHUNKS_UNDER_WAY:
                yield self._results(under_way.popleft())
        while under_way:
            yield self._results(under_way.popleft())

    def _submit(self, chunk: list[Task]) -> Any:
        call = packed(work, versions(), chunk)
        with self._explaining():
            return self._client.submit(pickle.loads, call, key=f"lineal-{uuid4().hex}")

    def _results(self, future: Any) -> list[Result]:
        """The scheduler gives a dead worker's tasks to the others."""
        with self._explaining():
            while True:
                try:
                    reply = future.result(self._patience)
                    break
                except TimeoutError:
                    self.size = self._threads()
        worker, results = pickle.loads(reply)
        self._workers.add(worker)
        return list(results)

    def _threads(self) -> int:
        from distributed.exceptions import WorkerStartTimeoutError

        try:
            self._client.within(
                2 * self._patience, self._client.wait_for_workers, 1, self._patience
            )
        except WorkerStartTimeoutError:
            hint = f"{_UNCHANGED} Start some with `dask worker {self._name}`."
            raise LinealError(f"The Dask scheduler at {self._name} has no workers.", hint) from None
        return sum(self._client.nthreads(callback_timeout=self._patience).values()) or 1

    def _check_workers(self) -> None:
        """One that does not answer is dead or busy, and checks itself if it gets a task."""
        replies = {}
        with suppress(TimeoutError):
            call = packed(check, versions())
            replies = self._client.within(
                self._patience, self._client.run, pickle.loads, call, on_error="return"
            )
        for worker, reply in sorted(replies.items()):
            if isinstance(reply, LinealError):
                raise LinealError(f"{reply.message} It is {worker}.", reply.hint)
            if isinstance(reply, Exception) and not isinstance(reply, OSError):
                raise _cannot_run(f"The Dask worker {worker}", reply)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        from distributed import KilledWorker
        from distributed.client import ClosedClientError

        try:
            yield
        except KilledWorker:
            hint = f"{_UNCHANGED} See the workers' logs. If memory ran out, give them more."
            raise LinealError("One task of the scan ended several Dask workers.", hint) from None
        except (ImportError, AttributeError, OSError, CancelledError, ClosedClientError) as error:
            if self._client.status == "running" and isinstance(error, ImportError | AttributeError):
                raise _cannot_run("A Dask worker", error) from None
            message = f"The Dask scheduler at {self._name} stopped answering during the scan."
            raise LinealError(message, f"{_UNCHANGED} Scan again when it is back.") from None


def _cannot_run(worker: str, error: Exception) -> LinealError:
    return LinealError(f"{worker} cannot run this Lineal ({error}).", INSTALL_HINT)
