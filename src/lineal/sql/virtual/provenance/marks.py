"""The hidden column that lists a row's marks, and the SQL that works on such lists."""

from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple, Protocol

from sqlglot import exp

HIDDEN = "__lineal_"
MARKS = f"{HIDDEN}marks"
MOST_CARRIED = 1_000


class Purpose(Enum):
    """Each keeps lists small in its own way."""

    # Numbers of rows, wanted for a few results. A window's are gathered only for those.
    BACKWARDS = auto()
    # As above, for a query that DuckDB does not take in that form.
    BACKWARDS_PLAINLY = auto()
    # One mark, on the chosen source rows alone.
    FORWARDS = auto()
    # `relation:key`, wanted for every result. What many rows share shrinks to `relation`.
    KEYS = auto()

    @property
    def no_marks(self) -> str:
        return f"NULL::{'VARCHAR' if self is Purpose.KEYS else 'BIGINT'}[]"

    def of_group(self, marks: str) -> str:
        """Keys may repeat, since `list_distinct` is slow on a long list."""
        return f"flatten(list(DISTINCT {marks}))" if self is Purpose.KEYS else collected(marks)

    def shared(self, marks: str) -> str:
        """For a list that a join or a subquery may copy to any number of rows."""
        relations = f"list_distinct([split_part(mark, ':', 1) FOR mark IN {marks}])"
        shrunk = f"CASE WHEN len({marks}) > {MOST_CARRIED} THEN {relations} ELSE {marks} END"
        return shrunk if self is Purpose.KEYS else marks


class Named(NamedTuple):
    """A table, view or CTE. `traced` is a query of its rows with their marks, if they have any."""

    traced: str
    draws_on: frozenset[str]
    doubts: Mapping[str, str] = {}


Scope = Mapping[str, Named]


class UntraceableError(Exception):
    """Its text names the construct, as in "it uses a sample"."""


class Tracing(Protocol):
    purpose: Purpose

    def query(self, node: exp.Expr, scope: Scope) -> str: ...
    def named(self, table: exp.Table, scope: Scope) -> Named | None: ...
    def draws_on(self, node: exp.Expr, scope: Scope) -> frozenset[str]: ...
    def doubt(self, doubts: Mapping[str, str]) -> None: ...
    def is_closed(self, query: exp.Expr) -> bool: ...
    def fresh_name(self) -> str: ...


def written(node: exp.Expr) -> str:
    return node.sql("duckdb", comments=False, normalize_functions=False)


def verbatim(sql: str) -> exp.Expr:
    return exp.Var(this=sql)


def joined(lists: Sequence[str]) -> str:
    """A null list counts as an empty one."""
    return lists[0] if len(lists) == 1 else f"list_concat({', '.join(lists)})"


def collected(marks: str = MARKS, clause: str = "") -> str:
    """An aggregate. `clause` is its FILTER or OVER."""
    return f"list_distinct(flatten(list({marks}) {clause}))"


def clauses(node: exp.Expr, *names: str) -> str:
    return " ".join(written(node.args[name]) for name in names if node.args.get(name))


def own_nodes(node: exp.Expr) -> Iterator[exp.Expr]:
    """All that is in it, down to the queries in it, but not what is in those."""
    return node.walk(prune=lambda each: each is not node and is_query(each))


def is_query(node: exp.Expr) -> bool:
    return isinstance(node, exp.Select | exp.SetOperation)
