"""What a script remembers between statements, and looks through: temporary tables and variables."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import NamedTuple

from lineal.sql.cursor import Cursor
from lineal.sql.flow import Field
from lineal.sql.limits import MAX_TEXT_CHARS, MAX_TEXTS
from lineal.sql.naming import UNKNOWN_MARK
from lineal.sql.relations import Relation
from lineal.sql.tables import Residue, Table


class Temporary(NamedTuple):
    """One version of a temporary table. A write makes the next, so earlier reads are unaffected."""

    relation: Relation
    residue: Residue
    # Columns that take no value by position, each with the columns that it is computed from.
    generated: Mapping[str, Sequence[str]] = MappingProxyType({})

    def merged(self, other: Temporary) -> Temporary:
        relation = _either(self.relation, other.relation)
        return self._replace(relation=relation, residue=self.residue.merged(other.residue))


@dataclass(frozen=True, slots=True)
class Variable:
    """`texts` are the strings that it can hold, `row` a record's columns, `query` a cursor's."""

    value: Field = field(default_factory=Field)
    residue: Residue = field(default_factory=Residue)
    texts: tuple[str, ...] = ()
    row: Relation | None = None
    query: Cursor | None = None
    parameters: tuple[str, ...] = ()
    is_result_set: bool = False
    # The names that a record is declared with, which a fetched row takes by position.
    fields: tuple[str, ...] = ()
    # For a trigger's new row: the table that setting one of its fields writes to.
    table: Table | None = None

    def merged(self, other: Variable) -> Variable:
        both = self.row and other.row and _either(self.row, other.row)
        return replace(
            other if other.query else self,
            value=Field().link(self.value).link(other.value),
            residue=self.residue.merged(other.residue),
            texts=_either_texts(self.texts, other.texts),
            row=both or self.row or other.row,
        )


@dataclass(slots=True)
class State:
    temporaries: dict[str, Temporary] = field(default_factory=dict)
    variables: dict[str, Variable] = field(default_factory=dict)

    def copy(self) -> State:
        return State(dict(self.temporaries), dict(self.variables))

    @contextmanager
    def borrowing(self, keys: Sequence[str]) -> Iterator[None]:
        """Temporary tables of these names last only as long as this."""
        before = {key: self.temporaries[key] for key in keys if key in self.temporaries}
        try:
            yield
        finally:
            for key in keys:
                self.temporaries.pop(key, None)
            self.temporaries.update(before)

    def become_either(self, outcomes: Sequence[State]) -> None:
        """Becomes the state after any one of a branch's arms."""
        first, *others = outcomes or [self]
        self.temporaries, self.variables = first.temporaries, first.variables
        for other in others:
            self._absorb(other)

    def _absorb(self, other: State) -> None:
        for key, table in other.temporaries.items():
            if self.temporaries.setdefault(key, table) is not table:
                self.temporaries[key] = self.temporaries[key].merged(table)
        for key, variable in other.variables.items():
            if self.variables.setdefault(key, variable) is not variable:
                self.variables[key] = self.variables[key].merged(variable)


def _either_texts(one: tuple[str, ...], other: tuple[str, ...]) -> tuple[str, ...]:
    """What is known of one arm is kept where nothing is known of the other."""
    if not one and not other:
        return ()
    return bounded_texts((*(one or (UNKNOWN_MARK,)), *(other or (UNKNOWN_MARK,))))


def bounded_texts(texts: Sequence[str]) -> tuple[str, ...]:
    distinct = tuple(dict.fromkeys(t if len(t) <= MAX_TEXT_CHARS else UNKNOWN_MARK for t in texts))
    return distinct if len(distinct) <= MAX_TEXTS else (*distinct[: MAX_TEXTS - 1], UNKNOWN_MARK)


def _either(one: Relation, other: Relation) -> Relation:
    columns = []
    for key, column in {c.key: c for c in (*one.columns, *other.columns)}.items():
        first, second = one.by_key.get(key, column), other.by_key.get(key, column)
        merged = Field(key, column.name, column.owner, relay=True).link(first).link(second)
        columns.append(first if first is second else merged)
    rows = Field().link(one.rows).link(other.rows)
    return Relation(columns, rows, (*one.openings, *other.openings), certain=one.certain)
