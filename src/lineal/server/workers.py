"""Writes and resolves SQL in other processes, where neither can hold up or crash the server."""

import asyncio
import math
import multiprocessing
import signal
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, contextmanager
from functools import lru_cache, partial
from itertools import chain
from typing import Annotated, Any, ParamSpec, TypeVar

import msgspec

from lineal.access.callers import Caller
from lineal.api.client import Lineal, acting_for, operations
from lineal.api.local import LocalDoor
from lineal.api.questions import EXPORTS, LogOperation, Task
from lineal.api.scans import ScanReport
from lineal.graph.document import Graph
from lineal.model.errors import LinealError, StoreUnavailableError
from lineal.model.facts import EVENTS_SOURCE, MANUAL_SOURCE, Definition
from lineal.model.queries import AT, MARK, QUERIES_SOURCE, SECOND, Outcome, QueryBatch
from lineal.scan.collecting import Delivery
from lineal.scan.workers import follow_parent
from lineal.server.children import deaf_to
from lineal.server.garbage import collect_rarely
from lineal.sources.config import project_withheld
from lineal.sources.openlineage.intake import checked, parsed
from lineal.sources.registry import readers
from lineal.sources.unreadable import UNREADABLE, unreadable_problem

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
# They start as they are needed. Most of a busy one's time may go on waiting for a space.
_MOST_WORKERS = 6
_SENDING_HINT = "Send it with `lineal scan --store URL`, from the server's version of Lineal."
_N = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]
# Up to the year 9999.
_At = Annotated[int, msgspec.Meta(ge=0, lt=253_402_297_200_000_000)]
_Rows = list[tuple[_N, _N, _At, _N, _N, Outcome, _N, _N | None, _N | None, str | None]]


class Workers:
    def __init__(self, most: int = _MOST_WORKERS, most_waiting: float = math.inf) -> None:
        self._most = most
        self._room = most + most_waiting
        self._pool = _new_pool(most)
        self._is_abandoned = False

    def close(self) -> None:
        """Work that nobody waits for any more is ended, and its transaction with it."""
        for child in multiprocessing.active_children() if self._is_abandoned else ():
            child.kill()
        self._pool.shutdown(cancel_futures=True)

    async def run(
        self, work: Callable[_Arguments, _Result], *args: _Arguments.args, **kw: _Arguments.kwargs
    ) -> _Result:
        if self._room < 1:
            raise StoreUnavailableError("The server has too much of this to do.", "Try again soon.")
        self._room -= 1
        try:
            return await asyncio.wrap_future(self._submit(partial(work, *args, **kw)))
        except asyncio.CancelledError:
            # Only a server that has run out of time to stop cancels a request.
            self._is_abandoned = True
            hint = "Try again once it is back."
            raise StoreUnavailableError("The server stopped before it was done.", hint) from None
        except BrokenProcessPool:
            hint = "Nothing was changed. Try again; if memory ran out, send less at a time."
            raise StoreUnavailableError("A worker process of the server died.", hint) from None
        finally:
            self._room += 1

    def _submit(self, work: Callable[[], _Result]) -> Future[_Result]:
        """A worker's death breaks its pool, but must cost no work that comes later."""
        with deaf_to(signal.SIGINT):
            try:
                return self._pool.submit(work)
            except BrokenProcessPool:
                self._pool = _new_pool(self._most)
                return self._pool.submit(work)


def _new_pool(most: int) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(most, multiprocessing.get_context("spawn"), _start_worker)


def _start_worker() -> None:
    follow_parent()
    collect_rarely()


@lru_cache(maxsize=2)
def _reading_door(location: str, space: str) -> LocalDoor:
    """Kept for its connection, and for what it remembers of the current revision."""
    return LocalDoor(location, space, "")


def door_for(caller: Caller, location: str, space: str) -> LocalDoor:
    return LocalDoor(location, space, caller.name, caller=caller)


@contextmanager
def acting_as(caller: Caller, location: str, space: str) -> Iterator[Lineal]:
    """The audit log must know how the caller's name was established."""
    door = door_for(caller, location, space)
    with project_withheld(caller.is_guest), acting_for(door, location, space) as lineal:
        yield lineal


def perform(
    location: str, space: str, caller: Caller, name: str, arguments: Mapping[str, Any]
) -> object:
    operation = operations()[name]
    if isinstance(operation, Task):
        with acting_as(caller, location, space) as lineal:
            return getattr(lineal, name)(**arguments)
    is_logged = operation.name in EXPORTS or isinstance(operation, LogOperation)
    if operation.role == "viewer" and not is_logged:
        return _reading_door(location, space).call(operation, arguments)
    with closing(door_for(caller, location, space)) as door:
        return door.call(operation, arguments)


def perform_as_json(
    location: str, space: str, caller: Caller, name: str, arguments: Mapping[str, Any]
) -> bytes:
    """Unpickling and encoding a large result would hold up the server."""
    return msgspec.json.encode(perform(location, space, caller, name, arguments))


def resolve_text(arguments: Mapping[str, Any]) -> Graph:
    from lineal.api.sql import resolve_sql

    return resolve_sql(**arguments)


def take_delivery(
    location: str, space: str, caller: Caller, body: bytes, jobs: int | None, started: int
) -> ScanReport:
    delivery = _delivery(body)
    with closing(door_for(caller, location, space)) as door:
        return door.take_delivery(delivery, jobs, started)


def take_failure(
    location: str, space: str, caller: Caller, sources: list[str], error: str, started: int
) -> None:
    with closing(door_for(caller, location, space)) as door:
        door.note_failure(sources, error, started)


def take_queries(location: str, space: str, caller: Caller, source: str, body: bytes) -> int:
    try:
        batch = msgspec.json.decode(body, type=QueryBatch)
        batch.rows = list(
            {row[MARK]: list(row) for row in msgspec.convert(batch.rows, _Rows)}.values()
        )
        _check_batch(batch)
    except (ValueError, RecursionError) as error:
        raise LinealError(f"This is not what a scan sends: {error}.", _SENDING_HINT) from None
    with closing(door_for(caller, location, space)) as door:
        return door.keep_queries(source, batch)


def _check_batch(batch: QueryBatch) -> None:
    msgspec.convert([*batch.shapes, *batch.callers], list[_N])
    if any(row[SECOND] != row[AT] // 1_000_000 for row in batch.rows):
        raise ValueError("a statement's second is not that of its time")


def _delivery(body: bytes) -> Delivery:
    hint = _SENDING_HINT
    try:
        delivery = msgspec.json.decode(body, type=Delivery)
        for definition in chain.from_iterable(delivery.definitions.values()):
            _check_reader(definition)
    except (ValueError, TypeError, RecursionError) as error:
        raise LinealError(f"This is not what a scan sends: {error}.", hint) from None
    named = {*delivery.definitions, *delivery.events, *(each.source for each in delivery.retired)}
    if named & {EVENTS_SOURCE, MANUAL_SOURCE, QUERIES_SOURCE, ""}:
        raise LinealError("A scan cannot replace edits or what events reported.", hint)
    for source, events in delivery.events.items():
        delivery.events[source] = [checked(parsed(event.body)) for event in events]
    return delivery


def _check_reader(definition: Definition) -> None:
    """A newer client can read kinds of file that this server cannot resolve."""
    if definition.reader == UNREADABLE:
        unreadable_problem(definition.content)
    elif definition.reader not in readers():
        raise ValueError(f"the server has no reader called {definition.reader[:50]!r}")
