"""Reads the history tables that people export, and tells them by their columns."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import cache
from importlib import import_module
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import msgspec

from lineal.model.errors import LinealError
from lineal.model.names import DEFAULT_NAMESPACE
from lineal.model.namespaces import system_of
from lineal.model.phrases import counted
from lineal.model.queries import digest_number
from lineal.sources.history.export_rows import Entry, Parser, entries, layouts
from lineal.sources.history.plain_export import PLAIN
from lineal.sources.history.records import Export, Query, Row
from lineal.sources.history.stream import Stream
from lineal.sources.history.values import moment, text
from lineal.sources.protocol import Found, Location, Unread
from lineal.sources.registry import code_version
from lineal.sources.text_files import encoding_of, read_head
from lineal.sql.dialects import rules_for

_SYSTEMS = ("snowflake", "bigquery", "databricks", "redshift", "trino", "dremio", "postgres")
_SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson")
# The second is for a JSON record whose long text stands before its other keys.
_HEADS = (2**16, 2**23)
_FAULTS_SHOWN = 5
# What a value of the wrong shape raises in a converter.
_BAD_ROW = (ValueError, LookupError, TypeError, AttributeError, RecursionError)

Numbered = tuple[int, Row]


class _BadRows(LinealError):
    line = 1


@cache
def known_exports() -> tuple[Export, ...]:
    modules = (import_module(f"lineal.sources.databases.{name}.history") for name in _SYSTEMS)
    return (*(export for module in modules for export in module.EXPORTS), PLAIN)


def export_of(file: Path, alone: bool) -> Export | None:
    if not (alone or file.name.lower().removesuffix(".gz").endswith(_SUFFIXES)):
        return None
    try:
        found = _recognised(file, "")
    except LinealError:
        return None
    return found[0] if found else None


def read_export(location: Location, file: Path, export: Export) -> Iterator[Found]:
    """A file is not read again while it, its settings and Lineal's code stay as they were."""
    name, settings, state = location.relative(file), location.settings, file.stat()
    namespace = system_of(settings.namespace or DEFAULT_NAMESPACE).namespace
    stream = Stream(location, name, export.dialect or rules_for(settings.dialect).name, namespace)
    version = digest_number((state.st_size, state.st_mtime_ns, repr(settings), code_version()))
    if stream.position.pop("version", None) == version:
        return
    reading = _Reading(export, settings.timezone)

    def queries() -> Iterator[Query]:
        yield from reading.queries(_entries(file, settings.encoding))
        if not reading.faults:
            stream.position["version"] = version

    try:
        yield from stream.follow(queries(), ordered=False)
    except LinealError as error:
        yield Unread(name, error, hides=False)
    else:
        if reading.faults:
            yield Unread(name, reading.report(name), hides=False)


def _recognised(file: Path, encoding: str) -> tuple[Export, str, Parser] | None:
    for size in _HEADS:
        data = read_head(file, size)
        # The encoding is told from whole characters, and a brace or comma ends one.
        end = max(data.rfind(b"\n"), data.rfind(b",")) + 1
        end += data[end : end + 1] == b"\0" and end % 2
        used = encoding or encoding_of(data[:end])
        head = data.decode(used, "replace").removeprefix("\ufeff")
        ways = list(layouts(head.replace("\r\n", "\n").replace("\r", "\n")))
        for way in ways:
            for export in known_exports():
                if export.signs.issubset(way.columns):
                    return export, used, way.parser
        is_likely = any(each.signs.intersection(ways[0].columns) for each in known_exports())
        if len(data) < size or len(ways) > 1 or not is_likely:
            break
    return None


def _entries(file: Path, encoding: str) -> Iterator[Entry]:
    try:
        found = _recognised(file, encoding)
    except LookupError:
        found = None
    if found is None:
        message = f"{file.name} has no history table's columns in {encoding or 'it any more'}."
        raise LinealError(message, "Check the file, and `encoding:` in lineal.yml.")
    return entries(file, *found[1:])


class _Reading:
    """Goes on after a bad row, and remembers the first few."""

    def __init__(self, export: Export, zone: str) -> None:
        self._export = export
        self._zone = zone
        self._line = 0
        self._first: list[tuple[int, str]] = []
        self.faults = 0

    def queries(self, entries: Iterable[Entry]) -> Iterator[Query]:
        rows = self._timed(entries)
        for group in _grouped(rows, self._export.group) if self._export.group else [rows]:
            yield from self._converted(self._followed(group))

    def report(self, name: str) -> LinealError:
        listed = " ".join(f"Line {line}: {why}." for line, why in sorted(self._first))
        count = counted(self.faults, "row")
        message = f"{count} of {name} ({self._export.name}) cannot be read. {listed}"
        error = _BadRows(message, "The others were read. Export it again, and scan it as it comes.")
        error.line = min(self._first)[0]
        return error

    def _fault(self, line: int, why: str) -> None:
        self.faults += 1
        if len(self._first) < _FAULTS_SHOWN:
            self._first.append((line, why))

    def _timed(self, entries: Iterable[Entry]) -> Iterator[Numbered]:
        for line, row in entries:
            if isinstance(row, str):
                self._fault(line, row)
                continue
            given = [name for name in self._export.times if text(row.get(name))]
            try:
                yield line, {**row, **{name: moment(row[name], self._zone) for name in given}}
            except ValueError as error:
                self._fault(line, str(error))

    def _followed(self, rows: Iterable[Numbered]) -> Iterator[Row]:
        for self._line, row in rows:
            yield row

    def _converted(self, rows: Iterator[Row]) -> Iterator[Query]:
        while True:
            try:
                yield from map(_checked, self._export.queries(rows))
            except _BAD_ROW as error:
                is_absent = isinstance(error, KeyError)
                self._fault(self._line, f"it has no {error.args[0]}" if is_absent else str(error))
            else:
                return


def _checked(query: Query) -> Query:
    """JSON can hold a number or a list where a converter passed on what it took for text."""
    if not query.id:
        raise ValueError("it has no id")
    if not (query.sql or query.stated):
        raise ValueError("it has no text")
    return msgspec.convert(msgspec.to_builtins(query), Query)


def _grouped(rows: Iterable[Numbered], by: tuple[str, ...]) -> Iterator[Iterable[Numbered]]:
    def stored(line: int, row: Row) -> tuple[str, int, bytes]:
        key = next(filter(None, (text(row.get(name)) for name in by)), "")
        return key, line, msgspec.json.encode(row)

    with closing(sqlite3.connect("")) as disk:
        disk.execute("CREATE TABLE parts (query, line, body)")
        disk.executemany("INSERT INTO parts VALUES (?, ?, ?)", (stored(*each) for each in rows))
        for _, parts in groupby(disk.execute("SELECT * FROM parts ORDER BY 1, 2"), itemgetter(0)):
            yield [(line, msgspec.json.decode(body)) for _, line, body in parts]
