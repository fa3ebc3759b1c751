"""The options that reports share, and how one reaches the terminal or a file."""

from __future__ import annotations

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from lineal.cli.common import WHERE_PANEL, show_lines, warn, write
from lineal.model.errors import LinealError

if TYPE_CHECKING:
    from lineal.api.client import Lineal
    from lineal.render.documents.files import FileFormat, Kind


class ReportFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    HTML = "html"
    PDF = "pdf"


Output = Annotated[
    ReportFormat | None,
    typer.Option(
        "--format", rich_help_panel=WHERE_PANEL, help="Default: as --output's name says, else text."
    ),
]
File = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        metavar="FILE",
        rich_help_panel=WHERE_PANEL,
        help="Write it to a .html, .pdf, .json or .txt file.",
    ),
]


def emit_report(
    lineal: Lineal, kind: Kind, result: object, output: ReportFormat | None, file: Path | None
) -> None:
    """Both options default to None. The store must still be open, to note the export."""
    from lineal.api.reports import exported, format_for, save

    chosen = cast("FileFormat", str(output or "text"))
    if file is not None:
        save(lineal, kind, result, file, chosen if output else format_for(file))
        warn(f"Wrote the {kind} report to {file}.")
    elif chosen == "text":
        _show(kind, result)
    elif chosen == "pdf" and sys.stdout.isatty():
        raise LinealError("A PDF cannot be shown in a terminal.", "Add --output report.pdf.")
    else:
        write(exported(lineal._record_export, kind, result, chosen))


def _show(kind: Kind, result: object) -> None:
    from shutil import get_terminal_size

    from lineal.render.documents.files import document_of
    from lineal.render.documents.terminal import document_lines

    # In a pipe, names stay whole for grep.
    width = get_terminal_size().columns if sys.stdout.isatty() else 200
    show_lines(document_lines(document_of(kind, result), width))
