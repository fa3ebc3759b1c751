"""Commands that read sources: init, scan and sql."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lineal.cli import common
from lineal.cli.common import Format
from lineal.cli.progress import progress_bar
from lineal.model.errors import LinealError

if TYPE_CHECKING:
    from rich.console import RenderableType

    from lineal.api.scans import ScanReport
    from lineal.graph.records import ProblemRecord


def init(
    folder: Annotated[
        Path, typer.Argument(exists=True, file_okay=False, help="The project's root.")
    ] = Path(),
    dialect: common.Dialect = None,
    output: common.Output = Format.TEXT,
    store: Annotated[str | None, typer.Option(hidden=True)] = None,
    space: Annotated[str | None, typer.Option(hidden=True)] = None,
) -> None:
    """Write a lineal.yml for the SQL, dbt projects, databases, logs and data in a folder."""
    from lineal.render.pieces import table, text
    from lineal.scan.discovery import initialise

    done = initialise(folder, dialect or "")
    rows = [(source.path, source.kind, source.dialect) for source in done.sources]
    lines: list[RenderableType] = [
        text(f"Wrote {done.file}"),
        table(["path", "kind", "dialect"], rows),
        text("Next: lineal scan"),
    ]
    common.emit(done, output, lambda _: lines)


def scan(
    paths: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SOURCE]...",
            help="Paths, URLs, and names of sources. Default: the sources of lineal.yml.",
        ),
    ] = None,
    dialect: common.Dialect = None,
    database: common.Database = "",
    default_schema: common.DefaultSchema = "",
    variables: common.Variables = None,
    history: Annotated[
        bool | None,
        typer.Option(
            "--history/--no-history",
            show_default=False,
            help="Whether to read a live system's query history. Later scans keep the choice.",
        ),
    ] = None,
    literals: Annotated[
        bool | None,
        typer.Option(
            "--literals/--no-literals",
            show_default=False,
            help="Whether to store the values in logged queries. Later scans keep the choice.",
        ),
    ] = None,
    watch: Annotated[
        bool, typer.Option("--watch", help="Scan again when local files change, until Ctrl+C.")
    ] = False,
    strict: common.Strict = False,
    allow_removal: Annotated[
        bool, typer.Option("--allow-removal", help="Go on although most of a source is gone.")
    ] = False,
    jobs: Annotated[
        int | None,
        typer.Option(
            "--jobs", "-j", min=1, help="Processes. Default: every core for a large scan."
        ),
    ] = None,
    scheduler: Annotated[
        str | None,
        typer.Option("--scheduler", metavar="ADDRESS", help="Resolve on this Dask cluster."),
    ] = None,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Read SQL, dbt projects, databases, query logs, data files and events into the store."""
    with common.open_store(store, space) as lineal:

        def scan_once(*targets: str | Path) -> ScanReport:
            with progress_bar("Reading", "Resolving", "Writing") as progress:
                return lineal.scan(
                    *targets,
                    dialect=dialect,
                    database=database,
                    default_schema=default_schema,
                    variables=given,
                    history=history,
                    literals=literals,
                    allow_removal=allow_removal,
                    jobs=jobs,
                    scheduler=scheduler,
                    progress=progress,
                )

        given = common.parse_variables(variables)
        if watch:
            return _watch(scan_once, paths or (), store, output)
        report = scan_once(*paths or ())
    from lineal.cli.scan_report import show_report
    from lineal.model.problems import Code
    from lineal.model.queries import QUERIES_SOURCE

    show_report(report, output)
    # A database or a log that could be opened was read, however little it holds.
    failures = [
        problem
        for problem in report.problems
        if problem.code != Code.UNREADABLE_SOURCE and problem.source != QUERIES_SOURCE
    ]
    if failures and not (report.found or report.events or report.new_queries):
        raise _nothing_read(failures[0])
    raise typer.Exit(1 if strict and report.problems else 0)


def _watch(
    scan_once: Callable[..., ScanReport], targets: Sequence[str], store: str | None, output: Format
) -> None:
    from lineal.api.client import store_location
    from lineal.api.watching import watch
    from lineal.cli.scan_report import show_failure, show_report

    location = store_location(store)
    folder = None if "://" in location else Path(location).expanduser()
    with suppress(KeyboardInterrupt):
        for result in watch(scan_once, targets, folder):
            if isinstance(result, LinealError):
                show_failure(result, output)
            else:
                show_report(result, output, one_line=True)
            common.warn(f"{datetime.now():%H:%M:%S} Watching for changes. Ctrl+C stops.")


def _nothing_read(first: ProblemRecord) -> LinealError:
    message = f"No lineage could be read. {first.file}:{first.line or 1}: {first.message}"
    return LinealError(message, first.hint)


def sql(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="SQL files; - is standard input.")
    ],
    schema: Annotated[
        list[str] | None,
        typer.Option(
            "--schema", metavar="FILE", help="DDL of the tables that they read; repeatable."
        ),
    ] = None,
    dialect: common.Dialect = None,
    database: common.Database = "",
    default_schema: common.DefaultSchema = "",
    variables: common.Variables = None,
    steps: common.Steps = False,
    strict: common.Strict = False,
    output: common.GraphOutput = common.GraphFormat.TEXT,
    store: Annotated[str | None, typer.Option(hidden=True)] = None,
    space: Annotated[str | None, typer.Option(hidden=True)] = None,
) -> None:
    """Show the lineage of SQL files, with no store."""
    from lineal.api.sql import resolve_files

    graph = resolve_files(
        files,
        schema or [],
        dialect=dialect,
        database=database,
        default_schema=default_schema,
        variables=common.parse_variables(variables),
        steps=steps,
    )
    common.emit_graph(graph, output, columns=True)
    if graph.problems and not graph.nodes:
        raise _nothing_read(graph.problems[0])
    raise typer.Exit(1 if strict and graph.problems else 0)
