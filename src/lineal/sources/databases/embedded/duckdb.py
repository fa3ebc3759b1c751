"""The catalog of a DuckDB file."""

from collections.abc import Iterator
from pathlib import Path

from lineal.connections.databases import Database, DatabaseError, Driver, Row, opened
from lineal.connections.failures import Failure
from lineal.model.errors import missing_extra
from lineal.model.queries import Size
from lineal.sources.databases.embedded.database_file import DAMAGED_HINT, DatabaseFile, formulas_in
from lineal.sources.databases.embedded.duckdb_names import path_in_dbt
from lineal.sources.databases.embedded.files import engine_in
from lineal.sources.databases.objects import ForeignKey, Name, Program, Relation, TableColumn
from lineal.sources.databases.shared.quoting import quoted
from lineal.sources.databases.shared.rows import grouped

# Listing a view's columns binds its query, which must not fetch an extension or a file.
_SEALED: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "enable_external_access": False,
    "threads": 1,
}
_OWN = "WHERE database_name = current_database()"
_RELATIONS = f"""
    SELECT database_name, schema_name, table_name AS name, 'table' AS kind, comment, sql,
      estimated_size AS rows
    FROM duckdb_tables() {_OWN} AND NOT internal
    UNION ALL
    SELECT database_name, schema_name, view_name, 'view', comment, sql, NULL
    FROM duckdb_views() {_OWN} AND NOT internal"""
_COLUMNS = f"""SELECT schema_name, table_name, column_name, data_type, comment
    FROM duckdb_columns() {_OWN} AND column_name IS NOT NULL ORDER BY column_index"""
_KEYS = f"""SELECT schema_name, table_name, constraint_type, constraint_column_names AS columns,
      referenced_table, referenced_column_names
    FROM duckdb_constraints() {_OWN} AND constraint_type IN ('PRIMARY KEY', 'FOREIGN KEY')
    ORDER BY constraint_index"""
_MACROS = f"""SELECT database_name, schema_name, function_name AS name, function_type, parameters,
      macro_definition
    FROM duckdb_functions() {_OWN} AND NOT internal AND macro_definition IS NOT NULL"""


def namespace_of(path: Path) -> str:
    return f"duckdb://{path_in_dbt(path)}"


def read(file: DatabaseFile) -> Iterator[Relation | Program | Size]:
    try:
        import duckdb
    except ImportError:
        raise missing_extra("Reading DuckDB", "duckdb") from None
    if not engine_in(file.path):
        # DuckDB would read a data file in its place.
        raise DatabaseError.of(file.address, Failure.OTHER, "it is no database", DAMAGED_HINT)

    def connect() -> object:
        return duckdb.connect(file.path, read_only=True, config=_SEALED)

    driver = Driver((duckdb.Error,), lambda _: Failure.OTHER)
    try:
        with opened(file.address, connect, driver) as database:
            yield from _relations(database, file)
            yield from map(_macro, database.rows(_MACROS))
    except DatabaseError as error:
        raise file.unusable(error, is_locked(error)) from None


def is_locked(error: DatabaseError) -> bool:
    return "set lock" in error.message or "existing connections" in error.message


def _relations(database: Database, file: DatabaseFile) -> Iterator[Relation | Size]:
    columns = grouped(database.rows(_COLUMNS), "schema_name table_name")
    keys = grouped(database.rows(_KEYS), "schema_name table_name")
    for row in database.rows(_RELATIONS):
        name, is_view = _name(row), row["kind"] == "view"
        primary = [key for key in keys[name[1:]] if key["constraint_type"] == "PRIMARY KEY"]
        yield Relation(
            name,
            row["kind"],
            _columns(columns[name[1:]], "" if is_view else row["sql"]),
            row["comment"] or "",
            sql=row["sql"] if is_view else "",
            primary_key=tuple(primary[0]["columns"]) if primary else (),
            foreign_keys=tuple(_foreign_key(k, name) for k in keys[name[1:]] if k not in primary),
            search_path=_search_path(name) if is_view else (),
        )
        if not is_view:
            yield file.instance.size(name, row["rows"], None)


def _name(row: Row) -> Name:
    return row["database_name"], row["schema_name"], row["name"]


def _search_path(name: Name) -> tuple[str, ...]:
    return tuple(dict.fromkeys((name[1], "main")))


def _columns(rows: list[Row], create: str) -> tuple[TableColumn, ...]:
    formulas = formulas_in(create, "duckdb") if "GENERATED ALWAYS" in create else {}
    return tuple(
        TableColumn(
            name := row["column_name"],
            row["data_type"],
            row["comment"] or "",
            formulas.get(name.lower(), ""),
        )
        for row in rows
    )


def _foreign_key(row: Row, table: Name) -> ForeignKey:
    """It cannot reach into another schema."""
    other = (*table[:2], row["referenced_table"])
    return ForeignKey(tuple(row["columns"]), other, tuple(row["referenced_column_names"]))


def _macro(row: Row) -> Program:
    name = _name(row)
    parameters = ", ".join(map(quoted, row["parameters"]))
    table = "TABLE " if row["function_type"] == "table_macro" else ""
    header = f"CREATE MACRO {quoted(*name)}({parameters})"
    sql = f"{header} AS {table}{row['macro_definition']}"
    signature = f"({', '.join(row['parameters'])})"
    return Program(name, "function", sql, signature=signature, search_path=_search_path(name))
