"""Runs work on a stranger's SQL within a time limit, which only ending its process can keep."""

import asyncio
import faulthandler
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from lineal.model.errors import LinealError, StoreUnavailableError
from lineal.server.workers import Workers

_Result = TypeVar("_Result")
_AT_ONCE = 3
_MOST_WAITING = 30


class TimedWorkers:
    """Each has a pool of its own, since a process that ends takes its pool's other work along."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._pools = [Workers(1) for _ in range(_AT_ONCE)]
        self._idle: asyncio.LifoQueue[Workers] = asyncio.LifoQueue()
        self._waiting = 0
        for pool in self._pools:
            self._idle.put_nowait(pool)

    def close(self) -> None:
        for pool in self._pools:
            pool.close()

    async def run(self, work: Callable[..., _Result], *arguments: Any) -> _Result:
        pool = await self._turn()
        began = time.monotonic()
        try:
            return await pool.run(_within, self._seconds, work, *arguments)
        except StoreUnavailableError:
            if time.monotonic() - began < self._seconds:
                raise
            hint = "Send less at a time, or run `lineal sql`, which has no such limit."
            raise LinealError(f"This SQL took over {self._seconds:g} s to resolve.", hint) from None
        finally:
            self._idle.put_nowait(pool)

    async def _turn(self) -> Workers:
        if self._waiting >= _MOST_WAITING:
            raise StoreUnavailableError(
                "The server has too much SQL to resolve.", "Try again soon."
            )
        self._waiting += 1
        try:
            return await self._idle.get()
        finally:
            self._waiting -= 1


def _within(seconds: float, work: Callable[..., _Result], *arguments: Any) -> _Result:
    """The watchdog needs no turn of the interpreter, which compiled code may never give."""
    with Path(os.devnull).open("w") as nowhere:
        faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
        try:
            return work(*arguments)
        finally:
            faulthandler.cancel_dump_traceback_later()
