"""Rows that Lineal reads, on their way to the child. One thread at a time uses these."""

import os
import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from lineal.model.needs import Filter, Need
from lineal.sources.virtual.settings import Limits
from lineal.virtual.engine.channel import packed
from lineal.virtual.engine.failures import QueryMemoryError


class _Spool:
    """Reads its source once, and only as far as any scan has come."""

    def __init__(self, batches: Iterator[Any], feeds: "Feeds") -> None:
        self._batches, self._feeds = batches, feeds
        self._file = feeds.new_file()
        self._places: list[tuple[int, int]] = []

    def scan(self) -> Iterator[Any]:
        for number in count():
            if number < len(self._places):
                start, size = self._places[number]
                self._file.seek(start)
                yield self._file.read(size)
            elif (body := next(self._batches, None)) is None:
                return
            else:
                self._feeds.charge(len(body))
                self._places.append((self._file.seek(0, os.SEEK_END), len(body)))
                self._file.write(body)
                yield body


class Source(NamedTuple):
    """`schema` takes the columns whose types must be exact, and `read` columns and filters."""

    schema: Callable[[Collection[str] | None], pa.Schema]
    read: Callable[[Sequence[str], Sequence[Filter]], Any]


class Feeds:
    """With `is_stable`, a relation is read once for the whole session."""

    def __init__(self, scratch: Path, limits: Limits, is_stable: bool) -> None:
        self.sources: dict[str, Source] = {}
        self._scratch, self._limits, self._is_stable = scratch, limits, is_stable
        self._open = ExitStack()
        self._needs: Mapping[str, Need] = {}
        self._spools: dict[str, _Spool] = {}
        self._scans: dict[int, Iterator[Any]] = {}
        self._bytes = 0

    def schemas(self, needs: Mapping[str, Need] | None) -> dict[str, pa.Schema]:
        """The types of columns that are not needed may be rough."""
        return {
            name: source.schema(None if self._is_stable else needs[name].columns if needs else ())
            for name, source in self.sources.items()
        }

    def begin(self, needs: Mapping[str, Need]) -> None:
        self._needs, self._scans = needs, {}
        if not self._is_stable:
            self._open.close()
            self._spools, self._bytes = {}, 0

    def pull(self, number: int, name: str) -> Any:
        if number not in self._scans:
            self._scans[number] = self._scan(name)
        return next(self._scans[number], b"")

    def _scan(self, name: str) -> Iterator[Any]:
        if not self._is_stable and self._needs[name].scans <= 1:
            return self._read(name)
        if name not in self._spools:
            self._spools[name] = _Spool(self._read(name), self)
        return self._spools[name].scan()

    def _read(self, name: str) -> Iterator[Any]:
        need = self._needs[name]
        reader = self.sources[name].read(need.columns, need.filters)
        return map(packed, self._open.enter_context(closing(reader)))

    def new_file(self) -> Any:
        return self._open.enter_context(tempfile.TemporaryFile(dir=self._scratch))

    def charge(self, size: int) -> None:
        self._bytes += size
        if self._bytes > self._limits.disk * 2**20:
            raise QueryMemoryError.on_disk(self._limits)

    def close(self) -> None:
        self._scans, self._spools = {}, {}
        self._open.close()
