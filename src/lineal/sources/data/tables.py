"""Asks a database for a table's columns as they are now."""

import re
from collections.abc import Sequence

from lineal.connections.databases import Row
from lineal.model.errors import LinealError
from lineal.model.names import best_matches
from lineal.model.profiles import ValueKind
from lineal.sources.data.live import LiveColumn, LiveData, kind_of_type, name_in, text_in
from lineal.sources.data.sessions import Query
from lineal.sql.dialects import rules_for

_STANDARD = """SELECT column_name, data_type FROM {holder}information_schema.columns
    WHERE table_schema = {schema} AND table_name = {table} ORDER BY ordinal_position"""
_COLUMNS = {
    "duckdb": "SELECT column_name, column_type AS data_type FROM (DESCRIBE FROM {relation})",
    "sqlite": """SELECT name AS column_name, type AS data_type
        FROM pragma_table_xinfo({table}) WHERE hidden <> 1""",
    "postgres": """SELECT attname AS column_name, relkind IN ('r', 'm') AS is_stored,
          CASE typtype WHEN 'e' THEN 'enum' WHEN 'd' THEN format_type(typbasetype, typtypmod)
          ELSE format_type(atttypid, atttypmod) END AS data_type
        FROM pg_attribute JOIN pg_type t ON t.oid = atttypid JOIN pg_class c ON c.oid = attrelid
        WHERE attrelid = {whole}::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum""",
    "mysql": "SHOW COLUMNS FROM {relation}",
    "redshift": _STANDARD.replace("{holder}information_schema.columns", "svv_columns"),
    "oracle": """SELECT column_name, data_type FROM all_tab_columns
        WHERE owner = {schema} AND table_name = {table} ORDER BY column_id""",
    "bigquery": _STANDARD.replace(
        "{holder}information_schema.columns", "{container}.INFORMATION_SCHEMA.COLUMNS"
    ),
    "tsql": _STANDARD.upper().format(HOLDER="", SCHEMA="{schema}", TABLE="{table}"),
    "dremio": """SELECT column_name, data_type FROM INFORMATION_SCHEMA."COLUMNS"
        WHERE table_schema = {path} AND table_name = {table} ORDER BY ordinal_position""",
}
_LISTING = "SELECT {} table_schema AS b, table_name AS c FROM information_schema.tables {}"
_TABLES = {
    "sqlite": "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')",
    "duckdb": _LISTING.format("table_catalog AS a,", ""),
    "postgres": """SELECT current_database(), nspname, relname FROM pg_class
        JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind IN ('r', 'm', 'v', 'p', 'f')
        AND nspname NOT IN ('pg_catalog', 'information_schema')""",
    "mysql": _LISTING.format("", "WHERE table_schema = coalesce(database(), table_schema)"),
}
_IN_DUCKDB = """SELECT 1 FROM information_schema.tables
    WHERE lower({}) = lower(concat_ws('.', table_catalog, table_schema, table_name))"""
_PEEKED_ROWS = 200
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?")
# SQLite would take any number for a Julian day. A larger one than these is in milliseconds.
_SQLITE_TIME = (
    "CASE WHEN typeof({0}) = 'text' THEN CASE WHEN {0} GLOB '[0-9][0-9][0-9][0-9]-*'"
    " THEN strftime('%Y-%m-%d %H:%M:%f', {0}) END"
    " WHEN {0} > 1e11 THEN datetime({0} / 1000, 'unixepoch')"
    " WHEN {0} > 1e7 THEN datetime({0}, 'unixepoch') WHEN {0} > 1e6 THEN datetime({0}) END"
)
_SQLITE_VALUES = {
    ValueKind.NUMBER: "CASE WHEN typeof({0}) IN ('integer', 'real') THEN {0} END",
    ValueKind.TRUTH: "CASE WHEN lower({0}) IN ('1', 'true', 't') THEN 1"
    " WHEN lower({0}) IN ('0', 'false', 'f') THEN 0 END",
    ValueKind.TIME: _SQLITE_TIME,
}
# Types that are named like others, and cannot be counted or compared like them.
_ODD_TYPES = {"tsql": ("timestamp", "text"), "postgres": ('"char"',)}


