"""Connects to each kind of database, to run queries that end within a time limit."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from threading import Timer
from typing import Any

from lineal.connections.address import Address
from lineal.connections.databases import Database, DatabaseError, Driver, Row, opened
from lineal.connections.failures import Failure
from lineal.model.errors import LinealError, missing_extra
from lineal.sources.data.live import TimeLimitError
from lineal.sources.databases.shared.own_queries import marked
from lineal.sources.databases.shared.quoting import quoted, string
from lineal.sources.protocol import Site

Query = Callable[[str], list[Row]]
DIALECTS = {
    **{"postgresql": "postgres", "mariadb": "mysql", "mssql": "tsql", "sqlserver": "tsql"},
    **{name: name for name in ("postgres", "mysql", "duckdb", "sqlite", "trino", "oracle")},
    **{name: name for name in ("snowflake", "bigquery", "redshift", "databricks", "dremio")},
}
_NO_DOWNLOADS: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
}


def _module(name: str) -> Any:
    return import_module(f"lineal.sources.databases.{name}")


def _duckdb() -> Any:
    try:
        return import_module("duckdb")
    except ImportError:
        raise missing_extra("Reading data with DuckDB", "duckdb") from None


def _limited(run: Query, seconds: float, cancel: Callable[[], object] | None = None) -> Query:
    """Without `cancel`, the server ends the query."""

    def query(sql: str) -> list[Row]:
        timer, start = Timer(seconds, cancel or bool), time.monotonic()
        timer.start()
        try:
            return run(sql)
        except DatabaseError:
            if time.monotonic() - start >= seconds:
                raise TimeLimitError.after(seconds) from None
            raise
        finally:
            timer.cancel()

    return query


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
        yield database, _limited(select, seconds, real.connection.interrupt)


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
        sqlite = _module("embedded.sqlite")
        with opened(address, partial(sqlite.connect, file), sqlite.DRIVER) as database:
            yield _limited(database.all, seconds, database.connection.interrupt)
        return
    with _lock_explained(), duckdb_session(address, file, folders, seconds) as session:
        yield session[1]


def _checked_address(dialect: str, file: Path) -> Address:
    address = Address(dialect, file.name)
    if _module("embedded.files").engine_in(file) != dialect:
        hint = _module("embedded.database_file").DAMAGED_HINT
        raise DatabaseError.of(address, Failure.OTHER, "it is no database", hint)
    return address


@contextmanager
def _lock_explained() -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        if "set lock" in error.message or "existing connections" in error.message:
            hint = _module("embedded.database_file").LOCKED_HINT
            error.hint = hint.replace(", or scan a copy", "")
        raise


@contextmanager
def server_session(dialect: str, site: Site, catalog: str, seconds: float) -> Iterator[Query]:
    """`catalog` is the first part of the names that will be asked for."""
    address = site.address
    if dialect in ("postgres", "mysql"):
        address = _module("metastore.backends").without_own_options(address)
    if dialect == "postgres":
        with _module("postgres.connection").connected(address, catalog) as database:
            yield _limited(partial(_in_transaction, database, seconds), seconds)
    elif dialect == "mysql":
        with _module("mysql.connection").connected(address) as database:
            yield _limited(mysql_query(database, seconds), seconds)
    else:
        with warehouse(dialect, site, catalog) as rows:
            yield lambda sql: list(rows(sql))


def _in_transaction(database: Database, seconds: float, sql: str) -> list[Row]:
    """Each has its own, so that no lock outlasts it and a failure costs no other."""
    try:
        database.all(f"SET LOCAL statement_timeout = {seconds * 1000:.0f}")
        # Compiling hundreds of aggregates takes longer than running them.
        database.all("SET LOCAL TimeZone = 'UTC'; SET LOCAL jit = off")
        database.all("SET LOCAL standard_conforming_strings = on")
        return database.all(sql)
    finally:
        with suppress(DatabaseError), database.explained():
            database.connection.rollback()


def mysql_query(database: Database, seconds: float) -> Query:
    is_maria = "mariadb" in database.connection.get_server_info().lower()
    limit = f"statement_time = {seconds}" if is_maria else f"execution_time = {seconds * 1000:.0f}"
    database.all(f"SET max_{limit}, time_zone = '+00:00', autocommit = 1")
    database.all("SET SESSION TRANSACTION READ ONLY")
    texts = _module("mysql.connection").texts
    return lambda sql: list(texts(database.rows(marked(sql))))


@contextmanager
def warehouse(dialect: str, site: Site, catalog: str) -> Iterator[Callable[[str], Any]]:
    address = site.address
    if dialect == "tsql":
        with _module("sqlserver.connection").connected(address, catalog) as database:
            yield database.rows
    elif dialect in ("trino", "oracle"):
        with _module(f"{dialect}.connection").connected(address, site.root) as database:
            yield database.rows
    else:
        given = site if dialect in ("snowflake", "bigquery") else address
        with _module(f"{dialect}.client").connected(given) as client:
            if dialect == "bigquery":
                yield partial(_in_some_region, client)
            elif dialect == "databricks":
                yield partial(client.rows, key="1")
            else:
                yield client.rows if dialect == "dremio" else client


def _in_some_region(regions: Sequence[Any], sql: str) -> list[Row]:
    for region in regions[:-1]:
        with suppress(LinealError):
            return list(region.rows(sql))
    return list(regions[-1].rows(sql))
