"""Turns a query in MySQL's dialect into one of DuckDB's that gives the same result."""

from collections.abc import Callable, Mapping, Sequence
from contextvars import copy_context
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from sqlglot import exp
from sqlglot.generators.mysql import MySQLGenerator

from lineal.sql.limits import with_deep_stack
from lineal.sql.virtual.mysql import dates
from lineal.sql.virtual.mysql.functions import call
from lineal.sql.virtual.mysql.operators import RULES
from lineal.sql.virtual.mysql.parsing import Variables, parsed
from lineal.sql.virtual.mysql.selects import adapt, is_dual
from lineal.sql.virtual.mysql.values import (
    Kind,
    duckdb_sql,
    kind_of,
    kind_of_type,
    known_as,
    written,
)
from lineal.sql.virtual.mysql.words import NOT_SUPPORTED, StatementError, Words

CATALOG = "information_schema"
RESERVED_WORDS = sorted(word.upper() for word in MySQLGenerator.RESERVED_KEYWORDS)
_CLOCKS = {
    name: (kind, layout, name.startswith("utc"))
    for kind, layout, names in (
        (Kind.DATE, "DATE '%Y-%m-%d'", "curdate current_date utc_date"),
        (Kind.TIME, "TIME '%H:%M:%S'", "curtime current_time utc_time"),
        (
            Kind.DATETIME,
            "TIMESTAMP '%Y-%m-%d %H:%M:%S'",
            "now sysdate current_timestamp localtime localtimestamp utc_timestamp",
        ),
    )
    for name in names.split()
}
_BARE_CALLS = (
    *(exp.CurrentDate, exp.CurrentTime, exp.CurrentTimestamp, exp.CurrentUser),
    *(exp.Localtime, exp.Localtimestamp),
)


@dataclass(frozen=True, slots=True)
class Context:
    """What a query may ask of its connection. `facts` are functions such as version()."""

    variables: Variables
    facts: Mapping[str, str | int | None]
    columns: Callable[[str, str], Sequence[tuple[str, str]]]
    in_catalog: bool = False
    pipes_join: bool = False
    zone: str = "SYSTEM"
    limit: int | None = None


@dataclass(frozen=True, slots=True)
class Translation:
    """`constants` is the only row of a query that needs no engine."""

    sql: str
    names: tuple[str, ...]
    catalog_tables: frozenset[str]
    constants: tuple[str | int | None, ...] | None


def translate(words: Words, context: Context) -> Translation:
    try:
        return with_deep_stack(lambda: copy_context().run(_Translator(context).translate, words))
    except RecursionError:
        raise StatementError("The query is nested too deeply.") from None


def zone_named(name: str) -> tzinfo:
    minutes = dates.offset_minutes(name)
    return ZoneInfo(name) if minutes is None else timezone(timedelta(minutes=minutes))


