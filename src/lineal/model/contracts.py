"""What a dataset promises, whichever format its contract is written in."""

import operator
import re
import unicodedata
from collections.abc import Callable
from enum import StrEnum

from msgspec import Struct

from lineal.model.datasets import Dataset


class Kind(StrEnum):
    UNKNOWN = ""
    INTEGER = "integer"
    NUMBER = "number"
    STRING = "string"
    BOOLEAN = "boolean"
    DATE = "date"
    TIMESTAMP = "timestamp"
    TIME = "time"
    ARRAY = "array"
    OBJECT = "object"
    BINARY = "binary"


NUMBERS, MOMENTS = (Kind.INTEGER, Kind.NUMBER), (Kind.DATE, Kind.TIMESTAMP)
BOUNDS = {"min": ">=", "max": "<=", "exclusive_min": ">", "exclusive_max": "<"}
COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    **{"=": operator.eq, "<>": operator.ne, ">": operator.gt},
    **{">=": operator.ge, "<": operator.lt, "<=": operator.le},
}
_WORDS = {"=": "exactly", "<>": "other than", ">": "more than", "<": "less than"}
_WORDS |= {">=": "at least", "<=": "at most"}
_SIZE = r"( ?\([\w ,]*\))?"
_TYPES = {
    Kind.ARRAY: r"(array|list)\b.*|.*\[\d*\]",
    Kind.OBJECT: r"(struct|map|row|record|object)\b.*|jsonb?|variant|super|dict",
    Kind.INTEGER: rf"(u?(tiny|small|medium|big|huge|byte)?int(eger|\d+)?{_SIZE}|long|short|byte"
    r"|(small|big)?serial|(numeric|decimal|number) ?\(\d+(, ?0)?\))( unsigned)?",
    Kind.NUMBER: rf"((big)?(numeric|decimal)|number|real|double( precision)?|float\d*){_SIZE}"
    r"( unsigned)?|(small)?money|binary_(float|double)",
    Kind.STRING: rf"(n?(var)?char2?|bpchar|character( varying)?|string){_SIZE}|str|uuid|n?clob"
    r"|(n|ci|tiny|medium|long)?text|uniqueidentifier|enum ?\(.*|utf8|large_string",
    Kind.BOOLEAN: r"bool(ean)?|bit",
    Kind.DATE: r"date(32|64)?",
    Kind.TIMESTAMP: rf"((small)?datetime(2|64|offset)?|timestamp(_?[nl]?tz|_[mun]?s)?){_SIZE}"
    r"( with(out| local)? time zone)?",
    Kind.TIME: rf"time(tz)?{_SIZE}( with(out)? time zone)?",
    Kind.BINARY: rf"(var)?binary{_SIZE}|bytea|bytes|(tiny|medium|long)?blob",
}


def kind_of_type(written: str) -> Kind:
    plain = " ".join(written.lower().split())
    return next((k for k, each in _TYPES.items() if re.fullmatch(each, plain)), Kind.UNKNOWN)


def fits(promised: Kind, declared: str) -> bool | None:
    """Whether a column of the declared type keeps the promise. None where that is not known."""
    kind, plain = kind_of_type(declared), declared.lower()
    if not kind:
        return None
    others = {
        Kind.NUMBER: kind is Kind.INTEGER,
        Kind.BOOLEAN: plain == "tinyint(1)",
        Kind.ARRAY: plain in ("json", "jsonb", "variant", "super"),
    }
    return kind is promised or others.get(promised, False)


class Limit(Struct, frozen=True):
    """A figure must meet all the comparisons or, if it is to stay `outside`, not all."""

    comparisons: tuple[tuple[str, float], ...] = (("=", 0),)
    outside: bool = False
    percent: bool = False

    def allows(self, count: float, rows: int) -> bool:
        figure = 100 * count / max(rows, 1) if self.percent else count
        return all(COMPARISONS[sign](figure, n) for sign, n in self.comparisons) != self.outside

    def __str__(self) -> str:
        unit = "%" if self.percent else ""
        words = " and ".join(f"{_WORDS[sign]} {n:,.15g}{unit}" for sign, n in self.comparisons)
        return f"anything but {words}" if self.outside else words


class Rule(Struct, frozen=True, omit_defaults=True):
    """`limit` is on the rows that break it, or for `row_count` on all. One that `warns` passes.

    `values` are text, and mean what they would in the column. `freshness` has seconds.
    One that has a `skip` cannot be evaluated, for that reason.
    """

    name: str
    columns: tuple[str, ...] = ()
    values: tuple[str | None, ...] = ()
    limit: Limit = Limit()
    warns: bool = False
    skip: str = ""
    line: int = 0

    @property
    def value(self) -> str:
        return self.values[0] or ""

    @property
    def column(self) -> str | None:
        return ", ".join(self.columns) or None


class Promised(Struct, frozen=True, omit_defaults=True):
    """A column. `date_order` is `dmy` or `mdy`, where the contract gives its format."""

    name: str
    kind: Kind = Kind.UNKNOWN
    date_order: str = ""
    line: int = 0


class Contract(Struct, frozen=True, omit_defaults=True):
    """A `closed` one allows no other columns. `alias` is another name for its dataset."""

    name: str
    dataset: str
    columns: tuple[Promised, ...] = ()
    rules: tuple[Rule, ...] = ()
    closed: bool = False
    alias: str = ""
    file: str = ""
    line: int = 0

    def column(self, name: str) -> Promised | None:
        return next((each for each in self.columns if folded(each.name) == folded(name)), None)


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split())).casefold()


def enforced_by_dbt(dataset: Dataset) -> Contract | None:
    """A scan keeps the names and types of a model's enforced contract."""
    listed = dataset.attributes.get("contract")
    if not (isinstance(listed, list) and "dbt_id" in dataset.attributes):
        return None
    columns = tuple(Promised(name, kind_of_type(written)) for name, written in listed)
    name = f"dbt contract of {dataset.name.rpartition('.')[2]}"
    return Contract(name, dataset.name, columns, file=dataset.file)
