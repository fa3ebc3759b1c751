"""Large Parquet on S3 or HDFS, of which only the needed columns and row groups are fetched."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from lineal.connections.file_systems import Entry
from lineal.model.errors import LinealError
from lineal.model.needs import Filter
from lineal.sources.data.files import Files
from lineal.sources.files.cells import kind_of
from lineal.sources.files.contents import opened
from lineal.sources.files.layout import partition_fields

_BATCH_ROWS = 2**16
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
# Statistics of floats leave NaN out.
_ORDERED = (pa.types.is_integer, pa.types.is_date32, pa.types.is_string, pa.types.is_decimal)


class RemoteParquet:
    """It keeps the footers. Each use brings `files`, with the session's own connection."""

    def __init__(self, files: Files) -> None:
        self._name = files.name
        self._footers: dict[Entry, Any] = {}
        for entry in (each for each in files.entries if each.size):
            with self._readable(), opened(files.tree, entry) as stream:
                self._footers[entry] = pq.read_metadata(stream)
        with self._readable():
            schemas = [footer.schema.to_arrow_schema() for footer in self._footers.values()]
            stored = pa.unify_schemas(schemas, promote_options="permissive")
        keys = [_key_field(key.name, files.entries) for key in partition_fields(files.entries)]
        self._keys = {key.name for key in keys}
        self.schema = pa.schema([*(f for f in stored if f.name not in self._keys), *keys])

    def read(
        self, files: Files, columns: Sequence[str], filters: Sequence[Filter]
    ) -> Iterator[pa.RecordBatch]:
        kinds = {each.name: each.type for each in self.schema}
        tests = [f for f in filters if any(is_kind(kinds[f.column]) for is_kind in _ORDERED)]
        for entry, footer in self._footers.items():
            keys = {k: pa.scalar(v, pa.string()).cast(kinds[k]) for k, v in _keys_of(entry).items()}
            groups = [
                number
                for number in range(footer.num_row_groups)
                if _may_match(footer.row_group(number), keys, tests)
            ]
            stored = [n for n in footer.schema.to_arrow_schema().names if n in columns]
            with self._readable():
                for batch in _batches(files, entry, footer, groups, stored) if groups else ():
                    yield _completed(batch, keys, {name: kinds[name] for name in columns})

    @contextmanager
    def _readable(self) -> Iterator[None]:
        try:
            yield
        except pa.ArrowException as error:
            message = f"{self._name} cannot be read: {str(error).rstrip('.')}."
            raise LinealError(message, "Check its files, and scan it again.") from None


def _batches(
    files: Files, entry: Entry, footer: Any, groups: list[int], columns: list[str]
) -> Iterator[pa.RecordBatch]:
    with opened(files.tree, entry) as stream:
        file = pq.ParquetFile(stream, metadata=footer, pre_buffer=False)
        for group in groups:
            yield from file.iter_batches(_BATCH_ROWS, [group], columns, use_threads=False)


def _completed(batch: pa.RecordBatch, keys: dict[str, Any], kinds: dict[str, Any]) -> Any:
    """With no columns at all, it still has its length."""
    columns = {"": pa.nulls(len(batch))}
    for name, kind in kinds.items():
        if name in keys:
            columns[name] = pa.repeat(keys[name], len(batch))
        elif name in batch.schema.names:
            columns[name] = batch[name].cast(kind)
    return pa.record_batch(columns)


def _keys_of(entry: Entry) -> dict[str, str | None]:
    pairs = (part.partition("=") for part in entry.path.split("/")[:-1] if "=" in part[1:])
    return {unquote(k): None if v in (_NO_VALUE, "NULL") else unquote(v) for k, _, v in pairs}


def _key_field(name: str, entries: Collection[Entry]) -> pa.Field:
    values = {value for entry in entries if (value := _keys_of(entry).get(name)) is not None}
    kinds = {"bigint": pa.int64(), "date": pa.date32()}
    found = {kinds.get(kind_of(value), pa.string()) for value in values}
    try:
        [kind] = found
        pa.array(values, pa.string()).cast(kind)
    except ValueError:
        kind = pa.string()
    return pa.field(name, kind)


def _may_match(group: Any, keys: dict[str, Any], filters: Sequence[Filter]) -> bool:
    chunks = map(group.column, range(group.num_columns) if filters else ())
    known = {c.path_in_schema: s for c in chunks if (s := c.statistics) and s.has_min_max}
    ranges = {name: (each.min, each.max) for name, each in known.items()}
    ranges |= {name: (value.as_py(),) * 2 for name, value in keys.items()}
    return all(_overlaps(f, *ranges[f.column]) for f in filters if f.column in ranges)


def _overlaps(test: Filter, least: Any, most: Any) -> bool:
    values: tuple[Any, ...] = test.values
    if not values or type(value := values[0]) is not type(least):
        return True
    verdicts: dict[str, bool] = {
        "IN": any(least <= each <= most for each in values),
        **{"<": least < value, "<=": least <= value, ">": most > value, ">=": most >= value},
    }
    return verdicts.get(test.operator, True)
