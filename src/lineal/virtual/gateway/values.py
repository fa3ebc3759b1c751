"""A column's values as MySQL writes them, made by Arrow's kernels a batch at a time."""

import json
import math
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc
from mysql_mimic.types import ColumnDefinition, ColumnType

from lineal.virtual.gateway.charsets import BINARY, UTF8
from lineal.virtual.gateway.seam import Column

BYTES = pa.large_binary()
_TEXT = pa.large_string()
_SECOND = 10**6
_MINUTE, _HOUR, _DAY = 60 * _SECOND, 3_600 * _SECOND, 86_400 * _SECOND
_INTEGER_BITS = {
    ColumnType.TINY: 8,
    ColumnType.SHORT: 16,
    ColumnType.YEAR: 16,
    ColumnType.INT24: 32,
    ColumnType.LONG: 32,
    ColumnType.LONGLONG: 64,
}
_FLOATS = {ColumnType.FLOAT: pa.float32(), ColumnType.DOUBLE: pa.float64()}
_MOMENTS = (ColumnType.DATETIME, ColumnType.TIMESTAMP)


def plain(values: pa.Array, column: Column) -> pa.Array:
    """In the one Arrow type that stands for the column's, and within what MySQL can hold."""
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    if column.type in _INTEGER_BITS:
        sign = "u" if column.flags & ColumnDefinition.UNSIGNED_FLAG else ""
        return values.cast(f"{sign}int{_INTEGER_BITS[column.type]}")
    if column.type in _FLOATS:
        values = values.cast(_FLOATS[column.type], safe=False)
        return pc.if_else(pc.is_finite(values), values, None)
    if column.type == ColumnType.DATE:
        return _within(values.cast(pa.date32()), date.min, date.max)
    if column.type in _MOMENTS:
        moments = _within(values.cast(pa.timestamp("us"), safe=False), datetime.min, datetime.max)
        return moments if column.decimals else moments.cast(pa.timestamp("s"), safe=False)
    return _microseconds(values) if column.type == ColumnType.TIME else values


def _within(values: pa.Array, least: date, most: date) -> pa.Array:
    values = pc.max_element_wise(values, pa.scalar(least, values.type), skip_nulls=False)
    return pc.min_element_wise(values, pa.scalar(most, values.type), skip_nulls=False)


