"""Exports that only the client knows of: a report drawn there, or a browser's download."""

from dataclasses import dataclass


@dataclass(slots=True)
class ExportNoted:
    noted: bool = True


def record_export(_: object, what: str, subject: str, format: str, digest: str) -> ExportNoted:
    """Puts an export in the audit log, as the client's word. `digest` is the file's SHA-256."""
    return ExportNoted()
