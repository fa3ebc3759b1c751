"""Reads a file into what `similar` asks for, where the file is."""

from pathlib import Path

from lineal.connections.file_systems import Entry
from lineal.model.errors import LinealError
from lineal.model.sources import SourceSettings
from lineal.sources.config import absolute, working_project
from lineal.sources.files.contents import schemas_of
from lineal.sources.files.names import format_of
from lineal.sources.files.trees import Tree
from lineal.sources.text_files import read_text


def subject_in(file: Path) -> tuple[str, str, list[str]]:
    """Its name in the project, and its SQL or else its columns. No data leaves it."""
    if not file.is_file():
        raise LinealError(f"{file} is not a file.", "Check the path.")
    name = working_project().relative(absolute(file))
    sql, columns = ("", _columns(file)) if format_of(file.name) else (read_text(file), [])
    if not (sql.strip() or columns):
        raise LinealError(f"{file} has nothing to compare.", "Give SQL or a file with columns.")
    return name, sql, columns


def _columns(file: Path) -> list[str]:
    entry = Entry(file.name, file.stat().st_size)
    tree = Tree([entry], lambda _: file.open("rb"), lambda _: [], SourceSettings(), lambda _: None)
    schemas = [each for each in schemas_of(tree, entry).values() if not each.lacks_header]
    if not schemas:
        raise LinealError(f"{file} has no header.", "Its columns are compared by name.")
    return [field.name for schema in schemas for field in schema.fields]
