"""Follows marks through a query, its CTEs and the views under it."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import sqlglot
from sqlglot import TokenType, exp
from sqlglot.errors import SqlglotError

from lineal.sql.virtual.provenance.marks import (
    HIDDEN,
    MARKS,
    Named,
    Purpose,
    Scope,
    UntraceableError,
    clauses,
    collected,
    joined,
    own_nodes,
    written,
)
from lineal.sql.virtual.provenance.obstacles import obstacle_in
from lineal.sql.virtual.provenance.selects import traced_select
from lineal.sql.virtual.provenance.sets import traced_set

_PLACE = f"{HIDDEN}place"


class Input(NamedTuple):
    """A table, or a view with its `sql`. `marks` gives a row's list, and may call it `alias`."""

    columns: Sequence[str]
    sql: str = ""
    marks: str = ""
    alias: str = "marked"


@dataclass(slots=True)
class Traced:
    """`sql` gives the query's columns, then the marks. `doubts` says why an input's are lacking."""

    sql: str
    doubts: dict[str, str] = field(default_factory=dict)


def traced(sql: str, inputs: Mapping[str, Input], purpose: Purpose) -> Traced:
    """Each view comes after its inputs."""
    tracer = _Tracer(inputs, purpose)
    scope: dict[str, Named] = {}
    ctes: list[str] = []
    try:
        for name, given in inputs.items():
            scope[name] = tracer.input(name, given, scope, ctes)
        body = tracer.query(tracer.parsed(sql), scope)
    except (SqlglotError, RecursionError):
        return untraced(sql, inputs, purpose)
    return Traced(_with(ctes, body), tracer.doubts)


def untraced(sql: str, inputs: Mapping[str, Input], purpose: Purpose) -> Traced:
    doubts = {
        name: "SQL that Lineal cannot rewrite" for name, given in inputs.items() if given.marks
    }
    return Traced(f"SELECT *, {purpose.no_marks} AS {MARKS} FROM ({sql}\n)", doubts)


def _with(ctes: Sequence[str], body: str) -> str:
    return f"WITH {', '.join(ctes)} SELECT * FROM ({body})" if ctes else body


