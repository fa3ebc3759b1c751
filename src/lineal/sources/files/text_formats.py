"""The schemas of CSV and JSON, from the text at the start of a file."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from lineal.model.errors import LinealError
from lineal.sources.files.headers import Row, table_schema
from lineal.sources.files.sampling import sampled_fields
from lineal.sources.files.schema import NoDataError, Schema

SAMPLED_ROWS = 1_000
_DELIMITERS = ",;\t|"
_SNIFFED_ROWS = 50
_PREAMBLE = re.compile(r'\s*(?:"?sep=(.)"?\n)?(?:#(?:[ #!].*)?\n)*')
_BETWEEN_RECORDS = re.compile(r"[\s,\x1e\x1a\ufeff]*")
_read_value = json.JSONDecoder(strict=False).raw_decode


def csv_table(text: str) -> tuple[str, str]:
    """The text after any comments and `sep=` line, and its delimiter."""
    preamble = _PREAMBLE.match(text)
    assert preamble is not None
    # A header can begin with `#` too.
    text = text[preamble.end() :] if preamble[1] or _is_comment(preamble[0], text) else text
    return text, preamble[1] or max(_DELIMITERS, key=lambda each: _fit(text, each))


def sampled_rows(text: str, delimiter: str, name: str) -> list[Row]:
    """One more than SAMPLED_ROWS, if the text goes on."""
    try:
        return list(islice(_csv_rows(text.rstrip("\x1a"), delimiter), SAMPLED_ROWS + 1))
    except csv.Error as error:
        hint = "Check that each quote in it is closed."
        raise LinealError(f"{name} is not valid CSV: {error}.", hint) from None


def csv_schema(text: str, name: str, is_whole: bool, has_header: bool | None) -> Schema:
    text, delimiter = csv_table(text)
    rows = sampled_rows(text, delimiter, name)
    is_whole = is_whole and len(rows) <= SAMPLED_ROWS
    schema = table_schema(rows if is_whole else rows[:-1], is_whole, has_header)
    if schema is None:
        raise NoDataError(f"{name} has no rows.", "Give it a header, or exclude it.")
    return schema


def _is_comment(lines: str, text: str) -> bool:
    last, following = lines.rstrip().rpartition("\n")[2], text[len(lines) :].partition("\n")[0]
    return not any(0 < last.count(each) == following.count(each) for each in _DELIMITERS)


def _csv_rows(text: str, delimiter: str) -> Iterator[Row]:
    return csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=delimiter != "\t")


def _fit(text: str, delimiter: str) -> tuple[int, int]:
    """How many rows it cuts into the same number of cells, and into how many."""
    try:
        widths = Counter(map(len, filter(None, islice(_csv_rows(text, delimiter), _SNIFFED_ROWS))))
    except csv.Error:
        return 0, 0
    fits = [(rows, width) for width, rows in widths.items() if width > 1]
    most = max(fits, default=(0, 0))
    # A comma in a few cells does not make columns.
    return most if sum(rows for rows, _ in fits) * 2 >= widths.total() else (0, 0)


def json_schema(text: str, name: str, is_whole: bool, expects_records: bool) -> Schema:
    """`expects_records` says that one object is a record too, and not a document of settings."""
    text = text.lstrip("\ufeff \t\n")
    is_array = text.startswith("[")
    values, broken_at = _values(text, is_array)
    records = [value for value in values if isinstance(value, dict)]
    is_document = not is_array and len(values) == 1 and not expects_records
    if not records and broken_at is not None:
        line = text.count("\n", 0, broken_at) + 1
        fault = f"is not valid JSON at line {line}" if is_whole else "has no record in its first MB"
        kind = LinealError if expects_records else NoDataError
        raise kind(f"{name} {fault}.", "Correct it, or exclude it.")
    if is_document or len(records) * 2 <= len(values) or not (fields := sampled_fields(records)):
        hint = "Lineal reads JSON with an object on each line, or an array of objects."
        raise NoDataError(f"{name} does not hold records.", hint)
    is_counted = is_whole and broken_at is None and len(values) < SAMPLED_ROWS
    return Schema(fields, len(records) if is_counted else None, open=True)


def _values(text: str, is_array: bool) -> tuple[list[Any], int | None]:
    """Those up to the sample's end, and where the first that cannot be read begins."""
    values: list[Any] = []
    position, broken_at = int(is_array), None
    while len(values) < SAMPLED_ROWS:
        gap = _BETWEEN_RECORDS.match(text, position)
        position = gap.end() if gap else position
        if text[position : position + 1] in ("", "]"):
            break
        try:
            value, position = _read_value(text, position)
            values.append(value)
        except (ValueError, RecursionError):
            broken_at = position if broken_at is None else broken_at
            # One bad line costs only itself.
            position = -1 if is_array else text.find("\n{", position)
            if position < 0:
                break
    return values, broken_at
