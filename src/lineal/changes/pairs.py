"""One dataset before and after."""

from collections.abc import Iterator
from functools import cached_property

from lineal.changes.findings import Finding, Findings
from lineal.changes.making import Making
from lineal.changes.records import Change, ChangeKind
from lineal.changes.sides import Side
from lineal.model.datasets import Column, Dataset, Standing
from lineal.model.edges import Effect
from lineal.model.merging import is_missing
from lineal.model.names import DatasetKey
from lineal.model.severities import Severity
from lineal.sql.logic.study import THE_REST

_EFFECTS = {Severity.CHANGES_VALUES: Effect.VALUES, Severity.CHANGES_ROWS: Effect.ROWS}


class Version:
    def __init__(self, side: Side, key: DatasetKey) -> None:
        self.side = side
        self.key = key
        self.dataset = side.dataset(key) or Dataset(key, key.name)

    @property
    def making(self) -> Making:
        return self.side.making(self.key)

    @cached_property
    def columns(self) -> dict[str, Column]:
        dataset = self.dataset
        return {c.key: c for c in dataset.columns if not is_missing(c, dataset)}

    @cached_property
    def sources(self) -> list[DatasetKey]:
        return [self.side.key_of(link.source) for link in self.side.links_into(self.key)]

    def is_declared(self, column: str) -> bool:
        return column in self.columns and self.columns[column].standing is Standing.DECLARED

    def has(self, column: str) -> bool:
        """A star over an undeclared table gives any column that it does not leave out."""
        if self.is_declared(column) or not self.dataset.open:
            return self.is_declared(column)
        return self.making.is_query and self.making.has(column)

    def altered(self, action: str) -> Iterator[tuple[str, Column | None]]:
        changes = (each for _, claim in self.side.claims(self.key) for each in claim.alterations)
        return ((each.key, each.column) for each in changes if each.action == action)


class Pair:
    """It is `edited` where its own definition differs, and not only what it reads."""

    def __init__(self, old: Version, new: Version, findings: Findings, is_touched: bool) -> None:
        self.old = old
        self.new = new
        self.key = new.key
        self.findings = findings
        self.is_touched = is_touched
        self.own: list[Finding] = []
        # The columns that both have, by their new keys.
        self.kept: dict[str, str] = {}
        self.shapes_above, self.types_above = findings.above([*old.sources, *new.sources])

    @cached_property
    def is_edited(self) -> bool:
        if not self.is_touched or not self.new.making.is_query:
            return self.is_touched
        return self.old.making.words != self.new.making.words

    def is_only_in(self, version: Version, column: str) -> bool:
        """It stands beside a star that both have, so the star's table has none of its name."""
        other = self.old if version is self.new else self.new
        if not version.is_declared(column) or other.is_declared(column):
            return False
        one, two = version.making, other.making
        return (
            any(logic.leaves_room_for(column) for logic in one.logics)
            and one.formulas(THE_REST) == two.formulas(THE_REST)
            and one.formulas(column) != two.formulas(column)
        )

    def report(
        self,
        column: Column | None,
        severity: Severity,
        kind: ChangeKind,
        message: str,
        texts: tuple[str | None, str | None] = (None, None),
        line: int = 0,
    ) -> Finding:
        file, start = self.new.side.place(self.key)
        name = column.name if column else None
        change = Change(self.new.dataset.name, name, severity, kind, message, *texts)
        change.file, change.line = file, line or start
        place = self.key, column.key if column else ""
        self.own.append(self.findings.add(change, place, _EFFECTS.get(severity)))
        return self.own[-1]
