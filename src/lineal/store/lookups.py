"""Between the numbers in rows and the names that they stand for, with linked names as one."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Any, TypeVar

import sqlalchemy as sa

from lineal.model.names import DatasetKey, OriginId
from lineal.store import schema
from lineal.store.memory import Memory
from lineal.store.rows import NO_DATASET, Decoder
from lineal.store.schema import Versioned
from lineal.store.tables import Tables

_Fact = TypeVar("_Fact")
_NAME_FIELDS = ("source_id", "target_id", "name_id")


class Lookups:
    def __init__(self, tables: Tables, memory: Memory) -> None:
        self.tables = tables
        self._connection = tables.connection
        self._memory = memory
        self._keys, self._ids, self._origins = memory.keys, memory.ids, memory.origins
        self._decode = Decoder(self._key, self._origins.__getitem__)

    def ids_of(self, keys: Collection[DatasetKey]) -> dict[DatasetKey, int]:
        self._learn_ids(keys)
        return {key: self._ids[key] for key in keys if key in self._ids}

    def every_id_of(self, key: DatasetKey) -> list[int]:
        """The dataset's own, then those of its other names."""
        self._learn_ids([key])
        return self._members(key)

    def keys_of(self, numbers: Collection[int]) -> dict[int, DatasetKey]:
        """Of the datasets that these names mean."""
        self._learn_keys({*map(self._canonical, numbers)})
        return {number: self._key(number) for number in numbers}

    def _recalled(
        self,
        topic: object,
        keys: Collection[DatasetKey] | None,
        fetch: Callable[[Collection[DatasetKey] | None], list[_Fact]],
        field: str,
    ) -> list[_Fact]:
        """`field` is the fact's own for the dataset that it is about."""
        if keys is None:
            return fetch(None)
        return self._memory.about(topic, self._own_keys(keys), fetch, attrgetter(field))

    def _own_keys(self, keys: Collection[DatasetKey]) -> dict[DatasetKey, None]:
        self._learn_ids(keys)
        if not self._links:
            return dict.fromkeys(keys)
        numbers = [self._canonical(self._ids[key]) for key in keys if key in self._ids]
        self._learn_keys(numbers)
        return dict.fromkeys(map(self._keys.__getitem__, numbers))

    @cached_property
    def _links(self) -> dict[int, tuple[int, str]]:
        def fetch() -> dict[int, tuple[int, str]]:
            return {name: (dataset, why) for name, dataset, why in self.tables.all(schema.links)}

        return self._memory.once("names", fetch)

    @cached_property
    def _linked_to(self) -> dict[int, list[int]]:
        members = defaultdict(list)
        for name, (dataset, _) in self._links.items():
            members[dataset].append(name)
        return members

    def _canonical(self, number: int) -> int:
        return self._links[number][0] if number in self._links else number

    def _key(self, number: int) -> DatasetKey:
        return self._keys[self._canonical(number)]

    def _members(self, key: DatasetKey) -> list[int]:
        if key not in self._ids:
            return []
        number = self._canonical(self._ids[key])
        return [number, *self._linked_to.get(number, ())]

    def _about(
        self, table: Versioned, field: str, keys: Collection[DatasetKey] | None
    ) -> Sequence[Sequence[Any]]:
        if keys is None:
            return self.tables.all(table)
        return self.tables.where_in(table, field, self._every_id(keys))

    def _selected(
        self,
        query: sa.Select[*tuple[Any, ...]],
        field: sa.ColumnElement[int],
        keys: Collection[DatasetKey] | None,
    ) -> Sequence[Sequence[Any]]:
        """The query's rows, or those whose field names one of these datasets."""
        return self.tables.select_in(query, field, None if keys is None else self._every_id(keys))

    def _every_id(self, keys: Collection[DatasetKey]) -> set[int]:
        self._learn_ids(keys)
        return {number for key in keys for number in self._members(key)}

    def _facts(
        self,
        table: Versioned,
        rows: Sequence[Sequence[Any]],
        decode: Callable[[Sequence[Any]], _Fact],
    ) -> list[_Fact]:
        return list(map(decode, self._named(table, rows)))

    def _named(self, table: Versioned, rows: Sequence[Sequence[Any]]) -> Sequence[Sequence[Any]]:
        """Looks up the names and origins that these rows point at."""
        positions = [index for index, field in enumerate(table.fields) if field in _NAME_FIELDS]
        self._learn_keys({self._canonical(row[index]) for index in positions for row in rows})
        if table.owner == "origin_id":
            wanted = {row[0] for row in rows} - self._origins.keys()
            found = self.tables.select_in(sa.select(schema.origins), schema.origins.c.id, wanted)
            self._origins.update((number, OriginId(source, key)) for number, source, key in found)
        return rows

    def _learn_keys(self, numbers: Collection[int]) -> None:
        wanted = [number for number in numbers if number not in self._keys and number != NO_DATASET]
        self._learn(schema.names.c.id, wanted)

    def _learn_ids(self, keys: Collection[DatasetKey]) -> None:
        self._learn(schema.names.c.name, {key.name for key in keys if key not in self._ids})

    def _learn(self, column: sa.ColumnElement[Any], values: Collection[Any]) -> None:
        rows = self.tables.select_in(sa.select(schema.names), column, values)
        self._remember((number, DatasetKey(namespace, name)) for number, namespace, name in rows)

    def _remember(self, names: Iterable[tuple[int, DatasetKey]]) -> None:
        for number, key in names:
            self._keys[number] = key
            self._ids[key] = number
