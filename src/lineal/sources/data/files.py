"""Data files as one view of a DuckDB in memory."""

import codecs
import glob
import io
import posixpath
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple

from lineal.connections.address import Address
from lineal.connections.databases import DatabaseError, Row
from lineal.connections.file_systems import Entry
from lineal.model.errors import LinealError
from lineal.sources.data import delimited
from lineal.sources.data.file_sessions import duckdb_session
from lineal.sources.data.live import LiveColumn, LiveData
from lineal.sources.data.tables import live_table
from lineal.sources.data.written import written_column
from lineal.sources.databases.shared.quoting import string
from lineal.sources.files.contents import opened, schemas_of, whole
from lineal.sources.files.fields import Field, columns_of, united
from lineal.sources.files.layout import partition_fields
from lineal.sources.files.names import Format, format_of
from lineal.sources.files.trees import Tree
from lineal.sources.text_files import encoding_of

_VIEW = "data"
_READERS = {
    Format.PARQUET: "read_parquet({}, union_by_name = true, hive_partitioning = {})",
    Format.JSON: "read_json({}, union_by_name = true, hive_partitioning = {}, records = true,"
    " compression = 'uncompressed', sample_size = {}, map_inference_threshold = -1,"
    " field_appearance_threshold = 0{})",
}
_SAMPLES = {False: (100_000, ""), True: (-1, ", maximum_sample_files = -1")}
_READ_ONE_BY_ONE = "does not support null_padding in conjunction with quoted new lines"


class Files(NamedTuple):
    """The parts of one dataset. `folder` is its tree's, if that is on disk."""

    tree: Tree
    entries: list[Entry]
    name: str
    folder: Path | None
    sheet: str = ""

    @property
    def format(self) -> Format:
        return format_of(posixpath.basename(self.entries[0].path)) or Format.CSV


@contextmanager
def live_files(files: Files, seconds: float) -> Iterator[LiveData]:
    address = Address("file", files.name)
    with TemporaryDirectory() as scratch, duckdb_session(address, None, (), seconds) as session:
        database, query = session
        view = FileView(files, Path(scratch))

        def define() -> list[LiveColumn] | None:
            sql, columns = view.definition()
            database.all(f"CREATE OR REPLACE VIEW {_VIEW} AS {sql}")
            return columns

        def rows(sql: str) -> list[Row]:
            try:
                return query(sql)
            except DatabaseError as error:
                if not view.adapts_to(error.message):
                    raise
            define()
            return rows(sql)

        columns = define() or live_table("duckdb", ("memory", "main", _VIEW), query).columns
        modified = max(entry.modified for entry in files.entries)
        # WebHDFS counts milliseconds.
        modified = modified / 1000 if modified > 1e11 else modified
        yield LiveData("duckdb", _VIEW, columns, rows, _shown(files), False, modified or None)


def _shown(files: Files) -> str:
    if files.format is Format.EXCEL:
        book = files.name.removesuffix(f"#{files.sheet}")
        return f"read_xlsx({string(book)}, sheet = {string(files.sheet)})"
    suffix = posixpath.splitext(files.entries[0].path)[1]
    return string(f"{files.name}**/*{suffix}" if files.name.endswith("/") else files.name)


