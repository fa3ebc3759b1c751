"""Prints what a scan did."""

import sys
from collections.abc import Iterator

from rich.console import Console, RenderableType

from lineal.api.scans import ScanReport
from lineal.cli import common
from lineal.cli.common import Format
from lineal.graph.records import ProblemRecord
from lineal.model.errors import LinealError
from lineal.model.phrases import counted
from lineal.model.problems import Code
from lineal.render.formats import to_json
from lineal.render.health import coverage_line
from lineal.render.pieces import problem_lines, text

_MOST_PROBLEMS = 20


def show_report(report: ScanReport, output: Format, one_line: bool = False) -> None:
    if one_line and output is Format.JSON:
        common.write(to_json(report) + "\n")
    else:
        common.emit(report, output, _lines)
    sys.stdout.flush()
    for problem in _unread(report):
        _alarm(f"Warning: {problem.source} was not scanned. {problem.message} {problem.hint}")


def show_failure(error: LinealError, output: Format) -> None:
    """For a scan that others follow."""
    if output is Format.JSON:
        common.write(to_json({"error": error.message, "hint": error.hint}) + "\n")
    _alarm(f"Error: {error}")


def _alarm(message: str) -> None:
    Console(stderr=True, highlight=False).print(text((message, "bold red")), soft_wrap=True)


def _unread(report: ScanReport) -> list[ProblemRecord]:
    """The live sources of which nothing was read."""
    return [p for p in report.problems if p.code == Code.UNREADABLE_SOURCE and p.file == p.source]


def _lines(report: ScanReport) -> Iterator[RenderableType]:
    has_news = report.new_events or report.new_queries
    same = "the graph is as it was" if has_news else "nothing changed"
    outcome = same if report.revision is None else f"revision {report.revision}"
    removed = f", {report.removed:,} removed" if report.removed else ""
    spread = f" in {report.processes} processes" if report.processes > 1 else ""
    origins = counted(report.origins, "file or node", "files and nodes")
    work = f"{origins}, {report.resolved:,} resolved{spread}{removed}"
    unread = {problem.source for problem in _unread(report)}
    read = ", ".join(name for name in report.sources if name not in unread)
    yield text("Scanned ", (read or "an empty source", "bold"), f": {work}; {outcome}.")
    if report.events:
        yield text(f"Read {counted(report.events, 'event')}, {report.new_events:,} of them new.")
    if count := report.new_queries:
        yield text(f"Read {count:,} new {'query' if count == 1 else 'queries'}.")
    edges = counted(report.column_edges, "column edge")
    yield text(f"The graph has {counted(report.datasets, 'dataset')} and {edges}.")
    yield coverage_line(report.columns)
    yield from problem_lines(report.problems, _MOST_PROBLEMS)
