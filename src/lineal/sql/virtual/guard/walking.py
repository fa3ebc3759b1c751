"""Finds every table that a query names, and refuses whatever reaches anything else."""

import re
import string
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lineal.model.errors import LinealError
from lineal.sql.virtual.guard.parsing import ONE_SELECT, Node

Parts = tuple[str, ...]
GENERATORS = ("unnest", "range", "generate_series", "json_each", "json_tree")
# They read or change settings, the environment, the catalog or DuckDB's inner state, or take SQL.
_REFUSED_FUNCTIONS = re.compile(
    r"current_(setting|query|query_id|connection_id|transaction_id)|txid_current|get(env|variable)"
    r"|(next|curr|set)val|setseed|write_log|json_\w*serialize\w*|index_key|in_search_path|stats"
    r"|format_type|get_block_size|finalize|combine|(pg_get|duckdb|pragma|read|__internal)_.*"
)
_QUERIES = ("SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE")
_SOURCES = ("BASE_TABLE", "TABLE_FUNCTION", "JOIN", "PIVOT", "SUBQUERY", "EXPRESSION_LIST", "EMPTY")
_INNER_SOURCES = {"SELECT_NODE": ("from_table",), "JOIN": ("left", "right"), "PIVOT": ("source",)}
_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_NOWHERE = 2**31


def fold(name: str) -> str:
    """As DuckDB does, which tells É from é."""
    return name.translate(_LOWER)


@dataclass(slots=True)
class TableUse:
    """`beside` are the tables of its FROM clause, itself among them."""

    parts: Parts
    alias: str
    start: int | None
    beside: list["TableUse"] = field(repr=False, compare=False)


class ColumnUse(NamedTuple):
    """`scopes` are the tables of the FROM clauses around it, from the innermost."""

    parts: Parts
    start: int
    scopes: tuple[list[TableUse], ...]


class _Place(NamedTuple):
    ctes: frozenset[Parts] = frozenset()
    scopes: tuple[list[TableUse], ...] = ()
    is_source: bool = False


class Uses:
    """`columns` are those with more than a table's name in front."""

    def __init__(self, query: Node) -> None:
        self.tables: list[TableUse] = []
        self.columns: list[ColumnUse] = []
        self.parameters: list[tuple[int | None, str]] = []
        self.ctes: set[str] = set()
        pending: list[tuple[Any, _Place]] = [(query, _Place())]
        while pending:
            value, place = pending.pop()
            if isinstance(value, list):
                pending += [(each, place) for each in value]
            elif isinstance(value, dict):
                pending += self._visit(value, place)
        self.tables.sort(key=lambda use: use.start or 0)

    def _visit(self, node: Node, place: _Place) -> Iterator[tuple[Any, _Place]]:
        kind = node["type"] if isinstance(node.get("type"), str) else ""
        if place.is_source:
            self._source(kind, node, place)
            place = place._replace(is_source=False)
        elif kind.endswith("_NODE") and kind not in _QUERIES:
            raise LinealError("A query cannot change data.", ONE_SELECT)
        elif kind == "COLUMN_REF" and len(parts := tuple(node["column_names"])) > 2:
            if (start := _start(node)) is not None:
                self.columns.append(ColumnUse(parts, start, place.scopes))
        elif kind == "VALUE_PARAMETER":
            self.parameters.append((_start(node), node["identifier"]))
        elif _REFUSED_FUNCTIONS.fullmatch(name := fold(node.get("function_name", ""))):
            raise _refused(name)
        # A CTE sees only those before it.
        for cte in node.get("cte_map", {}).get("map", ()):
            yield cte["value"], place
            self.ctes.add(fold(cte["key"]))
            place = place._replace(ctes=place.ctes | {(fold(cte["key"]),)})
        if kind == "SELECT_NODE":
            place = place._replace(scopes=([], *place.scopes))
        for key, value in node.items():
            if key != "cte_map" and isinstance(value, dict | list):
                yield value, _within(kind, node, key, place)

    def _source(self, kind: str, node: Node, place: _Place) -> None:
        if kind not in _SOURCES or node.get("at_clause"):
            raise LinealError("Only a SELECT from datasets as they are now can be run.", ONE_SELECT)
        if kind == "TABLE_FUNCTION":
            name = ".".join(_name(node["function"], "catalog", "schema", "function_name"))
            if fold(name) not in GENERATORS:
                raise _refused(name)
        elif kind == "BASE_TABLE":
            parts = _name(node, "catalog_name", "schema_name", "table_name")
            if tuple(map(fold, parts)) not in place.ctes:
                use = TableUse(parts, node.get("alias", ""), _start(node), place.scopes[0])
                use.beside.append(use)
                self.tables.append(use)


def _within(kind: str, node: Node, key: str, place: _Place) -> _Place:
    if kind == "RECURSIVE_CTE_NODE" and key == "right":
        name = fold(node["cte_name"])
        return place._replace(ctes=place.ctes | {(name,), ("recurring", name)})
    return place._replace(is_source=True) if key in _INNER_SOURCES.get(kind, ()) else place


def _name(node: Node, *keys: str) -> Parts:
    path = node.get("qualified_name", {}).get("path")
    return tuple(path or [node[key] for key in keys if node.get(key)])


def _start(node: Node) -> int | None:
    start: int = node.get("query_location", _NOWHERE)
    return start if start < _NOWHERE else None


def _refused(function: str) -> LinealError:
    hint = "A query reads only scanned and virtual datasets, by their names."
    return LinealError(f"The function {function} is not allowed.", hint)
