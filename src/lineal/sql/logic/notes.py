"""What the resolver notes when it is asked how statements compute, and not only from what."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from sqlglot import exp

from lineal.model.names import DatasetKey
from lineal.sql.flow import SAME, Field, Link
from lineal.sql.relations import Opening, Provider, Relation

if TYPE_CHECKING:
    from lineal.sql.cursor import Cursor
    from lineal.sql.ledger import Assignment
    from lineal.sql.query.scopes import Scope
    from lineal.sql.session import Frame
    from lineal.sql.tables import Table


class Fed(NamedTuple):
    """An expression that a field was fed, and which of the field's inputs that made."""

    node: exp.Expr
    role: int
    inputs: range
    in_select_list: bool


class Seat(NamedTuple):
    """Which FROM item a column is read from. `label` tells apart a function's columns."""

    scope: Scope
    number: int
    label: object


class Query(NamedTuple):
    node: exp.Expr
    scope: Scope
    relation: Relation


class DeclaredKey(NamedTuple):
    """Columns that are unique or, with a `parent`, refer to it; with no `targets`, to its key."""

    table: DatasetKey
    columns: tuple[str, ...]
    parent: DatasetKey | None = None
    targets: tuple[str, ...] = ()
    is_primary: bool = False


@dataclass(slots=True)
class Written:
    """One statement's write. Without `rows`, only its tables are known."""

    table: Table
    statement: Cursor
    frame: Frame
    assignments: Sequence[Assignment] = ()
    rows: Field | None = None
    # The query that defines the table.
    query: Relation | None = None
    # Unlisted columns of the table that an INSERT leaves without a value.
    unfilled: int = 0


@dataclass(slots=True)
class Notes:
    """Nodes go by their ids, since equal ones in two places can mean different things."""

    feeds: dict[Field, list[Fed]] = field(default_factory=lambda: defaultdict(list))
    links: dict[int, list[Link]] = field(default_factory=dict)
    scopes: dict[int, Scope] = field(default_factory=dict)
    results: dict[int, Query] = field(default_factory=dict)
    items: dict[int, Query] = field(default_factory=dict)
    seats: dict[Field, Seat] = field(default_factory=dict)
    seated: dict[Scope, list[Relation]] = field(default_factory=lambda: defaultdict(list))
    # By the field of their rows.
    selects: dict[Field, Query] = field(default_factory=dict)
    operations: dict[Field, list[exp.Expr]] = field(default_factory=lambda: defaultdict(list))
    stacks: dict[Field, list[Field]] = field(default_factory=dict)
    # For a column of a set operation, those that an EXCEPT compares it with.
    excepted: dict[Field, list[Field]] = field(default_factory=lambda: defaultdict(list))
    # The columns whose bare name is ambiguous within one FROM item, each with a namesake.
    twins: dict[Field, Field] = field(default_factory=dict)
    # By the field of their rows, and by that of their order.
    orderings: dict[Field, Query] = field(default_factory=dict)
    writes: list[Written] = field(default_factory=list)
    statements: list[tuple[Cursor, Frame]] = field(default_factory=list)
    # By table and column, all that its definition says after the type.
    options: dict[tuple[Table, str], Cursor] = field(default_factory=dict)
    keys: list[DeclaredKey] = field(default_factory=list)
    unfilled: int = 0
    # The ids of the tokens that went into queries and expressions.
    parsed: set[int] = field(default_factory=set)

    def stand_for(self, node: exp.Expr, *fields: Field) -> None:
        self.links.setdefault(id(node), []).extend((each, SAME, -1, ()) for each in fields)

    def note_twins(self, relation: Relation, within_an_item: bool) -> None:
        for column in relation.columns:
            first = relation.by_key[column.key]
            is_apart = self.seats.get(first) != self.seats.get(column)
            if first is not column and (within_an_item or is_apart):
                self.twins[first] = column

    def seat(self, scope: Scope, node: exp.Expr, relation: Relation, is_made: bool) -> Relation:
        """The same relation with fields of its own, or a self-join's two sides would be one."""
        number = len(self.seated[scope])

        def own(column: Field, label: object) -> Field:
            seated = Field(column.key, column.name, relay=True).link(column)
            self.seats[seated] = Seat(scope, number, label if is_made else None)
            return seated

        columns = [own(column, place) for place, column in enumerate(relation.columns)]
        openings = [Opening(_Seated(each, own), hidden) for each, hidden in relation.openings]
        result = Relation(
            columns, relation.rows, openings, relation.closed_tables, relation.certain
        )
        result.order = relation.order
        result.value = relation.value and own(relation.value, "")
        result.extras = relation.extras and _Seated(relation.extras, own)
        self.seated[scope].append(result)
        self.items[id(node)] = Query(node, scope, result)
        return result


class _Seated(Provider):
    def __init__(self, inner: Provider, own: Callable[[Field, object], Field]) -> None:
        self._inner = inner
        self._own = own
        self.weak, self.is_gap = inner.weak, inner.is_gap

    def provide(self, key: str, name: str, certain: bool) -> Field:
        return self._own(self._inner.provide(key, name, certain), key)

    def seen(self) -> dict[str, str]:
        return self._inner.seen()

    def tables(self) -> list[Table]:
        return self._inner.tables()
