"""What each person may query now. The store is asked every time, so a change counts at once."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import pyarrow as pa

from lineal.access.callers import Caller
from lineal.access.keyring import ExpiredError, Keyring
from lineal.graph.public.copy import Copy
from lineal.graph.public.tables import TABLES
from lineal.model.names import DatasetKey
from lineal.model.virtual import NAMESPACE
from lineal.store.people import People
from lineal.store.snapshot import Snapshot
from lineal.store.store import Store
from lineal.virtual.gateway.seam import DATABASE, GRAPH_DATABASE, Catalog, SqlError, Table
from lineal.virtual.plans import Plan, Relation
from lineal.virtual.sharing.rights import may_query, visible
from lineal.virtual.views.planning import plan_query
from lineal.virtual.views.stored import view_named, virtual_datasets

_MOST_PLANS = 256
_LONGEST_KEPT = 20_000
_TYPES = {"text": "VARCHAR", "integer": "BIGINT", "real": "DOUBLE"}
_ARROW_TYPES = {"text": pa.string(), "integer": pa.int64(), "real": pa.float64()}
_GRAPH = tuple(
    Table(
        *(GRAPH_DATABASE, t.name, tuple((c.name, _TYPES[c.type]) for c in t.columns)),
        *(t.description, tuple((c.name, c.description) for c in t.columns)),
    )
    for t in TABLES.values()
)


@dataclass(frozen=True, slots=True)
class Person:
    """Without a `secret`, the name is only claimed."""

    name: str
    tool: str
    secret: str | None = field(default=None, repr=False)


class Planned(NamedTuple):
    """`datasets` are those that the query itself names."""

    plan: Plan
    datasets: tuple[DatasetKey, ...]

    @property
    def graph_tables(self) -> list[Relation]:
        return [each for each in self.plan.relations if not each.place and not each.sql]


class _Sight(NamedTuple):
    datasets: frozenset[DatasetKey]
    has_graph: bool


class Library:
    def __init__(self, location: str, space: str) -> None:
        self._store, self.people, self._space = Store(location, space), People(location), space
        self._keyring = Keyring(self.people)
        self._store.create()

    def close(self) -> None:
        self._store.close()
        self.people.close()

    def caller_with(self, secret: str) -> Caller | None:
        """Any space's admin can make a user or team of any name, so a share is not enough."""
        try:
            caller = self._keyring.caller_with(secret)
        except ExpiredError as error:
            raise SqlError(f"Access denied. {error.message}", 1045, "28000") from None
        return caller if caller and caller.role_in(self._space) else None

    def caller(self, person: Person) -> Caller | None:
        if person.secret is None:
            return None
        if (caller := self.caller_with(person.secret)) is None:
            raise SqlError("This connection's token has been revoked.", 1045, "28000")
        return caller

    @contextmanager
    def _reading(self, person: Person) -> Iterator[tuple[Snapshot, Caller | None]]:
        caller = self.caller(person)
        with self._store.read() as snapshot:
            yield snapshot, caller

    def _sight(self, snapshot: Snapshot, caller: Caller | None) -> _Sight:
        has_graph = caller is None or caller.may("viewer", self._space)
        return _Sight(frozenset(visible(snapshot, caller)), has_graph)

    def catalog(self, person: Person) -> Catalog:
        with self._reading(person) as (snapshot, caller):
            sight = self._sight(snapshot, caller)
            every = snapshot.remembered("gateway tables", lambda: _tables(snapshot))
        tables = (table for key, table in every.items() if key in sight.datasets)
        return _catalog((*tables, *(_GRAPH if sight.has_graph else ())))

    def planned(self, person: Person, sql: str, database: str | None) -> Planned:
        with self._reading(person) as (snapshot, caller):
            kept: dict[object, Planned] = snapshot.remembered("gateway plans", dict)
            sight = self._sight(snapshot, caller)
            if (planned := kept.get((sql, database, sight))) is None:
                planned = _Naming(snapshot, caller, sight, database).planned(sql)
            if len(kept) >= _MOST_PLANS:
                kept.clear()
            if len(sql) <= _LONGEST_KEPT:
                kept[sql, database, sight] = planned
            self._check(snapshot, caller, planned)
            return planned

    def check(self, person: Person, planned: Planned) -> None:
        """Raises if a query that was allowed no longer is."""
        with self._reading(person) as (snapshot, caller):
            self._check(snapshot, caller, planned)

    def _check(self, snapshot: Snapshot, caller: Caller | None, planned: Planned) -> None:
        for key in planned.datasets:
            may_query(snapshot, caller, key)
        if planned.graph_tables and caller and not caller.may("viewer", self._space):
            raise SqlError("The graph's tables need a role in this space.", 1142, "42000")

    def graph_rows(self, planned: Planned, *, is_empty: bool = False) -> dict[str, pa.Table]:
        if is_empty or not planned.graph_tables:
            return {each.id: _schema(each.name).empty_table() for each in planned.graph_tables}
        with self._store.read() as snapshot:
            copy = Copy(snapshot)
        file = copy.fresh_for(", ".join(each.name for each in planned.graph_tables))
        with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as connection:
            connection.execute("BEGIN")
            return {each.id: _rows(connection, each.name) for each in planned.graph_tables}


