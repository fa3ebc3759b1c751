"""The process that runs DuckDB. It does what Lineal asks, one thing at a time, and ends with it."""

import os
import pickle
import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from queue import SimpleQueue
from typing import Any

import pyarrow as pa

from lineal.virtual.engine.channel import packed, receive, send, unpacked
from lineal.virtual.engine.database import Databases


class _Child:
    def __init__(self, folder: str, memory: int, disk: int) -> None:
        self._folder = folder
        # Whatever a library prints must not get among the messages.
        self._out = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)
        self._writing, self._stopped = threading.Lock(), threading.Event()
        self._requests: SimpleQueue[tuple[str, bytes]] = SimpleQueue()
        self._scans: dict[int, SimpleQueue[bytes | None]] = {}
        self._numbers = count()
        self._databases = Databases(folder, memory, disk, self._scan)

    def serve(self) -> None:
        threading.Thread(target=self._listen, daemon=True).start()
        while True:
            name, body = self._requests.get()
            try:
                answer = ["done", self._perform(name, pickle.loads(body))]
            except Exception as error:  # noqa: BLE001 (whatever it is, Lineal reports it)
                answer = ["failed", type(error).__name__, str(error)]
            self._end_scans()
            self._send(answer)
            if name == "rest":
                self._databases.spare()

    def _perform(self, name: str, arguments: tuple[Any, ...]) -> Any:
        if name == "allow":
            return self._databases.allow(*arguments)
        if name != "run":
            return getattr(self._databases.current, name)(*arguments)
        with self._databases.current.result(*arguments) as reader:
            self._send(["schema"], reader.schema.serialize())
            try:
                for batch in reader:
                    if self._stopped.is_set():
                        break
                    self._send(["batch"], packed(batch))
            finally:
                self._end_scans()
        return None

    def _listen(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                (kind, *details), body = receive(sys.stdin.buffer)
                if kind == "stop":
                    self._stopped.set()
                    self._databases.current.interrupt()
                    self._end_scans()
                elif kind == "call":
                    self._stopped.clear()
                    self._requests.put((details[0], body))
                elif answers := self._scans.get(details[0]):
                    answers.put(body)
        shutil.rmtree(self._folder, ignore_errors=True)
        os._exit(0)

    def _scan(self, relation: str) -> Iterator[pa.RecordBatch]:
        """Lineal sends a batch only when asked, and an empty body after the last."""
        number = next(self._numbers)
        answers = self._scans[number] = SimpleQueue()
        while not self._stopped.is_set() and number in self._scans:
            self._send(["pull", number, relation])
            if (body := answers.get()) is None:
                break
            if not body:
                return
            yield unpacked(body)
        raise InterruptedError("The query has ended.")

    def _end_scans(self) -> None:
        with suppress(KeyError):
            while True:
                self._scans.popitem()[1].put(None)

    def _send(self, head: list[Any], body: Any = b"") -> None:
        with self._writing:
            send(self._out, head, body)


if __name__ == "__main__":
    _Child(sys.argv[1], *map(int, sys.argv[2:])).serve()
