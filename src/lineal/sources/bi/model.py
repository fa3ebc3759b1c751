"""What any BI tool's file or server says. Each tool's reader only fills this.

A document is stored as it is, so it must hold no secret and no data.
"""

from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct, structs

from lineal.model.edges import DIRECT_SUBTYPES, Reveals, Subtype
from lineal.model.problems import Code

# `semantic_model` is a table of a model, a data source or a dataset; `report` a page or sheet.
Kind = Literal[
    "semantic_model", "query", "parameter", "typed_data", "file", "chart", "report", "dashboard"
]
LINK_HINT = "Add the missing edges with `lineal link`."


class Connection(Struct, frozen=True, omit_defaults=True):
    """`platform` is a URL's scheme or a dialect: `postgres`, `mssql`, `snowflake`.

    `host` may end in a port, and is the file of an embedded database. `alias` is a DSN or a
    connection's name, which lineal.yml can map.
    """

    platform: str = ""
    host: str = ""
    database: str = ""
    schema: str = ""
    alias: str = ""


class Table(Struct, frozen=True, tag=True):
    """In a database, by the last parts of its name, unquoted."""

    connection: Connection
    name: tuple[str, ...]


class File(Struct, frozen=True, omit_defaults=True, tag=True):
    """A path or URL as it is written, and a sheet or table in it."""

    location: str
    part: str = ""


class Elsewhere(Struct, frozen=True, omit_defaults=True, tag=True):
    """A node of another of this tool's documents, by the last parts of its name.

    `document` is the key of the one that is meant, should several have such a node.
    """

    name: tuple[str, ...]
    document: str = ""


# Text is the id of a node in the same document.
Source = str | Table | File | Elsewhere


class Input(Struct, frozen=True, omit_defaults=True):
    """A field of a source, by its id or its name in any letter case. With none, only its rows.

    `expression` and `line` are the evidence, where that is not the field's formula.
    """

    source: Source
    field: str = ""
    subtype: Subtype = Subtype.IDENTITY
    hashed: bool = False
    counted: bool = False
    expression: str = ""
    line: int = 0

    @property
    def reveals(self) -> Reveals:
        if self.counted:
            return Reveals.NOTHING
        return Reveals.HASHED if self.hashed else Reveals.CLEAR

    def hiding(self, reveals: Reveals) -> "Input":
        """Within something that gives away only so much of it."""
        hashed, counted = reveals is Reveals.HASHED, reveals is Reveals.NOTHING
        is_value = self.subtype in DIRECT_SUBTYPES and (hashed or counted)
        changes = {"hashed": self.hashed or hashed, "counted": self.counted or counted}
        return structs.replace(self, **changes) if is_value else self

    def counting(self, is_count: bool = True) -> "Input":
        return self.hiding(Reveals.NOTHING) if is_count else self


class Flaw(Struct, frozen=True, omit_defaults=True):
    """What cannot be known. It becomes a problem."""

    code: Code
    message: str
    hint: str
    line: int = 0
    file: str = ""


class Field(Struct, frozen=True, omit_defaults=True):
    """`name` is what its author sees, and `id` what formulas call it, if that is something else.

    With no inputs it is a constant if it has a formula, and else a source of its own.
    """

    name: str
    inputs: tuple[Input, ...] = ()
    formula: str = ""
    id: str = ""
    type: str = ""
    description: str = ""
    is_measure: bool = False
    # Some or all of its inputs are not known.
    unresolved: bool = False
    line: int = 0


class Pass(Struct, frozen=True, omit_defaults=True):
    """Hands on a source's fields, known or not, as a star does. The node's own fields go first."""

    source: Source
    without: tuple[str, ...] = ()
    prefix: str = ""


class Sql(Struct, frozen=True, omit_defaults=True):
    """`sources` are the table names in it, in lower case, that stand for nodes, with their ids."""

    connection: Connection
    text: str
    sources: dict[str, str] = {}


class Node(Struct, frozen=True, omit_defaults=True):
    """A table, query, visual, page or dashboard. `name` ends in its author's name for it.

    An `inline` one is a step that is no dataset: what reads it gets its edges, with the step as
    evidence. `rows` are the fields that join, filter, group or sort it. `reads` are sources whose
    part in it is not known, so that any field which it is asked for is unresolved. With `appends`
    a name is in all of its `passes`, and else in one. `shows` are the nodes on a page or
    dashboard, whose fields become its own. `parent` is the node that it is drawn inside.
    """

    id: str
    name: tuple[str, ...]
    kind: Kind = "query"
    inline: bool = False
    sql: Sql | None = None
    fields: tuple[Field, ...] = ()
    passes: tuple[Pass, ...] = ()
    appends: bool = False
    # Its passes are joined on the names that they share.
    joins_alike: bool = False
    # It has any field that it is asked for, as a source of its own.
    is_open: bool = False
    rows: tuple[Input, ...] = ()
    reads: tuple[Source, ...] = ()
    shows: tuple[str, ...] = ()
    parent: str = ""
    # Where it is stored for others to read. It is then that file's dataset.
    stored_in: File | None = None
    flaws: tuple[Flaw, ...] = ()
    description: str = ""
    owners: tuple[str, ...] = ()
    attributes: dict[str, Any] = {}
    file: str = ""
    line: int = 0

    def sources(self) -> Iterator[Source]:
        """Those that it names outside its SQL, with repeats."""
        yield from self.reads
        yield from (each.source for each in self.passes)
        yield from (each.source for each in self.rows)
        yield from (each.source for field in self.fields for each in field.inputs)


class Document(Struct, frozen=True, omit_defaults=True):
    """One origin. `key` is its path in the source, with a slash after a folder, or a server's id.

    `home` is the server that it is on.
    """

    tool: str
    key: str
    nodes: tuple[Node, ...] = ()
    flaws: tuple[Flaw, ...] = ()
    home: str = ""
