"""How each type of PostgreSQL is selected, decoded and compared. Any other arrives as text."""

import json
import re
from decimal import Decimal
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple

import pyarrow
from pyarrow import compute

from lineal.model.needs import Filter
from lineal.sources.data.arrow import texts
from lineal.sources.data.arrow.table import Column, Decode
from lineal.sources.data.arrow.texts import DOUBLE, INSTANT, MOMENT, TEXT, TIME
from lineal.sources.data.live import name_in

_SPAN = re.compile(r"P(?:(.+)Y)?(?:([^T]+)M)?(?:(.+)D)?(?:T(?:(.+)H)?(?:(.+)M)?(?:(.+)S)?)?")
_MODIFIER_OFFSET = 4
_NUMBERS = ("numeric", "money")
# The digits before the point, those after it, and whether any value is NaN or infinite.
_DIGITS = """max(CASE WHEN scale({0}) IS NOT NULL THEN length(trunc(abs({0}))::text) END),
    max(scale({0})), max((scale({0}) IS NULL AND {0} IS NOT NULL)::int)"""


def _span(text: str) -> tuple[int, int, int]:
    if not (found := _SPAN.fullmatch(text)):
        raise ValueError(text)
    years, months, days, hours, minutes, seconds = map(Decimal, found.groups("0"))
    seconds += hours * 3600 + minutes * 60
    return int(years * 12 + months), int(days), int(seconds * 10**9)


_CAST = {
    **{f"int{size}": pyarrow.type_for_alias(f"int{size * 8}") for size in (2, 4, 8)},
    "float4": pyarrow.float32(),
    "float8": DOUBLE,
}
_MOMENTS = {"date": pyarrow.date32(), "timestamp": MOMENT, "timestamptz": INSTANT}
_PARSED: dict[str, tuple[pyarrow.DataType, Any]] = {
    "time": (TIME, texts.microseconds),
    "interval": (pyarrow.month_day_nano_interval(), _span),
    "bytea": (pyarrow.binary(), lambda text: bytes.fromhex(text[2:])),
}
_TYPES: dict[str, tuple[pyarrow.DataType, Decode]] = {
    **{name: (kind, texts.cast_to(kind)) for name, kind in _CAST.items()},
    **{name: (kind, texts.moments(kind)) for name, kind in _MOMENTS.items()},
    **{name: (kind, texts.each_by(parse, kind)) for name, (kind, parse) in _PARSED.items()},
    **dict.fromkeys(("json", "jsonb"), (pyarrow.json_(), texts.json_texts)),
    "bool": (pyarrow.bool_(), lambda values: compute.starts_with(texts.strings(values), "t")),
    "uuid": (pyarrow.uuid(), texts.uuids),
}


class Declared(NamedTuple):
    """`type` is that of an array's elements, and empty unless it is built in."""

    type: str
    modifier: int
    is_array: bool
    is_utf8: bool


def measures_of(column: Column) -> str:
    name = name_in("postgres", column.name)
    if not column.declared.is_array:
        return f"ARRAY[{_DIGITS.format(column.sql)}]"
    inner = f"(SELECT ARRAY[{_DIGITS.format('e::numeric')}] FROM unnest({name}) AS each_of(e))"
    digits = [f"max({inner}[{n}])" if column.declared.type in _NUMBERS else "0" for n in (1, 2, 3)]
    return f"ARRAY[{', '.join(digits)}, min(array_ndims({name})), max(array_ndims({name}))]"


def column_of(name: str, declared: Declared, measures: list[int | None] | None = None) -> Column:
    whole, scale, special, *depths = (each or 0 for each in measures or (0, 9, 0, 1, 1))
    sql, is_guess = name_in("postgres", name), False
    kind, decode = _TYPES.get(declared.type, (TEXT, texts.strings))
    if declared.type in _NUMBERS:
        stated = _stated_decimal(declared.modifier)
        kind = stated or texts.number_type(whole, scale, not special)
        decode, is_guess = texts.cast_to(kind), not (stated or measures)
    if declared.type == "money":
        sql += "::numeric[]" if declared.is_array else "::numeric"
    if declared.is_array:
        return _array(Column(name, kind, sql, decode, declared=declared), depths, not measures)
    if declared.type in _NUMBERS and not pyarrow.types.is_decimal(kind):
        return Column(name, kind, sql, decode, lambda test: "" if test.values else sql)
    if kind == TEXT:
        sql += "" if declared.type in ("text", "varchar") else "::text"
        return Column(name, kind, sql, decode, partial(_text_operand, sql, declared.is_utf8))
    return Column(name, kind, sql, decode, lambda _: sql, is_guess, declared)


def _stated_decimal(modifier: int) -> pyarrow.DataType | None:
    precision, scale = divmod(modifier - _MODIFIER_OFFSET, 2**16)
    is_usual = 0 <= scale <= precision <= texts.MOST_DIGITS
    return pyarrow.decimal128(precision, scale) if is_usual else None


def _text_operand(sql: str, is_utf8: bool, test: Filter) -> str:
    """Any collation finds equal bytes equal. Only "C" orders them as DuckDB does."""
    whole = "".join(map(str, test.values))
    if "\0" in whole or not (is_utf8 or whole.isascii()):
        return ""
    if test.operator == "IN" or not test.values:
        return sql
    return f'{sql} COLLATE "C"' if is_utf8 else ""


def _array(element: Column, depths: list[int], is_guess: bool) -> Column:
    """One whose values differ in their dimensions is JSON."""
    if depths[0] != depths[1]:
        return Column(element.name, pyarrow.json_(), f"to_json({element.sql})", texts.json_texts)
    kind, decode = element.type, element.decode
    for _ in range(depths[0] or 1):
        kind, decode = pyarrow.list_(kind), partial(_lists, decode)

    def parsed(values: pyarrow.Array) -> pyarrow.Array:
        return decode([each and json.loads(each) for each in values.to_pylist()])

    sql = f"to_json({element.sql}::text[])"
    return Column(element.name, kind, sql, parsed, is_guess=is_guess, declared=element.declared)


def _lists(decode: Decode, lists: list[Any]) -> pyarrow.Array:
    ends = pyarrow.array([0, *accumulate(len(each or ()) for each in lists)], pyarrow.int32())
    nulls = pyarrow.array([each is None for each in lists], pyarrow.bool_())
    elements = decode([element for each in lists for element in each or ()])
    return pyarrow.ListArray.from_arrays(ends, elements, mask=nulls)
