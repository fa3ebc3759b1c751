"""Connects to a database server or a warehouse, for read-only queries."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from lineal.connections.databases import Database, DatabaseError, Row
from lineal.model.errors import LinealError
from lineal.sources.data.sessions import Query, connector, limited
from lineal.sources.databases.shared.own_queries import marked
from lineal.sources.protocol import Site


@contextmanager
def server_session(dialect: str, site: Site, catalog: str, seconds: float) -> Iterator[Query]:
    """`catalog` is the first part of the names that will be asked for."""
    address = site.address
    if dialect in ("postgres", "mysql"):
        address = connector("metastore.backends").without_own_options(address)
    if dialect == "postgres":
        with connector("postgres.connection").connected(address, catalog) as database:
            yield limited(partial(_in_transaction, database, seconds), seconds)
    elif dialect == "mysql":
        with connector("mysql.connection").connected(address) as database:
            yield limited(mysql_query(database, seconds), seconds)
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
    texts = connector("mysql.connection").texts
    return lambda sql: list(texts(database.rows(marked(sql))))


@contextmanager
def warehouse(dialect: str, site: Site, catalog: str) -> Iterator[Callable[[str], Any]]:
    address = site.address
    if dialect == "tsql":
        with connector("sqlserver.connection").connected(address, catalog) as database:
            yield database.rows
    elif dialect in ("trino", "oracle"):
        with connector(f"{dialect}.connection").connected(address, site.root) as database:
            yield database.rows
    else:
        given = site if dialect in ("snowflake", "bigquery") else address
        with connector(f"{dialect}.client").connected(given) as client:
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
