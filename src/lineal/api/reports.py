"""Reports as files. Each is entered in the audit log before anyone gets it."""

from __future__ import annotations

from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from lineal.model.errors import LinealError
from lineal.render.documents.files import FileFormat, Kind, content_of, document_of, format_of

if TYPE_CHECKING:
    from lineal.api.client import Lineal

_KINDS: dict[str, Kind] = {
    "ErasurePlan": "erasure",
    "Exposure": "exposure",
    "AuditReport": "audit",
    "ModelReport": "model",
    "Trust": "trust",
}


def exported(
    record: Callable[[str, str, str, str], object], kind: Kind, result: object, format: FileFormat
) -> bytes:
    document = document_of(kind, result)
    content = content_of(result, document, format)
    record(f"{kind} report", document.subject, format, sha256(content).hexdigest())
    return content


def save_report(lineal: Lineal, report: object, file: Path) -> None:
    if (kind := _KINDS.get(type(report).__name__)) is None:
        hint = "Give an erasure plan, or an exposure, audit, model or trust report."
        raise LinealError(f"A {type(report).__name__} is no report.", hint)
    save(lineal, kind, report, file, format_for(file))


def save(lineal: Lineal, kind: Kind, result: object, file: Path, format: FileFormat) -> None:
    """A report that has nowhere to go is not entered in the log."""
    try:
        file.parent.stat()
        file.write_bytes(exported(lineal._record_export, kind, result, format))
    except OSError as error:
        raise LinealError(f"Cannot write {file}: {error.strerror}.", "Choose another.") from None


def format_for(file: Path) -> FileFormat:
    if (format := format_of(file)) is None:
        message = f"The name {file} does not say which format to write."
        raise LinealError(message, "End it in .html, .pdf, .json or .txt.")
    return format
