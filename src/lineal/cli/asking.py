"""Commands that answer from the store."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated

import typer

from lineal.cli import common
from lineal.cli.common import ExportFormat, Format, GraphFormat, open_store, store_as_of
from lineal.graph.walk import DEFAULT_LIMIT
from lineal.model.errors import LinealError
from lineal.model.names import DEFAULT_SPACE

Depth = Annotated[
    int | None, typer.Option("--depth", min=0, help="How many hops. Default: all the way.")
]
Limit = Annotated[int, typer.Option("--limit", min=0, help="The most nodes; 0 is all.")]

_FORMAT_BY_SUFFIX = {
    ".csv": ExportFormat.CSV,
    ".mmd": ExportFormat.MERMAID,
    ".mermaid": ExportFormat.MERMAID,
    ".dot": ExportFormat.DOT,
    ".gv": ExportFormat.DOT,
    ".svg": ExportFormat.SVG,
    ".png": ExportFormat.PNG,
    ".pdf": ExportFormat.PDF,
    ".html": ExportFormat.HTML,
    ".htm": ExportFormat.HTML,
    ".jsonl": ExportFormat.OPENLINEAGE,
    ".ndjson": ExportFormat.OPENLINEAGE,
}


def impact(
    name: common.Name,
    drop: Annotated[bool, typer.Option("--drop", help="What fails if it is dropped.")] = False,
    depth: Depth = None,
    steps: common.Steps = False,
    limit: Limit = DEFAULT_LIMIT,
    as_of: common.AsOf = None,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """What depends on a dataset, column or job, and whom to tell."""
    from lineal.render.paths import impact_lines

    with store_as_of(store, space, as_of) as lineal:
        common.emit(
            lineal.impact(name, depth=depth, drop=drop, steps=steps, limit=limit),
            output,
            impact_lines,
        )


def trace(
    name: common.Name,
    depth: Depth = None,
    steps: common.Steps = False,
    limit: Limit = DEFAULT_LIMIT,
    as_of: common.AsOf = None,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Where a dataset or column comes from."""
    from lineal.render.paths import trace_lines

    with store_as_of(store, space, as_of) as lineal:
        common.emit(lineal.trace(name, depth=depth, steps=steps, limit=limit), output, trace_lines)


def path(
    source: Annotated[str, typer.Argument(metavar="A", help="A dataset or column.")],
    target: Annotated[str, typer.Argument(metavar="B", help="Another one.")],
    steps: common.Steps = False,
    as_of: common.AsOf = None,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """How data gets from one dataset or column to another."""
    from lineal.render.paths import route_lines

    with store_as_of(store, space, as_of) as lineal:
        common.emit(lineal.path(source, target, steps=steps), output, route_lines)


def show(
    name: common.Name,
    steps: common.Steps = False,
    as_of: common.AsOf = None,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """A dataset or column with its neighbours, tests and problems."""
    from lineal.render.details import details_lines

    with store_as_of(store, space, as_of) as lineal:
        common.emit(lineal.show(name, steps=steps), output, details_lines)


def search(
    words: Annotated[list[str], typer.Argument(metavar="WORD...", help="All of them must match.")],
    limit: common.ListLimit = 50,
    as_of: common.AsOf = None,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Find datasets, columns and jobs by name, description or tag."""
    from lineal.render.listings import search_lines

    with store_as_of(store, space, as_of) as lineal:
        common.emit(lineal.search(" ".join(words), limit=limit), output, search_lines)


def health(
    top: Annotated[
        int, typer.Option("--limit", "--top", min=1, help="How long the rankings are.")
    ] = 10,
    as_of: common.AsOf = None,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Fan-in, fan-out, long chains, orphans and cycles."""
    from lineal.render.health import health_lines

    with store_as_of(store, space, as_of) as lineal:
        common.emit(lineal.health(top=top), output, health_lines)


def problems(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="Only this dataset's.")
    ] = None,
    strict: common.Strict = False,
    as_of: common.AsOf = None,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """What is unresolved, and the share of columns with complete lineage."""
    from lineal.render.health import problems_lines

    with store_as_of(store, space, as_of) as lineal:
        found = lineal.problems(name)
    common.emit(found, output, problems_lines)
    raise typer.Exit(1 if strict and found.problems else 0)


def sources(
    store: common.Store = None, space: common.Space = None, output: common.Output = Format.TEXT
) -> None:
    """The sources, with their schedules and how each one's last scan went."""
    from lineal.render.sources import sources_lines

    with open_store(store, space) as lineal:
        common.emit(lineal.sources(), output, sources_lines)


def merges(
    as_of: common.AsOf = None,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Names that may be one dataset, and those that are."""
    from lineal.render.listings import merges_lines

    with store_as_of(store, space, as_of) as lineal:
        common.emit(lineal.merges(), output, merges_lines)


def revisions(
    limit: common.ListLimit = 50,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Who changed the graph, and when."""
    from lineal.render.listings import revisions_lines

    with open_store(store, space) as lineal:
        common.emit(lineal.revisions(limit=limit), output, revisions_lines)


def export(
    selectors: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SELECTOR]...", help="+name, name+2, tag:pii, path:models/marts. Default: all."
        ),
    ] = None,
    select: Annotated[
        list[str] | None, typer.Option("--select", "-s", help="The same, as dbt spells it.")
    ] = None,
    exclude: Annotated[
        list[str] | None, typer.Option("--exclude", help="Selectors to leave out.")
    ] = None,
    columns: Annotated[
        bool, typer.Option("--columns", help="Draw columns in pictures, Mermaid and DOT.")
    ] = False,
    steps: common.Steps = False,
    file: Annotated[
        Path | None, typer.Option("--output", "-o", dir_okay=False, help="Write to this file.")
    ] = None,
    output: Annotated[
        ExportFormat | None,
        typer.Option("--format", help="Default: by the file's suffix, else json."),
    ] = None,
    as_of: common.AsOf = None,
    store: common.Store = None,
    space: common.Space = None,
) -> None:
    """The graph, or a part of it, as data, a picture, a web page or OpenLineage events."""
    from lineal.api.questions import exporting_as

    chosen = output or _FORMAT_BY_SUFFIX.get(file.suffix.lower() if file else "", ExportFormat.JSON)
    wanted = [*(selectors or ()), *(select or ())]
    if chosen in (ExportFormat.PNG, ExportFormat.PDF) and file is None and sys.stdout.isatty():
        message = f"{chosen.upper()} is binary, and would garble the terminal."
        raise LinealError(message, f"Add --output lineage.{chosen}.")
    with store_as_of(store, space, as_of) as lineal, exporting_as(chosen.value):
        if chosen is ExportFormat.OPENLINEAGE:
            from lineal.render.json_lines import to_json_lines

            events = lineal.export_events(wanted, exclude=exclude or ()).events
            common.deliver(to_json_lines(events), file, f"{len(events):,} events")
        elif chosen is ExportFormat.HTML:
            from lineal.api.offline.page import to_html

            page = to_html(lineal, wanted, exclude=exclude or (), title=space or DEFAULT_SPACE)
            common.deliver(page, file, "the web app")
        elif chosen in (ExportFormat.SVG, ExportFormat.PNG, ExportFormat.PDF):
            from lineal.render.pictures import to_picture

            graph = lineal.export(wanted, exclude=exclude or ())
            picture = to_picture(graph, chosen.value, columns=columns)
            common.deliver(picture, file, f"{len(graph.nodes):,} datasets")
        else:
            graph = lineal.export(wanted, exclude=exclude or (), steps=steps)
            common.emit_graph(graph, GraphFormat(chosen), columns, file)
