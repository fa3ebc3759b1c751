"""Commands that define and read virtual datasets."""

from __future__ import annotations

import re
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from lineal.cli import common
from lineal.cli.common import Format, open_store
from lineal.model.errors import LinealError

_QUERY_START = re.compile(r"\s*(\(|--|/\*|(select|from|with)\s)", re.IGNORECASE)
ViewName = Annotated[str, typer.Argument(metavar="NAME", help="A virtual dataset.")]
Sql = Annotated[
    str,
    typer.Argument(metavar="SQL", help="A SELECT in DuckDB's SQL, a .sql file, or - for stdin."),
]
Description = Annotated[
    str, typer.Option("--description", help="What it is for.", show_default=False)
]
Force = Annotated[bool, typer.Option("--force", help="Do it even if it breaks what reads it.")]


def view_create(
    name: ViewName,
    sql: Sql,
    description: Description = "",
    replace: Annotated[bool, typer.Option("--replace", help="Replace it if it exists.")] = False,
    force: Force = False,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Save a query over scanned tables and files as a virtual dataset."""
    from lineal.render.views import change_of_view_lines

    with open_store(store, space) as lineal:
        text = _text(sql)
        change = lineal.create_view(
            name, text, replace=replace, force=force, description=description
        )
    common.emit(change, output, change_of_view_lines)


def view_replace(
    name: ViewName,
    sql: Sql,
    description: Description = "",
    force: Force = False,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Give a virtual dataset other SQL, unless that breaks what reads it."""
    with open_store(store, space) as lineal:
        name = lineal.view(name).name
    view_create(name, sql, description, True, force, store, space, output)


def view_list(
    store: common.Store = None,
    space: common.Space = None,
    as_of: common.AsOf = None,
    output: common.Output = Format.TEXT,
) -> None:
    """List the virtual datasets."""
    from lineal.render.views import views_lines

    with common.store_as_of(store, space, as_of) as lineal:
        common.emit(lineal.views(), output, views_lines)


def view_show(
    name: ViewName,
    store: common.Store = None,
    space: common.Space = None,
    as_of: common.AsOf = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Show a virtual dataset's SQL, its columns and what it reads."""
    from lineal.render.views import view_lines

    with common.store_as_of(store, space, as_of) as lineal:
        common.emit(lineal.view(name), output, view_lines)


def view_preview(
    what: Annotated[
        str,
        typer.Argument(
            metavar="NAME|SQL", help="A dataset, a SELECT, a .sql file, or - for stdin."
        ),
    ],
    limit: Annotated[
        int, typer.Option("--limit", min=0, help="The most rows; 0 is 100,000.")
    ] = 100,
    explain: Annotated[
        bool, typer.Option("--explain", help="Also show what each database was asked.")
    ] = False,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Show the first rows of a dataset or a query."""
    from lineal.render.views import preview_lines

    with open_store(store, space) as lineal:
        preview = lineal.preview(_text(what), limit=limit)
    common.emit(preview, output, lambda each: preview_lines(each, explain))
    if preview.truncated:
        common.warn("There are more rows. Raise --limit, or use `lineal view export`.")


def view_export(
    name: ViewName,
    file: Annotated[
        Path, typer.Option("--output", "-o", help="A .csv, .parquet or .jsonl file to write.")
    ],
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Write all the rows of a virtual dataset to a file."""
    from lineal.model.phrases import counted
    from lineal.render.pieces import text

    with open_store(store, space) as lineal:
        done = lineal.export_view(name, file)
    common.emit(done, output, lambda _: [text(f"Wrote {counted(done.rows, 'row')} to {file}.")])


def view_drop(
    name: ViewName,
    force: Force = False,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Remove a virtual dataset, unless something reads it."""
    from lineal.render.views import change_of_view_lines

    with open_store(store, space) as lineal:
        common.emit(lineal.drop_view(name, force=force), output, change_of_view_lines)


def _text(given: str) -> str:
    from lineal.sources.text_files import decode

    if given == "-":
        return decode(sys.stdin.buffer.read(), "standard input")
    if not given.lower().endswith(".sql") or _QUERY_START.match(given):
        return given
    try:
        return decode(Path(given).read_bytes(), given)
    except OSError as error:
        raise LinealError(f"Cannot read {given}: {error.strerror}.", "Check the path.") from None


COMMANDS: list[Any] = [
    *(view_create, view_replace, view_list, view_show),
    *(view_preview, view_export, view_drop),
]
