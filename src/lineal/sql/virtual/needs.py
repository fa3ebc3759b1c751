"""Asks DuckDB's optimiser which columns and rows of each relation a query can depend on."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from lineal.model.needs import Filter, Need
from lineal.sql.virtual.needs_filters import Json, filters_in

if TYPE_CHECKING:
    import pyarrow

Schemas = Mapping[str, "pyarrow.Schema"]
_SETTINGS: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "enable_external_access": False,
    "threads": 1,
}
# These would conclude something from the tables being empty, or plan what only a table can do.
_NEVER = "statistics_propagation,late_materialization,sampling_pushdown"
# These drop `n = 2.5` for a whole `n`, and with it a column whose type may be only a guess.
_SIMPLIFYING = "expression_rewriter,filter_pushdown"
# The optimiser would fold these into the time of planning, which is not that of running.
CLOCKS = {
    **dict.fromkeys(("now()", "get_current_timestamp()", "transaction_timestamp()"), "TIMESTAMPTZ"),
    **dict.fromkeys(("today()", '"current_date"()'), "DATE"),
    "ago(span)": "TIMESTAMPTZ",
    "current_localtimestamp()": "TIMESTAMP",
    "current_localtime()": "TIME",
    "get_current_time()": "TIMETZ",
}
_CLOCK = r"now|today|ago|(get_)?current_\w+|localtime\w*|transaction_timestamp"
_NAMES_CLOCK = re.compile(rf"\b({_CLOCK})\b", re.IGNORECASE)
# Calls that may give something else where the query runs, and that no macro can stand in for.
_UNFORESEEABLE = re.compile(
    rf'(\."?({_CLOCK})|\b(age|getvariable|in_search_path|txid_current|stats|'
    r'current_(?!date|time|local)\w+))"?\s*\(|\bcurrent_(catalog|schema)\b',
    re.IGNORECASE,
)


def optimized(
    sql: str, views: Mapping[str, str], schemas: Schemas, parameters: Sequence[object] = ()
) -> str:
    """Its plans over empty tables as JSON, or nothing. Constants are computed, however costly.

    `views` are in the order in which they depend on each other.
    """
    import duckdb

    whole = "\n".join([sql, *views.values()])
    if _UNFORESEEABLE.search(whole):
        return ""
    try:
        with duckdb.connect(config=_SETTINGS) as connection:
            connection.execute("SET TimeZone = 'UTC'").fetchall()
            for call, kind in CLOCKS.items() if _NAMES_CLOCK.search(whole) else ():
                connection.execute(f"CREATE MACRO {call} AS random()::TEXT::{kind}").fetchall()
            for name, schema in schemas.items():
                connection.from_arrow(schema.empty_table()).create(name)
            for name, definition in views.items():
                connection.sql(definition).create_view(name)
            sql = _with_values(connection, sql, parameters) if parameters else sql
            plans = (_plan(connection, sql, off) for off in (_NEVER, f"{_NEVER},{_SIMPLIFYING}"))
            return f"[{','.join(plans)}]"
    except duckdb.Error:
        return ""


def _plan(connection: Any, sql: str, disabled: str) -> str:
    connection.execute(f"SET disabled_optimizers = '{disabled}'").fetchall()
    asked = connection.execute("SELECT json_serialize_plan(?, optimize := true)", [sql])
    return str(asked.fetchall()[0][0])


def _with_values(connection: Any, sql: str, parameters: Sequence[object]) -> str:
    """A variable keeps a parameter's type. Text is a literal, which like a parameter has none."""
    from sqlglot import TokenType, exp, tokenize

    marks = [t.start for t in tokenize(sql, "duckdb") if t.token_type == TokenType.PLACEHOLDER]
    if len(marks) != len(parameters):
        return sql
    for at, value in reversed(list(zip(marks, parameters, strict=True))):
        connection.execute(f"SET VARIABLE p{at} = ?", [value]).fetchall()
        is_text = isinstance(value, str)
        given = exp.Literal.string(value).sql("duckdb") if is_text else f"getvariable('p{at}')"
        sql = f"{sql[:at]} ({given}) {sql[at + 1 :]}"
    return sql


def needs_in(plan: str, schemas: Schemas) -> dict[str, Need]:
    """Without a plan, everything is needed."""
    try:
        scans, as_written = (list(_scans(each["plans"])) for each in json.loads(plan))
    except (ValueError, KeyError, RecursionError):
        return {name: Need(tuple(schema.names), scans=2) for name, schema in schemas.items()}
    return {
        name: _need(_of(name, scans), _of(name, as_written), schema.names)
        for name, schema in schemas.items()
    }


def _scans(node: Any) -> Iterator[Json]:
    if isinstance(node, dict) and node.get("type") == "LOGICAL_GET":
        yield node
    if isinstance(node, dict | list):
        for inner in node.values() if isinstance(node, dict) else node:
            yield from _scans(inner)


def _of(table: str, scans: list[Json]) -> list[Json]:
    return [scan for scan in scans if (scan.get("function_data") or {}).get("table") == table]


def _need(scans: list[Json], as_written: list[Json], names: list[str]) -> Need:
    read = {each["index"] for scan in scans + as_written for each in scan["column_indexes"]}
    first, *others = [list(_filters(scan, names)) for scan in scans] or [[]]
    return Need(
        tuple(name for index, name in enumerate(names) if index in read),
        tuple(each for each in dict.fromkeys(first) if all(each in own for own in others)),
        len(scans),
    )


def _filters(scan: Json, names: list[str]) -> Iterator[Filter]:
    if not scan.get("table_filters_by_projection"):
        return
    for entry in scan["table_filters"]["filters"]:
        column = scan["column_indexes"][entry["key"]]
        if column["index"] < len(names) and not column.get("child_indexes"):
            declared = scan["returned_types"][column["index"]]
            yield from filters_in(entry["value"], names[column["index"]], declared)
