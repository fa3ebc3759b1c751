"""How each dataset is written: from its SQL where the store has that, and else from its edges."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from lineal.changes.stored_schemas import StoredSchemas
from lineal.governance.erasure.holdings import is_blend
from lineal.governance.erasure.lineage import Lineage
from lineal.model.edges import DIRECT_SUBTYPES, ColumnEdge, Subtype
from lineal.model.names import DatasetKey, OriginId
from lineal.scan.workers import resolve_definition
from lineal.sql.limits import with_deep_stack
from lineal.sql.logic.copies import Copies, Copy, Copying, Equated
from lineal.sql.logic.notes import DeclaredKey
from lineal.sql.logic.recipes import equated_in, recipe_in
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

    def copies(self, key: DatasetKey, column: str) -> list[Copy]:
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
            Equated(own(one), own(other), frozenset(map(key, picked)))
            for one, other, picked in copies.equated()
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
            if (write := self._from_edges(key, edges)).columns:
                found.append(Write(write, last == now))
        return found

    def _without_rejected(self, write: Copying, origin: OriginId) -> Copying:
        edges = (held.fact for held in self._lineage.edges_into[write.target])
        kept = {(*edge[:2], edge.target_column) for edge in edges if edge.origin == origin}
        columns = {
            name: [c for c in own if c.table != write.target and _is_in(c, name, kept)]
            for name, own in write.columns.items()
        }
        return write._replace(columns=columns)

    def _from_edges(self, key: DatasetKey, edges: list[ColumnEdge]) -> Copying:
        values: dict[str, list[ColumnEdge]] = defaultdict(list)
        for edge in edges:
            if edge.target_column and edge.subtype in DIRECT_SUBTYPES:
                values[edge.target_column].append(edge)
        columns = {name: [self._copy(e, own) for e in own] for name, own in values.items()}
        pairs = [pair[:2] for pair in equated_by(joins_in(edges))]
        return Copying(key, columns, [*pairs, *(pair[::-1] for pair in pairs)])

    def _copy(self, edge: ColumnEdge, every: list[ColumnEdge]) -> Copy:
        copy = Copy(edge.source, edge.source, edge.source_column, None, is_blended=is_blend(edge))
        is_alone = len({each[:2] for each in every}) == 1
        if edge.source_path or edge.target_path:
            return copy
        if edge.subtype is Subtype.IDENTITY and edge.reveals == "clear":
            has_twin = any(e.source == edge.source and e[1] != edge[1] for e in every)
            return copy._replace(recipe=(), doubt="choice" if has_twin else "")
        if edge.subtype is Subtype.UNKNOWN and is_alone and edge.reveals == "clear":
            is_namesake = edge.source_column.lower() == edge.target_column.lower()
            return copy._replace(recipe=(), doubt="assumed") if is_namesake else copy
        if edge.subtype is Subtype.TRANSFORMATION and is_alone and not edge.steps:
            dialect = self._lineage.dialect(edge.target) or self._lineage.dialect(edge.source)
            recipe = recipe_in(edge.expression, edge.source_column, dialect)
            return copy._replace(recipe=recipe or None)
        return copy


def _is_in(copy: Copy, target: str, kept: set[tuple[DatasetKey, str, str]]) -> bool:
    return not copy.column or (copy.table, copy.column, target) in kept


def joins_in(edges: Iterable[ColumnEdge]) -> Iterator[tuple[str, DatasetKey, str]]:
    for edge in edges:
        if edge.subtype in (Subtype.JOIN, Subtype.FILTER) and not edge.source_path:
            yield edge.expression, edge.source, edge.source_column


def equated_by(joined: Iterable[tuple[str, DatasetKey, str]]) -> Iterator[Equated]:
    """From one statement's conditions, each with a column that it reads, where that is plain."""
    by_condition: dict[str, set[tuple[DatasetKey, str]]] = defaultdict(set)
    for condition, table, column in joined:
        by_condition[condition].add((table, column))
    for condition, columns in by_condition.items():
        for names in equated_in(condition) if len(columns) > 1 else ():
            ends = sorted(each for each in columns if each[1].lower() in names)
            if len(ends) == 2 and {name.lower() for _, name in ends} == set(names):
                one, other = (Copy(table, table, name) for table, name in ends)
                yield Equated(one, other)
