"""A bounded pool of the child processes that run DuckDB."""

import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, cast

import psutil

from lineal.sources.virtual.settings import Limits
from lineal.virtual.engine.channel import receive, send

# What Python, Arrow and DuckDB take before any query, with room to spare.
OWN_MEGABYTES = 200
TICK_S = 0.02
_KEPT_MEGABYTES = 400
_IDLE_S = 300
# For each query that may run, so many may wait for their readers.
_SET_ASIDE = 2
# Only what a program needs in order to start.
_INHERITED = ("SYSTEMROOT", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONDONTWRITEBYTECODE")


class Worker:
    """`files` are those that its DuckDB may read."""

    def __init__(self, scratch: Path, limits: Limits) -> None:
        self.folder = tempfile.mkdtemp(dir=scratch)
        self.files: list[str] = []
        self.idle_since = time.monotonic()
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, filter(None, sys.path)))
        environment |= {"HOME": self.folder, "TZ": "UTC", "OPENBLAS_NUM_THREADS": "1"}
        command = [sys.executable, "-P", "-m", "lineal.virtual.engine.child", self.folder]
        self._process = subprocess.Popen(
            [*command, str(limits.memory), str(limits.disk)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=self.folder,
            env=environment,
            start_new_session=True,
        )
        self._measured = psutil.Process(self._process.pid)
        self._in = cast("IO[bytes]", self._process.stdin)
        self._out = cast("IO[bytes]", self._process.stdout)

    def send(self, head: list[Any], body: Any = b"") -> None:
        send(self._in, head, body)

    def receive(self) -> tuple[list[Any], bytes]:
        return receive(self._out)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    @property
    def megabytes(self) -> float:
        try:
            return self._measured.memory_info().rss / 2**20
        except psutil.Error:
            return 0

    @property
    def cpu_seconds(self) -> float:
        try:
            return float(sum(self._measured.cpu_times()[:2]))
        except psutil.Error:
            return 0

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self.folder, ignore_errors=True)

    def close(self) -> None:
        self.kill()
        for pipe in (self._in, self._out):
            with suppress(OSError):
                pipe.close()


class Pool:
    def __init__(self, scratch: Path, limits: Limits) -> None:
        self._scratch, self._limits = scratch, limits
        self._lock = threading.Condition()
        self._free, self._waiting = limits.queries, 0
        self._set_aside: set[Worker] = set()
        self._idle: list[Worker] = []
        self._is_closed = False

    def warm(self) -> None:
        with self._lock:
            self._idle = self._idle or [Worker(self._scratch, self._limits)]

    def take(self, files: list[str], check: Callable[[], None]) -> Worker:
        """`check` raises to end the wait."""
        self._wait_for_turn(check)
        try:
            return self._fittest(files) or Worker(self._scratch, self._limits)
        except BaseException:
            self._release(None)
            raise

    def _wait_for_turn(self, check: Callable[[], None]) -> None:
        with self._lock:
            self._waiting += 1
            try:
                while not self._lock.wait_for(lambda: self._free, TICK_S):
                    check()
                self._free -= 1
            finally:
                self._waiting -= 1

    def _release(self, worker: Worker | None) -> None:
        with self._lock:
            self._free += worker not in self._set_aside
            self._set_aside -= {worker}
            self._lock.notify()

    def holds_up_others(self, worker: Worker) -> bool:
        """For one whose result lies unread. While there is room, it only gives up its turn."""
        with self._lock:
            if self._waiting <= self._free or worker in self._set_aside:
                return False
            if len(self._set_aside) >= _SET_ASIDE * self._limits.queries:
                return True
            self._release(worker)
            self._set_aside.add(worker)
            return False

    def _fittest(self, files: list[str]) -> Worker | None:
        with self._lock:
            while self._idle:
                worker = max(self._idle, key=lambda each: (each.files == files, each.idle_since))
                self._idle.remove(worker)
                if worker.is_alive:
                    return worker
                worker.close()
        return None

    def give_back(self, worker: Worker) -> None:
        """One that has grown would count against the next query's memory."""
        most = min(_KEPT_MEGABYTES, OWN_MEGABYTES + self._limits.memory / 4)
        with self._lock:
            self._release(worker)
            has_room = not self._is_closed and len(self._idle) < self._limits.queries
            if is_kept := has_room and worker.megabytes < most:
                worker.idle_since = time.monotonic()
                self._idle.append(worker)
        if not is_kept:
            worker.close()

    def kill(self, worker: Worker) -> None:
        worker.kill()
        self._release(worker)

    def shrink(self) -> None:
        with self._lock:
            if len(self._idle) > 1 and time.monotonic() - self._idle[0].idle_since > _IDLE_S:
                self._idle.pop(0).close()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            while self._idle:
                self._idle.pop().close()