class _Tracer:
    def __init__(self, inputs: Mapping[str, Input], purpose: Purpose) -> None:
        self.purpose = purpose
        self.doubts: dict[str, str] = {}
        self._numbers = itertools.count()
        self._columns = {name: {c.lower() for c in each.columns} for name, each in inputs.items()}
        self._every_column: set[str] = set()

    def fresh_name(self) -> str:
        return f"{HIDDEN}{next(self._numbers)}"

    def parsed(self, sql: str) -> exp.Expr:
        tree = sqlglot.parse_one(_numbered(sql), "duckdb")
        self._every_column |= {a.alias.lower() for a in tree.find_all(exp.Alias) if _is_new(a)}
        for alias in tree.find_all(exp.TableAlias):
            self._every_column |= {column.name.lower() for column in alias.columns}
        return tree

    def input(self, name: str, given: Input, scope: Scope, ctes: list[str]) -> Named:
        columns = [written(exp.to_identifier(each, quoted=True)) for each in given.columns]
        view = self._defined(self.parsed(given.sql), columns, scope, ctes) if given.sql else None
        self._every_column |= self._columns[name]
        if not given.marks:
            return view or Named("", frozenset())
        if not view or not view.traced:
            sql = f"SELECT *, {given.marks} AS {MARKS} FROM {name} AS {given.alias}"
            return Named(sql, frozenset([name]))
        marks = joined([MARKS, given.marks])
        sql = f"SELECT * REPLACE ({marks} AS {MARKS}) FROM ({view.traced}) AS {given.alias}"
        return Named(sql, view.draws_on | {name}, view.doubts)

    def _defined(self, query: exp.Expr, columns: list[str], scope: Scope, ctes: list[str]) -> Named:
        """Its doubts count only once it is read."""
        if not (draws_on := self.draws_on(query, scope)):
            return Named("", draws_on)
        name, before, self.doubts = self.fresh_name(), self.doubts, {}
        names = f"({', '.join(columns)})" if columns else ""
        ctes.append(f"{name}{names} AS ({self.query(query, scope)})")
        own, self.doubts = self.doubts, before
        return Named(f"SELECT * FROM {name}", draws_on, own)

    def named(self, table: exp.Table, scope: Scope) -> Named | None:
        return None if table.db else scope.get(table.name.lower())

    def draws_on(self, node: exp.Expr, scope: Scope) -> frozenset[str]:
        found = filter(None, (self.named(table, scope) for table in node.find_all(exp.Table)))
        return frozenset(name for each in found for name in each.draws_on)

    def doubt(self, doubts: Mapping[str, str]) -> None:
        self.doubts = {**doubts, **self.doubts}

    def is_closed(self, query: exp.Expr) -> bool:
        """Whether it plainly names no column from outside. It only decides the lists' sizes."""
        tables = list(query.find_all(exp.Table))
        aliases = {table.alias_or_name.lower() for table in tables}
        columns = {name for table in tables for name in self._columns.get(table.name, ())}
        is_flat = len(list(query.find_all(exp.Select))) == 1
        return is_flat and all(
            column.table.lower() in aliases if column.table else column.name.lower() in columns
            for column in query.find_all(exp.Column)
        )

    def query(self, node: exp.Expr, scope: Scope) -> str:
        draws_on = self.draws_on(node, scope)
        if draws_on:
            try:
                return self._traced(node.copy(), scope)
            except UntraceableError as error:
                self.doubt(dict.fromkeys(draws_on, str(error)))
        return f"SELECT *, {self.purpose.no_marks} AS {MARKS} FROM ({written(node)})"

    def _traced(self, node: exp.Expr, scope: Scope) -> str:
        if obstacle := obstacle_in(node, self._every_column):
            raise UntraceableError(obstacle)
        for clause in filter(None, map(node.args.get, ("limit", "offset"))):
            if self.draws_on(clause, scope):
                raise UntraceableError("a subquery in LIMIT or OFFSET")
        ctes, scope = self._ctes(node, scope)
        if self.purpose is not Purpose.KEYS and node.args.get("offset"):
            return _with(ctes, self._after_offset(node, scope))
        return _with(ctes, self._body(node, scope))

    def _ctes(self, node: exp.Expr, outer: Scope) -> tuple[list[str], Scope]:
        """Each also stays under its own name and without marks, for what is not rewritten."""
        ctes: list[str] = []
        scope = dict(outer)
        for cte in node.args["with_"].expressions if node.args.get("with_") else ():
            alias = cte.args["alias"]
            named = self._defined(cte.this, [*map(written, alias.columns)], scope, ctes)
            plain = f"{written(alias.this)} AS (SELECT * EXCLUDE ({MARKS}) FROM ({named.traced}))"
            ctes.append(plain if named.traced else written(cte))
            scope[cte.alias.lower()] = named
        node.set("with_", None)
        return ctes, scope

    def _body(self, node: exp.Expr, scope: Scope) -> str:
        if isinstance(node, exp.Select):
            return traced_select(self, node, scope)
        if isinstance(node, exp.SetOperation):
            return traced_set(self, node, scope)
        if isinstance(node, exp.Subquery) and not any(map(_is_join, own_nodes(node))):
            ending = clauses(node, "order", "limit", "offset")
            return f"SELECT * FROM ({self.query(node.this, scope)}) {ending}"
        raise UntraceableError(f"{node.key.upper()} as a query")

    def _after_offset(self, node: exp.Expr, scope: Scope) -> str:
        """A row is there only because of those that were skipped, though nobody sees these."""
        offset = f"({written(node.args['offset'].pop().expression)})"
        if limit := node.args.get("limit"):
            count = written(limit.expression or limit.args.get("count") or exp.Literal.number(1))
            node.set("limit", exp.Limit(expression=exp.var(f"({count}) + {offset}")))
        placed = f"SELECT *, row_number() OVER () AS {_PLACE} FROM ({self._body(node, scope)})"
        name = self.fresh_name()
        marks = joined([MARKS, f"(SELECT {collected()} FROM {name} WHERE {_PLACE} <= {offset})"])
        items = f"* EXCLUDE ({MARKS}, {_PLACE}), {marks} AS {MARKS}"
        rest = f"SELECT {items} FROM {name} WHERE {_PLACE} > {offset} ORDER BY {_PLACE}"
        return f"WITH {name} AS MATERIALIZED ({placed}) {rest}"


def _is_new(alias: exp.Alias) -> bool:
    """`to_json(t) AS t` does not show that there is a column t."""
    return all(each.name.lower() != alias.alias.lower() for each in alias.find_all(exp.Column))


def _is_join(node: exp.Expr) -> bool:
    return isinstance(node, exp.Join)


def _numbered(sql: str) -> str:
    """A `?` would take another parameter's value once it is copied or moved."""
    tokens = sqlglot.tokenize(sql, "duckdb") if "?" in sql else []
    places = [token.start for token in tokens if token.token_type is TokenType.PLACEHOLDER]
    for number, at in reversed(list(enumerate(places, 1))):
        own = "" if sql[at + 1 : at + 2].isdecimal() else f"{number} "
        sql = f"{sql[:at]} ${own}{sql[at + 1 :]}"
    return sql
