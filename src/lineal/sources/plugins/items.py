"""What a plugin can say. It is plain data, so it is stored and resolved without the plugin."""

from typing import Annotated

from msgspec import Meta, Struct

# PostgreSQL takes no NUL, so one would cost the whole scan.
_Text = Annotated[str, Meta(pattern=r"^[^\x00]*\Z")]
_Name = Annotated[str, Meta(pattern=r"^(?=\s*\S)[^\x00]*\Z", max_length=1_000)]


class _Item(Struct, frozen=True, omit_defaults=True, tag=True, kw_only=True):
    # Where the file says so.
    line: Annotated[int, Meta(ge=1, lt=2**31)] = 1


class Table(_Item, frozen=True):
    """Any dataset. Without a namespace, its name is read as in the source's SQL."""

    name: _Name
    namespace: _Text = ""
    kind: _Text = ""
    # All of them, or none if they are not known.
    columns: tuple[_Name, ...] = ()
    description: _Text = ""


class Flow(_Item, frozen=True):
    """`columns` gives each column of the target the one that it copies, or those it is made of."""

    source: Table
    target: Table
    columns: dict[_Name, _Name | tuple[_Name, ...]] = {}


class Sql(_Item, frozen=True):
    """Statements, as in a SQL file. If they only query, that defines a dataset of this name."""

    name: _Name
    text: str
    dialect: str = ""


Item = Table | Flow | Sql
