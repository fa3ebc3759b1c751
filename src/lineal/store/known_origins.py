"""A snapshot's sources and origins, and what each of them says."""

from collections import defaultdict
from collections.abc import Collection
from functools import partial
from operator import attrgetter
from typing import NamedTuple

import msgspec
import sqlalchemy as sa

from lineal.model.datasets import Dataset, NodeType
from lineal.model.facts import Definition
from lineal.model.names import DatasetKey, OriginId
from lineal.model.namespaces import NamespaceRule
from lineal.model.sources import Source
from lineal.store import schema
from lineal.store.lookups import Lookups
from lineal.store.rows import dataset_of


class _Knower(NamedTuple):
    dataset: DatasetKey
    source: str


class KnownOrigins(Lookups):
    is_past: bool

    def sources(self) -> dict[str, Source]:
        table = self.tables.at_revision(schema.source_states) if self.is_past else schema.sources
        rows = self._connection.execute(sa.select(table.c.name, table.c.body))
        return {name: msgspec.json.decode(body, type=Source) for name, body in rows}

    def sources_by_dataset(
        self, keys: Collection[DatasetKey] | None = None
    ) -> dict[DatasetKey, set[str]]:
        found: dict[DatasetKey, set[str]] = defaultdict(set)
        for key, source in self._recalled("sources", keys, self._sources_of, "dataset"):
            found[key].add(source)
        return found

    def _sources_of(self, keys: Collection[DatasetKey] | None) -> list[_Knower]:
        claims, origins = self.tables.at_revision(schema.claims), schema.origins
        query = sa.select(claims.c.name_id, origins.c.source).distinct()
        query = query.join(origins, origins.c.id == claims.c.origin_id)
        rows = self._selected(query, claims.c.name_id, keys)
        self._learn_keys({self._canonical(number) for number, _ in rows})
        return [_Knower(self._key(number), source) for number, source in rows]

    def named_by(self, sources: Collection[str]) -> int:
        """How many datasets these sources know of."""
        claims, origins = self.tables.at_revision(schema.claims), schema.origins
        query = sa.select(sa.func.count(claims.c.name_id.distinct()))
        own = sa.select(origins.c.id).where(origins.c.source.in_(sources))
        return self._connection.scalar(query.where(claims.c.origin_id.in_(own))) or 0

    def origin_keys(self) -> dict[str, set[str]]:
        """The origins that each source has."""
        origins = schema.origins
        live = self.tables.at_revision(schema.definitions) if self.is_past else schema.resolutions
        query = sa.select(*origins.c["source", "key"]).join(live, live.c.origin_id == origins.c.id)
        keys: dict[str, set[str]] = {}
        for source, key in self._connection.execute(query).all():
            keys.setdefault(source, set()).add(key)
        return keys

    def claims(
        self, keys: Collection[DatasetKey] | None = None
    ) -> list[tuple[DatasetKey, OriginId, Dataset]]:
        """What each origin says of these datasets."""
        rows = self._named(schema.claims, self._about(schema.claims, "name_id", keys))
        found = [
            (self._key(name), self._origins[origin], dataset_of(body))
            for origin, name, body in rows
        ]
        return sorted(found, key=lambda claim: claim[:2])

    def definitions(self, source: str, key: str | None = None) -> list[Definition]:
        origins = sa.select(schema.origins.c.id).where(schema.origins.c.source == source)
        origins = origins if key is None else origins.where(schema.origins.c.key == key)
        table = self.tables.at_revision(schema.definitions)
        query = sa.select(table.c.body).where(table.c.origin_id.in_(origins))
        return [msgspec.json.decode(b, type=Definition) for b in self._connection.scalars(query)]

    def definitions_ending(self, ending: str) -> list[Definition]:
        """Of all sources, by the end of their keys."""
        found = self._memory.once(("ending", ending), partial(self._ending, ending), len)
        return list(found)

    def _ending(self, ending: str) -> list[Definition]:
        own = sa.select(schema.origins.c.id).where(schema.origins.c.key.endswith(ending))
        table = self.tables.at_revision(schema.definitions)
        bodies = self._connection.scalars(sa.select(table.c.body).where(table.c.origin_id.in_(own)))
        found = (msgspec.json.decode(body, type=Definition) for body in bodies)
        return sorted(found, key=attrgetter("key"))

    def node_types(self) -> dict[str, NodeType]:
        rows = self._named(schema.node_types, self.tables.all(schema.node_types))
        rows = sorted(rows, key=lambda row: self._origins[row[0]], reverse=True)
        return {row[1]: self._decode.node_type(row) for row in rows}

    def namespace_rules(self) -> dict[str, NamespaceRule]:
        rows = self._named(schema.namespace_rules, self.tables.all(schema.namespace_rules))
        rows = sorted(rows, key=lambda row: self._origins[row[0]], reverse=True)
        return {row[1]: NamespaceRule(*row[1:]) for row in rows}
