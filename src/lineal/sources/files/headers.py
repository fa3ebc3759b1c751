"""Finds the header in rows of cells. A row that may be data is never taken for names."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from lineal.sources.files.cells import column_type, is_value, kind_of
from lineal.sources.files.fields import Field
from lineal.sources.files.schema import Schema
from lineal.sql.word_sets import word_set

Row = Sequence[str]

_TITLE_ROWS = 20
_JUDGED_ROWS = 100
_PERIOD = re.compile(r"(19|20)\d\d([-/]\d\d){0,2}")
_WORD = re.compile(r"[A-Z]?[^\W\dA-Z_]+|[A-Z]+")
_CODE_NAME = re.compile(r"[a-z]+(_[a-z]+)+|[A-Z]+(_[A-Z]+)+|[a-z]+([A-Z][a-z]*)+")
_USUAL_WORDS = word_set(
    "id key code name title label type kind category status description comment note notes text "
    "value date time year month email phone address city country region state zip currency amount "
    "price total quantity count customer product user username owner source target group team "
    "department company account url path language gender segment channel sku column field nom "
    "nombre nome naam stadt ville ciudad pays land"
)


def table_schema(given: Sequence[Row], is_whole: bool, has_header: bool | None) -> Schema | None:
    """None where there are no cells. `has_header` is what the user said, if anything."""
    rows = _without_margins(given)
    if not rows:
        return None
    at, is_header = _start(rows, has_header)
    header = rows[at] if is_header else None
    body = [row for row in rows[at:] if row != header]
    columns = list(zip_longest(*body, fillvalue=""))
    names = _names(header or [""] * len(columns))
    fields = tuple(
        Field(name, column_type(columns[index]) if index < len(columns) else "")
        for index, name in enumerate(names)
    )
    is_in_doubt = header is None and has_header is None
    return Schema(fields, len(body) if is_whole else None, header is None, is_in_doubt)


def table_corner(given: Sequence[Row], has_header: bool | None) -> tuple[int, int]:
    """The row and column at which the table of `table_schema` begins, its header included."""
    filled = [index for index, row in enumerate(given) if any(map(str.strip, row))]
    left = min(at for row in given for at, cell in enumerate(row) if cell.strip())
    return filled[_start(_without_margins(given), has_header)[0]], left


def _start(rows: Sequence[Row], has_header: bool | None) -> tuple[int, bool]:
    """The table's first row, and whether that is a header."""
    candidates = _candidates(rows)
    found = [at for at in candidates if _is_header(rows[at], rows[at + 1 : at + _JUDGED_ROWS])]
    at = found[-1] if found else candidates[-1] if has_header else None
    return (candidates[0], False) if at is None or has_header is False else (at, True)


def _without_margins(given: Sequence[Row]) -> list[Row]:
    """Without the empty rows, and the empty columns at either side."""
    rows = [cells for row in given if any(cells := [cell.strip() for cell in row])]
    used = {index for row in rows for index, cell in enumerate(row) if cell}
    first, last = min(used, default=0), max(used, default=0)
    return [row[first : last + 1] for row in rows]


def _candidates(rows: Sequence[Row]) -> list[int]:
    """Titles are narrower than the table, and its header is no later than its first full row."""
    filled = [sum(map(bool, row)) for row in rows[:_TITLE_ROWS]]
    lengths = [len(row) for row in rows[:_JUDGED_ROWS]]
    width = min(max(filled), max(set(lengths), key=lambda n: (lengths.count(n), n)))
    found = []
    for at, count in enumerate(filled):
        # pandas leaves the name of its index out.
        is_full = count + (not rows[at][0]) >= width
        if is_full or count * 2 > width:
            found.append(at)
        if is_full:
            break
    return found


def _is_header(row: Row, body: Sequence[Row]) -> bool:
    columns = [
        (cell, [r[at] for r in body if r != row and at < len(r) and kind_of(r[at]) != "null"])
        for at, cell in enumerate(row)
        if kind_of(cell) != "null"
    ]
    named = [(cell, below) for cell, below in columns if not _is_period(cell, below)]
    if any(is_value(cell) for cell, _ in named):
        return False
    if any(below and sum(map(is_value, below)) * 2 > len(below) for _, below in named):
        return True
    if any(cell in below for cell, below in named):
        return False
    return len(named) < len(columns) or any(_reads_as_name(*column) for column in named)


def _is_period(cell: str, below: Sequence[str]) -> bool:
    """A year or month over a column of figures."""
    if not below or not _PERIOD.fullmatch(cell):
        return False
    return not any(len(each) == len(cell) and each[:1] in "12" for each in below)


def _reads_as_name(cell: str, below: Sequence[str]) -> bool:
    """In a table of nothing but text: it has a trait of names that the cells below it lack."""
    traits = (_has_usual_word, _CODE_NAME.fullmatch, str.islower)
    return any(
        trait(cell) and sum(bool(trait(each)) for each in below) * 4 < max(len(below), 1)
        for trait in traits[: 3 if len(below) > 1 else 2]
    )


def _has_usual_word(cell: str) -> bool:
    words = _WORD.findall(cell)
    return 0 < len(words) < 4 and words[-1].lower() in _USUAL_WORDS


def _names(header: Row) -> list[str]:
    """Empty and repeated ones are named as DuckDB names them."""
    names: dict[str, str] = {}
    digits = len(str(len(header) - 1))
    for index, cell in enumerate(header):
        name = given = " ".join(cell.split()) or f"column{index:0{digits}}"
        copies = 0
        while name.lower() in names:
            copies += 1
            name = f"{given}_{copies}"
        names[name.lower()] = name
    return list(names.values())