class _Translator:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.now = datetime.now(UTC)
        self.kinds: dict[str, Kind] = {}
        self.catalog_tables: set[str] = set()

    def translate(self, words: Words) -> Translation:
        tree = parsed(words, self.context.variables, pipes_join=self.context.pipes_join)
        self._read_tables(tree)
        for select in reversed(list(tree.find_all(exp.Select))):
            adapt(select, is_catalog=bool(self.catalog_tables))
        names = _names(tree)
        self._rewrite(tree)
        limit = self.context.limit
        if limit is not None and isinstance(tree, exp.Query) and not tree.args.get("limit"):
            tree = tree.limit(limit, copy=False)
        constants = _constants(tree)
        return Translation(duckdb_sql(tree), names, frozenset(self.catalog_tables), constants)

    def _read_tables(self, tree: exp.Expr) -> None:
        own = {cte.alias.lower() for cte in tree.find_all(exp.CTE)}
        tables = [t for t in tree.find_all(exp.Table) if t.db or t.name.lower() not in own]
        tables = [table for table in tables if not is_dual(table)]
        in_catalog = [table for table in tables if self._database(table) == CATALOG]
        if in_catalog and len(in_catalog) < len(tables):
            message = f"A query cannot read both {CATALOG} and datasets. Ask for each alone."
            raise StatementError(message, NOT_SUPPORTED)
        for table in tables:
            table.set("hints", None)
            for name, duckdb_type in self.context.columns(self._database(table), table.name):
                self._learn(name, kind_of_type(duckdb_type))
        for table in in_catalog:
            self.catalog_tables.add(table.name.lower())
            table.set("db", None)

    def _database(self, table: exp.Table) -> str:
        return table.db.lower() or (CATALOG if self.context.in_catalog else "")

    def _learn(self, name: str, kind: Kind) -> None:
        """A name has a kind only while all columns and aliases of that name agree."""
        if self.kinds.setdefault(name.lower(), kind) != kind:
            self.kinds[name.lower()] = Kind.UNKNOWN

    def _rewrite(self, node: exp.Expr) -> None:
        """Goes from the leaves up, and through a query's sources before what reads them."""
        for child in sorted(node.iter_expressions(), key=_reading_order):
            self._rewrite(child)
        if (new := self._rewritten(node)) is not None and new is not node:
            node.replace(new)

    def _rewritten(self, node: exp.Expr) -> exp.Expr | None:
        if isinstance(node, exp.Anonymous):
            is_scalar = not isinstance(node.parent, exp.Table | exp.Dot)
            return self._call(node.name.lower(), list(node.expressions)) if is_scalar else None
        if isinstance(node, _BARE_CALLS):
            return self._call(node.sql_name().lower(), [])
        if isinstance(node, exp.Column):
            return self._column(node)
        if isinstance(node, exp.Select):
            # Only now, since GROUP BY must come out as the selected expressions did.
            for column in filter(lambda each: each.alias, node.expressions):
                self._learn(column.alias, kind_of(column))
        elif isinstance(node, exp.TableAlias):
            for column in node.columns:
                self._learn(column.name, Kind.UNKNOWN)
        elif self.catalog_tables:
            node = _ignoring_case(node)
        rule = RULES.get(type(node))
        return (rule(node) if rule else None) or node

    def _column(self, column: exp.Column) -> exp.Expr | None:
        name = column.name.lower()
        if name in _CLOCKS and name.startswith("utc") and name not in self.kinds:
            return self._call(name, [])
        if column.db.lower() in (CATALOG, "lineal", "lineal_graph"):
            column.set("db", None)
        return known_as(column, self.kinds.get(name, Kind.UNKNOWN))

    def _call(self, name: str, arguments: list[exp.Expr]) -> exp.Expr | None:
        utc, zone = exp.Literal.string("UTC"), exp.Literal.string(self.context.zone)
        if name in self.context.facts and not arguments:
            return exp.convert(self.context.facts[name])
        if name in _CLOCKS:
            return self._clock(name, precise=bool(arguments))
        if name == "unix_timestamp" and not arguments:
            return exp.convert(int(self.now.timestamp()))
        if name == "unix_timestamp":
            moment = dates.in_zone(arguments[0], zone, utc)
            return written("(epoch_us({0}) // 1000000)", moment, kind=Kind.INTEGER)
        if name == "from_unixtime" and arguments:
            moment = written("make_timestamp(CAST({0:wide} * 1000000 AS BIGINT))", arguments[0])
            moment = dates.in_zone(moment, utc, zone)
            return dates.formatted(moment, arguments[1]) if arguments[1:] else moment
        return call(name, arguments)

    def _clock(self, name: str, precise: bool) -> exp.Expr:
        kind, layout, in_utc = _CLOCKS[name]
        now = self.now if in_utc else self.now.astimezone(zone_named(self.context.zone))
        return written(
            now.strftime(layout.replace("%S", "%S.%f") if precise else layout), kind=kind
        )


def _reading_order(node: exp.Expr) -> int:
    return {"with_": 0, "from_": 1, "joins": 1}.get(node.arg_key or "", 2)


def _ignoring_case(node: exp.Expr) -> exp.Expr:
    """Drivers spell the catalog's words in any case."""
    if isinstance(node, exp.Like):
        return exp.ILike(**node.args) if not isinstance(node.parent, exp.Escape) else node
    if isinstance(node, exp.EQ | exp.NEQ | exp.In) and kind_of(node.this) == Kind.TEXT:
        node.set("this", written("({0} COLLATE NOCASE)", node.this, kind=Kind.TEXT))
    return node


def _names(tree: exp.Expr) -> tuple[str, ...]:
    """Nothing where only the engine knows them."""
    columns = tree.selects if isinstance(tree, exp.Query) else []
    names = tuple(column.alias for column in columns)
    return names if all(names) else ()


def _constants(tree: exp.Expr) -> tuple[str | int | None, ...] | None:
    clauses = {name for name, value in tree.args.items() if value} - {"expressions", "limit"}
    limit = tree.args.get("limit")
    has_row = not limit or (
        limit.expression and limit.expression.is_int and limit.expression.to_py()
    )
    if not isinstance(tree, exp.Select) or clauses or not has_row:
        return None
    values = [column.unalias() for column in tree.expressions]
    if all(isinstance(v, exp.Null) or v.is_string or _is_small_integer(v) for v in values):
        return tuple(value.to_py() for value in values) or None
    return None


def _is_small_integer(value: exp.Expr) -> bool:
    return isinstance(value, exp.Literal) and value.name.isdigit() and len(value.name) < 19
