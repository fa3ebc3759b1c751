"""The child's DuckDB, locked so that it can open nothing but one plan's files."""

import glob
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from typing import Any

import duckdb
import pyarrow as pa

from lineal.sources.databases.shared.quoting import quoted, string

BATCH_ROWS = 2**14
_MOST_KEPT = 6
# The rest is for what DuckDB does not count.
_SHARE_OF_MEMORY = 0.8
_OFF = (
    *("autoinstall_known_extensions", "autoload_known_extensions", "allow_community_extensions"),
    *("python_enable_replacements", "allow_persistent_secrets"),
)
_SUBQUERY = re.compile(r"\(\s*(select|from|with)\b", re.IGNORECASE)

Scan = Callable[[str], Iterator[pa.RecordBatch]]


class _Fed:
    """Rows that Lineal sends anew for each scan. A column that it leaves out is not used."""

    def __init__(self, relation: str, schema: pa.Schema, scan: Scan) -> None:
        self._relation, self.schema, self._scan = relation, schema, scan

    def __arrow_c_schema__(self) -> object:
        return self.schema.__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        batches = map(self._widened, self._scan(self._relation))
        return pa.RecordBatchReader.from_batches(self.schema, batches).__arrow_c_stream__()

    def _widened(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        sent = dict(zip(batch.schema.names, batch.columns, strict=True))
        columns = [
            sent[each.name] if each.name in sent else pa.nulls(len(batch), each.type)
            for each in self.schema
        ]
        return pa.RecordBatch.from_arrays(columns, schema=self.schema)


class Databases:
    """A lock cannot be undone, so each set of files takes a DuckDB of its own.

    Starting one takes longer than a small query, so the last few stay, and one stands ready.
    """

    def __init__(self, folder: str, memory: int, disk: int, scan: Scan) -> None:
        self._spills = (f"{folder}/{number}" for number in count())
        self._scan = scan
        self._config: dict[str, Any] = dict.fromkeys(_OFF, False) | {
            "memory_limit": f"{memory * _SHARE_OF_MEMORY:.0f}MiB",
            "max_temp_directory_size": f"{disk}MiB",
        }
        self._kept: dict[tuple[str, ...], Database] = {}
        self._spare: Database | None = None
        self.current = self.spare()

    def spare(self) -> "Database":
        if self._spare is None:
            config = self._config | {"temp_directory": next(self._spills)}
            self._spare = Database(config, self._scan)
        return self._spare

    def allow(self, paths: Sequence[str]) -> None:
        if (found := self._kept.pop(tuple(paths), None)) is None:
            found, self._spare = self.spare(), None
            found.lock(paths)
        self.current = self._kept[tuple(paths)] = found
        if len(self._kept) > _MOST_KEPT:
            self._kept.pop(next(iter(self._kept))).close()


class Database:
    def __init__(self, config: dict[str, Any], scan: Scan) -> None:
        self._scan = scan
        self._connection: Any = duckdb.connect(config=config)
        self._connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
        self._registered: dict[str, Any] = {}
        self._views: dict[str, str] = {}
        self._defined: object = None

    def lock(self, paths: Sequence[str]) -> None:
        allowed = dict.fromkeys([*paths, *map(glob.escape, paths)])
        self._connection.execute(f"SET allowed_paths = [{', '.join(map(string, allowed))}]")
        self._connection.execute("SET enable_external_access = false")
        self._connection.execute("SET lock_configuration = true")

    def close(self) -> None:
        self._connection.close()

    def define(self, brought: dict[str, Any], views: dict[str, str], version: object) -> None:
        """`brought` are tables, or the schemas of rows that Lineal sends on demand."""
        if not brought and self._defined == (views, version):
            return
        self._forget()
        for name, rows in brought.items():
            is_fed = isinstance(rows, pa.Schema)
            self._registered[name] = _Fed(name, rows, self._scan) if is_fed else rows
            self._connection.register(name, self._registered[name])
        for name, sql in views.items():
            self._views[name] = sql
            self._connection.execute(f"CREATE TEMP VIEW {name} AS {sql}")
            if _SUBQUERY.search(sql):
                names = ", ".join(quoted(each) for each, _ in self.describe(f"FROM {name}"))
                self._connection.execute(f"CREATE OR REPLACE TEMP VIEW {name}({names}) AS {sql}")
        self._defined = None if brought else (views, version)

    def rest(self) -> None:
        """Views of files stay, since the next plan is often the same."""
        if self._defined is None:
            self._forget()

    def _forget(self) -> None:
        self._defined = None
        while self._views:
            self._connection.execute(f"DROP VIEW IF EXISTS {self._views.popitem()[0]}")
        while self._registered:
            self._connection.unregister(self._registered.popitem()[0])

    def describe(self, sql: str, parameters: Any = ()) -> list[tuple[str, str]]:
        relation = self._connection.sql(sql, params=parameters or None)
        return list(zip(self._own(relation.columns), map(str, relation.types), strict=True))

    def rows(self, sql: str) -> Any:
        return self._connection.execute(sql).fetchall()

    def optimized(self, sql: str, views: dict[str, str], parameters: Any) -> str:
        """The plan from which Lineal tells what to ask of each database."""
        from lineal.sql.virtual.needs import optimized

        schemas = {
            name: self._connection.sql(f"FROM {name} LIMIT 0").to_arrow_table().schema
            for name in self._views.keys() - views.keys()
        }
        schemas |= {name: rows.schema for name, rows in self._registered.items()}
        return optimized(sql, views, schemas, parameters)

    @contextmanager
    def result(self, sql: str, parameters: Any) -> Iterator[pa.RecordBatchReader]:
        # The reader of `execute` would hold the whole result.
        relation = self._connection.sql(sql, params=parameters or None)
        with relation.to_arrow_reader(BATCH_ROWS) as reader:
            if (names := self._own(relation.columns)) == reader.schema.names:
                yield reader
            else:
                schema = pa.schema(map(pa.Field.with_name, reader.schema, names))
                batches = (batch.rename_columns(names) for batch in reader)
                yield pa.RecordBatchReader.from_batches(schema, batches)

    def interrupt(self) -> None:
        with suppress(duckdb.Error):
            self._connection.interrupt()

    def _own(self, names: Sequence[str]) -> list[str]:
        """A subquery's column is named by its text, where the author wrote no ids."""
        ids = "|".join([*self._views, *self._registered]) or "$^"
        return [re.sub(rf"\b(?:{ids})\b(?: AS )?", "", n) if "(" in n else n for n in names]
