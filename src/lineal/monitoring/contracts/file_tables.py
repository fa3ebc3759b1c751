"""Data files as one view of a DuckDB that spills to disk rather than fill the memory."""

import glob
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from lineal.connections.address import Address
from lineal.connections.databases import DatabaseError, Row
from lineal.connections.file_systems import Entry
from lineal.model.contracts import folded
from lineal.model.errors import LinealError
from lineal.monitoring.contracts.tables import Table, Typing
from lineal.monitoring.contracts.text_files import Part, TextFile
from lineal.sources.data.file_sessions import duckdb_session
from lineal.sources.data.files import Files
from lineal.sources.data.sessions import Query
from lineal.sources.databases.shared.quoting import quoted, string
from lineal.sources.files.contents import opened
from lineal.sources.files.layout import partition_fields
from lineal.sources.files.names import Format

_MEMORY_MB = 192 + 64 * (os.cpu_count() or 1)
# In DuckDB 2, it stores every row once a query counts distinct values.
_COPIES_ROWS = "distinct_aggregate_rewrite"


@contextmanager
def table_of(files: Files, wanted: Sequence[str], seconds: float) -> Iterator[Table]:
    try:
        with _opened(files, wanted, seconds) as table:
            yield table
    except DatabaseError as error:
        reason = re.sub(
            r"^.*?Error: | in file \"[^\"]*\"|\s*LINE \d+:.*", "", error.message, flags=re.S
        )
        hint = "Check that it is whole, and in the format that its name says."
        raise LinealError(f"{files.name} cannot be read: {reason.rstrip('.')}.", hint) from None


@contextmanager
def _opened(files: Files, wanted: Sequence[str], seconds: float) -> Iterator[Table]:
    if not (entries := [entry for entry in files.entries if entry.size]):
        raise LinealError(f"{files.name} is empty.", "Check what writes it.")
    address = Address("file", files.name)
    with TemporaryDirectory() as scratch, duckdb_session(address, None, (), seconds) as session:
        database, select = session
        database.all(f"SET memory_limit = '{_MEMORY_MB}MB'")
        if select(f"FROM duckdb_optimizers() WHERE name = '{_COPIES_ROWS}'"):
            database.all(f"SET disabled_optimizers = '{_COPIES_ROWS}'")

        def define(sql: str) -> None:
            database.all(f"CREATE OR REPLACE VIEW data AS {sql}")

        def query(sql: str) -> list[Row]:
            try:
                return select(sql)
            except DatabaseError as error:
                if "Out of Memory" not in error.message:
                    raise
            # What cannot be spilled, such as the pages of hundreds of columns.
            database.all("RESET memory_limit")
            return select(sql)

        if files.format is Format.PARQUET:
            paths = _listed(_on_disk(files, each, Path(scratch)) for each in entries)
            options = f"union_by_name = true, hive_partitioning = {bool(partition_fields(entries))}"
            define(f"FROM read_parquet({paths}, {options})")
            described = query("SELECT column_name AS n, column_type AS t FROM (DESCRIBE data)")
            columns = {row["n"]: (quoted(row["n"]), row["t"]) for row in described}
            yield Table("duckdb", "data", columns, query, Typing.DECLARED)
            return
        texts = [TextFile(files, e, Path(scratch, str(n)), wanted) for n, e in enumerate(entries)]
        is_json = files.format is Format.JSON
        yield _json(texts, wanted, define, query) if is_json else _csv(texts, define, query)


def _listed(paths: Iterable[Path]) -> str:
    return f"[{', '.join(string(glob.escape(str(path))) for path in paths)}]"


def _on_disk(files: Files, entry: Entry, scratch: Path) -> Path:
    if files.folder and not entry.path.lower().endswith(".gz"):
        return files.folder / entry.path
    copy = scratch.joinpath(*(part.replace("..", "_") for part in entry.path.split("/")))
    copy.parent.mkdir(parents=True, exist_ok=True)
    with opened(files.tree, entry) as stream, copy.open("wb") as target:
        shutil.copyfileobj(stream, target)
    return copy


def _csv(texts: list[TextFile], define: Callable[[str], None], query: Query) -> Table:
    """Its columns are those that every part has."""
    plain = [each.as_it_is() for each in texts]
    parts = [part or text.cleaned() for part, text in zip(plain, texts, strict=True)]
    shared = set.intersection(*({*map(folded, part.columns)} for part in parts))
    names = [name for name in parts[0].columns if folded(name) in shared]
    if not names:
        raise LinealError("The files have no column in common.", "Check one dataset at a time.")

    def unite(parts: list[Part]) -> None:
        define(" UNION ALL ".join(part.select(names) for part in parts))

    def rows(sql: str) -> list[Row]:
        try:
            return query(sql)
        except DatabaseError as error:
            if not any(plain) or "CSV" not in error.message:
                raise
        plain.clear()
        unite([each.cleaned() for each in texts])
        return query(sql)

    unite(parts)
    columns = {name: (quoted(name), "") for name in names}
    return Table("duckdb", "data", columns, rows, Typing.TEXT, parts[0].written_delimiter)


def _json(
    texts: list[TextFile], wanted: Sequence[str], define: Callable[[str], None], query: Query
) -> Table:
    paths = _listed(each.json() for each in texts)
    objects = f"read_json_objects({paths}, format = 'auto')"
    keys = f"""SELECT unnest(k) AS k, generate_subscripts(k, 1) AS n
        FROM (SELECT DISTINCT json_keys(json) AS k FROM {objects})"""
    found = [row["k"] for row in query(f"SELECT k FROM ({keys}) GROUP BY k ORDER BY min(n), k")]
    is_empty = not found and not query(f"FROM {objects} LIMIT 1")
    by_folded = {folded(name): name for name in (wanted if is_empty else found[::-1]) if name}
    if not (names := [name for name in found or wanted if by_folded.get(folded(name)) == name]):
        hint = "Lineal reads JSON with an object on each line, or an array of objects."
        raise LinealError("The JSON holds no records.", hint)
    listed = ", ".join(f"{string(name)}: 'JSON'" for name in names)
    define(f"FROM read_json({paths}, format = 'auto', records = true, columns = {{{listed}}})")
    return Table("duckdb", "data", {n: (quoted(n), "") for n in names}, query, Typing.JSON)
