"""Resolves origins, in this process or spread over one for each core."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from typing import Any

import msgspec

from lineal.model.errors import LinealError
from lineal.model.facts import Definition, Facts, Needs, Question
from lineal.model.names import OriginId, leaf_of
from lineal.model.problems import Code, Problem
from lineal.scan.drift import yield_to_live
from lineal.scan.succession import yield_to_later
from lineal.schemas.catalog import Catalog
from lineal.schemas.settle import Resolved
from lineal.schemas.view import SchemaView
from lineal.sources.registry import readers
from lineal.sources.unreadable import UNREADABLE, unreadable_problem
from lineal.sql.ordering import words_in

# Work is measured in characters of SQL, with this much added for each origin.
_ORIGIN_COST = 1_000
# Below these, starting processes or sending to them costs more than it saves.
_WORK_WORTH_A_POOL = 2_000_000
_WORK_IN_A_CHUNK = 40_000

_Task = tuple[Definition, dict[Question, Any]]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def resolve_definition(definition: Definition, schemas: SchemaView) -> Facts:
    if definition.reader == UNREADABLE:
        return Facts(problems=[unreadable_problem(definition.content)])
    try:
        facts = readers()[definition.reader].resolve(definition, schemas)
        if definition.reader == "sql":
            facts = yield_to_later(facts, schemas)
        return yield_to_live(facts, schemas)
    except Exception as error:
        if os.environ.get("LINEAL_DEBUG"):
            raise
        message = f"Lineal failed while resolving this: {type(error).__name__}: {error}"[:300]
        hint = "This is a fault in Lineal. Set LINEAL_DEBUG=1 for the traceback, and report it."
        return Facts(problems=[Problem(Code.INTERNAL_ERROR, message, hint, definition.key, 1)])


class Workers:
    def __init__(
        self, catalog: Catalog, definition: Callable[[OriginId], Definition], jobs: int | None
    ) -> None:
        """With `jobs` unset, processes start once the work so far has proved large."""
        self._catalog = catalog
        self._definition = definition
        self._jobs = jobs
        self._pool: ProcessPoolExecutor | None = None
        self._wanted = jobs is not None and jobs > 1
        self.processes = 1

    def expect(self, sizes: Sequence[int]) -> None:
        work = sum(sizes) + _ORIGIN_COST * len(sizes)
        self._wanted |= self._jobs is None and usable_cores() > 1 and work > _WORK_WORTH_A_POOL

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(cancel_futures=True)

    def resolve(self, wave: list[OriginId], needs: dict[OriginId, Needs]) -> Iterator[Resolved]:
        chunks = self._chunks(wave, needs) if self._wanted and len(wave) > 1 else []
        if len(chunks) < 2:
            for origin in wave:
                view = SchemaView(partial(self._catalog.answer, asker=origin))
                yield origin, resolve_definition(self._definition(origin), view), view.asked
            return
        try:
            results = (
                each for chunk in self._started().map(_resolve_chunk, chunks) for each in chunk
            )
            for origin, (facts, asked) in zip(wave, results, strict=True):
                yield origin, facts, asked
        except BrokenProcessPool:
            hint = "Nothing was changed. If memory ran out, scan with --jobs 1."
            raise LinealError("A worker process died during the scan.", hint) from None

    def _chunks(self, wave: list[OriginId], needs: dict[OriginId, Needs]) -> list[list[_Task]]:
        chunks: list[list[_Task]] = []
        room = 0
        for origin in wave:
            definition = self._definition(origin)
            text = (
                msgspec.json.encode(definition.content)
                .decode()
                .replace("\\n", " ")
                .replace("\\t", " ")
            )
            answers = self._catalog.extract(
                {*words_in(text), *map(leaf_of, definition.reads)}, needs.get(origin, ()), origin
            )
            if room <= 0:
                chunks.append([])
                room = _WORK_IN_A_CHUNK
            chunks[-1].append((definition, answers))
            room -= len(text) + _ORIGIN_COST
        return chunks

    def _started(self) -> ProcessPoolExecutor:
        if self._pool is None:
            self.processes = self._jobs or usable_cores()
            context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
            self._pool = ProcessPoolExecutor(self.processes, context, follow_parent)
        return self._pool


def follow_parent() -> None:
    """A worker shares the scan's lock on the store, so it must not outlive a killed scan."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _resolve_chunk(tasks: list[_Task]) -> list[tuple[Facts, dict[Question, Any]]]:
    results = []
    for definition, answers in tasks:
        view = SchemaView(answers.get)
        results.append((resolve_definition(definition, view), view.asked))
    return results
