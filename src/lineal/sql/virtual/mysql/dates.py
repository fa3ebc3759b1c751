"""MySQL's intervals, weeks, date formats and time zones in DuckDB's terms."""

import re

from sqlglot import exp

from lineal.sql.virtual.mysql.values import Kind, constant, kind_of, small_constant, written
from lineal.sql.virtual.mysql.words import NOT_SUPPORTED, StatementError

_UNITS = ["YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND", "MICROSECOND"]
_WHOLE_DAYS = {"YEAR", "QUARTER", "MONTH", "WEEK", "DAY", "YEAR_MONTH"}
_MONTHS = {"MONTH": 1, "QUARTER": 3, "YEAR": 12}
# Microseconds in more than any month, so that the place in a month can only break a tie.
_LONG_MONTH = 32 * 86_400 * 10**6
_SAME_CODES = {code: f"%{code}" for code in "abdfHIjmpSUwYy%"}
_CODES = {
    **_SAME_CODES,
    **{"c": "%-m", "e": "%-d", "h": "%I", "i": "%M", "k": "%-H", "l": "%-I", "M": "%B"},
    **{"r": "%I:%M:%S %p", "s": "%S", "T": "%H:%M:%S", "v": "%V", "W": "%A", "x": "%G"},
}
_READ_CODES = {**_CODES, "X": "%Y", "V": "%U"}
_TIME_CODES, _DATE_CODES = "%[fHhIiklprSsT]", "%[abcDdejMmUuVvWwXxYy]"
_OFFSET = re.compile(r"([-+])(\d{1,2}):(\d\d)")


def shifted(moment: exp.Expr, amount: exp.Expr, unit: str, sign: str) -> exp.Expr:
    kind = kind_of(moment)
    span = _span(amount, unit)
    if kind == Kind.TIME:
        return written(f"({{0}} {sign} {{1}})", moment, span, kind=kind)
    result = written(f"({{0:moment}} {sign} {{1}})", moment, span, kind=Kind.DATETIME)
    is_day = kind == Kind.DATE or (isinstance(moment, exp.Literal) and len(moment.name) <= 10)
    if is_day and unit in _WHOLE_DAYS:
        return written("CAST({0} AS DATE)", result, kind=Kind.DATE)
    return result


def unit_of(node: exp.Expr) -> str:
    unit = node.name.upper().removeprefix("SQL_TSI_").removesuffix("S")
    if not all(part in (*_UNITS, "WEEK", "QUARTER") for part in unit.split("_", 1)):
        raise StatementError(f"{node.name} is no unit of time.")
    return unit


def _span(amount: exp.Expr, unit: str) -> exp.Expr:
    if "_" in unit:
        return _compound_span(constant(amount, f"An interval in {unit}"), unit)
    if amount.is_string and re.fullmatch(r"-?\d+(\.\d+)?", amount.name):
        amount = exp.Literal.number(amount.name)
    if unit == "SECOND":
        return written("to_microseconds(CAST({0:wide} * 1000000 AS BIGINT))", amount)
    return written(f"({{0:whole}} * INTERVAL 1 {unit})", amount)


def _units_between(unit: str) -> list[str]:
    first, last = unit.split("_")
    if first not in _UNITS or last not in _UNITS:
        raise StatementError(f"{unit} is no unit of time.")
    return _UNITS[_UNITS.index(first) : _UNITS.index(last) + 1]


def _compound_span(text: str, unit: str) -> exp.Expr:
    numbers = re.findall(r"\d+", text) or ["0"]
    if unit.endswith("MICROSECOND"):
        numbers[-1] = numbers[-1].ljust(6, "0")
    sign = "-" if text.lstrip().startswith("-") else ""
    parts = zip(reversed(numbers), reversed(_units_between(unit)), strict=False)
    return written("CAST('{}' AS INTERVAL)".format(" ".join(f"{sign}{n} {u}" for n, u in parts)))


def compound_part(unit: str, moment: exp.Expr) -> exp.Expr:
    """EXTRACT(YEAR_MONTH FROM ...) and its like."""
    codes = dict(zip(_UNITS, ["%Y", "%m", "%d", "%H", "%M", "%S", "%f"], strict=True))
    layout = "".join(codes[part] for part in _units_between(unit))
    return written(f"CAST(strftime({{0:moment}}, '{layout}') AS BIGINT)", moment, kind=Kind.INTEGER)