class _Naming:
    def __init__(
        self, snapshot: Snapshot, caller: Caller | None, sight: _Sight, database: str | None
    ) -> None:
        self._snapshot, self._caller, self._sight = snapshot, caller, sight
        self._order = (GRAPH_DATABASE, DATABASE)[:: 1 if database == GRAPH_DATABASE else -1]
        self._named: list[DatasetKey] = []

    def planned(self, sql: str) -> Planned:
        return Planned(plan_query(self._snapshot, sql, self._table), tuple(self._named))

    def _table(self, parts: tuple[str, ...]) -> DatasetKey | Relation:
        first, *rest = (part.lower() for part in parts)
        is_prefixed = bool(rest) and first in self._order
        name = ".".join(rest if is_prefixed else [first, *rest])
        for database in (first,) if is_prefixed else self._order:
            if database == DATABASE and (view := view_named(self._snapshot, name)):
                may_query(self._snapshot, self._caller, view.key)
                self._named.append(view.key)
                return view.key
            if database == GRAPH_DATABASE and name in TABLES:
                columns = [column.name for column in TABLES[name].columns]
                return Relation("", name, NAMESPACE, f"{GRAPH_DATABASE}.{name}", columns)
        hint = "The gateway serves virtual datasets and the graph's tables: see SHOW TABLES."
        raise SqlError(f"Table '{'.'.join(parts)}' doesn't exist. {hint}", 1146, "42S02")


def _tables(snapshot: Snapshot) -> dict[DatasetKey, Table]:
    views, tables = virtual_datasets(snapshot), {}
    in_graph = snapshot.datasets(views, columns=True)
    for key, view in views.items():
        described = in_graph[key].columns if key in in_graph else ()
        comments = tuple((c.name, c.description) for c in described if c.description)
        columns = tuple((c.name, c.type) for c in view.columns)
        tables[key] = Table(DATABASE, view.name, columns, view.description, comments)
    return tables


@lru_cache(maxsize=64)
def _catalog(tables: tuple[Table, ...]) -> Catalog:
    return Catalog(tables)


def _schema(name: str) -> pa.Schema:
    return pa.schema((c.name, _ARROW_TYPES[c.type]) for c in TABLES[name].columns)


def _rows(connection: sqlite3.Connection, name: str) -> pa.Table:
    schema, batches = _schema(name), []
    cursor = connection.execute(f"SELECT * FROM {name}")
    while rows := cursor.fetchmany(10_000):
        batches.append(pa.record_batch([*zip(*rows, strict=True)], schema=schema))
    return pa.Table.from_batches(batches, schema)
