"""Commands that record what people know. Scans never undo them."""

from __future__ import annotations

from typing import Annotated

import typer

from lineal.cli import common
from lineal.cli.common import Format, open_store

Source = Annotated[str, typer.Argument(metavar="SOURCE", help="The dataset or column that feeds.")]
Target = Annotated[str, typer.Argument(metavar="TARGET", help="The one that is fed.")]
Owners = Annotated[list[str] | None, typer.Option("--owner", help="A person or team; repeatable.")]
Description = Annotated[str | None, typer.Option("--description", help="What it holds.")]


def add(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Dotted, as SQL would name it.")],
    kind: Annotated[
        str, typer.Option("--kind", help="table, file, dashboard, ... or a type of your own.")
    ] = "table",
    columns: Annotated[
        list[str] | None, typer.Option("--column", metavar="NAME[:TYPE]", help="Repeatable.")
    ] = None,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Add a dataset that no source knows."""
    with open_store(store, space) as lineal:
        common.emit_edit(lineal.add(name, kind=kind, columns=columns or ()), output)


def remove(
    name: common.Name,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Withdraw an added dataset, and the edits that refer to it."""
    with open_store(store, space) as lineal:
        common.emit_edit(lineal.remove(name), output)


def describe(
    name: common.Name,
    owners: Owners = None,
    description: Description = None,
    purpose: Annotated[str | None, typer.Option("--purpose", help="What it is for.")] = None,
    classification: Annotated[
        str | None, typer.Option("--classification", help="Such as public or confidential.")
    ] = None,
    update_frequency: Annotated[
        str | None, typer.Option("--update-frequency", help="Such as hourly or daily.")
    ] = None,
    reason: Annotated[
        str | None, typer.Option("--reason", help="Why the transformation that makes it exists.")
    ] = None,
    handling: Annotated[
        str | None, typer.Option("--handling", help="How it is protected, kept and disposed of.")
    ] = None,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Set the owner, purpose, classification and more; "" withdraws a value."""
    with open_store(store, space) as lineal:
        edited = lineal.describe(
            name,
            owner=owners,
            description=description,
            purpose=purpose,
            classification=classification,
            update_frequency=update_frequency,
            reason=reason,
            handling=handling,
        )
    common.emit_edit(edited, output)


def link(
    source: Source,
    target: Target,
    reason: Annotated[
        str, typer.Option("--reason", help="Why, or how, the data moves.", show_default=False)
    ] = "",
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Say that one dataset or column feeds another."""
    with open_store(store, space) as lineal:
        common.emit_edit(lineal.link(source, target, reason=reason), output)


def unlink(
    source: Source,
    target: Target,
    reason: Annotated[
        str, typer.Option("--reason", help="Why the edge is wrong.", show_default=False)
    ] = "",
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Remove a link, or mark a scanned edge as wrong."""
    with open_store(store, space) as lineal:
        common.emit_edit(lineal.unlink(source, target, reason=reason), output)


def define_type(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="Lower-case letters, digits, - and _.")
    ],
    icon: Annotated[str, typer.Option("--icon", help="Such as an emoji.", show_default=False)] = "",
    description: Description = None,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Define a kind of dataset, with its icon."""
    with open_store(store, space) as lineal:
        common.emit_edit(lineal.define_type(name, icon=icon, description=description or ""), output)


def forget(
    source: Annotated[str, typer.Argument(metavar="SOURCE", help="As `lineal sources` lists it.")],
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Remove a scanned source from the graph."""
    with open_store(store, space) as lineal:
        common.emit_edit(lineal.forget(source), output)


def merge(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A dataset, or `name in namespace`.")],
    into: Annotated[str, typer.Argument(metavar="INTO", help="The one whose name stays.")],
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Say that two datasets are one."""
    with open_store(store, space) as lineal:
        common.emit_edit(lineal.merge(name, into), output)


def unmerge(
    name: Annotated[str, typer.Argument(metavar="NAME", help="As `lineal merges` lists it.")],
    other: Annotated[
        str | None, typer.Argument(metavar="[OTHER]", help="A dataset that it is not.")
    ] = None,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Undo a merge, whoever made it, or dismiss a suggested one."""
    with open_store(store, space) as lineal:
        common.emit_edit(lineal.unmerge(name, other), output)


def map_namespace(
    namespace: Annotated[str, typer.Argument(metavar="NAMESPACE", help="As events give it.")],
    to: Annotated[
        str, typer.Argument(metavar="[TO]", help="The one that it means.", show_default=False)
    ] = "",
    database: common.Database = "",
    default_schema: common.DefaultSchema = "",
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Say what a namespace in events means; with no value, withdraw that."""
    with open_store(store, space) as lineal:
        edited = lineal.map_namespace(
            namespace, to, database=database, default_schema=default_schema
        )
    common.emit_edit(edited, output)


def retire_job(
    name: Annotated[str, typer.Argument(metavar="NAME", help="As `lineal jobs` lists it.")],
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Take a job that no longer runs out of the graph."""
    with open_store(store, space) as lineal:
        common.emit_edit(lineal.retire_job(name), output)
