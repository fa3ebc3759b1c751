"""The commands that move, back up, restore and prune a store."""

from typing import Annotated, Any

import typer

from lineal.cli import common


def store_move(
    to: Annotated[
        str, typer.Option("--to", metavar="FOLDER|URL", help="A new folder or an empty database.")
    ],
    store: common.Store = None,
    output: common.Output = common.Format.TEXT,
) -> None:
    """Copy the whole store, with its history, to SQLite or PostgreSQL. The source stays."""
    from lineal.api.upkeep import move_store

    common.emit(move_store(to, store=store), output, lambda c: [f"Copied {c.rows:,} rows."])


COMMANDS: list[Any] = [store_move]
