"""Opens the tables of places, and keeps track of their streams."""

from collections.abc import Collection, Generator, Sequence
from contextlib import closing
from importlib import import_module
from threading import Lock
from typing import NamedTuple, Self
from weakref import WeakSet

import pyarrow

from lineal.model.errors import LinealError
from lineal.model.names import DatasetKey
from lineal.model.needs import Filter
from lineal.sources.config import Project
from lineal.sources.data.arrow.table import ROW, Column, Page, Table, gone
from lineal.sources.data.arrow.watch import Watch
from lineal.sources.data.live import DataPlace
from lineal.sources.data.locating import Locator

_KINDS = ("postgres", "mysql", "sqlite", "duckdb", "mongodb", "iceberg")
Batches = Generator[pyarrow.RecordBatch, None, None]


class Sent(NamedTuple):
    """What the source of the dataset `name` was asked for its rows."""

    name: str
    request: str


class Streams:
    """A table's types are found once, so use a new one for each query.

    `seconds` limits each stream. One ends at its last row, when its reader is dropped, or when
    this is left.
    """

    def __init__(self, project: Project, only_listed: bool = False, seconds: float = 300) -> None:
        self.sent: list[Sent] = []
        self._locator, self._seconds = Locator(project, only_listed), seconds
        self._tables: dict[DatasetKey, tuple[Table, dict[str, Column]]] = {}
        self._watches: WeakSet[Watch] = WeakSet()
        self._streams: WeakSet[_Stream] = WeakSet()
        self._lock = Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel()
        for stream in list(self._streams):
            stream.close()

    def cancel(self) -> None:
        """Any thread may call it. Later streams are not affected."""
        with self._lock:
            watches = list(self._watches)
        for watch in watches:
            watch.cancel()

    def schema(self, place: DataPlace, measured: Collection[str] | None = None) -> pyarrow.Schema:
        """Of the types that only the values tell, those outside `measured` are guesses."""
        return _schema(list(self._table(place, measured)[1].values()))

    def read(
        self, place: DataPlace, columns: Sequence[str], filters: Sequence[Filter] = ()
    ) -> pyarrow.RecordBatchReader:
        """It has all rows that pass the filters, and perhaps others. With no columns, `_row`."""
        named = [*columns, *(each.column for each in filters)]
        table, known = self._table(place, named)
        if lost := [name for name in named if name not in known]:
            raise LinealError(f"{place.name} has no column {lost[0]} any more.", "Scan it again.")
        chosen, watch = [known[name] for name in columns] or [ROW], self._watch(place)
        tests = [(sql, each) for each in filters if (sql := known[each.column].operand(each))]

        def batches() -> Batches:
            with watch.timed(), closing(table.pages(chosen, tests, watch)) as pages:
                for page in pages:
                    watch.check()
                    yield _batch(place, chosen, page)

        self._streams.add(stream := _Stream(batches(), watch))
        return pyarrow.RecordBatchReader.from_batches(_schema(chosen), stream)

    def _table(
        self, place: DataPlace, measured: Collection[str] | None
    ) -> tuple[Table, dict[str, Column]]:
        if place.key not in self._tables:
            kind = place.dialect if place.dialect in _KINDS else "warehouses"
            table = import_module(f"{__package__}.{kind}").table_at(place, self._locator)
            with (watch := self._watch(place)).timed():
                columns = {column.name: column for column in table.columns(watch)}
            if not columns:
                raise gone(place)
            self._tables[place.key] = table, columns
        table, columns = self._tables[place.key]
        wanted = [each for each in columns.values() if measured is None or each.name in measured]
        if guesses := [each for each in wanted if each.is_guess]:
            with (watch := self._watch(place)).timed():
                columns |= {column.name: column for column in table.measured(guesses, watch)}
        return table, columns

    def _watch(self, place: DataPlace) -> Watch:
        sent = self.sent
        watch = Watch(place.name, self._seconds, lambda text: sent.append(Sent(place.name, text)))
        with self._lock:
            self._watches.add(watch)
        return watch


class _Stream:
    """Lets one thread close what another is reading, which then does not look complete."""

    def __init__(self, batches: Batches, watch: Watch) -> None:
        self._batches, self._watch, self._lock = batches, watch, Lock()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> pyarrow.RecordBatch:
        with self._lock:
            try:
                self._watch.check()
            except LinealError:
                self._batches.close()
                raise
            return next(self._batches)

    def close(self) -> None:
        with self._lock:
            self._batches.close()


def _schema(columns: list[Column]) -> pyarrow.Schema:
    return pyarrow.schema([(column.name, column.type) for column in columns])


def _batch(place: DataPlace, columns: list[Column], page: Page) -> pyarrow.RecordBatch:
    arrays = []
    for column, values in zip(columns, page, strict=True):
        try:
            arrays.append(column.decode(values))
        except (ValueError, TypeError, KeyError, ArithmeticError):
            # The cause would show the value, to someone who may not be meant to see it.
            message = f"{place.name}.{column.name} holds a value that is no {column.type}."
            hint = "Correct it, or convert the column in a view of the source."
            raise LinealError(message, hint) from None
    return pyarrow.record_batch(arrays, schema=_schema(columns))
