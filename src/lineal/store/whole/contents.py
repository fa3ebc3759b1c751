"""What a store holds, in terms that belong to neither database."""

from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any, Literal, Protocol

import msgspec
import sqlalchemy as sa

# These reach SQL and file names, and may come from a file.
Identifier = Annotated[str, msgspec.Meta(pattern=r"^[a-z_][a-z0-9_]{0,62}\Z")]
PartName = Annotated[str, msgspec.Meta(pattern=r"^[a-z0-9_][a-z0-9_-]{0,49}\Z")]
Kind = Literal["flag", "number", "real", "time", "bytes", "text"]
Rows = Sequence[Sequence[Any]]
# Told how many more rows have been copied.
Progress = Callable[[int], None]

_TYPES: dict[Kind, type[sa.types.TypeEngine[Any]]] = {
    "flag": sa.Boolean,
    "number": sa.Integer,
    "real": sa.Float,
    "time": sa.DateTime,
    "bytes": sa.LargeBinary,
    "text": sa.Text,
}


class Field(msgspec.Struct, array_like=True):
    name: Identifier
    kind: Kind
    is_optional: bool


class Table(msgspec.Struct):
    name: Identifier
    fields: list[Field]
    key: list[Identifier]
    indexes: dict[Identifier, list[Identifier]]
    rows: int

    def defined(self, within: sa.MetaData) -> sa.Table:
        """Enough to read it, or to migrate it in SQLite."""
        columns = [sa.Column(f.name, _TYPES[f.kind], nullable=f.is_optional) for f in self.fields]
        indexes = [sa.Index(name, *fields) for name, fields in self.indexes.items()]
        return sa.Table(self.name, within, *columns, sa.PrimaryKeyConstraint(*self.key), *indexes)


class Part(msgspec.Struct):
    """A space, or a part that spaces share."""

    name: PartName
    format: str
    tables: list[Table]

    @property
    def rows(self) -> int:
        return sum(table.rows for table in self.tables)


class Contents(Protocol):
    """One state of a store, or a backup of one."""

    parts: list[Part]

    def batches(self, part: Part, table: Table) -> Iterator[Rows]: ...


def described(connection: sa.Connection, name: str) -> Table:
    """As the database has it, so that no table or column can be forgotten."""
    inspector = sa.inspect(connection)
    columns = inspector.get_columns(name)
    return Table(
        name,
        [Field(each["name"], _kind(each["type"]), each["nullable"]) for each in columns],
        inspector.get_pk_constraint(name)["constrained_columns"],
        {
            str(index["name"]): [*filter(None, index["column_names"])]
            for index in inspector.get_indexes(name)
            if all(index["column_names"])
        },
        count(connection, name),
    )


def count(connection: sa.Connection, table: str) -> int:
    return connection.scalar(sa.select(sa.func.count()).select_from(sa.table(table))) or 0


def _kind(stored: sa.types.TypeEngine[Any]) -> Kind:
    return next((kind for kind, type_ in _TYPES.items() if isinstance(stored, type_)), "text")
