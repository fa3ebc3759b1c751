"""Audit reports, and any report as a file."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, cast

from lineal.api.questions import Operation
from lineal.governance import audit as auditing

if TYPE_CHECKING:
    from lineal.api.client import Lineal


class AuditCalls:
    audit = Operation(lambda: auditing.report.audit, runs_sql=True)

    def save_report(self, report: object, file: str | Path) -> None:
        """Writes a report as .html, .pdf, .json or .txt, and notes that in the audit log."""
        from lineal.api.reports import save_report

        save_report(cast("Lineal", self), report, Path(file))
