"""What sessions on every kind of database share: queries that end within a time limit."""

import time
from collections.abc import Callable
from importlib import import_module
from threading import Timer
from typing import Any

from lineal.connections.databases import DatabaseError, Row
from lineal.sources.data.live import TimeLimitError

Query = Callable[[str], list[Row]]
DIALECTS = {
    **{"postgresql": "postgres", "mariadb": "mysql", "mssql": "tsql", "sqlserver": "tsql"},
    **{name: name for name in ("postgres", "mysql", "duckdb", "sqlite", "trino", "oracle")},
    **{name: name for name in ("snowflake", "bigquery", "redshift", "databricks", "dremio")},
}


def connector(name: str) -> Any:
    """Imported on first use, since each loads its own driver."""
    return import_module(f"lineal.sources.databases.{name}")


def limited(run: Query, seconds: float, cancel: Callable[[], object] | None = None) -> Query:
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
