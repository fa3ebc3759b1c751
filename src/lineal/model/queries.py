"""Query history as the store keeps it: a row for each statement, and one for each shape."""

from enum import IntEnum, StrEnum
from hashlib import blake2b
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from lineal.model.names import DatasetKey, OriginId

QUERIES_SOURCE = "(queries)"
# Begins the name of a bookmark that all sources share, and is the source that it is kept under.
SHARED_BOOKMARK = "(shared)"


class Outcome(IntEnum):
    """Of two reports on one statement, the higher stands."""

    # A write whose transaction had not ended when the log did.
    OPEN = 0
    SUCCEEDED = 1
    ROLLED_BACK = 2
    FAILED = 3
    # It failed after its client had got some rows.
    INTERRUPTED = 4


class Basis(StrEnum):
    """How a system recorded its queries. Two ways can cover the same ones, so they never add up."""

    LOGGED = "logged"
    # Totals for each statement, with no times and no rollbacks.
    COUNTED = "counted"
    # What each query touched, without its text.
    AUDITED = "audited"


class Caller(NamedTuple):
    """`job` is the one that a query named in a comment, tag or label."""

    source: str
    user: str
    application: str = ""
    job: str = ""
    basis: Basis = Basis.LOGGED


class Access(Struct, frozen=True):
    """A table by the parts of its name, and some of its columns."""

    table: tuple[str, ...]
    columns: tuple[str, ...] = ()


class StatedEdge(Struct, frozen=True):
    source: tuple[str, ...]
    source_column: str
    target: tuple[str, ...]
    target_column: str


class Stated(Struct, frozen=True, omit_defaults=True):
    """What the system itself says that a query touched, under its catalog's spelling."""

    reads: tuple[Access, ...] = ()
    writes: tuple[Access, ...] = ()
    edges: tuple[StatedEdge, ...] = ()


class Verb(StrEnum):
    """What a statement does, as far as its first words tell."""

    SELECT = "select"
    INSERT = "insert"
    UPDATE = "update"
    DELETE = "delete"
    MERGE = "merge"
    TRUNCATE = "truncate"
    LOAD = "load"
    REFRESH = "refresh"
    CALL = "call"
    CREATE = "create"
    REPLACE = "replace"
    # CREATE IF NOT EXISTS, which may have done nothing.
    ENSURE = "ensure"
    ALTER = "alter"
    RENAME = "rename"
    SWAP = "swap"
    DROP = "drop"
    # It defines a procedure or function.
    DEFINE = "define"
    # It makes, fills or drops a temporary table.
    TEMPORARY = "temporary"
    OTHER = "other"


class Act(Struct, frozen=True, omit_defaults=True):
    """`targets` are key names; those of a rename are pairs of an old and a new one.

    `columns` are the old and new keys of those that it adds, with no old one, or renames.
    """

    verb: Verb = Verb.SELECT
    targets: tuple[str, ...] = ()
    columns: tuple[tuple[str, str], ...] = ()


class QueryShape(Struct, frozen=True, omit_defaults=True):
    """A statement without its literals, and all of its connection's state that bears on it.

    `schema` is a search path. `prelude` made the temporary tables that it uses.
    """

    text: str
    dialect: str
    namespace: str
    act: Act = Act()
    database: str = ""
    schema: str = ""
    prelude: tuple[str, ...] = ()
    truncated: bool = False
    # The log does not say which statements failed.
    unconfirmed: bool = False
    stated: Stated | None = None


# A row is a list of these, since a million records would cost more than all else in a scan.
# `at` is in microseconds, `second` and `mark` identify it, and `literal` is its own text.
ROW_FIELDS = "second mark at shape_id caller_id outcome calls duration row_count literal"
SECOND, MARK, AT, SHAPE, CALLER, OUTCOME, CALLS, DURATION, ROW_COUNT, LITERAL = range(10)
QueryRow = list[Any]


class QueryBatch(Struct):
    """It is stored together with the bookmarks that say how far reading has come."""

    shapes: dict[int, QueryShape] = {}
    callers: dict[int, Caller] = {}
    rows: list[QueryRow] = []
    bookmarks: dict[str, str] = {}

    def bookmarks_of(self, source: str) -> list[tuple[str, str, str]]:
        return [
            (SHARED_BOOKMARK if name.startswith(SHARED_BOOKMARK) else source, name, body)
            for name, body in self.bookmarks.items()
        ]


class Tally(NamedTuple):
    """One caller's statements of one shape. `took` is when the last that succeeded ran."""

    shape_id: int
    caller_id: int
    queries: int
    succeeded: int
    failed: int
    duration: int
    first: int
    last: int
    took: int


class TouchRole(StrEnum):
    READ = "read"
    WRITE = "write"
    JOIN = "join"


class Touch(NamedTuple):
    """A shape reads, writes or joins on a dataset or one of its columns."""

    dataset: DatasetKey
    column: str
    role: TouchRole
    # A join's condition, or the routine that a write happens in.
    detail: str = ""
    origin: OriginId | None = None


class Size(NamedTuple):
    """As a catalog last estimated it. It is no part of the graph's history."""

    dataset: DatasetKey
    rows: int | None = None
    bytes: int | None = None


class Membership(NamedTuple):
    """A pattern for the users of a team, or for the users and applications of a pipeline."""

    kind: str
    name: str
    member: str


def digest_number(value: object) -> int:
    """63 bits, the same in every process."""
    return int.from_bytes(blake2b(msgspec.json.encode(value), digest_size=8).digest()) >> 1


def shape_key(number: int) -> str:
    return f"{number:016x}"
