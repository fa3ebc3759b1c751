"""What a script remembers between statements, and looks through: temporary tables and variables."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from lineal.sql.cursor import Cursor
from lineal.sql.flow import Field
from lineal.sql.relations import Relation
from lineal.sql.tables import Residue


class Temporary(NamedTuple):
    """One version of a temporary table. A write makes the next, so earlier reads are unaffected."""

    relation: Relation
    residue: Residue

    def merged(self, other: Temporary) -> Temporary:
        return Temporary(_either(self.relation, other.relation), self.residue.merged(other.residue))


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

    def merged(self, other: Variable) -> Variable:
        both = self.row and other.row and _either(self.row, other.row)
        known = self.texts and other.texts
        return replace(
            other if other.query else self,
            value=Field().link(self.value).link(other.value),
            residue=self.residue.merged(other.residue),
            texts=tuple(dict.fromkeys((*self.texts, *other.texts))) if known else (),
            row=both or self.row or other.row,
        )


@dataclass(slots=True)
class State:
    temporaries: dict[str, Temporary] = field(default_factory=dict)
    variables: dict[str, Variable] = field(default_factory=dict)

    def copy(self) -> State:
        return State(dict(self.temporaries), dict(self.variables))

    def absorb(self, other: State) -> None:
        """Becomes the state after either this branch or the other."""
        for key, table in other.temporaries.items():
            if self.temporaries.setdefault(key, table) is not table:
                self.temporaries[key] = self.temporaries[key].merged(table)
        for key, variable in other.variables.items():
            if self.variables.setdefault(key, variable) is not variable:
                self.variables[key] = self.variables[key].merged(variable)


def _either(one: Relation, other: Relation) -> Relation:
    columns = []
    for key, column in {c.key: c for c in (*one.columns, *other.columns)}.items():
        first, second = one.by_key.get(key, column), other.by_key.get(key, column)
        merged = Field(key, column.name, column.owner, relay=True).link(first).link(second)
        columns.append(first if first is second else merged)
    rows = Field().link(one.rows).link(other.rows)
    return Relation(columns, rows, (*one.openings, *other.openings), certain=one.certain)
