"""Resolves origins, in this process, in one for each core, or on a cluster."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from itertools import accumulate, chain, tee
from typing import Any, Protocol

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
# A deep chain is many waves that are over before a cluster could answer. The first go all the same.
_WORK_WORTH_A_TRIP = 8_000
_WAVES_ALWAYS_SENT = 20

# A definition, with the answers to what it is likely to ask.
Task = tuple[Definition, dict[Question, Any]]
Result = tuple[Facts, list[Question]]


class Cluster(Protocol):
    @property
    def size(self) -> int:
        """How many chunks it works on at once."""

    @property
    def used(self) -> int:
        """How many of its workers have resolved something."""

    def resolve(self, chunks: Iterable[list[Task]]) -> Iterator[list[Result]]:
        """In order. It takes a chunk only shortly before there is a worker for it."""


# Where to resolve: in that many processes, on a cluster, or as the size of the work suggests.
Spread = int | Cluster | None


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
        self, catalog: Catalog, definition: Callable[[OriginId], Definition], jobs: Spread
    ) -> None:
        """With `jobs` unset, processes start once the work so far has proved large."""
        self._catalog = catalog
        self._definition = definition
        self._jobs = jobs if isinstance(jobs, int) else None
        self._cluster = None if isinstance(jobs, int) else jobs
        self._pool: ProcessPoolExecutor | None = None
        self._wanted = self._jobs is not None and self._jobs > 1
        self._waves = 0
        self.processes = 1

    def expect(self, sizes: Sequence[int]) -> None:
        work = sum(sizes) + _ORIGIN_COST * len(sizes)
        self._wanted |= self._jobs is None and usable_cores() > 1 and work > _WORK_WORTH_A_POOL

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(cancel_futures=True)

    def resolve(self, wave: list[OriginId], needs: dict[OriginId, Needs]) -> Iterator[Resolved]:
        self._waves += 1
        if self._cluster:
            return self._on_cluster(self._cluster, wave, needs)
        if self._wanted and len(wave) > 1 and self._exceeds(wave[:-1], _WORK_IN_A_CHUNK):
            return self._in_pool(wave, needs)
        return self._here(wave)

    def _here(self, wave: list[OriginId]) -> Iterator[Resolved]:
        for origin in wave:
            view = SchemaView(partial(self._catalog.answer, asker=origin))
            yield origin, resolve_definition(self._definition(origin), view), view.asked

    def _in_pool(self, wave: list[OriginId], needs: dict[OriginId, Needs]) -> Iterator[Resolved]:
        try:
            yield from self._elsewhere(
                wave, needs, len(wave), partial(self._started().map, resolve_chunk)
            )
        except BrokenProcessPool:
            hint = "Nothing was changed. If memory ran out, scan with --jobs 1."
            raise LinealError("A worker process died during the scan.", hint) from None

    def _on_cluster(
        self, cluster: Cluster, wave: list[OriginId], needs: dict[OriginId, Needs]
    ) -> Iterator[Resolved]:
        if self._waves > _WAVES_ALWAYS_SENT and not self._exceeds(wave, _WORK_WORTH_A_TRIP):
            yield from self._here(wave)
        else:
            share = max(1, len(wave) // cluster.size)
            yield from self._elsewhere(wave, needs, share, cluster.resolve)
            self.processes = cluster.used

    def _exceeds(self, wave: list[OriginId], work: int) -> bool:
        sizes = (len(_text_of(self._definition(origin))) + _ORIGIN_COST for origin in wave)
        return any(total >= work for total in accumulate(sizes))

    def _elsewhere(
        self,
        wave: list[OriginId],
        needs: dict[OriginId, Needs],
        longest_chunk: int,
        send: Callable[[Iterable[list[Task]]], Iterable[list[Result]]],
    ) -> Iterator[Resolved]:
        going, gone = tee(self._chunks(wave, needs, longest_chunk))
        results = chain.from_iterable(send(going))
        for origin, (facts, questions), (_, answers) in zip(
            wave, results, chain.from_iterable(gone), strict=True
        ):
            yield origin, facts, {question: answers.get(question) for question in questions}

    def _chunks(
        self, wave: list[OriginId], needs: dict[OriginId, Needs], longest: int
    ) -> Iterator[list[Task]]:
        chunk: list[Task] = []
        work = 0
        for origin in wave:
            definition = self._definition(origin)
            text = _text_of(definition)
            answers = self._catalog.extract(
                {*words_in(text), *map(leaf_of, definition.reads)}, needs.get(origin, ()), origin
            )
            chunk.append((definition, {asked: said for asked, said in answers.items() if said}))
            work += len(text) + _ORIGIN_COST
            if work >= _WORK_IN_A_CHUNK or len(chunk) == longest or origin == wave[-1]:
                yield chunk
                chunk, work = [], 0

    def _started(self) -> ProcessPoolExecutor:
        if self._pool is None:
            self.processes = self._jobs or usable_cores()
            context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
            self._pool = ProcessPoolExecutor(self.processes, context, follow_parent)
        return self._pool


def follow_parent() -> None:
    """A worker shares the scan's lock on the store, so it must not outlive a killed scan."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # A collection would touch, and so copy, every page that it shares with the scan.
    gc.freeze()

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _text_of(definition: Definition) -> str:
    return msgspec.json.encode(definition.content).decode().replace("\\n", " ").replace("\\t", " ")


def resolve_chunk(tasks: list[Task]) -> list[Result]:
    results = []
    for definition, answers in tasks:
        view = SchemaView(answers.get)
        results.append((resolve_definition(definition, view), list(view.asked)))
    return results
