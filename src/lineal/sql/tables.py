"""A permanent table, view or file as one script sees it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, TypeVar

from lineal.model.datasets import Alteration, Authority, Standing
from lineal.model.names import DatasetKey
from lineal.schemas.view import SchemaView, Shape
from lineal.sql.flow import Field, Leaf
from lineal.sql.relations import Opening, Provider, Relation

_Key = TypeVar("_Key")


class Table(Provider):
    """Edges point at this object, so they follow it through a rename."""

    def __init__(self, key: DatasetKey, name: str, schemas: SchemaView) -> None:
        self.key = key
        self.name = name
        self._schemas = schemas
        self.first_key = key
        self.first_name = name
        self.kind = ""
        self.authority = Authority.REFERENCE
        self.declared = False
        self.open = True
        self.columns: list[Leaf] = []
        self.learned: dict[str, Leaf] = {}
        self.rows = Leaf(self, "", "")
        self.passes: list[Table] = []
        self.alterations: list[Alteration] = []
        self.description = ""
        self.attributes: dict[str, Any] = {}
        self.at = -1
        self.job = ""
        self.derived = False
        self.partial = False
        self.dropped = False
        # The script makes a table of the same name from it, so what others see is its own echo.
        self.precedes_namesake = False
        self._relation: Relation | None = None

    def adopt(self, shape: Shape) -> None:
        self.name = self.first_name = shape.name or self.name
        self.declared = True
        self.open = shape.open
        self.derived = shape.derived
        self.set_columns([Leaf(self, *column) for column in shape.columns])

    def set_columns(self, columns: list[Leaf]) -> None:
        self.columns = columns
        self._relation = None

    def restore_name(self) -> None:
        self.key, self.name = self.first_key, self.first_name

    @property
    def renamed(self) -> bool:
        return self.key != self.first_key

    @property
    def relation(self) -> Relation:
        if self._relation is None:
            columns: list[Field] = list(self.columns)
            if self.open:
                self._relation = Relation(columns, self.rows, [Opening(self)], certain=0)
            else:
                self._relation = Relation(columns, self.rows, closed_tables=[self])
        return self._relation

    def column(self, key: str, name: str, certain: bool = True) -> Leaf:
        found = self.relation.by_key.get(key)
        return found if isinstance(found, Leaf) else self.provide(key, name, certain)

    def provide(self, key: str, name: str, certain: bool) -> Leaf:
        if key not in self.learned:
            self.learned[key] = Leaf(self, key, name, standing=Standing.ECHOED)
        leaf = self.learned[key]
        if certain:
            leaf.standing = Standing.USED
        return leaf

    def has_used(self, key: str) -> bool:
        return key in self.learned and self.learned[key].standing is Standing.USED

    def seen(self) -> dict[str, str]:
        elsewhere = () if self.precedes_namesake else self._schemas.seen(self.first_key)
        seen = {column.key: column.name for column in elsewhere}
        for key, leaf in self.learned.items():
            if leaf.standing is Standing.USED:
                seen.setdefault(key, leaf.name)
        for passed in self.passes:
            seen = {column.key: column.name for column in self._schemas.seen(passed.key)} | seen
        return seen

    def tables(self) -> list[Table]:
        return [self]


@dataclass(slots=True)
class Residue:
    """What a statement depends on even where no value flows, with where it says so."""

    tables: dict[Table, int] = field(default_factory=dict)
    named: dict[Leaf, int] = field(default_factory=dict)
    starred: dict[Table, int] = field(default_factory=dict)

    def absorb(self, other: Residue) -> None:
        _add_missing(self.tables, other.tables)
        _add_missing(self.named, other.named)
        _add_missing(self.starred, other.starred)

    def merged(self, other: Residue) -> Residue:
        return Residue(
            other.tables | self.tables, other.named | self.named, other.starred | self.starred
        )


def _add_missing(places: dict[_Key, int], others: dict[_Key, int]) -> None:
    for key, at in others.items():
        places.setdefault(key, at)
