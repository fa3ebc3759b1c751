"""A virtual dataset's rows as a file, which is whole and in the audit log before anyone gets it."""

from hashlib import file_digest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lineal.model.errors import LinealError
from lineal.virtual.views.records import ExportedView, FileFormat

ROWS_HEADER = "x-lineal-rows"
_FORMATS: dict[str, FileFormat] = {
    "csv": "csv",
    "parquet": "parquet",
    "jsonl": "jsonl",
    "ndjson": "jsonl",
}


def export_view(lineal: Any, name: str, file: Path) -> ExportedView:
    if (format := _FORMATS.get(file.suffix[1:].lower())) is None:
        message = f"The name {file} does not say which format to write."
        raise LinealError(message, "End it in .csv, .parquet or .jsonl.")
    try:
        with TemporaryDirectory(prefix=".lineal-", dir=file.parent) as scratch:
            draft = Path(scratch, "rows")
            rows = _fetched(lineal, name, draft, format)
            draft.replace(file)
    except OSError as error:
        raise LinealError(f"Cannot write {file}: {error.strerror}.", "Choose another.") from None
    return ExportedView(name, str(file), format, rows)


def _fetched(lineal: Any, name: str, file: Path, format: FileFormat) -> int:
    if not lineal._door.is_remote:
        return written(lineal, name, file, format)
    headers = lineal._door.download("/api/export-view", {"name": name, "format": format}, file)
    return int(headers[ROWS_HEADER])


def written(lineal: Any, name: str, file: Path, format: FileFormat) -> int:
    """How many rows the file has."""
    from lineal.render.view_files import WRITERS
    from lineal.virtual.views.reading import write_view

    name, rows = write_view(
        lineal, name, lambda schema, batches: WRITERS[format](schema, batches, file)
    )
    with file.open("rb") as content:
        digest = file_digest(content, "sha256").hexdigest()
    lineal._door.record_report("virtual dataset", name, format, digest)
    return rows
