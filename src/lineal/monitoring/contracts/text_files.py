"""CSV, sheets and JSON as a DuckDB view that guesses no type and passes over no value."""

import csv
import glob
import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import IO, NamedTuple
from urllib.parse import unquote

from lineal.connections.file_systems import Entry
from lineal.model.contracts import folded
from lineal.model.errors import LinealError
from lineal.sources.data.delimited import HEAD_BYTES, copy_sheet
from lineal.sources.data.files import Files
from lineal.sources.databases.shared.quoting import quoted, string
from lineal.sources.files.contents import opened, whole
from lineal.sources.files.headers import table_corner
from lineal.sources.files.names import Format
from lineal.sources.files.text_formats import csv_table
from lineal.sources.text_files import encoding_of

_JUDGED_ROWS = 100
_LONGEST_ROW_BYTES = 2**21
_EMPTY_HINT = "Check what writes it."


class Part(NamedTuple):
    """`path` has its header on the first line. `names` are empty where that has none."""

    path: Path
    names: list[str]
    delimiter: str
    written_delimiter: str
    keys: dict[str, str]

    @property
    def columns(self) -> list[str]:
        return [*dict.fromkeys(filter(None, (*self.names, *self.keys)))]

    def select(self, wanted: Sequence[str]) -> str:
        """Rows of empty cells, and repeats of the header, are no rows."""
        cells = [f"_{at}" for at in range(len(self.names))]
        own = {folded(key): string(value) for key, value in self.keys.items()}
        own |= {folded(name): cell for name, cell in zip(self.names, cells, strict=True)}
        listed = ", ".join(f"{own[folded(name)]} AS {quoted(name)}" for name in wanted)
        named = [(c, string(name)) for c, name in zip(cells, self.names, strict=True) if name]
        has_value = " OR ".join(f"{cell} IS NOT NULL" for cell in cells)
        is_data = " OR ".join(f"{cell} IS DISTINCT FROM {name}" for cell, name in named)
        return f"""SELECT {listed} FROM read_csv({string(glob.escape(str(self.path)))},
            columns = {{{", ".join(f"{cell}: 'VARCHAR'" for cell in cells)}}}, header = true,
            auto_detect = false, delim = {string(self.delimiter)}, quote = '"', escape = '"',
            compression = 'none', hive_partitioning = false, max_line_size = {_LONGEST_ROW_BYTES})
            {f"WHERE ({has_value}) AND ({is_data})" if len(cells) > 1 else ""}"""


