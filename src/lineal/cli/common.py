"""Options that commands share, and how a result reaches the terminal."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from lineal.model.errors import LinealError

if TYPE_CHECKING:
    from rich.console import RenderableType

    from lineal.api.client import Lineal
    from lineal.graph.document import Graph
    from lineal.graph.editor import Edited

_Result = TypeVar("_Result")
# In a pipe nothing should be folded to fit.
_PIPE_WIDTH = 1_000


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


class GraphFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    CSV = "csv"
    MERMAID = "mermaid"
    DOT = "dot"


class ExportFormat(StrEnum):
    """A graph's formats, and those that need a store."""

    TEXT = "text"
    JSON = "json"
    CSV = "csv"
    MERMAID = "mermaid"
    DOT = "dot"
    SVG = "svg"
    PNG = "png"
    PDF = "pdf"
    HTML = "html"
    OPENLINEAGE = "openlineage"


WHERE_PANEL = "Store and output"
_READING = "Reading SQL"
Store = Annotated[
    str | None,
    typer.Option(
        "--store",
        metavar="FOLDER|URL",
        rich_help_panel=WHERE_PANEL,
        help="A folder, PostgreSQL or a server. Default: LINEAL_STORE, else .lineal/.",
    ),
]
Space = Annotated[
    str | None,
    typer.Option("--space", rich_help_panel=WHERE_PANEL, help="A separate graph in the store."),
]
Output = Annotated[
    Format,
    typer.Option("--format", rich_help_panel=WHERE_PANEL, help="Readable text, or one JSON value."),
]
GraphOutput = Annotated[GraphFormat, typer.Option("--format", help="How to print the graph.")]
Name = Annotated[
    str, typer.Argument(metavar="NAME", help="A dataset or dataset.column, by any unique ending.")
]
Port = Annotated[int, typer.Option("--port", min=0, max=65535, help="0 takes a free one.")]
ListLimit = Annotated[int, typer.Option("--limit", min=0, help="0 lists all.")]
_WHEN = "A time, or how long ago: 30m, 12h, 7d, 2w."
Since = Annotated[str | None, typer.Option("--since", help=_WHEN)]
Until = Annotated[str | None, typer.Option("--until", help=_WHEN)]
AsOf = Annotated[
    str | None,
    typer.Option(
        "--as-of",
        metavar="REVISION|TIME",
        rich_help_panel=WHERE_PANEL,
        help="As it was then: 12, 2026-01-31, 2026-01-31T09:30Z or 2d.",
    ),
]
Steps = Annotated[
    bool, typer.Option("--steps", help="Also show the steps through CTEs and subqueries.")
]
Strict = Annotated[
    bool, typer.Option("--strict", help="Exit with status 1 if there is any problem.")
]
Dialect = Annotated[
    str | None,
    typer.Option(
        "--dialect", "-d", rich_help_panel=_READING, help="postgres, snowflake, bigquery, tsql, ..."
    ),
]
Database = Annotated[
    str,
    typer.Option(
        "--database", rich_help_panel=_READING, help="For names that give none.", show_default=False
    ),
]
DefaultSchema = Annotated[
    str,
    typer.Option(
        "--default-schema",
        rich_help_panel=_READING,
        help="For names that give none.",
        show_default=False,
    ),
]
Variables = Annotated[
    list[str] | None,
    typer.Option(
        "--var",
        metavar="NAME=VALUE",
        rich_help_panel=_READING,
        help="A template or client variable; repeatable.",
    ),
]


def open_store(store: str | None, space: str | None) -> Lineal:
    from lineal.api.client import Lineal

    return Lineal(
        store, space=space, on_wait=lambda: warn("Waiting for another scan or edit to finish…")
    )


@contextmanager
def store_as_of(store: str | None, space: str | None, when: str | None) -> Iterator[Lineal]:
    with open_store(store, space) as lineal:
        yield lineal if when is None else lineal.as_of(when)


def warn(message: str) -> None:
    print(message, file=sys.stderr)


def parse_variables(pairs: list[str] | None) -> dict[str, object]:
    """`params.day=1` gives `{"params": {"day": "1"}}`."""
    variables: dict[str, object] = {}
    for pair in pairs or ():
        name, has_value, value = pair.partition("=")
        if not has_value:
            raise LinealError(f"--var {pair} has no value.", "Write it as NAME=VALUE.")
        *outer, last = name.split(".")
        holder = variables
        for step in outer:
            inner = holder.get(step)
            holder[step] = nested = inner if isinstance(inner, dict) else {}
            holder = nested
        holder[last] = value
    return variables


def emit(
    result: _Result, output: Format, lines: Callable[[_Result], Iterable[RenderableType]]
) -> None:
    if output == Format.JSON:
        from lineal.render.formats import to_json

        write(to_json(result, indent=2 if sys.stdout.isatty() else 0) + "\n")
    else:
        show_lines(lines(result))


def emit_edit(edited: Edited, output: Format) -> None:
    from lineal.render.pieces import text

    remark = "Nothing changed." if edited.revision is None else f"Revision {edited.revision}."
    emit(edited, output, lambda _: [text(edited.message, (f" {remark}", "dim"))])


def write(content: str | bytes) -> None:
    sys.stdout.buffer.write(_encoded(content))
    sys.stdout.flush()


def _encoded(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def show_lines(lines: Iterable[RenderableType]) -> None:
    from rich.console import Console
    from rich.text import Text

    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = _PIPE_WIDTH
    for line in lines:
        if not console.is_terminal and isinstance(line, Text):
            sys.stdout.write(line.plain.rstrip() + "\n")
        else:
            console.print(line, soft_wrap=isinstance(line, Text))


def emit_graph(graph: Graph, output: GraphFormat, columns: bool, file: Path | None = None) -> None:
    from lineal.render import formats

    if output is GraphFormat.TEXT and file is None:
        from lineal.render.graphs import graph_lines

        show_lines(graph_lines(graph))
        return
    if output is GraphFormat.MERMAID:
        content = formats.to_mermaid(graph, columns=columns)
    elif output is GraphFormat.DOT:
        content = formats.to_dot(graph, columns=columns)
    elif output is GraphFormat.CSV:
        content = formats.to_csv(graph)
    else:
        content = formats.to_json(graph, indent=2 if file or sys.stdout.isatty() else 0) + "\n"
    deliver(content, file, f"{len(graph.nodes):,} datasets")


def deliver(content: str | bytes, file: Path | None, summary: str) -> None:
    if file is None:
        write(content)
        return
    try:
        file.write_bytes(_encoded(content))
    except OSError as error:
        raise LinealError(
            f"Cannot write {file}: {error.strerror}.", "Choose another --output."
        ) from None
    warn(f"Wrote {summary} to {file}.")
