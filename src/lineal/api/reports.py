"""Reports as files. Each is entered in the audit log before anyone gets it."""

from __future__ import annotations

from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from lineal.model.errors import LinealError
from lineal.render.documents.files import FileFormat, Kind, content_of, document_of, format_of

if TYPE_CHECKING:
    from lineal.api.client import Lineal


def exported(lineal: Lineal, kind: Kind, result: object, format: FileFormat) -> bytes:
    document = document_of(kind, result)
    content = content_of(result, document, format)
    if record := getattr(lineal, "_record_export", None):
        record(f"{kind} report", document.subject, format, sha256(content).hexdigest())
    return content


def format_for(file: Path) -> FileFormat:
    if (format := format_of(file)) is None:
        message = f"The name {file} does not say which format to write."
        raise LinealError(message, "End it in .html, .pdf, .json or .txt.")
    return format