def difference(unit_name: exp.Expr, start: exp.Expr, end: exp.Expr) -> exp.Expr:
    unit = unit_of(unit_name)
    template = f"date_sub('{unit}', {{0:moment}}, {{1:moment}})"
    if unit in _MONTHS:
        place = "(year({0}) * 12 + month({0})) * {1} + epoch_us({0} - date_trunc('month', {0}))"
        first, last = (place.format(f"{{{at}:moment}}", _LONG_MONTH) for at in range(2))
        template = f"((({last}) - ({first})) // {_LONG_MONTH * _MONTHS[unit]})"
    return written(template, start, end, kind=Kind.INTEGER)


def week(day: exp.Expr, mode: exp.Expr | None = None, *, with_year: bool = False) -> exp.Expr:
    number = small_constant(mode, "A week's mode") % 8 if mode else 0
    template = _year_and_week(number) if with_year else _week(number)
    return written(template, day, kind=Kind.INTEGER)


def _to_anchor(mode: int) -> str:
    """Days to the one whose year a week belongs to: its first day, or its fourth."""
    into_week = "(isodow({0:date}) - 1)" if mode & 1 else "(isodow({0:date}) % 7)"
    return f"CAST({3 if mode in (1, 3, 4, 6) else 0} - {into_week} AS INTEGER)"


def _week(mode: int) -> str:
    if mode & 2:
        return f"((dayofyear({{0:date}} + {_to_anchor(mode)}) + 6) // 7)"
    return f"((dayofyear({{0:date}}) + {_to_anchor(mode)} + 6) // 7)"


def _year_and_week(mode: int) -> str:
    return f"(year({{0:date}} + {_to_anchor(mode)}) * 100 + {_week(mode | 2)})"


_WORKED_OUT = {
    "%u": f"lpad(CAST({_week(1)} AS VARCHAR), 2, '0')",
    "%V": f"lpad(CAST({_week(2)} AS VARCHAR), 2, '0')",
    "%X": f"CAST({_year_and_week(2)} // 100 AS VARCHAR)",
    "%D": "day({0:date}) || CASE WHEN day({0:date}) IN (1, 21, 31) THEN 'st' WHEN day({0:date})"
    " IN (2, 22) THEN 'nd' WHEN day({0:date}) IN (3, 23) THEN 'rd' ELSE 'th' END",
}


def formatted(moment: exp.Expr, layout: exp.Expr) -> exp.Expr:
    pieces = [
        written(_WORKED_OUT[piece], moment)
        if piece in _WORKED_OUT
        else written("strftime({0:moment}, {1})", moment, _recoded(piece, _CODES))
        for piece in re.findall(r"%[uVXD]|(?:%[^uVXD]|[^%]|%$)+", constant(layout, "A format"))
    ]
    joined = " || ".join(["{}"] * len(pieces)) or "CAST(NULL AS VARCHAR)"
    return written(f"({joined})", *pieces, kind=Kind.TEXT)


def read_date(text: exp.Expr, layout: exp.Expr) -> exp.Expr:
    codes = constant(layout, "A format")
    if re.search("%[uD]", codes):
        raise StatementError("STR_TO_DATE cannot read %u or %D here.", NOT_SUPPORTED)
    read = written("try_strptime({0:text}, {1})", text, _recoded(codes or "%Y", _READ_CODES))
    if not re.search(_TIME_CODES, codes):
        return written("CAST({0} AS DATE)", read, kind=Kind.DATE)
    if not re.search(_DATE_CODES, codes):
        return written("CAST({0} AS TIME)", read, kind=Kind.TIME)
    return written("{0}", read, kind=Kind.DATETIME)


def _recoded(layout: str, codes: dict[str, str]) -> exp.Expr:
    return exp.Literal.string(re.sub("%(.?)", lambda m: codes.get(m[1] or "%", m[1]), layout))


def in_zone(moment: exp.Expr, source: exp.Expr, target: exp.Expr) -> exp.Expr:
    to_utc = "timezone('UTC', timezone({1:text}, {0:moment}))"
    from_utc = "timezone({1:text}, timezone('UTC', {0:moment}))"
    for zone, sign, named in ((source, "-", to_utc), (target, "+", from_utc)):
        minutes = offset_minutes(zone.name) if zone.is_string else None
        template = named if minutes is None else f"({{0:moment}} {sign} to_minutes({minutes}))"
        moment = written(template, moment, zone, kind=Kind.DATETIME)
    return moment


def offset_minutes(zone: str) -> int | None:
    """None for a zone that goes by its name."""
    if found := _OFFSET.fullmatch(zone):
        return int(f"{found[1]}1") * (int(found[2]) * 60 + int(found[3]))
    return 0 if zone.upper() in ("SYSTEM", "UTC") else None
