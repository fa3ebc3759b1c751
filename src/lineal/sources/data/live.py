"""Where a dataset's rows are, and what it takes to query them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from lineal.connections.databases import Row
from lineal.model.errors import LinealError
from lineal.model.names import DatasetKey
from lineal.model.profiles import ValueKind
from lineal.sources.databases.shared.quoting import literal, quoted, string

# The readers whose places take no SQL. Such a place has its reader's name as its dialect.
MONGODB, ICEBERG = "mongodb", "iceberg"

_WITH_BACKTICKS = ("mysql", "bigquery", "databricks")
_WITH_BACKSLASHES = (*_WITH_BACKTICKS, "snowflake", "redshift")
_KINDS = {
    ValueKind.OTHER: r".*(\[\d*\]| array)$|(array|struct|map|row|union)\b",
    ValueKind.TRUTH: r"bool",
    ValueKind.NUMBER: r"(u?(tiny|small|medium|big|huge)?int(eger|\d+)?|(big)?numeric|decimal|number"
    r"|(binary_)?(float|double)\d*|real|(small)?money|year)\b",
    ValueKind.TIME: r"(small)?date(?!.*range)|timestamp",
    ValueKind.TEXT: r"n?(var|bp)?char|(tiny|medium|long|ci)?text|(string|enum|set|name|uuid)\b",
}


@dataclass(slots=True)
class DataSource:
    """`location` is where it was last scanned, and `path` its place from the project's root."""

    name: str
    location: str = ""
    path: str = ""


@dataclass(slots=True)
class DataPlace:
    """A table of a scanned database, with its `dialect` and `parts`, or a scanned file, with none.

    `origin` is its key in its source. `fields` are the columns of a collection, which has no list.
    """

    name: str
    namespace: str
    key_name: str
    source: DataSource
    origin: str
    dialect: str = ""
    parts: list[str] = field(default_factory=list)
    fields: list[str] = field(default_factory=list)

    @property
    def key(self) -> DatasetKey:
        return DatasetKey(self.namespace, self.key_name)


class NoAccessError(LinealError):
    """The source cannot be reached from here, which says nothing of the dataset."""


class TimeLimitError(LinealError):
    @classmethod
    def after(cls, seconds: float) -> "TimeLimitError":
        hint = "Raise `timeout` under `profiles:` in lineal.yml, or exclude it there."
        return cls(f"Its query took longer than {seconds:g} s.", hint)


class LiveColumn(NamedTuple):
    """`key` is the graph's. `sql` is its quoted name, and `value` gives it as its `kind`.

    A `loose` one can hold anything, whatever its `type`: a column of SQLite, or of CSV or Excel,
    where `sql` is the text as written and the type is what the first rows look like. Its `value`
    is null where that is not of its kind. `doubt` says how its text could be read in two ways.
    """

    name: str
    key: str
    type: str
    kind: ValueKind
    sql: str
    value: str
    loose: bool = False
    doubt: str = ""


@dataclass(frozen=True, slots=True)
class LiveData:
    """`rows(sql)` runs one query, and gives each row by its lower-case names.

    It raises LinealError. `relation` is for such queries, and `shown` for one that a person runs.
    `is_stored` says that it is a plain table. `modified` is a file's time, in seconds.
    """

    dialect: str
    relation: str
    columns: list[LiveColumn]
    rows: Callable[[str], list[Row]]
    shown: str
    is_stored: bool = False
    modified: float | None = None

    def text(self, value: str) -> str:
        """As a literal."""
        return text_in(self.dialect, value)


def name_in(dialect: str, *parts: str) -> str:
    if dialect == "bigquery":
        return ".".join("`" + re.sub(r"([\\`])", r"\\\1", part) + "`" for part in parts)
    return quoted(*parts, mark="`" if dialect in _WITH_BACKTICKS else '"')


def text_in(dialect: str, value: str) -> str:
    if dialect == "mysql":
        # A doubled quote ends no literal, whatever the server's sql_mode says of backslashes.
        return string(value.replace("\\", "\\\\"))
    return literal(value) if dialect in _WITH_BACKSLASHES else string(value)


def kind_of_type(type_name: str) -> ValueKind:
    found = (kind for kind, sign in _KINDS.items() if re.match(sign, type_name, re.I | re.S))
    return next(found, ValueKind.OTHER)