class TextFile:
    """`wanted` are names that its header should have. `copy` is free for a cleaned copy."""

    def __init__(self, files: Files, entry: Entry, copy: Path, wanted: Sequence[str]) -> None:
        self._files, self._entry, self._copy = files, entry, copy
        self._wanted = set(map(folded, wanted))
        self._name = entry.path
        pairs = (each.partition("=") for each in entry.path.split("/")[:-1] if "=" in each)
        self._keys = {unquote(key): unquote(value) for key, _, value in pairs}

    def as_it_is(self) -> Part | None:
        """If it begins as a clean file on this disk does. DuckDB will tell if it goes on so."""
        folder, settings = self._files.folder, self._files.tree.settings
        is_plain = self._files.format is Format.CSV and not self._name.lower().endswith(".gz")
        if folder is None or not is_plain or settings.encoding:
            return None
        with opened(self._files.tree, self._entry) as stream:
            head = stream.read(HEAD_BYTES).decode("utf-8-sig", errors="replace")
        if "\0" in head or "\ufffd" in head[:-1] or head.count("\r") != head.count("\r\n"):
            return None
        text, delimiter = csv_table(lines := head.replace("\r\n", "\n"))
        try:
            rows = list(islice(csv.reader(io.StringIO(text), delimiter=delimiter), _JUDGED_ROWS))
        except csv.Error:
            return None
        if text != lines or self._top(rows) or len(rows[0]) < 2 or self._names(rows[0]) != rows[0]:
            return None
        return Part(folder / self._name, rows[0], delimiter, delimiter, self._keys)

    def cleaned(self) -> Part:
        for encoding in self._encodings():
            try:
                with self._text(encoding) as text:
                    return self._clean(text)
            except UnicodeError:
                continue
        raise self._undecodable()

    def json(self) -> Path:
        """A copy in plain UTF-8."""
        for encoding in self._encodings():
            try:
                with self._text(encoding) as text, self._copy.open("w", encoding="utf-8") as copy:
                    copy.writelines(iter(lambda: text.read(2**20), ""))
                return self._copy
            except UnicodeError:
                continue
        raise self._undecodable()

    def _undecodable(self) -> LinealError:
        message = f"{self._name} is not text in UTF-8, UTF-16 or Windows-1252."
        return LinealError(message, "Save it as UTF-8.")

    def _encodings(self) -> list[str]:
        if self._files.format is Format.EXCEL:
            return ["utf-8"]
        with opened(self._files.tree, self._entry) as stream:
            head = stream.read(HEAD_BYTES)
        given = self._files.tree.settings.encoding or (encoding_of(head) if b"\0" in head else "")
        return [given] if given else ["utf-8-sig", "cp1252"]

    @contextmanager
    def _text(self, encoding: str) -> Iterator[IO[str]]:
        with opened(self._files.tree, self._entry) as stream:
            if self._files.format is not Format.EXCEL:
                yield io.TextIOWrapper(stream, encoding)
                return
            book, sheet = io.BytesIO(whole(stream, self._name)), self._copy.with_suffix(".sheet")
            copy_sheet(book, self._name, self._files.sheet, sheet)
            with sheet.open(encoding=encoding) as text:
                yield text

    def _clean(self, stream: IO[str]) -> Part:
        head = (stream.read(HEAD_BYTES) + stream.readline()).lstrip("\ufeff")
        if "\0" in head:
            raise UnicodeError
        text, delimiter = csv_table(head)
        lines = (line for line in chain(io.StringIO(text), stream) if line.strip() != "\x1a")
        is_spaced = f"{delimiter} " in text.partition("\n")[0] and delimiter != "\t"
        reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=is_spaced)
        skipped = head.count("\n") - text.count("\n")
        csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_ROW_BYTES))
        try:
            first = [(row, reader.line_num) for row in islice(reader, _JUDGED_ROWS)]
            top = self._top([row for row, _ in first])
            body = chain(first[top + 1 :], ((row, reader.line_num) for row in reader))
            names = self._write(first[top][0], ((row, line + skipped) for row, line in body))
        except csv.Error as error:
            message = f"{self._name} is not valid CSV at line {reader.line_num + skipped}: {error}."
            raise LinealError(message, "Check that each quote in it is closed.") from None
        return Part(self._copy, names, ",", delimiter, self._keys)

    def _write(self, header: list[str], rows: Iterator[tuple[list[str], int]]) -> list[str]:
        """Under a single column, an empty line is a null, unless nothing follows it."""
        names, blanks = self._names(header), 0
        is_padded = any(cell != cell.strip() for cell in header if cell.strip())
        with self._copy.open("w", encoding="utf-8", newline="") as copy:
            writer = csv.writer(copy, lineterminator="\n")
            writer.writerow(names)
            for row, line in rows:
                if any(row[len(names) :]):
                    message = f"Line {line} of {self._name} has more cells than its header."
                    raise LinealError(message, "Quote each value that holds the delimiter.")
                if not row or (len(names) > 1 and not "".join(row).strip()):
                    blanks += len(names) == 1
                    continue
                writer.writerows([[""]] * blanks)
                cells, blanks = [*map(str.strip, row)] if is_padded else row, 0
                writer.writerow(cells[: len(names)] + [""] * (len(names) - len(cells)))
        return names

    def _top(self, rows: list[list[str]]) -> int:
        """The row with most of the contract's names, else the one that a scan would take."""
        if not any(cell.strip() for row in rows for cell in row):
            raise LinealError(f"{self._name} is empty.", _EMPTY_HINT)
        found = [len(self._wanted.intersection(map(folded, row))) for row in rows]
        return found.index(max(found)) if any(found) else table_corner(rows, True)[0]

    def _names(self, header: list[str]) -> list[str]:
        names = [" ".join(cell.split()) for cell in header]
        every = [*map(folded, names)]
        if twice := sorted(name for name in self._wanted if every.count(name) > 1):
            raise LinealError(f"{self._name} has two columns named {twice[0]}.", "Rename one.")
        return [name if every.index(folded(name)) == at else "" for at, name in enumerate(names)]
