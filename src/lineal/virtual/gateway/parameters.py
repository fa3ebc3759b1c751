"""The values that a client binds to a prepared statement."""

import struct
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from decimal import Decimal, InvalidOperation

from mysql_mimic.types import ColumnType, read_str_len, read_uint_1

from lineal.virtual.gateway.charsets import decoded
from lineal.virtual.gateway.seam import MAX_PACKET_BYTES, SqlError
from lineal.virtual.gateway.wire import Payload, malformed

_UNSIGNED = 0x80
_INTEGERS: dict[int, int] = {
    ColumnType.TINY: 1,
    ColumnType.SHORT: 2,
    ColumnType.YEAR: 2,
    ColumnType.INT24: 4,
    ColumnType.LONG: 4,
    ColumnType.LONGLONG: 8,
}
_FLOATS: dict[int, str] = {ColumnType.FLOAT: "<f", ColumnType.DOUBLE: "<d"}
_BLOBS = (ColumnType.TINY_BLOB, ColumnType.MEDIUM_BLOB, ColumnType.LONG_BLOB, ColumnType.BLOB)
_MOMENT, _SPAN = struct.Struct("<HBBBBBI"), struct.Struct("<BIBBBI")


@dataclass(slots=True)
class Bindings:
    """A client sends the types once, and a long value in parts before the execution."""

    count: int
    types: bytes = b""
    long_values: dict[int, bytearray] = field(default_factory=dict)
    is_too_long: bool = False

    @property
    def size(self) -> int:
        return sum(map(len, self.long_values.values()))

    def add_part(self, place: int, part: bytes, room: int) -> None:
        """It has no reply, so a refusal waits for the execution."""
        self.is_too_long |= len(part) > room
        if place < self.count and not self.is_too_long:
            self.long_values.setdefault(place, bytearray()).extend(part)

    def reset(self) -> None:
        self.long_values, self.is_too_long = {}, False

    def read(self, payload: Payload, charset: str) -> list[object]:
        try:
            if self.is_too_long:
                message = f"Long parameters may have at most {MAX_PACKET_BYTES:,} bytes together."
                raise SqlError(message, 1153, "HY000")
            return self._read(payload, charset) if self.count else []
        except (ValueError, InvalidOperation, OverflowError):
            raise SqlError("A parameter is not a valid value of its type.", 1210) from None
        finally:
            self.reset()

    def _read(self, payload: Payload, charset: str) -> list[object]:
        nulls = int.from_bytes(payload.read((self.count + 7) // 8), "little")
        if read_uint_1(payload):
            self.types = payload.read(2 * self.count)
        if not self.types:
            raise malformed()
        values: list[object] = []
        for place, (kind, flags) in enumerate(struct.iter_unpack("BB", self.types)):
            if place in self.long_values:
                values.append(_sized(bytes(self.long_values[place]), kind, charset))
            elif nulls >> place & 1 or kind == ColumnType.NULL:
                values.append(None)
            else:
                values.append(_value(payload, kind, not flags & _UNSIGNED, charset))
        return values


def _value(payload: Payload, kind: int, is_signed: bool, charset: str) -> object:
    if kind in _INTEGERS:
        return int.from_bytes(payload.read(_INTEGERS[kind]), "little", signed=is_signed)
    if kind in _FLOATS:
        return struct.unpack(_FLOATS[kind], payload.read(struct.calcsize(_FLOATS[kind])))[0]
    return _sized(read_str_len(payload), kind, charset)


def _sized(data: bytes, kind: int, charset: str) -> object:
    if kind in (ColumnType.DATE, ColumnType.DATETIME, ColumnType.TIMESTAMP):
        moment = datetime(*_MOMENT.unpack_from(data.ljust(_MOMENT.size, b"\0")))
        return date(moment.year, moment.month, moment.day) if kind == ColumnType.DATE else moment
    if kind == ColumnType.TIME:
        return _time(*_SPAN.unpack_from(data.ljust(_SPAN.size, b"\0")))
    if kind in (ColumnType.DECIMAL, ColumnType.NEWDECIMAL):
        return Decimal(data.decode())
    if kind in _BLOBS:
        return data
    try:
        return decoded(data, charset)
    except SqlError:
        # Several drivers send bytes under the type of text.
        return data


def _time(is_negative: int, days: int, hours: int, minutes: int, seconds: int, rest: int) -> object:
    """MySQL has one type for a time of day and a length of time."""
    length = timedelta(days, seconds, rest, minutes=minutes, hours=hours)
    if is_negative or length.days:
        return -length if is_negative else length
    return (datetime.min + length).time()
