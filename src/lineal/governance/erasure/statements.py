"""How each dataset is written: from its SQL where the store has that, and else from its edges."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from lineal.changes.stored_schemas import StoredSchemas
from lineal.governance.erasure.edges import copying_by
from lineal.governance.erasure.lineage import Lineage
from lineal.model.edges import DIRECT_SUBTYPES, ColumnEdge
from lineal.model.names import DatasetKey, OriginId
from lineal.scan.workers import resolve_definition
from lineal.sql.limits import with_deep_stack
from lineal.sql.logic.copies import Copies, Copy, Copying, Equated
from lineal.sql.logic.notes import DeclaredKey
from lineal.sql.session import Session
from lineal.store.snapshot import Snapshot
from lineal.store.spans import Held

_WITH_SQL = ("sql", "dbt", "database")


class Study(NamedTuple):
    writes: list[Copying]
    equated: list[Equated]
    keys: list[DeclaredKey]


class Write(NamedTuple):
    copying: Copying
    is_current: bool


class Statements:
    def __init__(self, lineage: Lineage) -> None:
        self._lineage = lineage
        self._at = cache(self._snapshot_at)
        self.study = cache(self._study)
        self.writes = cache(self._writes)
        self.copies = cache(self._copies)

    def _copies(self, key: DatasetKey, column: str) -> list[Copy]:
        every = (
            copy for write in self.writes(key) for copy in write.copying.columns.get(column, ())
        )
        return list(dict.fromkeys(copy._replace(reading=0, window=None) for copy in every))

    def _snapshot_at(self, revision: int) -> tuple[Snapshot, StoredSchemas]:
        now = self._lineage.snapshot
        snapshot = now if revision == now.revision else now.at(revision)
        return snapshot, StoredSchemas(snapshot)

    def _study(self, origin: OriginId, revision: int) -> Study | None:
        snapshot, schemas = self._at(revision)
        definition = next(iter(snapshot.definitions(*origin)), None)
        if not definition or definition.reader not in _WITH_SQL or "formulas" in definition.content:
            return None
        sessions: list[Session] = []

        def work() -> Study:
            resolve_definition(definition, schemas.view(origin, sessions))
            return self._renamed(sessions[-1]) if sessions else Study([], [], [])

        return with_deep_stack(work)

    def _renamed(self, session: Session) -> Study:
        """Under the names that its tables go by."""
        assert session.notes is not None
        copies = Copies(session.notes, session.rules.name)
        parents = [each.parent for each in session.notes.keys if each.parent]
        known = self._lineage.spans.goes_by([*(t.key for t in session.tables.every), *parents])

        def key(name: DatasetKey) -> DatasetKey:
            return known.get(name, name)

        def own(copy: Copy) -> Copy:
            return copy._replace(table=key(copy.table))

        writes = [
            Copying(
                key(write.target),
                {name: [*map(own, each)] for name, each in write.columns.items()},
                [(own(one), own(other)) for one, other in write.equal],
            )
            for write in copies.writes()
        ]
        equated = [
            Equated(own(one), own(other), *(frozenset(map(key, each)) for each in tables))
            for one, other, *tables in copies.equated()
        ]
        keys = [
            each._replace(table=key(each.table), parent=each.parent and key(each.parent))
            for each in session.notes.keys
        ]
        return Study(writes, equated, keys)

    def _writes(self, key: DatasetKey) -> list[Write]:
        """Edges count where no SQL tells the same, so that a run adds no doubt to its own code."""
        lineage = self._lineage
        lineage.load([key])
        stated: dict[tuple[OriginId, int], list[Held[ColumnEdge]]] = defaultdict(list)
        for held in lineage.edges_into[key]:
            if held.fact.origin and held.fact.source != key:
                stated[held.fact.origin, held.last].append(held)
        now, found, told = lineage.snapshot.revision, [], set()
        for origin, last in stated:
            study = self.study(origin, last)
            for write in (w for w in study.writes if w.target == key) if study else ():
                found.append(Write(self._without_rejected(write, origin), last == now))
                told |= {(*c[1:3], name) for name, own in write.columns.items() for c in own}
        for (_, last), own in stated.items():
            edges = [h.fact for h in own if (*h.fact[:2], h.fact.target_column) not in told]
            if any(edge.target_column and edge.subtype in DIRECT_SUBTYPES for edge in edges):
                found.append(Write(copying_by(key, edges, lineage.dialect(key)), last == now))
        return found

    def _without_rejected(self, write: Copying, origin: OriginId) -> Copying:
        edges = (held.fact for held in self._lineage.edges_into[write.target])
        kept = {(*edge[:2], edge.target_column) for edge in edges if edge.origin == origin}
        columns = {
            name: [c for c in own if c.table != write.target and _is_in(c, name, kept)]
            for name, own in write.columns.items()
        }
        return write._replace(columns=columns)


def _is_in(copy: Copy, target: str, kept: set[tuple[DatasetKey, str, str]]) -> bool:
    return not copy.column or (copy.table, copy.column, target) in kept
