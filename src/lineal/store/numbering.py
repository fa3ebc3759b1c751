"""The numbers of names and of origins, looked up as a write meets them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Generic, TypeVar

import sqlalchemy as sa

from lineal.model.names import DatasetKey, OriginId
from lineal.store import schema
from lineal.store.tables import Tables

_Key = TypeVar("_Key", DatasetKey, OriginId)


class Numbering(Generic[_Key]):
    def __init__(self, tables: Tables, table: sa.Table, make: Callable[[str, str], _Key]) -> None:
        self._tables = tables
        self._table = table
        self._make: Callable[[str, str], _Key] = make
        self._numbers: dict[_Key, int] = {}
        self._keys: dict[int, _Key] = {}
        self._sought: set[_Key] = set()
        self._new: list[_Key] = []

    @cached_property
    def stored(self) -> int:
        """How many the table holds, which is also the highest number in it."""
        return self._tables.connection.scalar(sa.select(sa.func.max(self._table.c.id))) or 0

    def find(self, keys: Iterable[_Key]) -> dict[_Key, int]:
        """Of those that have a number."""
        keys = list(keys)
        wanted = defaultdict(list)
        for key in keys if self.stored else ():
            if key not in self._numbers and key not in self._sought:
                self._sought.add(key)
                wanted[key[0]].append(key[1])
        _, within, last = self._table.c
        for first, lasts in wanted.items():
            self._learn(sa.select(self._table).where(within == first), last, lasts)
        return {key: self._numbers[key] for key in keys if key in self._numbers}

    def keys_of(self, numbers: Iterable[int]) -> dict[int, _Key]:
        numbers = set(numbers)
        unknown = [number for number in numbers if number not in self._keys]
        self._learn(sa.select(self._table), self._table.c.id, unknown)
        return {number: self._keys[number] for number in numbers if number in self._keys}

    def number_of(self, key: _Key) -> int:
        """A new key gets the next one, which `save` stores."""
        if key not in self._numbers and not self.find([key]):
            self._new.append(key)
            self._remember(self.stored + len(self._new), key)
        return self._numbers[key]

    def save(self) -> None:
        rows = [(self._numbers[key], key[0], key[1]) for key in self._new]
        self._tables.insert(self._table, rows)
        self.stored += len(self._new)
        self._new = []

    def _learn(
        self, query: sa.Select[int, str, str], column: sa.Column[object], values: Sequence[object]
    ) -> list[_Key]:
        rows = self._tables.select_in(query, column, values)
        return [self._remember(number, self._make(first, last)) for number, first, last in rows]

    def _remember(self, number: int, key: _Key) -> _Key:
        self._numbers[key], self._keys[number] = number, key
        return key


class Names(Numbering[DatasetKey]):
    def __init__(self, tables: Tables) -> None:
        super().__init__(tables, schema.names, DatasetKey)

    def in_every_namespace(self, names: Iterable[str]) -> dict[DatasetKey, int]:
        found = self._learn(sa.select(schema.names), schema.names.c.name, list(names))
        return {key: self._numbers[key] for key in found}


class Origins(Numbering[OriginId]):
    def __init__(self, tables: Tables) -> None:
        super().__init__(tables, schema.origins, OriginId)
