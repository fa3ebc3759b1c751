"""What a DAX expression gives: the model's fields that it uses, and a table's columns."""

from collections.abc import Iterable
from typing import NamedTuple

from lineal.model.edges import Subtype

_STRENGTH = [Subtype.IDENTITY, Subtype.TRANSFORMATION, Subtype.AGGREGATION, Subtype.CONDITIONAL]


class Use(NamedTuple):
    """With no field, a table's rows."""

    table: str
    field: str
    subtype: Subtype = Subtype.IDENTITY
    counted: bool = False


Uses = frozenset[Use]


class Column(NamedTuple):
    """`table` is empty for a name made in the formula. An idle one counts only once it is named."""

    table: str
    name: str
    uses: Uses
    is_idle: bool = False

    def is_called(self, table: str, name: str) -> bool:
        return self.name.lower() == name.lower() and table.lower() in ("", self.table.lower())


class Result(NamedTuple):
    """`uses` are a scalar's inputs, or what picks a table's rows.

    An open table is another document's, and may have any column.
    """

    uses: Uses = frozenset()
    columns: tuple[Column, ...] = ()
    open_table: str = ""

    def value(self) -> Uses:
        return self.uses.union(*(each.uses for each in self.columns if not each.is_idle))


def changed(uses: Iterable[Use], subtype: Subtype) -> Uses:
    return frozenset(
        each._replace(subtype=max(each.subtype, subtype, key=_STRENGTH.index)) for each in uses
    )


def mixed(results: Iterable[Result], subtype: Subtype) -> Uses:
    return changed((use for each in results for use in each.value()), subtype)


def steering(results: Iterable[Result]) -> Uses:
    return mixed(results, Subtype.CONDITIONAL)


class Catalog:
    """The names that formulas can use, in any letter case.

    An open one stands for another document's model, so that any table's column may exist.
    """

    def __init__(self, is_open: bool = False) -> None:
        self.is_open = is_open
        self.functions: dict[str, str] = {}
        self._tables: dict[str, Result] = {}
        self._fields: dict[tuple[str, str], Use] = {}
        self._measures: dict[str, Use] = {}

    def add_table(self, table: str, columns: Iterable[str]) -> None:
        uses = [Use(table, name) for name in columns]
        self._fields |= {(table.lower(), use.field.lower()): use for use in uses}
        idle = tuple(Column(table, use.field, frozenset([use]), True) for use in uses)
        self._tables[table.lower()] = Result(frozenset([Use(table, "")]), idle)

    def add_calendar(self, name: str, table: str, columns: Iterable[str]) -> None:
        """Time functions take it in place of a date column."""
        uses = filter(None, (self.column(table, each) for each in columns))
        self._tables.setdefault(name.lower(), Result(frozenset(uses)))

    def add_measure(self, table: str, name: str) -> None:
        self._measures[name.lower()] = Use(table, name)

    def table(self, name: str) -> Result | None:
        unseen = Result(frozenset([Use(name, "")]), (), name) if self.is_open else None
        return self._tables.get(name.lower(), unseen)

    def measure(self, name: str) -> Use | None:
        return self._measures.get(name.lower())

    def column(self, table: str, name: str) -> Use | None:
        unseen = Use(table, name) if self.is_open and table and not self.measure(name) else None
        return self._fields.get((table.lower(), name.lower()), unseen)

    def only_column(self, name: str) -> Use | None:
        found = [use for (_, each), use in self._fields.items() if each == name.lower()]
        return found[0] if len(found) == 1 else None
