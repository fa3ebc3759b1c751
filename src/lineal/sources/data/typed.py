"""The text in a column of CSV, Excel or JSON as values of one type, with none lost or rounded."""

import re
from collections.abc import Sequence

from lineal.model.profiles import ValueKind
from lineal.sources.data.live import LiveColumn
from lineal.sources.databases.shared.quoting import quoted, string

_WHOLE = "[-+\u2212]?(0|[1-9][0-9]*)"
# An id with zeros in front, or more digits than a DOUBLE keeps.
_NO_QUANTITY = "^[-+]?(0[0-9]|[0-9]{16,}$)"
_CLEAR_FRACTION = "[.,]([0-9]{1,2}|[0-9]{4,})$"
_ALL_BUT_LAST_MARK = "[.,' \xa0\u202f]([0-9]{3})\\b"
_GUESSED = re.compile(r"(?<![^ ])(DATE|TIME(STAMP)?( WITH TIME ZONE)?|UUID)(?=[,)\[]|$)")


def as_it_is(name: str) -> LiveColumn:
    return LiveColumn(name, name, "", ValueKind.OTHER, quoted(name), quoted(name))


def as_in_json(type_name: str) -> str:
    """With text for what DuckDB made of text, since it takes 01-02-03 for a date."""
    return _GUESSED.sub("VARCHAR", type_name)


def from_json(name: str, guess: str) -> LiveColumn:
    """Only dates that begin with their year are taken for dates."""
    column = as_it_is(name)
    if not (kind := re.fullmatch("(DATE|TIMESTAMP)( WITH TIME ZONE)?", guess)):
        return column
    is_iso = f"regexp_matches({column.sql}, '^[0-9]{{4}}-')"
    value = f"CASE WHEN {is_iso} THEN TRY_CAST({column.sql} AS TIMESTAMP{'TZ' * bool(kind[2])}) END"
    return column._replace(type=kind[1].lower(), value=value)


class TypedColumn:
    """It has the first of its forms that every value fits, and else stays text.

    So does one that can be read in two ways. With `is_key`, it comes from the names of folders.
    """

    def __init__(self, column: LiveColumn, is_key: bool) -> None:
        self._column = column
        self._forms = [] if column.doubt else _forms(column, is_key)

    def tests(self) -> list[str]:
        """For each form, an aggregate that says whether all values fit it."""
        cell = self._column.sql
        return [f"count({form}) = count({cell})" for form in self._forms]

    def selected(self, fits: Sequence[bool]) -> str:
        name, cell, kind = self._column.name, self._column.sql, self._column.type
        form = next((form for form, fit in zip(self._forms, fits, strict=True) if fit), None)
        if form is None:
            return cell
        before = string(f"The column {name} begins with values of type {kind}, but also holds '")
        after = string("'. Correct the file, or convert it to Parquet")
        misfit = f"error({before} || {cell} || {after})"
        return f"CASE WHEN {cell} IS NOT NULL THEN coalesce({form}, {misfit}) END AS {cell}"


def _forms(column: LiveColumn, is_key: bool) -> list[str]:
    """Each is null for a value that does not fit."""
    cell, value = column.sql, column.value
    if column.type == "bigint" and is_key:
        return [f"TRY_CAST({cell} AS BIGINT)"]
    if column.type == "bigint":
        whole = f"TRY_CAST(replace({cell}, '\u2212', '-') AS BIGINT)"
        is_whole = f"regexp_full_match(trim({cell}), '{_WHOLE}')"
        return [f"CASE WHEN {is_whole} THEN {whole} END", _number(cell, value)]
    if column.type == "double":
        return [_number(cell, value)]
    if column.type == "date":
        return [f"CASE WHEN {value} = {value}::DATE THEN {value}::DATE END", value]
    return [value] if column.type in ("timestamp", "boolean") else []


def _number(cell: str, value: str) -> str:
    """A mark that cannot group thousands is the decimal one, whatever the first rows use."""
    if "translate(" in value:
        ungrouped = f"regexp_replace({cell}, {string(_ALL_BUT_LAST_MARK)}, '\\1', 'g')"
        fraction = f"TRY_CAST(translate({ungrouped}, ',\u2212', '.-') AS DOUBLE)"
        is_clear = f"regexp_matches({cell}, '{_CLEAR_FRACTION}')"
        value = f"CASE WHEN {is_clear} THEN {fraction} ELSE {value} END"
    return f"CASE WHEN NOT regexp_matches({cell}, '{_NO_QUANTITY}') THEN {value} END"
