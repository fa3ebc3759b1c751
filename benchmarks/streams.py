"""A table as an Arrow stream, beside its driver's rows made into an Arrow table."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import psycopg
import pyarrow

from benchmarks.measuring import Figure
from tests.servers import postgres_server
from tests.virtual.streamed import Lake, in_postgres, in_sqlite

ROWS = 300_000
_TABLE = f"""CREATE TABLE sales (id bigint, name text, total numeric(12, 2), day date);
    WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < {ROWS})
    INSERT INTO sales SELECT n, 'customer ' || n, n / 4.0, '2024-01-01' FROM c"""


def _cpu(work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return min(times)


def _by_driver(connect: Callable[[], Any]) -> object:
    with closing(connect()) as connection:
        rows = connection.execute("SELECT * FROM sales").fetchall()
    return [pyarrow.array(values) for values in zip(*rows, strict=True)]


def _figures(name: str, folder: Path, source: Any, connect: Any) -> Iterator[Figure]:
    folder.mkdir()
    own = _cpu(partial(Lake(folder, source).table, "sales"))
    yield Figure(f"{name}: {ROWS:,} rows as a stream, CPU s", own)
    yield Figure("  stream / driver", own / _cpu(partial(_by_driver, partial(connect, source))))


def streaming(work: Path) -> Iterator[Figure]:
    with postgres_server() as server, in_postgres(server, _TABLE) as url:
        yield from _figures("PostgreSQL", work / "postgres", url, psycopg.connect)
    file = in_sqlite(work / "sales.db", _TABLE)
    yield from _figures("SQLite", work / "sqlite", file, sqlite3.connect)
