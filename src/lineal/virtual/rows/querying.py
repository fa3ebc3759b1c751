"""Queries over a derivation, whose views are CTEs so that any can be swapped for its real rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from pathlib import PurePosixPath
from typing import Any

from lineal.model.errors import LinealError
from lineal.model.phrases import counted
from lineal.sources.databases.shared.quoting import quoted
from lineal.sql.virtual.guard import checked
from lineal.virtual.engine.failures import QueryError
from lineal.virtual.engine.running import Session
from lineal.virtual.plans import Plan, Relation
from lineal.virtual.rows.deriving import Derivation, stopped_at, untraceable
from lineal.virtual.rows.marking import Columns
from lineal.virtual.rows.records import RowSet
from lineal.virtual.views.cells import json_cell
from lineal.virtual.views.records import Cell

_NATIVE = re.compile(r"BOOLEAN|VARCHAR|U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|DOUBLE")
_FLOATS = ("FLOAT", "DOUBLE")


class Querier:
    """A view under the top one counts as a source if its SQL does not give its real rows."""

    def __init__(self, session: Session, derivation: Derivation) -> None:
        self._session, self._derivation = session, derivation
        self.top, self.condition = derivation.top, derivation.condition
        self.notes = list(derivation.notes)
        self.relations: list[Relation] = []
        self._views: dict[str, str] = {}
        for relation in derivation.relations:
            self._settle(relation)

    @property
    def plan(self) -> Plan:
        return Plan(f"SELECT * FROM {self.top.id}", self.relations)

    def describe(self, sql: str) -> Columns:
        return self._session.describe(self._whole(sql))

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> Iterator[tuple[Any, ...]]:
        for batch in self._session.run(self._whole(sql), parameters):
            yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)

    def count(self, source: str) -> int:
        ((count,),) = self.rows(f"SELECT count(*) FROM {source}")
        return int(count)

    def row_set(self, relation: Relation, source: str, limit: int) -> RowSet:
        """`source` goes after FROM, and has the relation's columns."""
        columns = self.describe(f"SELECT * FROM {relation.id}")
        found = self.rows(f"SELECT {as_cells(columns)} FROM {source} LIMIT {limit + 1}")
        rows = [cells(row) for row in found]
        count = self.count(source) if len(rows) > limit else len(rows)
        names = [name for name, _ in columns]
        return RowSet(relation.key.uuid, relation.name, names, rows[:limit], count, count > limit)

    def difference(self, relation: Relation, condition: str = "true") -> str | None:
        """How its real rows differ from those of its SQL. None where it has no real ones."""
        if (real := self._derivation.stored.get(relation.id)) is None:
            return None
        ours, theirs = (dict(self.describe(f"FROM {each.id}")) for each in (relation, real))
        kinds = {name.lower(): kind for name, kind in theirs.items()}
        if odd := sorted({name.lower() for name in ours} ^ kinds.keys()):
            return f"It and its SQL do not both have the column {odd[0]}."
        items = ", ".join(_comparable(n, kind, kinds[n.lower()]) for n, kind in ours.items())
        one, other = (
            f"SELECT {items}, {sign} AS lineal_sign FROM {chosen(each, condition)}"
            for each, sign in ((relation, 1), (real, -1))
        )
        sums = f"SELECT * REPLACE (sum(lineal_sign) AS lineal_sign) FROM ({one} UNION ALL {other})"
        totals = "sum(greatest(lineal_sign, 0)), sum(greatest(-lineal_sign, 0))"
        ((extra, missing),) = self.rows(f"SELECT {totals} FROM ({sums} GROUP BY ALL)")
        return _worded(int(extra or 0), int(missing or 0))

    def _settle(self, relation: Relation) -> None:
        real = self._derivation.stored.get(relation.id)
        if relation.sql:
            self._views[relation.id] = relation.sql
            if (cause := self._flaw(relation, real)) and real:
                self.notes.append(stopped_at(relation.name, cause))
                self._views[relation.id] = f"SELECT * FROM {real.id}"
                relation = replace(real, id=relation.id)
        self.relations.append(relation)

    def _flaw(self, relation: Relation, real: Relation | None) -> str | None:
        is_replaceable = real is not None and relation is not self.top
        try:
            self.describe(f"FROM {relation.id}")
            return self.difference(relation) if is_replaceable else None
        except QueryError as error:
            if not is_replaceable:
                raise untraceable(relation.name, error) from None
            return f"DuckDB cannot run its SQL: {error.message}"

    def _whole(self, sql: str) -> str:
        views = ", ".join(f"{id} AS NOT MATERIALIZED ({v}\n)" for id, v in self._views.items())
        return f"WITH {views} SELECT * FROM ({sql})" if views else sql

    def check_against_stored(self, condition: str = "true") -> bool | None:
        try:
            difference = self.difference(self.top, condition)
        except QueryError as error:
            self.notes.append(f"The real {self.top.name} could not be compared: {error.message}")
            return None
        if difference:
            self.notes.append(f"{self.top.name} is traced as its SQL gives it now. {difference}")
        return None if difference is None else not difference

    def check_condition(self, relation: Relation) -> None:
        try:
            self.describe(f"SELECT 1 FROM {chosen(relation, self.condition)}")
        except QueryError as error:
            names = ", ".join(name for name, _ in self.describe(f"FROM {relation.id}"))
            hint = f"{relation.name} has: {names}."
            raise LinealError(f"The condition cannot be used. {error.message}", hint) from None


