"""What is kept of each dbt node: enough to resolve it again without the manifest."""

from typing import Any

from msgspec import Struct

from lineal.sql.inputs import Settings


class _Record(Struct, omit_defaults=True, kw_only=True):
    pass


class Relation(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """`name` is as dbt writes it in SQL, quotes included. What has no table has a `project`."""

    name: str
    project: str = ""


class DocumentedColumn(_Record, kw_only=True):
    name: str
    type: str = ""
    quoted: bool = False
    description: str = ""
    tags: tuple[str, ...] = ()
    meta: dict[str, Any] = {}
    owners: list[str] = []


class Templating(_Record, kw_only=True):
    """What Jinja needs for a model that dbt has not compiled."""

    relations: dict[str, str] = {}
    variables: dict[str, Any] = {}
    macros: str = ""
    target: dict[str, str] = {}
    # What dbt made of some stretches of the template, when it compiled another version of it.
    known: dict[str, str] = {}
    incremental: bool = True


class Code(_Record, kw_only=True):
    template: str = ""
    compiled: str | None = None
    first_line: int = 1
    python: bool = False
    # Ephemeral models, by the name of the CTE that stands for each.
    ephemerals: dict[str, Relation] = {}
    # Digests of the macros that it was compiled with.
    macros: dict[str, str] = {}
    # The project's variables that it may have been compiled with.
    variables: dict[str, Any] = {}
    # The model's file has changed or gone since the manifest was written.
    outdated: bool = False
    templating: Templating | None = None
    # A query on top of the node's own, for the columns that dbt adds to a snapshot.
    wrapper: str = ""


class Formula(_Record, kw_only=True):
    """One column of a semantic model or metric, or with no name its filter."""

    name: str = ""
    expression: str
    source: Relation
    # Where the expression is no SQL, the source's column that it stands for.
    column: str = ""
    aggregates: bool = False


class Node(_Record, kw_only=True):
    id: str
    resource: str
    relation: Relation
    settings: Settings
    kind: str = ""
    file: str = ""
    aliases: tuple[str, ...] = ()
    description: str = ""
    owners: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    attributes: dict[str, Any] = {}
    documented: tuple[DocumentedColumn, ...] = ()
    # Names and types from catalog.json or, for a seed, from its file.
    catalogued: tuple[tuple[str, str], ...] = ()
    parents: tuple[Relation, ...] = ()
    code: Code | None = None
    formulas: tuple[Formula, ...] = ()
    # For a test, the columns that its arguments name.
    tested: tuple[tuple[Relation, str], ...] = ()
