"""Opens the data that a contract is about."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path

from lineal.connections.address import is_url
from lineal.connections.file_systems import Entry
from lineal.model.errors import LinealError
from lineal.model.names import leaf_of
from lineal.monitoring.contracts.file_tables import table_of
from lineal.monitoring.contracts.tables import Table
from lineal.sources.config import absolute
from lineal.sources.data.access import SHEET, DataAccess
from lineal.sources.data.files import Files, only_sheet
from lineal.sources.data.live import DataPlace, DataSource
from lineal.sources.data.locating import tree_under
from lineal.sources.databases.embedded.files import engine_in
from lineal.sources.files.names import Format, format_of
from lineal.sources.files.reader import FilesReader
from lineal.sources.files.trees import Tree, remote_tree

_WILD_TAIL = re.compile(r"(?:^|(?<=/))[^/]*\*[^?]*")
_KINDS_HINT = "Give CSV, JSON, Parquet or Excel files of one kind, or a database."


class Tables(DataAccess):
    """A profile may overlook an odd value in a text file, but a check must see each as it is."""

    @contextmanager
    def scanned(self, place: DataPlace, wanted: Sequence[str]) -> Iterator[Table]:
        if place.dialect:
            with self.open(place) as data:
                yield Table.of(data)
        else:
            with table_of(self.files(place), wanted, self._seconds) as table:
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
            with table_of(files, wanted, self._seconds) as table:
                yield table
        else:
            yield Table.of(self.table_at(target, dataset))

    def holds_one(self, target: str) -> bool:
        """Whether it is a single file with room for one dataset."""
        kind = format_of(posixpath.basename(target))
        return bool(SHEET.fullmatch(target)) or kind not in (None, Format.EXCEL)

    def _given_files(self, target: str, dataset: str) -> Files | None:
        path, sheet = match.groups() if (match := SHEET.fullmatch(target)) else (target, "")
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
    if tree.is_file and name.lower().endswith(".txt"):
        return tree.entries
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