def _microseconds(values: pa.Array) -> pa.Array:
    if pa.types.is_interval(values.type):
        spans = values.to_pylist()
        lengths = [s and (s.months * 30 + s.days) * _DAY + s.nanoseconds // 1_000 for s in spans]
        return pa.array(lengths, pa.int64())
    unit = pa.time64("us") if pa.types.is_time(values.type) else pa.duration("us")
    return values.cast(unit, safe=False).view(pa.int64())


def as_text(values: pa.Array, column: Column, codec: str) -> pa.Array:
    texts = _clock(values, column) if column.type == ColumnType.TIME else _texts(values)
    if codec != UTF8 and column.collation != BINARY and texts.type == _TEXT:
        encoded = [t if t is None else t.encode(codec, "replace") for t in texts.to_pylist()]
        return pa.array(encoded, BYTES)
    return texts.cast(BYTES)


def _texts(values: pa.Array) -> pa.Array:
    kind = values.type
    if pa.types.is_nested(kind):
        return pa.array([v if v is None else _json(v, kind) for v in values.to_pylist()], _TEXT)
    if pa.types.is_interval(kind) or isinstance(kind, pa.BaseExtensionType):
        return pa.array([v if v is None else _spelt(v) for v in values.to_pylist()], _TEXT)
    if "binary" in str(kind):
        return values
    texts = values.cast(_TEXT)
    if pa.types.is_decimal(kind) and kind.scale > 6 and _has_exponent(texts):
        return pa.array([v if v is None else f"{v:f}" for v in values.to_pylist()], _TEXT)
    return texts


def _has_exponent(texts: pa.Array) -> bool:
    return bool(pc.any(pc.match_substring(texts, "E")).as_py())


def _json(value: object, kind: pa.DataType) -> str:
    """Written by type, since a decimal must keep its digits and a map comes as pairs."""
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return "null"
    if pa.types.is_map(kind) and isinstance(value, list):
        return _object([(_spelt(key), _json(item, kind.item_type)) for key, item in value])
    if pa.types.is_struct(kind) and isinstance(value, dict):
        return _object([(field.name, _json(value[field.name], field.type)) for field in kind])
    if isinstance(value, list) and hasattr(kind, "value_type"):
        return f"[{', '.join(_json(item, kind.value_type) for item in value)}]"
    if isinstance(value, Decimal):
        return f"{value:f}"
    spelt = _spelt(value) if isinstance(value, pa.MonthDayNano) else value
    return json.dumps(spelt, ensure_ascii=False, default=_spelt)


def _object(members: list[tuple[str, str]]) -> str:
    return "{" + ", ".join(f"{json.dumps(k, ensure_ascii=False)}: {v}" for k, v in members) + "}"


def _spelt(value: object) -> str:
    if isinstance(value, pa.MonthDayNano):
        return f"P{value.months}M{value.days}DT{Decimal(value.nanoseconds) / 10**9:f}S"
    return value.hex() if isinstance(value, bytes) else str(value)


def _part(length: pa.Array, unit: int, of: int | None = None) -> pa.Array:
    if of is not None:
        length = pc.subtract(length, pc.multiply(pc.divide(length, of), of))
    return pc.divide(length, unit)


def _clock(values: pa.Array, column: Column) -> pa.Array:
    def digits(unit: int, of: int | None, width: int) -> pa.Array:
        return pc.ascii_lpad(_part(pc.abs(values), unit, of).cast(pa.string()), width, "0")

    parts = [pc.if_else(pc.less(values, 0), "-", ""), digits(_HOUR, None, 2)]
    parts += [":", digits(_MINUTE, _HOUR, 2), ":", digits(_SECOND, _MINUTE, 2)]
    parts += [".", digits(1, _SECOND, 6)] if column.decimals else []
    return pc.binary_join_element_wise(*parts, "").cast(_TEXT)


def as_fixed(values: pa.Array, column: Column) -> pa.Array | None:
    """The form in a prepared statement's result. None for the types that go as text there too."""
    if column.type in _INTEGER_BITS or column.type in _FLOATS:
        return packed(values)
    if column.type == ColumnType.DATE:
        return _record(*_day(values))
    if column.type in _MOMENTS:
        clock = [(part(values), 1) for part in (pc.hour, pc.minute, pc.second)]
        fraction = pc.add(pc.multiply(pc.millisecond(values), 1_000), pc.microsecond(values))
        return _record(*_day(values), *clock, (fraction, 4))
    if column.type == ColumnType.TIME:
        length = pc.abs(values)
        units = ((_HOUR, _DAY), (_MINUTE, _HOUR), (_SECOND, _MINUTE))
        clock = [(_part(length, unit, of), 1) for unit, of in units]
        days, fraction = _part(length, _DAY), _part(length, 1, _SECOND)
        return _record((pc.less(values, 0), 1), (days, 4), *clock, (fraction, 4))
    return None


def _day(values: pa.Array) -> list[tuple[pa.Array, int]]:
    return [(pc.year(values), 2), (pc.month(values), 1), (pc.day(values), 1)]


def _record(*fields: tuple[pa.Array, int]) -> pa.Array:
    """Its length, then each number in so many bytes."""
    size = bytes([sum(width for _, width in fields)])
    return joined(size, *(unsigned(numbers, width) for numbers, width in fields))


def unsigned(numbers: pa.Array, width: int) -> pa.Array:
    return packed(numbers.cast(f"uint{8 * width}", safe=False))


def packed(numbers: pa.Array) -> pa.Array:
    """Arrow and MySQL both put the lowest byte first."""
    return numbers.view(pa.binary(numbers.type.byte_width)).cast(BYTES)


def joined(*parts: pa.Array | bytes, nulls: str = "emit_null") -> pa.Array:
    given = [pa.scalar(part, BYTES) if isinstance(part, bytes) else part for part in (*parts, b"")]
    return pc.binary_join_element_wise(*given, null_handling=nulls)
