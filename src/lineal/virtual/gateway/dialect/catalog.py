"""information_schema, made from the tables that one person may see."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache

import pyarrow as pa
from mysql_mimic.charset import Collation

from lineal.sql.virtual.mysql.translating import CATALOG, RESERVED_WORDS
from lineal.virtual.gateway.columns import mysql_type
from lineal.virtual.gateway.dialect.layouts import LAYOUTS, schema_of
from lineal.virtual.gateway.dialect.variables import CHARSET, CHARSETS, COLLATION
from lineal.virtual.gateway.seam import DATABASE, GRAPH_DATABASE, Catalog, SqlError, Table

DATABASES = (CATALOG, DATABASE, GRAPH_DATABASE)
Row = dict[str, object]


def database_named(name: str) -> str:
    if name.lower() not in DATABASES:
        message = f"Unknown database '{name}'. The datasets are in '{DATABASE}'."
        raise SqlError(message, 1049, "42000", chatter=True)
    return name.lower()


def tables_in(catalog: Catalog, database: str) -> list[Table]:
    found = own_tables() if database == CATALOG else catalog.tables
    return sorted((table for table in found if table.database == database), key=lambda t: t.name)


def find_table(catalog: Catalog, database: str, name: str) -> Table | None:
    """With no database, a dataset comes before a table of the graph."""
    places = [database] if database else [DATABASE, GRAPH_DATABASE]
    tables = [table for place in places for table in tables_in(catalog, place)]
    alike = [table for table in tables if table.name.lower() == name.lower()]
    return min(alike, key=lambda table: table.name != name, default=None)


def no_such_table(database: str, name: str) -> SqlError:
    return SqlError(f"Table '{database}.{name}' doesn't exist.", 1146, "42S02", chatter=True)


def duckdb_columns(schema: pa.Schema) -> tuple[tuple[str, str], ...]:
    types = {pa.string(): "VARCHAR", pa.int64(): "BIGINT", pa.timestamp("us"): "TIMESTAMP"}
    return tuple((field.name, types[field.type]) for field in schema)


@cache
def own_tables() -> tuple[Table, ...]:
    return tuple(Table(CATALOG, n.upper(), duckdb_columns(schema_of(LAYOUTS[n]))) for n in LAYOUTS)


def catalog_table(name: str, tables: Iterable[Table] = ()) -> pa.Table:
    """What information_schema's table of that name says of `tables`."""
    if name not in LAYOUTS:
        raise no_such_table(CATALOG, name)
    rows = list(_ROWS[name](tables)) if name in _ROWS else []
    return pa.Table.from_pylist(rows, schema_of(LAYOUTS[name]))


def _place(table: Table) -> Row:
    return {"TABLE_CATALOG": "def", "TABLE_SCHEMA": table.database, "TABLE_NAME": table.name}


def _tables(tables: Iterable[Table]) -> Iterator[Row]:
    """A dataset is a base table: some tools list nothing else, and its SQL is not theirs to see."""
    for table in tables:
        yield _place(table) | {
            "TABLE_TYPE": "SYSTEM VIEW" if table.database == CATALOG else "BASE TABLE",
            "ENGINE": "InnoDB",
            "VERSION": 10,
            "ROW_FORMAT": "Dynamic",
            "TABLE_COLLATION": COLLATION,
            "CREATE_OPTIONS": "",
            "TABLE_COMMENT": table.description,
        }


def _columns(tables: Iterable[Table]) -> Iterator[Row]:
    for table in tables:
        comments = dict(table.comments)
        for position, (name, duckdb_type) in enumerate(table.columns, 1):
            kind = mysql_type(duckdb_type)
            is_text = kind.name == "varchar"
            yield {
                **_place(table),
                **kind.catalog_columns(),
                **dict.fromkeys(("COLUMN_KEY", "EXTRA", "GENERATION_EXPRESSION"), ""),
                "COLUMN_NAME": name,
                "ORDINAL_POSITION": position,
                "IS_NULLABLE": "YES",
                "CHARACTER_SET_NAME": CHARSET if is_text else None,
                "COLLATION_NAME": COLLATION if is_text else None,
                "PRIVILEGES": "select",
                "COLUMN_COMMENT": comments.get(name, ""),
            }


def _collations() -> Iterator[tuple[object, ...]]:
    for collation in Collation:
        name = collation.name.replace("utf8_", "utf8mb3_")
        if (charset := name.split("_")[0]) in CHARSETS:
            is_default = "Yes" if name == CHARSETS[charset][1] else ""
            yield name, charset, int(collation), is_default, "Yes", 1, "NO PAD"


_FIXED_ROWS: dict[str, list[tuple[object, ...]]] = {
    "schemata": [("def", name, CHARSET, COLLATION, None, "NO") for name in DATABASES],
    "character_sets": [(name, default, name, size) for name, (size, default) in CHARSETS.items()],
    "collations": list(_collations()),
    "collation_character_set_applicability": [row[:2] for row in _collations()],
    "engines": [("InnoDB", "DEFAULT", "Virtual datasets, run by DuckDB", "NO", "NO", "NO")],
    "keywords": [(word, 1) for word in RESERVED_WORDS],
}


def _fixed(name: str) -> Callable[[Iterable[Table]], Iterable[Row]]:
    names = schema_of(LAYOUTS[name]).names
    return lambda _: (dict(zip(names, row, strict=True)) for row in _FIXED_ROWS[name])


_ROWS = {"tables": _tables, "columns": _columns, **{name: _fixed(name) for name in _FIXED_ROWS}}
