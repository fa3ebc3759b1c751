"""Empty stores of either kind."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.servers import postgres_server

KINDS = ("sqlite", "postgres")


@contextmanager
def new_stores(kind: str, work: Path, names: Sequence[str]) -> Iterator[list[str]]:
    """Folders in `work`, or databases of one server that ends with the block."""
    if kind == "sqlite":
        yield [str(work / name) for name in names]
        return
    with postgres_server(max_wal_size="4GB") as url:
        with psycopg.connect(url, autocommit=True) as server:
            for name in names:
                server.execute(f"CREATE DATABASE {name}")
        yield [f"{url.rpartition('/')[0]}/{name}" for name in names]
