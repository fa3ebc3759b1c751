"""Writes a stream of rows as a file, a batch at a time."""

import csv
from collections.abc import Callable, Iterable
from pathlib import Path

from lineal.model.errors import missing_extra
from lineal.render.formats import csv_cell
from lineal.sources.databases.shared.quoting import quoted
from lineal.virtual.views.records import FileFormat

try:
    import pyarrow as pa
    import pyarrow.parquet as pq

    from lineal.virtual.views.cells import as_text, converter, numbered
except ModuleNotFoundError:
    raise missing_extra("Exporting a virtual dataset", "virtual") from None

_Batches = Iterable[pa.RecordBatch]


def _write_csv(schema: pa.Schema, batches: _Batches, file: Path) -> None:
    """Only text can be taken for a formula: a negative number stays as it is."""
    with file.open("w", encoding="utf-8", newline="") as out, converter() as connection:
        writer = csv.writer(out)
        writer.writerow(map(csv_cell, schema.names))
        for batch in batches:
            rows = connection.from_arrow(numbered(batch))
            texts = rows.project(", ".join(map(as_text, rows.columns, rows.types)))
            columns = (each.to_pylist() for each in texts.to_arrow_table().columns)
            safe = (
                map(csv_cell, column) if type.id in ("varchar", "blob", "enum") else column
                for column, type in zip(columns, rows.types, strict=True)
            )
            writer.writerows(zip(*safe, strict=True))


def _write_json_lines(schema: pa.Schema, batches: _Batches, file: Path) -> None:
    """JSON has no NaN or infinity, so they are null."""
    fields = ", ".join(
        f"{quoted(field.name)}: "
        + (f"if(isfinite(c{at}), c{at}, NULL)" if pa.types.is_floating(field.type) else f"c{at}")
        for at, field in enumerate(schema)
    )
    with file.open("w", encoding="utf-8", newline="") as out, converter() as connection:
        for batch in batches:
            lines = connection.from_arrow(numbered(batch)).project(f"to_json({{{fields}}})")
            out.writelines(f"{line}\n" for (line,) in lines.fetchall())


def _write_parquet(schema: pa.Schema, batches: _Batches, file: Path) -> None:
    with pq.ParquetWriter(file, schema) as writer:
        for batch in batches:
            writer.write_batch(batch)


WRITERS: dict[FileFormat, Callable[[pa.Schema, _Batches, Path], None]] = {
    "csv": _write_csv,
    "jsonl": _write_json_lines,
    "parquet": _write_parquet,
}
