"""How each type of MySQL and MariaDB is selected, decoded and compared."""

import re
from functools import partial
from typing import Any

import pyarrow
from pyarrow import compute

from lineal.model.needs import Filter
from lineal.sources.data.arrow import texts
from lineal.sources.data.arrow.table import Column
from lineal.sources.data.arrow.texts import DOUBLE, INSTANT, MOMENT, TEXT, TIME
from lineal.sources.data.live import name_in

_BITS = {"tinyint": 8, "smallint": 16, "mediumint": 32, "int": 32, "bigint": 64}
# As they are, a FLOAT would be sent with six digits, and a YEAR would take 50 for 2050.
_COMPUTED = {
    "float": (pyarrow.float32(), "({} + 0e0)"),
    "double": (DOUBLE, "({} * 1e0)"),
    "year": (pyarrow.int16(), "({} + 0)"),
    "bit": (pyarrow.uint64(), "CAST({} AS UNSIGNED)"),
}
_MOMENTS = {"date": pyarrow.date32(), "datetime": MOMENT, "timestamp": INSTANT}
_BINARY = re.compile(r"blob|binary|geom|point|linestring|polygon|vector")
_SPAN = pyarrow.month_day_nano_interval()


def measures_of(column: Column) -> str:
    """Two numbers: the digits before and after the point, or whether a TIME is no time of day."""
    sql = column.sql
    if column.type == TIME:
        return f"max({sql} < TIME '00:00:00'), max({sql} >= TIME '24:00:00')"
    fraction = f"trim(TRAILING '0' FROM substring_index(concat({sql}), '.', -1))"
    scale = f"max(if(locate('.', {sql}), length({fraction}), 0))"
    return f"max(length(truncate(abs({sql}), 0))), {scale}"


def column_of(name: str, declared: str, measures: list[int] | None = None) -> Column:
    sql, (base, *sizes) = name_in("mysql", name), re.split(r"[(), ]", declared.lower())
    if base in _BITS:
        kind = pyarrow.type_for_alias(f"{'u' * ('unsigned' in sizes)}int{_BITS[base]}")
        return _compared(name, kind, sql)
    if declared == "bit(1)":
        return _compared(name, pyarrow.bool_(), f"({sql} + 0)")
    if base in _COMPUTED:
        kind, computed = _COMPUTED[base]
        # DOUBLE(7,2) is compared within a tolerance, and sent rounded.
        return _compared(name, kind, sql if declared == "double" else computed.format(sql))
    if base == "decimal" and int(sizes[0]) <= texts.MOST_DIGITS:
        return _compared(name, pyarrow.decimal128(int(sizes[0]), int(sizes[1])), sql)
    if base in ("decimal", "time"):
        return _measured(name, sql, declared, measures)
    if base in _MOMENTS:
        decode = partial(_moments, _MOMENTS[base])
        return Column(name, _MOMENTS[base], sql, decode, partial(_moment_operand, sql))
    return _other(name, sql, base)


def _compared(name: str, kind: pyarrow.DataType, sql: str) -> Column:
    return Column(name, kind, sql, texts.cast_to(kind), lambda _: sql)


def _measured(name: str, sql: str, declared: str, measures: list[int] | None) -> Column:
    first, second = measures or (0, 0)
    if declared.startswith("decimal"):
        kind = texts.number_type(first, second)
        decode = texts.long_numbers(kind)
    elif first or second:
        kind = _SPAN
        decode = texts.each_by(lambda text: (0, 0, 1000 * texts.microseconds(text)), kind)
    else:
        kind, decode = TIME, texts.each_by(texts.microseconds, TIME)
    operand = "" if kind == TEXT else sql
    return Column(name, kind, sql, decode, lambda _: operand, not measures, declared)


def _other(name: str, sql: str, base: str) -> Column:
    if _BINARY.search(base):
        return Column(name, pyarrow.binary(), sql, partial(pyarrow.array, type=pyarrow.binary()))
    converted = f"CONVERT({sql} USING utf8mb4)"
    if base == "json":
        return Column(name, pyarrow.json_(), converted, texts.json_texts)
    if base == "uuid":
        return Column(name, pyarrow.uuid(), converted, texts.uuids)
    sql = sql if base.endswith(("char", "text")) else converted
    return Column(name, TEXT, sql, texts.strings, partial(_text_operand, sql, converted))


def _text_operand(sql: str, converted: str, test: Filter) -> str:
    """A collation can only find more texts equal. The column's character set may lack a letter."""
    if test.values and test.operator != "IN":
        return ""
    return sql if all(str(each).isascii() for each in test.values) else converted


def _moments(kind: pyarrow.DataType, values: Any) -> pyarrow.Array:
    """A zero date is null."""
    given = texts.strings(values)
    known = compute.if_else(compute.starts_with(given, "0000-00-00"), None, given)
    return known.cast(MOMENT if kind == INSTANT else kind).cast(kind)


def _moment_operand(sql: str, test: Filter) -> str:
    return "" if test.operator == "IS NULL" else sql
