"""Numbers and dates as people write them in cells, read in DuckDB's SQL."""

import re
from collections.abc import Sequence

from lineal.model.profiles import ValueKind
from lineal.sources.data.live import LiveColumn, kind_of_type
from lineal.sources.databases.shared.quoting import quoted, string
from lineal.sources.files.cells import kind_of

NULL_WORDS = ("NULL", "null", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "None", "\\N", "-")
_PLAIN_NUMBER = re.compile(r"[-+]?\d*\.?\d+(e[-+]?\d+)?", re.IGNORECASE)
# With these, a comma or a point can only be the decimal mark, or only group thousands.
_DECIMAL_COMMA = re.compile(r",(\d{1,2}|\d{4,})$|\..*[,.]|^\D?(0|\d{4,}),")
_DECIMAL_POINT = re.compile(r"\.(\d{1,2}|\d{4,})$|,.*[,.]|^\D?(0|\d{4,})\.")
_SHORT_DAY = re.compile(r"(\d\d?)([-/.])(\d\d?)[-/.](\d{2,4})")
_NAMED_MONTHS = [
    f"{day}{year}"
    for month in ("%b", "%B")
    for day in (f"%d-{month}-", f"%d {month} ", f"{month} %d, ", f"{month} %d ")
    for year in ("%y", "%Y")
]
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def written_column(
    name: str, key: str, type_name: str, cells: Sequence[str], delimiter: str
) -> LiveColumn:
    """`cells` are its first ones."""
    sql, kind = quoted(name), kind_of_type(type_name or "string")
    cells = [cell.strip() for cell in cells if kind_of(cell) != "null"]
    value, doubt = sql, ""
    if kind is ValueKind.NUMBER:
        value, doubt = _number(sql, cells, delimiter)
    elif kind is ValueKind.TIME:
        value, doubt = _time(sql, cells)
    elif kind is ValueKind.TRUTH:
        value = f"TRY_CAST({sql} AS BOOLEAN)"
    return LiveColumn(name, key, type_name or "string", kind, sql, value, True, doubt)


def _number(sql: str, cells: Sequence[str], delimiter: str) -> tuple[str, str]:
    has_comma, has_point = (any(map(s.search, cells)) for s in (_DECIMAL_COMMA, _DECIMAL_POINT))
    if not has_comma and all(map(_PLAIN_NUMBER.fullmatch, cells)):
        plain = f"replace({sql}, ',', '.')" if delimiter == ";" else sql
        return f"TRY_CAST({plain} AS DOUBLE)", ""
    is_open = has_comma == has_point and any("," in cell for cell in cells)
    is_comma = delimiter == ";" if is_open else has_comma
    marks = (",\u2212." if is_comma else ".\u2212,") + "' \xa0\u202f"
    doubt = "a comma may be the decimal mark, or group thousands" if is_open else ""
    return f"TRY_CAST(translate({sql}, {string(marks)}, '.-') AS DOUBLE)", doubt


def _time(sql: str, cells: Sequence[str]) -> tuple[str, str]:
    if all(re.match(r"\d{4}[-/]", cell) for cell in cells):
        has_zone = any(re.search(r":\d\d.*[-+]\d", cell) for cell in cells)
        return f"CAST(TRY_CAST({sql} AS TIMESTAMP{'TZ' * has_zone}) AS TIMESTAMP)", ""
    short = [match for cell in cells if (match := _SHORT_DAY.match(cell))]
    day_first, month_first = (any(int(m[part]) > 12 for m in short) for part in (1, 3))
    is_open = bool(short) and day_first == month_first and any(m[2] != "." for m in short)
    days = dict.fromkeys(
        m[2].join(("%m", "%d") if month_first and not day_first else ("%d", "%m"))
        + m[2]
        + ("%Y" if len(m[4]) > 2 else "%y")
        for m in sorted(short, key=lambda m: len(m[4]))
    )
    forms = [*days, "%Y-%m-%d", "%Y.%m.%d", *(_NAMED_MONTHS if len(short) < len(cells) else ())]
    listed = ", ".join(string(day + clock) for day in forms for clock in _CLOCKS)
    doubt = "its dates may begin with the day, or with the month" if is_open else ""
    return f"try_strptime({sql}, [{listed}])", doubt
