"""What is known of an expression's type, and MySQL's silent conversions between types."""

import re
from contextvars import ContextVar
from enum import Enum, auto

from sqlglot import exp

from lineal.sql.virtual.mysql.words import NOT_SUPPORTED, StatementError

# Rules repeat their arguments, so a short query could otherwise fill the memory.
MAX_WRITTEN_CHARS = 64 * 2**20
_written_chars = ContextVar("written_chars", default=0)
_KIND = "kind"
_LEADING_NUMBER = r"^\s*[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_DIGITS_DATE = re.compile(r"(\d{4})(\d\d)(\d\d)(?:(\d\d)(\d\d)(\d\d))?")


class Kind(Enum):
    UNKNOWN = auto()
    TEXT = auto()
    BOOLEAN = auto()
    NARROW_INTEGER = auto()
    INTEGER = auto()
    QUOTIENT = auto()
    NUMBER = auto()
    DATE = auto()
    DATETIME = auto()
    TIME = auto()


INTEGERS = (Kind.NARROW_INTEGER, Kind.INTEGER)
NUMBERS = (*INTEGERS, Kind.QUOTIENT, Kind.NUMBER)
_AS_DIGITS = {Kind.DATE: "%Y%m%d", Kind.DATETIME: "%Y%m%d%H%M%S"}
_TYPES = {
    Kind.TEXT: "VARCHAR",
    Kind.BOOLEAN: "BOOLEAN",
    Kind.NARROW_INTEGER: "U?(TINYINT|SMALLINT|INTEGER)",
    Kind.INTEGER: "U?(BIGINT|HUGEINT)",
    Kind.NUMBER: r"FLOAT|DOUBLE|DECIMAL\([\d, ]+\)",
    Kind.DATE: "DATE",
    Kind.DATETIME: r"TIMESTAMP[\w ]*",
    Kind.TIME: "TIME",
}


def kind_of_type(duckdb_type: str) -> Kind:
    matching = (kind for kind, names in _TYPES.items() if re.fullmatch(names, duckdb_type))
    return next(matching, Kind.UNKNOWN)


def kind_of(node: exp.Expr) -> Kind:
    while isinstance(node, exp.Paren | exp.Neg | exp.Alias):
        node = node.this
    if isinstance(node, exp.Literal):
        return Kind.TEXT if node.is_string else Kind.NARROW_INTEGER if node.is_int else Kind.NUMBER
    if isinstance(node, exp.Any | exp.All):
        return Kind.UNKNOWN
    if isinstance(node, exp.Predicate | exp.Connector | exp.Not | exp.Boolean | exp.Escape):
        return Kind.BOOLEAN
    kind: Kind = node.meta.get(_KIND, Kind.UNKNOWN)
    return kind


def known_as(node: exp.Expr, kind: Kind) -> exp.Expr:
    node.meta[_KIND] = kind
    return node


def duckdb_sql(node: exp.Expr) -> str:
    return node.sql("duckdb", copy=False, comments=False, normalize_functions=False)


def written(template: str, *arguments: exp.Expr, kind: Kind = Kind.UNKNOWN) -> exp.Expr:
    """Finished DuckDB text. After a colon, a field may name one of `_Argument`'s conversions."""
    return known_as(exp.Var(this=template.format(*map(_Argument, arguments))), kind)


def spend(chars: int) -> None:
    """Counts for the current context, of which each translation has its own."""
    _written_chars.set(_written_chars.get() + chars)
    if _written_chars.get() > MAX_WRITTEN_CHARS:
        raise StatementError("The query nests too many functions to translate.", NOT_SUPPORTED)


def constant(node: exp.Expr, what: str) -> str:
    """The text of a literal. NULL stands for a parameter that has no value yet."""
    node = node.unnest()
    if not isinstance(node, exp.Literal | exp.Null):
        raise StatementError(f"{what} must be a constant here.", NOT_SUPPORTED)
    return node.name if isinstance(node, exp.Literal) else ""


def small_constant(node: exp.Expr, what: str) -> int:
    text = constant(node, what) or "0"
    if not re.fullmatch("[0-9]{1,2}", text):
        raise StatementError(f"{what} must be a whole number under 100.")
    return int(text)


class _Argument:
    def __init__(self, node: exp.Expr) -> None:
        self.node, self.kind = node, kind_of(node)
        sql = duckdb_sql(node)
        is_open = isinstance(node, exp.Binary | exp.Not | exp.Neg | exp.Predicate)
        self.sql = f"({sql})" if is_open else sql

    def __format__(self, conversion: str) -> str:
        text = str(getattr(self, conversion)()) if conversion else self.sql
        spend(len(text))
        return text

    def text(self) -> str:
        if self.kind == Kind.TEXT:
            return self.sql
        return f"CAST({self.number() if self.kind == Kind.BOOLEAN else self.sql} AS VARCHAR)"

    def number(self) -> str:
        if isinstance(self.node, exp.HexString):
            return str(int(self.node.name[-16:] or "0", 16))
        if self.kind == Kind.TEXT:
            return f"CAST({self._leading(_LEADING_NUMBER)} AS DOUBLE)"
        return f"CAST({self.sql} AS BIGINT)" if self.kind == Kind.BOOLEAN else self.sql

    def wide(self) -> str:
        """MySQL calculates in 64 bits, where DuckDB would overflow."""
        return f"CAST({self.sql} AS BIGINT)" if self.kind == Kind.NARROW_INTEGER else self.number()

    def whole(self) -> str:
        if self.kind in _AS_DIGITS:
            return f"CAST(strftime({self.sql}, '{_AS_DIGITS[self.kind]}') AS BIGINT)"
        if self.kind == Kind.TEXT:
            return "CAST({} AS BIGINT)".format(self._leading(r"^\s*[-+]?\d+"))
        rounded = f"round({self.sql})" if self.kind == Kind.QUOTIENT else self.sql
        return self.sql if self.node.is_int else f"CAST({rounded} AS BIGINT)"

    def date(self) -> str:
        return self.sql if self.kind == Kind.DATE else f"TRY_CAST({self._dated()} AS DATE)"

    def moment(self) -> str:
        return f"TRY_CAST({self._dated()} AS TIMESTAMP)"

    def time(self) -> str:
        if self.kind == Kind.TIME:
            return self.sql
        return f"coalesce(CAST({self.moment()} AS TIME), TRY_CAST({self.text()} AS TIME))"

    def _leading(self, pattern: str) -> str:
        return f"coalesce(nullif(regexp_extract({self.sql}, '{pattern}'), ''), {self._zero()})"

    def _zero(self) -> str:
        return f"CASE WHEN {self.sql} IS NOT NULL THEN '0' END"

    def _dated(self) -> str:
        """MySQL also takes 20240131 for a date."""
        if isinstance(self.node, exp.Literal) and (found := _DIGITS_DATE.fullmatch(self.node.name)):
            return "'{}-{}-{} {}:{}:{}'".format(*found.groups("00"))
        if self.kind in INTEGERS:
            return f"try_strptime({self.text()}, ['%Y%m%d', '%Y%m%d%H%M%S'])"
        return self.sql
