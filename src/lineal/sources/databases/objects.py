"""What any catalog says of its objects. Each connector only fills these; each is one origin.

Names are tuples of parts, unquoted and spelt as the catalog spells them. Nothing in a definition
may change while the object does not, or every scan would write a revision.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec import Struct

from lineal.model.facts import Definition
from lineal.model.names import DatasetKey
from lineal.model.namespaces import system_of
from lineal.model.queries import Size
from lineal.model.sources import SourceSettings
from lineal.sql.dialects import rules_for
from lineal.sql.ordering import guess_order
from lineal.sql.redaction import MASK

READER = "database"
Name = tuple[str, ...]
# The reasons of edges along which no row is copied.
PARTITION, FOREIGN = "a partition or child of the table", "what the foreign table shows"

# In a connection string or URL, as a view or routine gives to dblink and its like.
_PASSWORD = re.compile(
    r"('(?:\w[\w ]{0,30}=[^\s';]*+[\s;]++){0,20}?(?:password|pwd)=)[^\s';]+"
    r"|('[\w+:]++//[^\s':/@]*+:)[^\s'/]+(?=@)",
    re.IGNORECASE,
)


class TableColumn(Struct, frozen=True, omit_defaults=True):
    name: str
    type: str = ""
    comment: str = ""
    # What a generated column is computed by.
    expression: str = ""


class ForeignKey(Struct, frozen=True):
    columns: tuple[str, ...]
    table: Name
    references: tuple[str, ...]


class Grant(Struct, frozen=True, omit_defaults=True):
    """With no columns it is on the whole object.

    A `grantor` other than the owner is the one who can revoke it. A `pattern` names the databases.
    """

    grantee: str
    privilege: str
    columns: tuple[str, ...] = ()
    grantor: str = ""
    grantable: bool = False
    pattern: str = ""


class Dependency(Struct, frozen=True, omit_defaults=True):
    """What the system itself says that a view reads."""

    table: Name
    columns: tuple[str, ...] = ()


class Remote(Struct, frozen=True):
    """The table of another system that a foreign table shows, with a name for each column."""

    namespace: str
    dialect: str
    table: Name
    columns: tuple[str, ...]


class Relation(Struct, frozen=True, omit_defaults=True, tag=True):
    """A table or view. `sql` is a view's query, or its whole CREATE statement.

    `context` is the database and schema that the query's short names are in, if not its own.
    `parents` are the tables that it is a partition or child of. `location` holds its files.
    """

    name: Name
    kind: Literal["table", "view", "materialized view"] = "table"
    columns: tuple[TableColumn, ...] = ()
    comment: str = ""
    owner: str = ""
    sql: str = ""
    # Why `sql` is missing or not whole.
    flaw: Literal["", "hidden", "truncated"] = ""
    context: Name = ()
    depends_on: tuple[Dependency, ...] = ()
    primary_key: tuple[str, ...] = ()
    foreign_keys: tuple[ForeignKey, ...] = ()
    grants: tuple[Grant, ...] = ()
    parents: tuple[Name, ...] = ()
    location: str = ""
    attributes: dict[str, Any] = {}
    # The schemas of the query's short names, where there are several.
    search_path: tuple[str, ...] = ()
    # The catalog shows this user only some of its columns.
    has_more_columns: bool = False
    remote: Remote | None = None


class Program(Struct, frozen=True, omit_defaults=True, tag=True):
    """`sql` is its whole CREATE statement. `signature` tells apart those of one name.

    `search_path` are the schemas of its short names, if the dialect's rule does not give them.
    """

    name: Name
    kind: Literal["procedure", "function", "trigger"]
    sql: str = ""
    flaw: Literal["", "hidden", "truncated"] = ""
    signature: str = ""
    search_path: tuple[str, ...] = ()
    # It reads the transition tables of a trigger, and alone they would be taken for real ones.
    needs_trigger: bool = False


class Roles(Struct, frozen=True, omit_defaults=True, tag=True):
    """Every catalog has one, so that an empty database is a source too.

    `members` are each role's direct members. `grants` are on whole databases and schemas, by
    their dotted names; the empty name is the server. `sight` is what the scanning user could see,
    for a connector to compare at the next scan.
    """

    members: dict[str, tuple[str, ...]] = {}
    grants: dict[str, tuple[Grant, ...]] = {}
    sight: tuple[Name, ...] = ()
    # The members that have a role's privileges only after SET ROLE.
    not_inherited: dict[str, tuple[str, ...]] = {}
    # The roles that nobody signs in as, if the catalog tells.
    groups: tuple[str, ...] | None = None
    # The catalog showed this user only its own grants.
    are_hidden: bool = False


CatalogObject = Relation | Program | Roles


class Instance(NamedTuple):
    """`prefix` goes before its origins' keys, where one source holds several systems."""

    namespace: str
    dialect: str
    prefix: str = ""

    @classmethod
    def at(cls, namespace: str, dialect: str, settings: SourceSettings) -> "Instance":
        """`namespace` is as OpenLineage names the system, unless lineal.yml gives another."""
        return cls(system_of(settings.namespace or namespace).namespace, dialect)

    def key(self, name: Sequence[str]) -> DatasetKey:
        parts = [(part, True) for part in name]
        return DatasetKey(self.namespace, rules_for(self.dialect).table_key(parts))

    def size(self, name: Sequence[str], rows: int | None, size: int | None) -> Size:
        return Size(self.key(name), rows, size)

    def last_roles(self, previous: Callable[[str], Definition | None]) -> Roles:
        stored = previous(self.origin_key(Roles()))
        return msgspec.convert(stored.content["object"], Roles) if stored else Roles()

    def origin_key(self, item: CatalogObject) -> str:
        if isinstance(item, Roles):
            return f"{self.prefix}(roles)"
        dotted = ".".join(f'"{part}"' if "." in part else part for part in item.name)
        own = dotted if isinstance(item, Relation) else f"{item.kind} {dotted}{item.signature}"
        return self.prefix + own

    def define(self, item: CatalogObject) -> Definition:
        fields = msgspec.to_builtins(item)
        content = {"namespace": self.namespace, "dialect": self.dialect, "object": fields}
        if isinstance(item, Roles):
            return Definition(self.origin_key(item), READER, content)
        if item.sql:
            fields["sql"] = _PASSWORD.sub(rf"\1\2{MASK}", item.sql)
        leaf = item.name[-1].lower()
        reads = [name for name in guess_order(item.sql, leaf).reads if name != leaf]
        if isinstance(item, Relation):
            reads += [parent[-1].lower() for parent in item.parents if parent[-1].lower() != leaf]
        return Definition(self.origin_key(item), READER, content, (leaf,), tuple(reads))
