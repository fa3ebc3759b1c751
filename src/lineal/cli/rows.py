"""The command that traces rows."""

from typing import Annotated, Any

import typer

from lineal.cli import common
from lineal.cli.querying import RowsFormat


def rows(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="A virtual dataset, view, model, table or file.")
    ],
    where: Annotated[
        str, typer.Option("--where", metavar="CONDITION", help="Chooses rows, in DuckDB's SQL.")
    ],
    to: Annotated[
        str | None,
        typer.Option("--to", metavar="NAME", help="Give the rows of this one that they reach."),
    ] = None,
    forward: Annotated[
        bool,
        typer.Option("--forward", help="Give those they reach in every virtual dataset below."),
    ] = False,
    limit: Annotated[
        int, typer.Option("--limit", min=0, help="The most rows in each list; 0 is 100,000.")
    ] = 100,
    store: common.Store = None,
    space: common.Space = None,
    output: Annotated[
        RowsFormat, typer.Option("--format", help="Readable text, one JSON value, or CSV.")
    ] = RowsFormat.TEXT,
) -> None:
    """Show the source rows behind chosen rows, or the rows that chosen source rows reach."""
    from lineal.render.rows import left_out, lineage_csv, lineage_lines

    with common.open_store(store, space) as lineal:
        answer = lineal.rows(name, where, to=to, forward=forward, limit=limit)
    if output is RowsFormat.CSV:
        common.write(lineage_csv(answer))
        for remark in left_out(answer):
            common.warn(remark)
    else:
        common.emit(answer, common.Format(output), lineage_lines)


COMMANDS: list[Any] = [rows]
