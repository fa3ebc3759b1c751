"""What a FROM item or a query yields: columns, rows, and openings for columns not yet known."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence, Set
from typing import TYPE_CHECKING, NamedTuple

from lineal.sql.flow import BY_POSITION, BY_STAR, COMPUTED, GUESSED, SAME, Field, Gap

if TYPE_CHECKING:
    from lineal.sql.tables import Table


class Provider(ABC):
    """Makes a column on demand, because its columns are not all known."""

    # A weak one, such as an unknown function, gets a bare name only if no table can own it.
    weak = False
    # It stands for something that a problem has reported already.
    is_gap = False

    @abstractmethod
    def provide(self, key: str, name: str, certain: bool) -> Field:
        """With `certain`, no other provider could own the name, so its use is evidence."""

    def seen(self) -> dict[str, str]:
        """Columns known from their use, by key."""
        return {}

    def tables(self) -> list[Table]:
        return []


class Opening(NamedTuple):
    provider: Provider
    hidden: frozenset[str] = frozenset()


class Relation:
    """`certain` counts the leading columns whose position no opening makes doubtful.

    `closed_tables` came through a star, and are blamed for a name that nothing has.
    """

    __slots__ = (
        "by_key",
        "certain",
        "closed_tables",
        "columns",
        "extras",
        "openings",
        "order",
        "rows",
        "value",
    )

    def __init__(
        self,
        columns: list[Field],
        rows: Field,
        openings: Iterable[Opening] = (),
        closed_tables: Iterable[Table] = (),
        certain: int | None = None,
    ) -> None:
        self.columns = columns
        self.by_key = {column.key: column for column in reversed(columns)}
        self.rows = rows
        self.openings = list(dict.fromkeys(openings)) if openings else []
        self.closed_tables = list(dict.fromkeys(closed_tables)) if closed_tables else []
        self.certain = len(columns) if certain is None or not self.openings else certain
        # An ORDER BY counts only where something keeps that order.
        self.order: Field | None = None
        # What the alias means by itself, where it stands for one value and not for a row.
        self.value: Field | None = None
        # Names that may be asked for although a star does not give them: an element's fields.
        self.extras: Provider | None = None

    def with_columns(self, columns: list[Field]) -> Relation:
        return Relation(columns, self.rows, self.openings, self.closed_tables, self.certain)

    def with_rows(self, rows: Field) -> Relation:
        return Relation(self.columns, rows, self.openings, self.closed_tables, self.certain)

    def without(self, keys: Set[str]) -> Relation:
        kept = [column for column in self.columns if column.key not in keys]
        openings = [Opening(provider, hidden | keys) for provider, hidden in self.openings]
        certain = sum(column.key not in keys for column in self.columns[: self.certain])
        return Relation(kept, self.rows, openings, self.closed_tables, certain)

    def providers(self, key: str) -> list[Provider]:
        providers = [provider for provider, hidden in self.openings if key not in hidden]
        return [*providers, self.extras] if self.extras else providers

    def open_tables(self) -> list[Table]:
        return list(
            dict.fromkeys(t for opening in self.openings for t in opening.provider.tables())
        )

    def seen(self) -> dict[str, str]:
        """Columns behind the openings that are known from their use."""
        return {
            key: name
            for provider, hidden in self.openings
            for key, name in provider.seen().items()
            if key not in hidden and key not in self.by_key
        }

    def assume(self, key: str, name: str, certain: bool) -> Field:
        """The column of this name, which the relation is taken to have."""
        if key in self.by_key:
            return self.by_key[key]
        providers = self.providers(key)
        if len(providers) == 1:
            return providers[0].provide(key, name, certain)
        owners = [provider for provider in providers if key in provider.seen()]
        if len(owners) == 1:
            return owners[0].provide(key, name, False)
        return Field(key, name).link(Gap(self.open_tables()))

    def whole_row(self, at: int) -> Field:
        row = Field(relay=True)
        row.members = {column.key.lower(): column for column in self.columns}
        for column in self.columns:
            row.link(column, COMPUTED | BY_STAR, at)
        return row


def side_by_side(relations: Sequence[Relation]) -> Relation:
    certain = 0
    for relation in relations:
        certain += relation.certain
        if relation.openings:
            break
    rows = Field()
    for relation in relations:
        rows.link(relation.rows)
    return Relation(
        [column for relation in relations for column in relation.columns],
        rows,
        (opening for relation in relations for opening in relation.openings),
        (table for relation in relations for table in relation.closed_tables),
        certain,
    )


class Stacked(Provider):
    """Open branches of a set operation, taken to have the same names in the same order."""

    def __init__(self, branches: list[Relation], by_name: bool) -> None:
        self._branches = branches
        self._role = SAME if by_name else BY_POSITION | GUESSED
        self._by_name = by_name
        self._made: dict[str, Field] = {}
        self._tables = list(dict.fromkeys(t for branch in branches for t in branch.open_tables()))
        self._seen: dict[str, str] | None = None

    def provide(self, key: str, name: str, certain: bool) -> Field:
        if key not in self._made:
            field = self._made[key] = Field(key, name, relay=True)
            for number, branch in enumerate(self._branches):
                sure = certain and not (self._by_name and len(self._branches) > 1)
                role = self._role if number else self._role & ~GUESSED
                field.link(branch.assume(key, name, sure), role)
        return self._made[key]

    def seen(self) -> dict[str, str]:
        if self._seen is None:
            self._seen = {k: n for branch in self._branches for k, n in branch.seen().items()}
        return self._seen

    def tables(self) -> list[Table]:
        return self._tables


class Uniform(Provider):
    """Every column comes from one value: a function's arguments, or the fields of a struct."""

    def __init__(self, value: Field, by_path: bool = False, weak: bool = True) -> None:
        self._value = value
        self._by_path = by_path
        self.weak = weak

    def provide(self, key: str, name: str, certain: bool) -> Field:
        return Field(key, name).link(self._value, path=(name.lower(),) if self._by_path else ())


class Unknown(Provider):
    """The columns of a table whose very name is not known."""

    is_gap = True

    def __init__(self, gap: Field) -> None:
        self._gap = gap

    def provide(self, key: str, name: str, certain: bool) -> Field:
        return Field(key, name).link(self._gap)