def live_table(dialect: str, parts: Sequence[str], query: Query) -> LiveData:
    relation = name_in(dialect, *(parts[-2:] if dialect in ("postgres", "tsql") else parts))
    listed = _listed_columns(dialect, parts, relation, query)
    if not listed and dialect != "postgres":
        raise LinealError(f"{'.'.join(parts)} is gone, or hidden from this user.", "Scan again.")
    names = ("field", "type") if dialect == "mysql" else ("column_name", "data_type")
    columns = [_column(dialect, row[names[0]], row[names[1]]) for row in listed]
    if dialect == "sqlite":
        columns = _as_stored(columns, relation, query)
    is_stored = any(row.get("is_stored") for row in listed) or _has_rowid(dialect, relation, query)
    is_stored = is_stored and not any(each.name.lower() == "rowid" for each in columns)
    return LiveData(dialect, relation, columns, query, relation, is_stored)


def _listed_columns(dialect: str, parts: Sequence[str], relation: str, query: Query) -> list[Row]:
    # DuckDB would take a name that it lacks for the path of a file.
    if dialect == "duckdb" and not query(_IN_DUCKDB.format(text_in(dialect, ".".join(parts)))):
        return []
    texts = {"table": parts[-1], "schema": parts[-2:][0], "path": ".".join(parts[:-1])}
    return query(
        _COLUMNS.get(dialect, _STANDARD).format(
            relation=relation,
            holder=f"{name_in(dialect, parts[0])}." if len(parts) > 2 else "",
            container=name_in(dialect, *parts[:-1]),
            whole=text_in(dialect, relation),
            **{name: text_in(dialect, text) for name, text in texts.items()},
        )
    )


def table_named(dialect: str, name: str, query: Query) -> list[str]:
    """With no name, a database's only table."""
    if dialect not in _TABLES:
        return name.split(".")
    every = {(parts := tuple(row.values())): [".".join(parts)] for row in query(_TABLES[dialect])}
    found = best_matches(name, every) if name else list(every)
    found = found or best_matches(name.rpartition(".")[2], every)
    if len(found) != 1:
        choice = ", ".join(sorted(every[each][0] for each in found or every)[:20]) or "no tables"
        fault = "several tables" if found else "no table"
        raise LinealError(f"The database has {fault} named {name!r}.", f"It has: {choice}.")
    return list(found[0])


def _column(dialect: str, name: str, type_name: str) -> LiveColumn:
    sql, key = name_in(dialect, name), rules_for(dialect).columns.key(name, True)
    is_odd = type_name in _ODD_TYPES.get(dialect, ())
    kind = ValueKind.OTHER if is_odd else kind_of_type(type_name)
    value = f"CAST({sql} AS numeric)" if (dialect, type_name) == ("postgres", "money") else sql
    return LiveColumn(name, key, type_name, kind, sql, value)


def _has_rowid(dialect: str, relation: str, query: Query) -> bool:
    if dialect not in ("duckdb", "sqlite"):
        return False
    try:
        found = query(
            f"SELECT rowid AS r FROM {relation} WHERE 1 = {int(dialect == 'sqlite')} LIMIT 1"
        )
    except LinealError:
        return False
    # SQLite gives a view's rows one that is null.
    return all(row["r"] is not None for row in found)


def _as_stored(columns: list[LiveColumn], relation: str, query: Query) -> list[LiveColumn]:
    """In SQLite a date is text, and a view's column may have no type: the first values tell."""
    listed = ", ".join(f"{column.sql} AS c{n}" for n, column in enumerate(columns))
    first = query(f"SELECT {listed} FROM {relation} LIMIT {_PEEKED_ROWS}")
    found = []
    for n, column in enumerate(columns):
        kind = column.kind
        if kind in (ValueKind.TEXT, ValueKind.OTHER):
            values = [row[f"c{n}"] for row in first if row[f"c{n}"] not in (None, "")]
            if not values and len(first) == _PEEKED_ROWS:
                later = f"SELECT {column.sql} AS c FROM {relation} WHERE {column.sql} <> ''"
                values = [row["c"] for row in query(f"{later} LIMIT {_PEEKED_ROWS}")]
            kind = _kind_of_values(values) if values else kind
        value = _SQLITE_VALUES.get(kind, "{0}").format(column.sql)
        found.append(column._replace(kind=kind, value=value, loose=True))
    return found


def _kind_of_values(values: Sequence[object]) -> ValueKind:
    kinds = [
        ValueKind.NUMBER
        if isinstance(value, int | float)
        else ValueKind.OTHER
        if not isinstance(value, str)
        else ValueKind.TIME
        if _ISO_DAY.fullmatch(value)
        else ValueKind.TEXT
        for value in values
    ]
    return max(ValueKind, key=kinds.count)