class FileView:
    """`paths` are the files that its last definition reads.

    With `is_whole`, all the records of JSON decide its types, and not only the first.
    """

    def __init__(self, files: Files, scratch: Path, is_whole: bool = False) -> None:
        self._files, self._scratch, self._is_whole = files, scratch, is_whole
        self.paths: list[Path] = []
        self._is_parallel, self._trusts_heads = True, True

    def adapts_to(self, error: str) -> bool:
        """Some things show only far into a file, and cost a slower way of reading it."""
        before = self._is_parallel, self._trusts_heads
        self._is_parallel &= _READ_ONE_BY_ONE not in error
        self._trusts_heads &= "Invalid unicode" not in error
        return before != (self._is_parallel, self._trusts_heads)

    def definition(self) -> tuple[str, list[LiveColumn] | None]:
        """Its query, and its columns unless DuckDB knows their types."""
        files = self._files
        if not (entries := [entry for entry in files.entries if entry.size]):
            raise LinealError(f"{files.name} is empty.", "Check what writes it.")
        paths = {entry: self._readable(entry) for entry in entries}
        self.paths, keys = list(paths.values()), partition_fields(entries)
        if reader := _READERS.get(files.format):
            options = _listed(self.paths), bool(keys), *_SAMPLES[self._is_whole]
            return f"FROM {reader.format(*options)}", None
        return self._delimited(paths, keys)

    def with_types(self, columns: Sequence[tuple[str, str]]) -> str:
        """The query of JSON whose columns are known, so that DuckDB need not look for them."""
        keys = {key.name for key in partition_fields(self._files.entries)}
        listed = ", ".join(f"{string(n)}: {string(kind)}" for n, kind in columns if n not in keys)
        return f"""FROM read_json({_listed(self.paths)}, columns = {{{listed}}}, format = 'auto',
            hive_partitioning = {bool(keys)}, records = true, compression = 'uncompressed')"""

    def _delimited(
        self, paths: dict[Entry, Path], keys: Sequence[Field]
    ) -> tuple[str, list[LiveColumn]]:
        has_header = self._files.tree.settings.header
        heads = {path: delimited.head_of(path, e.path, has_header) for e, path in paths.items()}
        named = [head for head in heads.values() if head.layout.header] or list(heads.values())
        groups = defaultdict(list)
        for path, (layout, *_) in heads.items():
            # Of parts, the first alone may have the header.
            names = layout.names if layout.header else named[0].layout.names
            groups[layout._replace(names=names)].append(path)
        fields = united([*(head.fields for head in named), keys])
        types = {field.name: "string" if "|" in field.type else field.type for field in fields}
        queries = (
            delimited.csv_query(
                layout, _listed(own), types, [key.name for key in keys], self._is_parallel
            )
            for layout, own in groups.items()
        )
        return " UNION ALL BY NAME ".join(queries), [
            written_column(
                *(c.name, c.key, types[c.name]),
                [cell for head in named[:4] for cell in head.cells.get(c.name, ())],
                named[0].layout.delimiter,
            )
            for c in columns_of(fields)
        ]

    def _readable(self, entry: Entry) -> Path:
        """The file itself if DuckDB can read it, and else a plain copy."""
        files, kind = self._files, self._files.format
        copy = self._scratch.joinpath(*(part.replace("..", "_") for part in entry.path.split("/")))
        with opened(files.tree, entry) as stream:
            is_text = kind in (Format.CSV, Format.JSON)
            encoding = self._encoding(stream) if is_text else "utf-8"
            is_plain = isinstance(stream, io.BufferedReader) and encoding == "utf-8"
            if files.folder and is_plain and kind is not Format.EXCEL:
                return files.folder / entry.path
            copy.parent.mkdir(parents=True, exist_ok=True)
            if is_text:
                delimited.copy_as_utf8(stream, encoding, copy)
            elif kind is Format.EXCEL:
                book = io.BytesIO(whole(stream, entry.path))
                delimited.copy_sheet(book, entry.path, files.sheet, copy)
            else:
                with copy.open("wb") as target:
                    shutil.copyfileobj(stream, target, 2**23)
        return copy

    def _encoding(self, stream: IO[bytes]) -> str:
        """It is `utf-8` only where DuckDB can read the text as it is."""
        head = stream.read(delimited.HEAD_BYTES)
        while not self._trusts_heads and head.isascii() and (more := stream.read(2**20)):
            head = more
        stream.seek(0)
        has_mark = head.startswith(codecs.BOM_UTF8)
        try:
            name = codecs.lookup(self._files.tree.settings.encoding or _encoding_in(head)).name
        except LookupError as error:
            raise LinealError(f"lineal.yml names an {error}.", "Correct it.") from None
        is_odd = not self._trusts_heads or (has_mark and self._files.format is Format.JSON)
        return "utf-8-sig" if name == "utf-8" and is_odd else name


def _encoding_in(head: bytes) -> str:
    try:
        codecs.getincrementaldecoder("utf-8")().decode(head)
    except UnicodeDecodeError:
        return encoding_of(head)
    return encoding_of(head) if b"\0" in head else "utf-8"


def _listed(paths: Iterable[Path]) -> str:
    return f"[{', '.join(string(glob.escape(str(path))) for path in paths)}]"


def only_sheet(tree: Tree, entry: Entry, wanted: str) -> str:
    """The one with that name, or the only one that holds a table."""
    sheets = list(schemas_of(tree, entry))
    found = [each for each in sheets if each.lower() == wanted.lower()] or sheets
    if len(found) != 1:
        hint = f"Add one of these to its path: {', '.join(f'#{each}' for each in sheets)}."
        raise LinealError(f"{entry.path} has {len(found)} sheets that hold a table.", hint)
    return found[0]
