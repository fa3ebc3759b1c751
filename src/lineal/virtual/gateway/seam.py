"""What passes between the gateway's connections and its reading of MySQL's statements."""

from dataclasses import dataclass

import pyarrow as pa
from mysql_mimic.types import ColumnType

from lineal.model.errors import LinealError

DATABASE = "lineal"
GRAPH_DATABASE = "lineal_graph"
SERVER_VERSION = "8.0.36-Lineal"
MAX_PACKET_BYTES = 16 * 2**20


class SqlError(LinealError):
    """An error with MySQL's number and SQLSTATE. Chatter is left out of the record of queries."""

    def __init__(
        self, message: str, code: int = 1105, state: str = "HY000", *, chatter: bool = False
    ) -> None:
        super().__init__(message)
        self.code = code
        self.state = state
        self.chatter = chatter


@dataclass(frozen=True, slots=True)
class Table:
    """`columns` are names with DuckDB's types, and `comments` names with descriptions."""

    database: str
    name: str
    columns: tuple[tuple[str, str], ...]
    description: str = ""
    comments: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True, slots=True)
class Catalog:
    """The tables that one person may see."""

    tables: tuple[Table, ...]


@dataclass(frozen=True, slots=True)
class Column:
    """A result's column as MySQL describes it."""

    name: str
    type: ColumnType
    length: int
    decimals: int = 0
    flags: int = 0
    collation: int = 63


@dataclass(frozen=True, slots=True)
class Done:
    """A statement with no result."""


@dataclass(frozen=True, slots=True)
class Answer:
    """A result that reads no dataset, and so is not recorded."""

    rows: pa.Table


@dataclass(frozen=True, slots=True)
class Kill:
    connection_id: int
    only_query: bool


@dataclass(frozen=True, slots=True)
class Query:
    """A query in DuckDB's dialect. `names`, if given, replace those of the result's columns."""

    sql: str
    names: tuple[str | None, ...] = ()


@dataclass(frozen=True, slots=True)
class Prepared:
    parameters: int
    shape: Query | Answer | None
