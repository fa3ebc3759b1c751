"""CSV files and sheets as DuckDB queries, laid out as a scan finds them."""

import codecs
import csv
import io
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import IO, NamedTuple

from lineal.model.errors import LinealError, missing_extra
from lineal.sources.data.live import kind_of_type
from lineal.sources.data.written import NULL_WORDS
from lineal.sources.databases.shared.quoting import quoted, string
from lineal.sources.files.binary_formats import cell_text
from lineal.sources.files.fields import Field
from lineal.sources.files.headers import table_corner, table_schema
from lineal.sources.files.schema import NoDataError
from lineal.sources.files.text_formats import SAMPLED_ROWS, csv_table, sampled_rows

HEAD_BYTES = 2**18
_LONGEST_ROW_BYTES = 2**23


class Layout(NamedTuple):
    """`skip` counts the rows before the data, and `left` the empty columns before the first."""

    delimiter: str
    skip: int
    left: int
    header: tuple[str, ...]
    names: tuple[str, ...]
    is_spaced: bool


class Head(NamedTuple):
    layout: Layout
    fields: tuple[Field, ...]
    cells: dict[str, list[str]]


def head_of(file: Path, name: str, has_header: bool | None) -> Head:
    """Of a file in UTF-8."""
    with file.open(encoding="utf-8-sig", errors="replace") as stream:
        whole = stream.read(HEAD_BYTES)
    text, delimiter = csv_table(whole)
    rows = sampled_rows(text, delimiter, name)
    rows = rows if len(whole) < HEAD_BYTES and len(rows) <= SAMPLED_ROWS else rows[:-1]
    if (schema := table_schema(rows, False, has_header)) is None:
        raise NoDataError(f"{name} has no rows.", "Give it a header.")
    top, left = table_corner(rows, has_header)
    names = tuple(field.name for field in schema.fields)
    header = () if schema.open else tuple(cell.strip() for cell in rows[top][left:])
    body = [row[left:] for row in rows[top + bool(header) :] if row != rows[top] or not header]
    cells = {n: [row[at] for row in body if at < len(row)] for at, n in enumerate(names)}
    skip = whole.count("\n", 0, len(whole) - len(text)) + top + bool(header)
    is_spaced = f"{delimiter} " in text or f" {delimiter}" in text
    return Head(Layout(delimiter, skip, left, header, names, is_spaced), schema.fields, cells)


def csv_query(
    layout: Layout, files: str, types: dict[str, str], keys: Sequence[str], is_parallel: bool
) -> str:
    """Every column is text. Rows of empty cells, and repeats of the header, are no rows."""
    width = layout.left + len(layout.names)
    cells = [f"_{at}" for at in range(layout.left, width)]
    if layout.is_spaced:
        cells = [f"nullif(trim({cell}), '')" for cell in cells]
    listed = [
        f"{_without_null_words(cell, types[name])} AS {quoted(name)}"
        for cell, name in zip(cells, layout.names, strict=True)
    ]
    listed += [quoted(key) for key in keys if key not in layout.names]
    columns = ", ".join(f"_{at}: 'VARCHAR'" for at in range(width))
    filled = [*(f"{cell} IS NOT NULL" for cell in cells[1:]), f"trim({cells[0]}, ' \t\x1a') <> ''"]
    conditions = [" OR ".join(filled)]
    if named := [(c, string(name)) for c, name in zip(cells, layout.header, strict=False) if name]:
        conditions.append(" OR ".join(f"{c} IS DISTINCT FROM {name}" for c, name in named))
    return f"""SELECT {", ".join(listed)} FROM read_csv({files}, columns = {{{columns}}},
        auto_detect = false, header = false, skip = {layout.skip}, quote = '"', escape = '"',
        delim = {string(layout.delimiter)}, strict_mode = false, null_padding = true,
        compression = 'none', max_line_size = {_LONGEST_ROW_BYTES}, parallel = {is_parallel},
        hive_partitioning = {bool(keys)}, hive_types_autocast = false)
        WHERE ({") AND (".join(conditions)})"""


def _without_null_words(cell: str, type_name: str) -> str:
    if kind_of_type(type_name or "string") == "text":
        return cell
    return f"CASE WHEN {cell} NOT IN ({', '.join(map(string, NULL_WORDS))}) THEN {cell} END"


def copy_as_utf8(stream: IO[bytes], encoding: str, target: Path) -> None:
    is_utf8 = codecs.lookup(encoding).name in ("utf-8", "ascii")
    text = io.TextIOWrapper(stream, "utf-8-sig" if is_utf8 else encoding, errors="replace")
    with target.open("w", encoding="utf-8") as copy:
        shutil.copyfileobj(text, copy)


def copy_sheet(stream: IO[bytes], name: str, sheet: str, target: Path) -> None:
    try:
        from python_calamine import CalamineError, CalamineWorkbook
    except ImportError:
        raise missing_extra("Reading Excel", "files") from None
    try:
        with (
            CalamineWorkbook.from_filelike(stream) as book,
            target.open("w", encoding="utf-8", newline="") as copy,
        ):
            copy.write("sep=,\n")
            rows = book.get_sheet_by_name(sheet).iter_rows()
            csv.writer(copy, lineterminator="\n").writerows(map(cell_text, row) for row in rows)
    except CalamineError as error:
        message = f"The sheet {sheet} of {name} cannot be read: {str(error).rstrip('.')}."
        raise LinealError(message, "Scan it again.") from None
