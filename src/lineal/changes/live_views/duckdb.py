"""DuckDB: replacing a view takes its comments."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lineal.changes import ddl
from lineal.changes.live_views.replacing import Live
from lineal.connections import databases
from lineal.connections.address import Address
from lineal.connections.failures import Failure
from lineal.model.errors import missing_extra
from lineal.sources.databases.embedded.database_file import file_at
from lineal.sources.databases.objects import Relation
from lineal.sources.databases.shared.quoting import quoted, string

try:
    import duckdb
except ImportError:
    raise missing_extra("Writing to DuckDB", "duckdb") from None

_OWN = "WHERE database_name = current_database() AND schema_name = ?"
_VIEW = f"SELECT sql, comment FROM duckdb_views() {_OWN} AND view_name = ?"
_COLUMNS = f"SELECT column_name, comment FROM duckdb_columns() {_OWN} AND table_name = ?"


@contextmanager
def opened(
    address: Address, root: Path, view: Relation, writing: bool
) -> Iterator[databases.Database]:
    def connect() -> object:
        file = file_at(address, root)
        connection = duckdb.connect(file, not writing, {"autoinstall_known_extensions": False})
        return _OneSession(connection.begin())

    driver = databases.Driver((duckdb.Error,), lambda _: Failure.OTHER)
    with databases.opened(address, connect, driver) as database:
        yield database


class _OneSession:
    """The driver's cursors are connections of their own, outside the transaction."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, is_cursor: bool = False) -> None:
        self._connection = connection
        self.close = (lambda: None) if is_cursor else connection.close

    def cursor(self) -> "_OneSession":
        return _OneSession(self._connection, is_cursor=True)

    def __getattr__(self, name: str) -> object:
        return getattr(self._connection, name)


def inspect(database: databases.Database, now: Relation | None, wanted: Relation) -> Live:
    statements, name = ddl.view_statements("duckdb", now, wanted), ddl.name_of(wanted, "duckdb")
    view = next(iter(database.all(_VIEW, wanted.name[1:])), None)
    if view is None:
        return Live(None, statements)
    kept = {column.name for column in wanted.columns}
    columns = (row for row in database.all(_COLUMNS, wanted.name[1:]) if row["column_name"] in kept)
    comments = {f"VIEW {name}": view["comment"]}
    comments |= {f"COLUMN {name}.{quoted(row['column_name'])}": row["comment"] for row in columns}
    statements += [f"COMMENT ON {on} IS {string(text)}" for on, text in comments.items() if text]
    return Live(view["sql"], statements)
