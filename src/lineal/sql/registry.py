"""The permanent tables that a script has named so far."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from lineal.model.datasets import Authority, Fate
from lineal.model.names import DatasetKey, has_suffix
from lineal.model.problems import Code
from lineal.schemas.view import Namesake, SchemaView
from lineal.sql.cursor import Part
from lineal.sql.naming import FullName, Naming, location_name
from lineal.sql.rules import Rules
from lineal.sql.tables import Table

Report = Callable[[Code, str, str, int], None]


class Ending(NamedTuple):
    """A DROP, RENAME or REPLACE of what another file may define under one of these names."""

    names: Sequence[FullName]
    fate: Fate
    at: int


class Registry:
    def __init__(self, rules: Rules, naming: Naming, schemas: SchemaView, report: Report) -> None:
        self._rules = rules
        self._naming = naming
        self._schemas = schemas
        self._report = report
        self._live: dict[DatasetKey, Table] = {}
        self._assumed: dict[DatasetKey, Table] = {}
        self._looked_up: set[DatasetKey] = set()
        self._vacated: set[DatasetKey] = set()
        self.every: list[Table] = []
        self.ended: dict[DatasetKey, Ending] = {}

    def live(self, key: DatasetKey) -> Table | None:
        return self._live.get(key)

    def was_named(self, key: DatasetKey) -> bool:
        return key in self._live or key in self._looked_up

    def disregard_own(self, keys: Collection[DatasetKey]) -> None:
        """What this script made of these tables last time says nothing of how they were before."""
        self._vacated.update(keys)

    def find(
        self,
        parts: Sequence[Part],
        at: int,
        owner: Sequence[Part] = (),
        target: FullName | None = None,
    ) -> Table:
        """`owner` is the view or routine that names it, `target` what the statement defines."""
        if table := self.declared(parts, owner, target):
            return table
        name = self._naming.default(parts)
        if name.key in self._assumed:
            return self._assumed[name.key]
        return self._live.get(name.key) or self._undeclared(name, at, target)

    def declared(
        self, parts: Sequence[Part], owner: Sequence[Part] = (), target: FullName | None = None
    ) -> Table | None:
        own = target.key if target else None
        beside = [name for name in self._naming.beside(parts, owner) if name.key != own]
        for name in (*beside, *self._naming.candidates(parts)):
            table = self._known(name, elsewhere=name.key == own)
            if table is not None and table.declared:
                return table
        return None

    def existing(self, parts: Sequence[Part]) -> Table | None:
        """The table, if this script has named it already."""
        keys = (name.key for name in self._naming.candidates(parts))
        return next((self._live[key] for key in keys if key in self._live), None)

    def named(self, name: FullName) -> Table:
        return self._known(name, elsewhere=False) or self._add(name)

    def location(self, location: str) -> Table:
        name = location_name(location, self._naming.namespace)
        is_new = name.key not in self._live
        table = self._live.get(name.key) or self._add(name)
        if is_new and not location.startswith("@") and (shape := self._schemas.shape(name.key)):
            table.adopt(shape)
        table.kind = "file"
        return table

    def define(self, name: FullName, kind: str, at: int) -> Table:
        table = self._add(name)
        table.kind = kind
        table.authority = Authority.CODE
        table.declared = True
        table.open = False
        table.at = at
        return table

    def drop(self, table: Table) -> None:
        table.dropped = True
        if self._live.get(table.key) is table:
            del self._live[table.key]
        table.restore_name()

    def end(self, parts: Sequence[Part], fate: Fate, at: int) -> None:
        names = (
            [self._naming.default(parts)] if fate == "replaced" else self._naming.candidates(parts)
        )
        self.ended.setdefault(names[0].key, Ending(names, fate, at))

    def rename(self, moves: Sequence[tuple[Table, FullName]]) -> None:
        for table, _ in moves:
            self._live.pop(table.key, None)
            self._vacated.add(table.key)
        for table, name in moves:
            if replaced := self._live.get(name.key):
                self.drop(replaced)
            table.key, table.name = name
            self._live[name.key] = table

    def _add(self, name: FullName) -> Table:
        table = self._live[name.key] = Table(name.key, name.text, self._schemas)
        self.every.append(table)
        return table

    def _known(self, name: FullName, elsewhere: bool) -> Table | None:
        if name.key in self._live:
            return self._live[name.key]
        self._looked_up.add(name.key)
        shape = self._schemas.shape(name.key, elsewhere=elsewhere or name.key in self._vacated)
        if shape is None:
            return None
        table = self._add(name)
        table.adopt(shape)
        return table

    def _undeclared(self, name: FullName, at: int, target: FullName | None) -> Table:
        """A name that only lacks its database may mean the one such table in the same source."""
        others = [
            other
            for other in self._schemas.namesakes(name.key)
            if other.key != name.key and (target is None or other.key != target.key)
        ]
        own = self._with_schema(name.key.name)
        fuller = [other for other in others if other.key.name.partition(".")[2] == own]
        if len(fuller) == 1 and fuller[0].same_source:
            table = self._assumed[name.key] = self.named(FullName(fuller[0].key, fuller[0].name))
            message = f"{name.text} names no database, so it is taken to be {table.name}."
            hint = "Confirm it with --database, or `database:` in lineal.yml."
            self._report(Code.ASSUMED_TABLE, message, hint, at)
            return table
        if similar := [other for other in others if self._could_be(name, other)]:
            names = ", ".join(other.name for other in similar[:3])
            message = f"Nothing declares {name.text}; it is kept apart from {names}."
            hint = (
                "If they are one, give --database and --default-schema, or set them in lineal.yml."
            )
            self._report(Code.SIMILAR_TABLE, message, hint, at)
        table = self._add(name)
        table.precedes_namesake = target is not None and target.key == name.key
        return table

    def _with_schema(self, key: str) -> str:
        default = self._rules.default_schema
        return f"{default}.{key}" if default and "." not in key else key

    def _could_be(self, name: FullName, other: Namesake) -> bool:
        if has_suffix(other.key.name, name.text):
            return True
        return has_suffix(name.key.name, self._with_schema(other.key.name))
