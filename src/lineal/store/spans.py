"""The graph of many revisions at once: what ever fed what, and from when to when.

What is known now corrects the past: names that are merged now are one dataset in every revision,
and an edge that is rejected now never held.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, Generic, TypeVar

import sqlalchemy as sa
from msgspec import structs

from lineal.model.datasets import Column, Dataset
from lineal.model.edges import ColumnEdge, DatasetEdge, Learnt
from lineal.model.names import DatasetKey
from lineal.store import schema
from lineal.store.lookups import Lookups
from lineal.store.memory import Memory
from lineal.store.rows import column_of, dataset_of
from lineal.store.schema import Versioned
from lineal.store.snapshot import End, Snapshot
from lineal.store.tables import chunks
from lineal.store.timeline import FOREVER

_Fact = TypeVar("_Fact")
# A row's fields, then the revision that it came at and the one that it went at.
_Dated = Sequence[Any]


@dataclass(slots=True, frozen=True)
class Held(Generic[_Fact]):
    """A fact over an unbroken stretch of revisions, as the `last` of them had it.

    `since` is when the `first` was learnt. `until` is when the one after the `last` was, or None
    while the fact still holds.
    """

    fact: _Fact
    first: int
    last: int
    since: datetime
    until: datetime | None


class Spans(Lookups):
    """The facts that held at any revision from `first` on, with their whole stretches."""

    def __init__(self, snapshot: Snapshot, first: int = 0) -> None:
        super().__init__(snapshot.tables, Memory())
        self._snapshot, self._now = snapshot, snapshot.revision
        self._first = first
        self._times: dict[int, datetime] = {}

    def dataset_edges(self, end: End, keys: Collection[DatasetKey]) -> list[Held[DatasetEdge]]:
        table = schema.dataset_edges
        rows = self._ever(table, f"{end}_id", self._numbers(keys))
        held = self._held(table, rows, self._decode.dataset_edge, lambda e: (e[:4], e.origin))
        return [h for h in held if self.stands(h.fact.source, h.fact.target)]

    def column_edges(self, end: End, keys: Collection[DatasetKey]) -> list[Held[ColumnEdge]]:
        return self._column_edges(self._ever(schema.column_edges, f"{end}_id", self._numbers(keys)))

    def edges_of_columns(
        self, end: End, columns: Collection[tuple[DatasetKey, str]]
    ) -> list[Held[ColumnEdge]]:
        self._learn_ids({key for key, _ in columns})
        pairs = {(number, column) for key, column in columns for number in self._members(key)}
        rows: list[_Dated] = []
        for twin, query in self._queries(schema.column_edges):
            both = sa.tuple_(*twin.c[f"{end}_id", f"{end}_column"])
            for chunk in chunks(pairs):
                lookup = query.where(both.in_(self.tables.backend.pairs(chunk)))
                rows += self.tables.connection.execute(lookup).all()
        return self._column_edges(rows)

    def datasets(
        self, keys: Collection[DatasetKey], columns: bool = False
    ) -> dict[DatasetKey, Held[Dataset]]:
        """Each as it last was, with every column that it has had, the newest first."""
        numbers = self._numbers(keys)
        rows = self._ever(schema.datasets, "name_id", numbers)
        had = self._columns(numbers) if columns else {}

        def decode(row: Sequence[Any]) -> Dataset:
            key = self._key(row[0])
            return structs.replace(dataset_of(row[4]), key=key, columns=had.get(key, ()))

        return {h.fact.key: h for h in self._held(schema.datasets, rows, decode, lambda d: d.key)}

    def goes_by(self, keys: Collection[DatasetKey]) -> dict[DatasetKey, DatasetKey]:
        """For those of these names that the graph has ever had, the key that they are under."""
        self._learn_ids(keys)
        numbers = {key: self._ids[key] for key in keys if key in self._ids}
        self._learn_keys({self._canonical(number) for number in numbers.values()})
        return {key: self._key(number) for key, number in numbers.items()}

    def names_of(self, keys: Collection[DatasetKey]) -> set[DatasetKey]:
        """Their own, and those that were linked to them."""
        numbers = self._numbers(keys)
        self._learn_keys(numbers)
        return {*keys, *(self._keys[number] for number in numbers)}

    def stands(self, source: DatasetKey, target: DatasetKey) -> bool:
        """Whether an edge between the two would be kept."""
        return source != target and (source, "", target, "") not in self._rejected

    def _column_edges(self, rows: Sequence[_Dated]) -> list[Held[ColumnEdge]]:
        def is_kept(edge: ColumnEdge) -> bool:
            whole = (edge.source, "", edge.target, "")
            return edge.learnt is Learnt.MANUAL or self._rejected.isdisjoint((edge[:4], whole))

        decode = self._decode.column_edge
        held = self._held(schema.column_edges, rows, decode, lambda e: (e[:8], e[10], e.origin))
        return [each for each in held if is_kept(each.fact)]

    def _columns(self, numbers: Collection[int]) -> dict[DatasetKey, tuple[Column, ...]]:
        rows = self._named(schema.columns, self._ever(schema.columns, "name_id", numbers))
        found: dict[DatasetKey, dict[str, Column]] = defaultdict(dict)
        for row in sorted(rows, key=lambda row: (-min(row[-1], self._now + 1), row[1])):
            if row[-1] > self._first:
                found[self._key(row[0])].setdefault(row[2], column_of(row))
        return {key: tuple(own.values()) for key, own in found.items()}

    def _held(
        self,
        table: Versioned,
        rows: Sequence[_Dated],
        decode: Callable[[Sequence[Any]], _Fact],
        same: Callable[[_Fact], Hashable],
    ) -> list[Held[_Fact]]:
        """Rows that only moved in their file are one stretch. Those that end first come first."""
        stretches: dict[Hashable, list[tuple[_Fact, int, int]]] = defaultdict(list)
        for row in sorted(self._named(table, rows), key=lambda row: (*row[-2:], tuple(row))):
            fact, since, until = decode(row[:-2]), row[-2], min(row[-1], self._now + 1)
            own = stretches[same(fact)]
            if not own or own[-1][2] < since:
                own.append((fact, since, until))
            elif own[-1][2] < until:
                own[-1] = (fact, own[-1][1], until)
        every = sorted((each for own in stretches.values() for each in own), key=lambda s: s[2])
        return [
            Held(fact, since, until - 1, self._time(since), self._end(until))
            for fact, since, until in every
            if until > self._first
        ]

    def _time(self, revision: int) -> datetime:
        if revision not in self._times:
            self._times[revision] = self._snapshot.revision_record(revision).learnt_at
        return self._times[revision]

    def _end(self, revision: int) -> datetime | None:
        return self._time(revision) if revision <= self._now else None

    def _numbers(self, keys: Collection[DatasetKey]) -> set[int]:
        self._learn_ids(keys)
        return {number for key in keys for number in self._members(key)}

    def _queries(self, table: Versioned) -> Iterable[tuple[sa.Table, sa.Select[*tuple[Any, ...]]]]:
        for twin in (table.live, table.history):
            until = twin.c.get("until", sa.literal(FOREVER))
            query = sa.select(*twin.c[*table.fields, "since"], until)
            yield twin, query.where(twin.c.since <= self._now)

    def _ever(self, table: Versioned, field: str, values: Collection[int]) -> list[_Dated]:
        return [
            row
            for twin, query in self._queries(table)
            for row in self.tables.select_in(query, twin.c[field], values)
        ]

    @cached_property
    def _links(self) -> dict[int, tuple[int, str]]:
        """Each name's last link, unless it has been a dataset of its own since."""
        queries = (query for _, query in self._queries(schema.links))
        rows = [row for query in queries for row in self.tables.connection.execute(query)]
        last = {row[0]: row for row in sorted(rows, key=lambda row: row[-2])}
        ended = [name for name, row in last.items() if row[-1] <= self._now]
        for row in self._ever(schema.datasets, "name_id", ended):
            if row[0] in last and row[-2] > last[row[0]][-2]:
                del last[row[0]]
        links = {}
        for name, (_, dataset, reason, *_) in last.items():
            seen = {name}
            while dataset in last and dataset not in seen:
                seen.add(dataset)
                dataset = last[dataset][1]
            if dataset not in seen:
                links[name] = (dataset, reason)
        return links

    @cached_property
    def _rejected(self) -> set[tuple[DatasetKey, str, DatasetKey, str]]:
        rows = self.tables.all(schema.rejections)
        return {each[:4] for each in self._facts(schema.rejections, rows, self._decode.rejection)}
