"""The MySQL type of each of DuckDB's, for a result's columns and for the catalog."""

import re
from dataclasses import dataclass

import pyarrow as pa
from mysql_mimic.types import ColumnDefinition as Flag
from mysql_mimic.types import ColumnType

from lineal.virtual.gateway.seam import Column

_TEXT_COLLATION, _BINARY_COLLATION = 45, 63
# MySQL's widest varchar. BI tools will not group or join on its text types. Nothing is cut.
_TEXT_CHARS, _BYTES_PER_CHAR = 16_383, 4
_LONGEST = 2**32 - 1
_ANY_DECIMALS = 31
_NUMBER = Flag.BINARY_FLAG | Flag.NUM_FLAG


@dataclass(frozen=True, slots=True)
class MysqlType:
    """`length` is in bytes, as the protocol gives it."""

    declared: str
    code: ColumnType
    length: int
    flags: int = Flag.BINARY_FLAG
    decimals: int = 0
    precision: int | None = None
    is_text: bool = False

    @property
    def name(self) -> str:
        return re.split("[ (]", self.declared)[0]

    def column(self, name: str) -> Column:
        collation = _TEXT_COLLATION if self.is_text else _BINARY_COLLATION
        return Column(name, self.code, self.length, self.decimals, int(self.flags), collation)

    def catalog_columns(self) -> dict[str, object]:
        is_sized = self.name in ("varchar", "longblob")
        characters = _TEXT_CHARS if self.is_text else self.length
        is_exact = self.precision is not None and self.decimals != _ANY_DECIMALS
        return {
            "DATA_TYPE": self.name,
            "COLUMN_TYPE": self.declared,
            "CHARACTER_MAXIMUM_LENGTH": characters if is_sized else None,
            "CHARACTER_OCTET_LENGTH": self.length if is_sized else None,
            "NUMERIC_PRECISION": self.precision,
            "NUMERIC_SCALE": self.decimals if is_exact else None,
            "DATETIME_PRECISION": self.decimals if self.name in ("datetime", "time") else None,
        }


def _integer(name: str, code: ColumnType, digits: int, *, signed: bool = True) -> MysqlType:
    flags = _NUMBER if signed else _NUMBER | Flag.UNSIGNED_FLAG
    declared = name if signed else f"{name} unsigned"
    return MysqlType(declared, code, digits + signed, flags, precision=digits)


def _decimal(digits: int, scale: int) -> MysqlType:
    declared, length = f"decimal({digits},{scale})", digits + 1 + bool(scale)
    return MysqlType(declared, ColumnType.NEWDECIMAL, length, _NUMBER, scale, digits)


_TEXT = MysqlType(
    f"varchar({_TEXT_CHARS})", ColumnType.VAR_STRING, _TEXT_CHARS * _BYTES_PER_CHAR, 0, is_text=True
)
# Patterns for DuckDB's names, then Arrow's. The first that fits counts.
# JSON travels as long text, because MariaDB's ODBC driver does not know MySQL's code for it.
_TYPES = {
    r"[A-Z].*\]|JSON|(STRUCT|MAP|UNION)\(.*|\w*(list|struct|map|union)\w*<.*": MysqlType(
        "json", ColumnType.BLOB, _LONGEST, Flag.BLOB_FLAG, is_text=True
    ),
    "BOOLEAN|bool": MysqlType("tinyint(1)", ColumnType.TINY, 1, _NUMBER, precision=3),
    "TINYINT|int8": _integer("tinyint", ColumnType.TINY, 3),
    "SMALLINT|int16": _integer("smallint", ColumnType.SHORT, 5),
    "INTEGER|int32": _integer("int", ColumnType.LONG, 10),
    "BIGINT|int64": _integer("bigint", ColumnType.LONGLONG, 19),
    "UTINYINT|uint8": _integer("tinyint", ColumnType.TINY, 3, signed=False),
    "USMALLINT|uint16": _integer("smallint", ColumnType.SHORT, 5, signed=False),
    "UINTEGER|uint32": _integer("int", ColumnType.LONG, 10, signed=False),
    "UBIGINT|uint64": _integer("bigint", ColumnType.LONGLONG, 20, signed=False),
    "U?HUGEINT": _decimal(38, 0),
    "FLOAT|float": MysqlType("float", ColumnType.FLOAT, 12, _NUMBER, _ANY_DECIMALS, 12),
    "DOUBLE|double": MysqlType("double", ColumnType.DOUBLE, 22, _NUMBER, _ANY_DECIMALS, 22),
    "DATE|date.*": MysqlType("date", ColumnType.DATE, 10),
    "TIMESTAMP.*|timestamp.*": MysqlType("datetime(6)", ColumnType.DATETIME, 26, decimals=6),
    "TIME.*|INTERVAL|time.*|duration.*|.*_interval": MysqlType(
        "time(6)", ColumnType.TIME, 17, decimals=6
    ),
    r"BLOB|BIT|BIGNUM|GEOMETRY.*|\w*binary.*|extension<arrow.opaque.*": MysqlType(
        "longblob", ColumnType.BLOB, _LONGEST, Flag.BINARY_FLAG | Flag.BLOB_FLAG
    ),
}


def mysql_type(name: str) -> MysqlType:
    """Takes a type's name in DuckDB or in Arrow."""
    if found := re.fullmatch(r"(?:DECIMAL|decimal\d+)\((\d+), ?(\d+)\)", name):
        return _decimal(int(found[1]), int(found[2]))
    fitting = (kind for names, kind in _TYPES.items() if re.fullmatch(names, name, re.DOTALL))
    return next(fitting, _TEXT)


def column_of(field: pa.Field) -> Column:
    return mysql_type(str(field.type)).column(field.name)
