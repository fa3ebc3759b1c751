"""Turns SQL into a plan: checks it, looks its tables up, and expands virtual datasets."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial

from lineal.graph.places import places_of
from lineal.model.errors import LinealError
from lineal.model.names import DatasetKey
from lineal.model.virtual import VirtualDataset
from lineal.sources.databases.shared.quoting import quoted
from lineal.sql.virtual.guard import checked
from lineal.store.snapshot import Snapshot
from lineal.virtual.plans import Plan, Relation
from lineal.virtual.views.naming import table_named, without_rows
from lineal.virtual.views.stored import declared, virtual_datasets

Lookup = Callable[[tuple[str, ...]], DatasetKey | Relation]
MOST_NESTED = 100


def plan_query(snapshot: Snapshot, sql: str, lookup: Lookup | None = None) -> Plan:
    """`lookup` replaces the usual one for the query's own tables, and raises to refuse."""
    planner = _Planner(snapshot, virtual_datasets(snapshot))
    return Plan(planner.renamed(sql, lookup or partial(table_named, snapshot)), planner.relations)


def plan_dataset(snapshot: Snapshot, key: DatasetKey) -> Plan:
    """All the rows of a virtual dataset or a scanned table. Its relation is the last."""
    planner = _Planner(snapshot, virtual_datasets(snapshot))
    relation = planner.relation(key)
    return Plan(f"SELECT * FROM {relation.id} AS {quoted(relation.name)}", planner.relations)


def plan_draft(snapshot: Snapshot, view: VirtualDataset, drafts: Iterable[VirtualDataset]) -> Plan:
    """The query of `view`, as it would be once the `drafts` are saved."""
    planner = _Planner(snapshot, virtual_datasets(snapshot) | {each.key: each for each in drafts})
    return Plan(planner.body(view), planner.relations)


class _Planner:
    def __init__(self, snapshot: Snapshot, views: Mapping[DatasetKey, VirtualDataset]) -> None:
        self._snapshot = snapshot
        self._views = views
        self._planned: dict[DatasetKey, Relation] = {}
        self._within: list[VirtualDataset] = []

    @property
    def relations(self) -> list[Relation]:
        return list(self._planned.values())

    def renamed(self, sql: str, lookup: Lookup) -> str:
        query = checked(sql)
        return query.renamed({parts: self.relation(lookup(parts)).id for parts in query.tables})

    def body(self, view: VirtualDataset) -> str:
        self._check_nesting(view)
        self._within.append(view)
        sql = self.renamed(view.sql, {pin.parts: pin.key for pin in view.tables}.__getitem__)
        self._within.pop()
        return sql

    def relation(self, meant: DatasetKey | Relation) -> Relation:
        if isinstance(meant, Relation):
            return self._planned.get(meant.key) or self._added(meant)
        key = meant if meant in self._views else self._snapshot.goes_by([meant]).get(meant, meant)
        if key in self._planned:
            return self._planned[key]
        return self._added(self._made(key) if key in self._views else self._stored(key))

    def _added(self, relation: Relation) -> Relation:
        self._planned[relation.key] = replace(relation, id=f"lineal_r{len(self._planned)}")
        return self._planned[relation.key]

    def _made(self, key: DatasetKey) -> Relation:
        view = self._views[key]
        return Relation("", view.name, *key, [c.name for c in view.columns], sql=self.body(view))

    def _stored(self, key: DatasetKey) -> Relation:
        if (place := places_of(self._snapshot, [key], streamed=True).get(key)) is None:
            raise self._lost(key)
        dataset = self._snapshot.datasets([key], columns=True)[key]
        return Relation("", place.name, *key, [c.name for c in declared(dataset)], place)

    def _lost(self, key: DatasetKey) -> LinealError:
        if not self._within:
            return without_rows(self._snapshot, key)
        reader = self._within[-1].name
        hint = f"Scan or create it again, or change {reader} with `lineal view replace`."
        return LinealError(f"{reader} reads {key.name}, which is no longer there.", hint)

    def _check_nesting(self, view: VirtualDataset) -> None:
        names = [each.name for each in self._within]
        if view.name in names:
            circle = " -> ".join([*names[names.index(view.name) :], view.name])
            hint = "Read the tables behind it instead, or use WITH RECURSIVE."
            raise LinealError(f"{view.name} would read itself: {circle}.", hint)
        if len(names) >= MOST_NESTED:
            message = f"{names[0]} nests more than {MOST_NESTED} virtual datasets."
            raise LinealError(message, "Fold some of them into one.")
