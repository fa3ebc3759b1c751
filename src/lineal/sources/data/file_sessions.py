"""Opens DuckDB, or a DuckDB or SQLite file, for read-only queries."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from lineal.connections.address import Address
from lineal.connections.databases import Database, DatabaseError, Driver, Row, opened
from lineal.connections.failures import Failure
from lineal.model.errors import LinealError, missing_extra
from lineal.sources.data.sessions import Query, connector, limited
from lineal.sources.databases.shared.quoting import quoted, string

_NO_DOWNLOADS: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
}


def _duckdb() -> Any:
    try:
        return import_module("duckdb")
    except ImportError:
        raise missing_extra("Reading data with DuckDB", "duckdb") from None


@contextmanager
def duckdb_session(
    address: Address, file: Path | None, folders: Sequence[Path], seconds: float
) -> Iterator[tuple[Database, Query]]:
    """The views in a `file` read other files only if their paths have `folders` to start in."""
    from tempfile import TemporaryDirectory

    duckdb = _duckdb()

    def connect() -> Any:
        return duckdb.connect(file or ":memory:", read_only=bool(file), config=_NO_DOWNLOADS)

    def select(sql: str) -> list[Row]:
        with database.explained():
            kinds = [each.type for each in database.connection.extract_statements(sql)]
        if kinds != [duckdb.StatementType.SELECT]:
            raise LinealError("That is not one query.", "Give a single SELECT.")
        return database.all(sql)

    driver = Driver((duckdb.Error,), lambda _: Failure.OTHER)
    with TemporaryDirectory() as spill, opened(address, connect, driver) as real:
        database = Database(address, _OneCursor(real.connection), driver)
        database.all("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
        database.all("SET file_search_path = ?", [",".join(map(str, folders))])
        if not file:
            database.all("SET temp_directory = ?", [spill])
        elif not folders:
            database.all("SET enable_external_access = false")
        yield database, limited(select, seconds, real.connection.interrupt)


@contextmanager
def attached(file: Path, name: str, folders: Sequence[Path]) -> Iterator[Database]:
    """Its views may read other files only if there are `folders` for their paths to start in."""
    from tempfile import TemporaryDirectory

    duckdb, address = _duckdb(), _checked_address("duckdb", file)
    driver = Driver((duckdb.Error, OSError), lambda _: Failure.OTHER)
    with TemporaryDirectory() as spill, _lock_explained():
        config = _NO_DOWNLOADS | {"temp_directory": spill, "allow_persistent_secrets": False}
        with opened(address, partial(duckdb.connect, config=config), driver) as real:
            database = Database(address, _OneCursor(real.connection), driver)
            database.all("SET TimeZone = 'UTC'; SET arrow_lossless_conversion = true")
            database.all(f"ATTACH {string(str(file))} AS {quoted(name)} (READ_ONLY, TYPE duckdb)")
            database.all(f"USE {quoted(name)}; SET enable_progress_bar = false")
            database.all("SET file_search_path = ?", [",".join(map(str, folders))])
            if not folders:
                database.all("SET enable_external_access = false")
            yield real


class _OneCursor:
    """DuckDB's cursors are connections of their own, without its settings or its interrupt."""

    def __init__(self, connection: Any) -> None:
        self._connection = connection

    def cursor(self) -> "_OneCursor":
        return self

    def close(self) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        return getattr(self._connection, name)


@contextmanager
def file_session(
    dialect: str, file: Path, folders: Sequence[Path], seconds: float
) -> Iterator[Query]:
    address = _checked_address(dialect, file)
    if dialect == "sqlite":
        sqlite = connector("embedded.sqlite")
        with opened(address, partial(sqlite.connect, file), sqlite.DRIVER) as database:
            yield limited(database.all, seconds, database.connection.interrupt)
        return
    with _lock_explained(), duckdb_session(address, file, folders, seconds) as session:
        yield session[1]


def _checked_address(dialect: str, file: Path) -> Address:
    address = Address(dialect, file.name)
    if connector("embedded.files").engine_in(file) != dialect:
        hint = connector("embedded.database_file").DAMAGED_HINT
        raise DatabaseError.of(address, Failure.OTHER, "it is no database", hint)
    return address


@contextmanager
def _lock_explained() -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        if connector("embedded.duckdb").is_locked(error):
            error.hint = "Close the program that is writing to it."
        raise
