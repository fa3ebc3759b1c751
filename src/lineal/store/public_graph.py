"""The graph as rows of the public tables, for the datasets that have changed or for all."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Any

import sqlalchemy as sa

from lineal.model.edges import DIRECT_SUBTYPES, Learnt
from lineal.model.names import DatasetKey
from lineal.store import schema
from lineal.store.changes import Changes
from lineal.store.rows import Row, column_of, to_json
from lineal.store.schema import Versioned
from lineal.store.snapshot import Snapshot
from lineal.store.tables import chunks

_MANUAL = str(Learnt.MANUAL)
_TYPES = defaultdict(lambda: "INDIRECT", {str(each): "DIRECT" for each in DIRECT_SUBTYPES})

# A dataset's id, its name, and the names of the columns that are not spelt as their keys.
_Label = tuple[str, str, dict[str, str]]


class PublicGraph(Snapshot):
    """Column edges go from row to row: making facts of them would take three times as long."""

    @cached_property
    def changes(self) -> Changes:
        return Changes(self.tables)

    @cached_property
    def _labels(self) -> dict[int, _Label]:
        return {}

    def changed(self, revision: int, table: Versioned) -> list[DatasetKey]:
        """The names under which a table's rows may differ from then. An edge is its target's."""
        since = self.changes.since
        numbers = since(revision, schema.datasets, "name_id")
        numbers |= since(revision, schema.links, "name_id", "dataset_id")
        if table not in (schema.datasets, schema.dataset_edges):
            numbers |= since(revision, schema.columns, "name_id")
        if "target_id" in table.fields:
            numbers |= self.changes.targets(table, self._with_members(numbers))
            numbers |= since(revision, table, "target_id")
            numbers |= self._with_members(since(revision, schema.rejections, "target_id"))
            if numbers:
                # A merge at the far end of a rejection changes which edges it covers.
                numbers |= {row[3] for row in self.tables.all(schema.rejections)}
        elif table is schema.touches:
            numbers |= since(revision, table, "name_id")
        numbers = self._with_members(numbers)
        self._learn_keys(numbers)
        return [self._keys[number] for number in numbers]

    def every_key(self) -> list[DatasetKey]:
        numbers = self._connection.scalars(sa.select(schema.datasets.live.c.name_id)).all()
        self._learn_keys(numbers)
        return [self._keys[number] for number in numbers]

    def own_keys(self, names: Collection[DatasetKey]) -> list[DatasetKey]:
        """Of the datasets that these names mean."""
        return list(set(self.goes_by(names).values()))

    def names(self, keys: Collection[DatasetKey]) -> dict[DatasetKey, str]:
        self._learn_ids(keys)
        labels = self._labelled({self._ids[key] for key in keys})
        return {key: labels[self._ids[key]][1] for key in keys}

    def column_rows(self, keys: Collection[DatasetKey]) -> Iterator[Row]:
        rows = self._about(schema.columns, "name_id", keys)
        labels = self._labelled({row[0] for row in rows})
        for row in rows:
            number, position, _, name, kind, _, derivation, is_missing, details, *_ = row
            if not is_missing:
                own = column_of(row) if details else None
                notes = (own.description or None, to_json(own.tags)) if own else (None, "[]")
                yield *labels[number][:2], name, position + 1, kind or None, derivation, *notes

    def column_edge_rows(self, keys: Collection[DatasetKey]) -> Iterator[Row]:
        rows = self._about(schema.column_edges, "target_id", keys)
        labels = self._labelled({row[1] for row in rows} | {row[3] for row in rows})
        rejected = {(s.uuid, one, t.uuid, other) for s, one, t, other in self._rejected}
        for _, source, read, target, made, subtype, read_path, made_path, *evidence in rows:
            reveals, _, learnt, expression, file, line, _, _, job, _ = evidence
            source_id, source_name, source_columns = labels[source]
            target_id, target_name, target_columns = labels[target]
            ways = (source_id, read, target_id, made), (source_id, "", target_id, "")
            if learnt == _MANUAL or not rejected or rejected.isdisjoint(ways):
                yield (
                    *(source_id, source_name, source_columns.get(read, read) or None),
                    *(target_id, target_name, target_columns.get(made, made) or None),
                    *(_TYPES[subtype], subtype, read_path or None, made_path or None, reveals),
                    *(learnt, expression or None, file or None, line or None, job or None),
                )

    def touch_rows(self, keys: Collection[DatasetKey]) -> Iterator[Row]:
        rows = self._named(schema.touches, self._about(schema.touches, "name_id", keys))
        labels = self._labelled({row[1] for row in rows})
        found = set()
        for origin, number, column, role, detail in rows:
            uuid, name, columns = labels[number]
            shape, column = self._origins[origin].key, columns.get(column, column)
            found.add((shape, uuid, name, column or None, role, detail or None))
        served = self.served_touches(keys)
        ids = self.ids_of({touch.dataset for touch in served})
        labels = self._labelled(ids.values())
        for key, column, role, detail, by in served:
            uuid, name, columns = labels[ids[key]]
            shape, column = by.key if by else "", columns.get(column, column)
            found.add((shape, uuid, name, column or None, str(role), detail or None))
        return iter(found)

    def served_counts(self) -> dict[DatasetKey, int]:
        """How many touches each dataset has from served queries. They are only ever added."""
        own = schema.served_touches.c.name_id
        counts = dict(self._connection.execute(sa.select(own, sa.func.count()).group_by(own)).all())
        found: Counter[DatasetKey] = Counter()
        for number, key in self.keys_of(counts).items():
            found[key] += counts[number]
        return found

    def _with_members(self, numbers: Collection[int]) -> set[int]:
        own = {*map(self._canonical, numbers)}
        return own.union(numbers, *(self._linked_to.get(number, ()) for number in own))

    def _labelled(self, numbers: Collection[int]) -> dict[int, _Label]:
        labels = self._labels
        for chunk in chunks([number for number in numbers if number not in labels]):
            own = {*map(self._canonical, chunk)}
            self._learn_keys(own)
            names = {row[0]: row[1] for row in self._select(schema.datasets, own, "name")}
            spellings: dict[int, dict[str, str]] = defaultdict(dict)
            differs = schema.columns.live.c.key != schema.columns.live.c.name
            for number, key, name in self._select(schema.columns, own, "key name", differs):
                spellings[number][key] = name
            for number in chunk:
                meant, dataset = self._canonical(number), self._key(number)
                labels[number] = dataset.uuid, names.get(meant, dataset.name), spellings[meant]
        return labels

    def _select(
        self, table: Versioned, numbers: Collection[int], fields: str, *conditions: Any
    ) -> list[Sequence[Any]]:
        own = table.live.c
        query = sa.select(*own["name_id", *fields.split()]).where(*conditions)
        return self.tables.select_in(query, own.name_id, numbers)
