"""Opens the data that a contract is about."""

import glob
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import TemporaryDirectory

from lineal.connections.address import Address, is_url
from lineal.connections.databases import DatabaseError, Row
from lineal.connections.file_systems import Entry
from lineal.model.contracts import folded
from lineal.model.errors import LinealError
from lineal.model.names import leaf_of
from lineal.monitoring.contracts.text_files import Part, TextFile
from lineal.sources.config import absolute
from lineal.sources.data.access import DataAccess
from lineal.sources.data.files import Files, live_files, only_sheet
from lineal.sources.data.live import DataPlace, DataSource, LiveData
from lineal.sources.data.locating import tree_under
from lineal.sources.data.sessions import Query, duckdb_session
from lineal.sources.databases.embedded.files import engine_in
from lineal.sources.databases.shared.quoting import quoted, string
from lineal.sources.files.names import Format, format_of
from lineal.sources.files.reader import FilesReader
from lineal.sources.files.trees import Tree, remote_tree

_SHEET = re.compile(r"(.*?\.(?:xls[xmb]?|ods))#(.*)", re.IGNORECASE | re.DOTALL)
_WILD_TAIL = re.compile(r"(?:^|(?<=/))[^/]*\*[^?]*")
_KINDS_HINT = "Give CSV, JSON, Parquet or Excel files of one kind, or a database."


class Typing(Enum):
    """Where a value's type is written."""

    DECLARED = "with its column"
    TEXT = "nowhere"
    JSON = "in its JSON"
    SQLITE = "with the value"


@dataclass(slots=True)
class Table:
    """`columns` has the SQL and the declared type of each. `delimiter` is a text file's."""

    dialect: str
    relation: str
    columns: dict[str, tuple[str, str]]
    rows: Query
    typing: Typing
    delimiter: str = ","
    name: str = ""

    @classmethod
    def of(cls, data: LiveData) -> "Table":
        columns = {each.name: (each.sql, each.type) for each in data.columns}
        typing = Typing.SQLITE if data.dialect == "sqlite" else Typing.DECLARED
        name = "" if data.modified else data.relation.rpartition(".")[2].strip('"`')
        return cls(data.dialect, data.relation, columns, data.rows, typing, name=name)


class Tables(DataAccess):
    """A profile may overlook an odd value in a text file, but a check must see each as it is."""

    @contextmanager
    def scanned(self, place: DataPlace, wanted: Sequence[str]) -> Iterator[Table]:
        if place.dialect:
            with self.open(place) as data:
                yield Table.of(data)
        else:
            with _table_of(self._files(place), wanted, self._seconds) as table:
                yield table

    @contextmanager
    def given(
        self, target: str, dataset: str, wanted: Sequence[str], by_name: bool = False
    ) -> Iterator[Table]:
        """With `by_name`, a folder or workbook must have a part that is called as the dataset."""
        if files := self._given_files(target, dataset):
            name = files.sheet or re.split(r"[./]", files.entries[0].path)[0]
            if by_name and name.lower() != leaf_of(dataset):
                raise LinealError(f"{files.name} has no {dataset}.", "Pick one with --dataset.")
            with _table_of(files, wanted, self._seconds) as table:
                yield table
        else:
            with self.open_at(target, dataset) as data:
                yield Table.of(data)

    def holds_one(self, target: str) -> bool:
        """Whether it is a single file with room for one dataset."""
        kind = format_of(posixpath.basename(target))
        return bool(_SHEET.fullmatch(target)) or kind not in (None, Format.EXCEL)

    def _given_files(self, target: str, dataset: str) -> Files | None:
        path, sheet = match.groups() if (match := _SHEET.fullmatch(target)) else (target, "")
        wild = None if not is_url(path) and Path(path).exists() else _WILD_TAIL.search(path)
        top = path[: wild.start()] + path[wild.end() :] if wild else path
        if path in self._project.config.connections or is_url(path):
            site = self._given_site(top)
            if site.address.system not in FilesReader.schemes:
                return None
            tree, folder, name = remote_tree(site), None, site.address.shown
        else:
            file, name = absolute(Path(top).expanduser()), path
            if not file.exists():
                raise LinealError(f"There is no file or folder {top}.", "Check the path.")
            if engine_in(file):
                return None
            inner = "" if file.is_dir() else file.name
            folder, settings = self._locator.folder(DataSource("", location=str(file)), inner)
            tree = tree_under(folder, inner, settings)
        entries = _chosen(tree, wild[0] if wild else "", dataset, name)
        if format_of(posixpath.basename(entries[0].path)) is Format.EXCEL:
            sheet = only_sheet(tree, entries[0], sheet or leaf_of(dataset))
        return Files(tree, entries, name, folder, sheet)


