"""The command that plans an erasure."""

import sys
from typing import Annotated, Any

import typer

from lineal.cli import common, reporting
from lineal.model.errors import LinealError


def erasure(
    key: Annotated[
        str, typer.Argument(metavar="KEY_COLUMN", help="The column that says whose a row is.")
    ],
    subject: Annotated[
        str | None,
        typer.Option(
            "--subject", metavar="VALUE", help="Their value, for the SQL. - reads standard input."
        ),
    ] = None,
    count: Annotated[
        bool, typer.Option("--count", help="Count their rows in the scanned databases and files.")
    ] = False,
    as_of: common.AsOf = None,
    store: common.Store = None,
    space: common.Space = None,
    output: reporting.Output = None,
    file: reporting.File = None,
) -> None:
    """Every place that holds a person's data, and a safe order to erase it. Deletes nothing."""
    if count and subject is None:
        raise LinealError("--count needs to know whose rows to count.", "Add --subject VALUE.")
    if subject == "-":
        subject = sys.stdin.readline().rstrip("\r\n")
    with common.store_as_of(store, space, as_of) as lineal:
        if subject is None:
            plan = lineal.erasure(key)
        else:
            from lineal.governance.erasure.counting import find_subject

            # Not as a method, which a view of the past refuses.
            plan = find_subject(lineal, key, subject, count=count)
        reporting.emit_report(lineal, "erasure", plan, output, file)


COMMANDS: list[Any] = [erasure]