def alias_of(relation: Relation) -> str:
    """What a condition may call it: a table's last part, or a file's stem."""
    is_file = relation.place is not None and not relation.place.dialect
    name = relation.name
    return quoted(
        PurePosixPath(name).name.split(".")[0] or name if is_file else name.split(".")[-1]
    )


def chosen(relation: Relation, condition: str) -> str:
    return f"{relation.id} AS {alias_of(relation)} WHERE {condition}"


def as_cells(columns: Columns) -> str:
    return ", ".join(_as_cell(quoted(name), kind) for name, kind in columns)


def _as_cell(column: str, kind: str) -> str:
    if _NATIVE.fullmatch(kind):
        return column
    is_nested = kind.endswith("]") or kind.startswith(("STRUCT", "MAP"))
    return f"to_json({column})::VARCHAR" if is_nested else f"{column}::VARCHAR"


def cells(row: Sequence[Any]) -> list[Cell]:
    """Arrow has HUGEINT as a decimal."""
    return [json_cell(int(value) if isinstance(value, Decimal) else value) for value in row]


def _comparable(name: str, ours: str, theirs: str) -> str:
    """As the real column holds it. Engines round the last digits of floats differently."""
    is_float = theirs in _FLOATS or (ours in _FLOATS and not theirs.startswith("DECIMAL"))
    if is_float or (ours in _FLOATS and int(theirs.rstrip(")").rpartition(",")[2]) > 6):
        return f"printf('%.6e', TRY_CAST({quoted(name)} AS DOUBLE) + 0)"
    return quoted(name) if ours == theirs else f"TRY_CAST({quoted(name)} AS {theirs})"


def _worded(extra: int, missing: int) -> str:
    gives = extra and f"gives {counted(extra, 'row')} that it does not have"
    lacks = missing and f"lacks {counted(missing, 'row')} that it has"
    both = " and ".join(filter(None, (gives or "", lacks or "")))
    return both and f"Run by DuckDB, its SQL {both}."


def reads(relations: Sequence[Relation], top: Relation) -> set[str]:
    """The ids of the relation and of all under it."""
    found = {top.id}
    for relation in reversed(relations):
        if relation.id in found and relation.sql:
            found.update(name for name, *_ in checked(relation.sql).tables)
    return found