def _chosen(tree: Tree, pattern: str, dataset: str, name: str) -> list[Entry]:
    """In a folder of several datasets, those that are called as this one is."""
    entries = [each for each in tree.entries if format_of(posixpath.basename(each.path))]
    if pattern:
        patterns = (pattern, pattern.replace("**/", ""))
        depth = None if "**" in pattern else pattern.count("/")
        entries = [e for e in entries if any(fnmatchcase(e.path, p) for p in patterns)]
        entries = [each for each in entries if depth in (None, each.path.count("/"))]
    else:
        own = [e for e in entries if re.split(r"[./]", e.path.lower())[0] == leaf_of(dataset)]
        entries = own or entries
    formats = {format_of(posixpath.basename(each.path)) for each in entries}
    if len(formats) != 1 or Format.ICEBERG in formats:
        fault = "is not one dataset" if formats else "holds no data"
        raise LinealError(f"{name} {fault} that Lineal can check.", _KINDS_HINT)
    for part, error in tree.denied.items():
        raise LinealError(f"{part} in {name} cannot be listed: {error.message}", error.hint)
    return entries


@contextmanager
def _table_of(files: Files, wanted: Sequence[str], seconds: float) -> Iterator[Table]:
    if files.format is Format.PARQUET:
        with live_files(files, seconds) as data:
            yield Table.of(data)
        return
    if not (entries := [entry for entry in files.entries if entry.size]):
        raise LinealError(f"{files.name} is empty.", "Check what writes it.")
    address = Address("file", files.name)
    with TemporaryDirectory() as scratch, duckdb_session(address, None, (), seconds) as session:
        database, query = session
        texts = [TextFile(files, e, Path(scratch, str(n)), wanted) for n, e in enumerate(entries)]

        def define(sql: str) -> None:
            database.all(f"CREATE OR REPLACE VIEW data AS {sql}")

        is_json = files.format is Format.JSON
        yield _json(texts, wanted, define, query) if is_json else _csv(texts, define, query)


def _csv(texts: list[TextFile], define: Callable[[str], None], query: Query) -> Table:
    """Its columns are those that every part has."""
    plain = [each.as_it_is() for each in texts]
    parts = [part or text.cleaned() for part, text in zip(plain, texts, strict=True)]
    shared = set.intersection(*({*map(folded, part.columns)} for part in parts))
    names = [name for name in parts[0].columns if folded(name) in shared]
    if not names:
        raise LinealError("The files have no column in common.", "Check one dataset at a time.")

    def unite(parts: list[Part]) -> None:
        define(" UNION ALL ".join(part.select(names) for part in parts))

    def rows(sql: str) -> list[Row]:
        try:
            return query(sql)
        except DatabaseError as error:
            if not any(plain) or "CSV" not in error.message:
                raise
        plain.clear()
        unite([each.cleaned() for each in texts])
        return query(sql)

    unite(parts)
    columns = {name: (quoted(name), "") for name in names}
    return Table("duckdb", "data", columns, rows, Typing.TEXT, parts[0].written_delimiter)


def _json(
    texts: list[TextFile], wanted: Sequence[str], define: Callable[[str], None], query: Query
) -> Table:
    paths = f"[{', '.join(string(glob.escape(str(each.json()))) for each in texts)}]"
    objects = f"read_json_objects({paths}, format = 'auto')"
    keys = f"""SELECT unnest(k) AS k, generate_subscripts(k, 1) AS n
        FROM (SELECT DISTINCT json_keys(json) AS k FROM {objects})"""
    found = [row["k"] for row in query(f"SELECT k FROM ({keys}) GROUP BY k ORDER BY min(n), k")]
    is_empty = not found and not query(f"FROM {objects} LIMIT 1")
    by_folded = {folded(name): name for name in (wanted if is_empty else found[::-1]) if name}
    if not (names := [name for name in found or wanted if by_folded.get(folded(name)) == name]):
        hint = "Lineal reads JSON with an object on each line, or an array of objects."
        raise LinealError("The JSON holds no records.", hint)
    listed = ", ".join(f"{string(name)}: 'JSON'" for name in names)
    define(f"FROM read_json({paths}, format = 'auto', records = true, columns = {{{listed}}})")
    return Table("duckdb", "data", {n: (quoted(n), "") for n in names}, query, Typing.JSON)
