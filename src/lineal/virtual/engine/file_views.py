"""The views of datasets in files, kept for as long as their files stay the same."""

import shutil
import tempfile
import threading
import weakref
from collections import OrderedDict
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lineal.sources.data.files import Files, FileView
from lineal.sources.data.live import DataPlace
from lineal.sources.data.typed import TypedColumn, as_in_json, as_it_is, from_json
from lineal.sources.files.layout import partition_fields
from lineal.sources.files.names import Format
from lineal.sources.virtual.settings import Limits

if TYPE_CHECKING:
    from lineal.virtual.engine.remote_parquet import RemoteParquet

# Up to this size, all of a CSV file decides its types. DuckDB would round a misfit in JSON.
WHOLLY_TYPED_BYTES = 2**28
# Up to this size, remote Parquet is fetched once and kept.
COPIED_PARQUET_BYTES = 2**26
_MOST_VIEWS = 256

Call = Callable[..., Any]


class LaidOut:
    """`sql` and `columns` are there once it is settled. Its copies go when nothing uses it."""

    def __init__(self, files: Files, scratch: Path) -> None:
        self._folder = Path(tempfile.mkdtemp(dir=scratch))
        weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)
        self._files = files
        self._is_small = sum(entry.size for entry in files.entries) <= WHOLLY_TYPED_BYTES
        self._view = FileView(files, self._folder, is_whole=True)
        self._lock = threading.Lock()
        self.sql, self.version = "", self._folder.name
        self.columns: list[str] = []
        self.paths: list[str] = []
        self.copied_bytes = 0

    def lay_out(self) -> None:
        with self._lock:
            if not self.paths:
                self._source, self._written = self._view.definition()
                copies = (path for path in self._view.paths if path.is_relative_to(self._folder))
                self.copied_bytes = sum(path.stat().st_size for path in copies)
                self.paths = [str(path) for path in self._view.paths]

    def adapts_to(self, error: str) -> bool:
        with self._lock:
            if adapts := self._view.adapts_to(error):
                self.paths, self.sql = [], ""
            return adapts

    def settle(self, call: Call) -> None:
        """`call` reaches a child that may read its paths."""
        if self.sql:
            return
        source, written = self._source, self._written
        keys = {key.name for key in partition_fields(self._files.entries)}
        if written is None:
            described = call("describe", source)
            written = [as_it_is(name) for name, _ in described]
            if self._files.format is Format.JSON:
                source = self._view.with_types([(n, as_in_json(kind)) for n, kind in described])
                written = [as_it_is(n) if n in keys else from_json(n, k) for n, k in described]
        self.columns = [column.name for column in written]
        self.sql = self._typed(source, [TypedColumn(c, c.name in keys) for c in written], call)

    def _typed(self, source: str, columns: list[TypedColumn], call: Call) -> str:
        tests = [test for column in columns for test in column.tests()]
        fits = [True] * len(tests)
        if tests and self._is_small:
            [fits] = call("rows", f"SELECT {', '.join(tests)} FROM ({source})")
        answers = iter(fits)
        listed = (column.selected([next(answers) for _ in column.tests()]) for column in columns)
        return f"SELECT {', '.join(listed)} FROM ({source})"


class FileViews:
    def __init__(self, scratch: Path, limits: Limits) -> None:
        self._scratch, self._most_bytes = scratch, limits.disk * 2**20
        self._lock = threading.Lock()
        self._kept: OrderedDict[object, tuple[object, LaidOut | RemoteParquet]] = OrderedDict()

    def of(self, place: DataPlace, files: Files) -> "LaidOut | RemoteParquet":
        key = (place.key, place.source.location, place.origin, files.folder)
        with self._lock:
            stamp, view = self._kept.get(key, (None, None))
        if view is None or stamp != files.entries:
            view = _in_pieces(files) or LaidOut(files, self._scratch)
        with self._lock:
            self._kept.pop(key, None)
            while self._kept and self._is_full():
                self._kept.popitem(last=False)
            self._kept[key] = files.entries, view
        if isinstance(view, LaidOut):
            view.lay_out()
        return view

    def _is_full(self) -> bool:
        copied = sum(v.copied_bytes for _, v in self._kept.values() if isinstance(v, LaidOut))
        return len(self._kept) >= _MOST_VIEWS or copied > self._most_bytes


def _in_pieces(files: Files) -> "RemoteParquet | None":
    is_large = sum(entry.size for entry in files.entries) > COPIED_PARQUET_BYTES
    if not (files.tree.is_remote and files.format is Format.PARQUET and is_large):
        return None
    from lineal.virtual.engine.remote_parquet import RemoteParquet

    return RemoteParquet(files)
