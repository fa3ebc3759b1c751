"""Reads the rows of an Iceberg snapshot, file by file, without those that were deleted."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pyarrow
from pyiceberg.expressions import AlwaysTrue, BooleanExpression
from pyiceberg.io import FileIO
from pyiceberg.io.pyarrow import ArrowScan, _read_all_delete_files
from pyiceberg.manifest import DataFileContent, ManifestContent, ManifestEntry
from pyiceberg.schema import Schema
from pyiceberg.table import FileScanTask, ManifestGroupPlanner
from pyiceberg.table.metadata import TableMetadata


class _Deleted(NamedTuple):
    """The values of the columns `names` that an equality delete takes out of older files."""

    names: tuple[str, ...]
    values: set[tuple[Any, ...]]


class Rows:
    """PyIceberg applies deletes by position. This applies those by equality, as Flink writes."""

    def __init__(self, metadata: TableMetadata, files: FileIO) -> None:
        self._metadata, self._files = metadata, files
        self._read: dict[str, _Deleted] = {}
        # A delete may go by a column that was dropped since.
        every = (*metadata.schemas, metadata.schema())
        self._fields = {field.field_id: field for schema in every for field in schema.fields}

    def batches(self, names: list[str], wanted: BooleanExpression) -> Iterator[list[pyarrow.Array]]:
        snapshot, ages = self._metadata.current_snapshot(), {}
        manifests = snapshot.manifests(self._files) if snapshot else []
        deleting = (each for each in manifests if each.content == ManifestContent.DELETES)
        entries = (entry for each in deleting for entry in each.fetch_manifest_entry(self._files))
        deletes = list(filter(_is_by_equality, entries))

        def is_planned(entry: ManifestEntry) -> bool:
            ages[entry.data_file.file_path] = entry.sequence_number or 0
            return not _is_by_equality(entry)

        ids = [self._metadata.schema().find_field(name).field_id for name in names]
        planner = ManifestGroupPlanner(self._metadata, self._files, wanted)
        for task in planner.plan_files(manifests, is_planned):
            age = ages[task.file.file_path]
            own = [e for e in deletes if (e.sequence_number or 0) > age and self._covers(e, task)]
            keys = [key for each in own for key in each.data_file.equality_ids or ()]
            for batch in self._scan(task, [*ids, *keys]):
                for entry in own:
                    batch = _without(batch, self._deleted(entry))
                yield [batch.column(name) for name in names]

    def _covers(self, delete: ManifestEntry, task: FileScanTask) -> bool:
        own, data = delete.data_file, task.file
        is_global = self._metadata.specs()[own.spec_id].is_unpartitioned()
        return is_global or (own.spec_id, own.partition) == (data.spec_id, data.partition)

    def _deleted(self, entry: ManifestEntry) -> _Deleted:
        file = entry.data_file
        if file.file_path not in self._read:
            ids = file.equality_ids or []
            names = tuple(self._fields[each].name for each in ids)
            batches = self._scan(FileScanTask(file), ids)
            values = {key for batch in batches for key in _keys(batch, names)}
            self._read[file.file_path] = _Deleted(names, values)
        return self._read[file.file_path]

    def _scan(self, task: FileScanTask, ids: list[int]) -> Iterator[pyarrow.RecordBatch]:
        if not self._fields.keys() >= set(ids):
            raise NotImplementedError("it has deletes that go by a nested field")
        schema = Schema(*(self._fields[each] for each in dict.fromkeys(ids)))
        scan = ArrowScan(self._metadata, self._files, schema, AlwaysTrue())
        # Its public method holds whole files in memory.
        positions = _read_all_delete_files(self._files, [task])
        return scan._record_batches_from_scan_tasks_and_deletes([task], positions)


def _is_by_equality(entry: ManifestEntry) -> bool:
    return entry.data_file.content == DataFileContent.EQUALITY_DELETES


def _keys(batch: pyarrow.RecordBatch, names: tuple[str, ...]) -> Iterator[tuple[Any, ...]]:
    return zip(*(batch.column(name).to_pylist() for name in names), strict=True)


def _without(batch: pyarrow.RecordBatch, deleted: _Deleted) -> pyarrow.RecordBatch:
    kept = [key not in deleted.values for key in _keys(batch, deleted.names)]
    return batch.filter(pyarrow.array(kept, pyarrow.bool_()))
