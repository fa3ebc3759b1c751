"""How each origin was resolved, and the terms under which a later write finds it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

import msgspec
import sqlalchemy as sa

from lineal.model.datasets import Dataset
from lineal.model.facts import Needs, Offer, Question
from lineal.model.jobs import Routine
from lineal.model.names import DatasetKey, OriginId
from lineal.model.namespaces import NamespaceRule
from lineal.store import schema
from lineal.store.numbering import Names, Origins
from lineal.store.rows import NO_DATASET, dataset_of, to_json
from lineal.store.tables import Tables, chunks

# Each with the key of the claim that it is for, if any.
Terms = Collection[tuple[str, DatasetKey | None]]

_needs = msgspec.json.Decoder(list[tuple[Question, str]])
_routines = msgspec.json.Decoder(tuple[Routine, ...])
_own, _terms = schema.resolutions.c, schema.terms.c
_EVERY = sa.select(*schema.origins.c["source", "key"]).where(schema.origins.c.id == _own.origin_id)


class Stamp(NamedTuple):
    """What an origin was resolved with. `digest` stands for its definition."""

    reader: str
    reader_version: str
    digest: str


class Resolution(NamedTuple):
    stamp: Stamp
    needs: Needs
    routines: Sequence[Routine]
    terms: Terms


class Resolutions:
    def __init__(self, tables: Tables, names: Names, origins: Origins) -> None:
        self._tables = tables
        self._execute = tables.connection.execute
        self._names = names
        self._origins = origins

    @property
    def most(self) -> int:
        """How many origins the space has ever had."""
        return self._origins.stored

    def origins(self, source: str | None = None) -> list[OriginId]:
        """Those that the space holds now."""
        return self._where(sa.true() if source is None else schema.origins.c.source == source)

    def behind(self, versions: Mapping[str, str]) -> list[OriginId]:
        """Those that another version of one of these readers has resolved."""
        # An index serves two ranges, but no inequality.
        return self._where(
            sa.or_(
                *((_own.reader == r) & (_own.reader_version < v) for r, v in versions.items()),
                *((_own.reader == r) & (_own.reader_version > v) for r, v in versions.items()),
            )
        )

    def _where(self, condition: sa.ColumnElement[bool]) -> list[OriginId]:
        return [OriginId(*row) for row in self._execute(_EVERY.where(condition)).all()]

    def stamps(self, origins: Collection[OriginId]) -> dict[OriginId, Stamp]:
        if len(origins) * 2 < self.most:
            return {origin: Stamp(*row) for origin, row in self._read(origins, *Stamp._fields)}
        rows, wanted = self._execute(_EVERY.add_columns(*_own[*Stamp._fields])).all(), set(origins)
        return {o: Stamp(*row[2:]) for row in rows if (o := OriginId(*row[:2])) in wanted}

    def needs(self, origins: Collection[OriginId]) -> dict[OriginId, Needs]:
        return {origin: dict(_needs.decode(row[0])) for origin, row in self._read(origins, "needs")}

    def _read(
        self, origins: Collection[OriginId], *fields: str
    ) -> Iterator[tuple[OriginId, Sequence[Any]]]:
        known = {number: origin for origin, number in self._origins.find(origins).items()}
        query = sa.select(_own.origin_id, *(_own[field] for field in fields))
        rows = self._tables.select_in(query, _own.origin_id, known)
        return ((known[row[0]], row[1:]) for row in rows)

    def offers(self, origins: Collection[OriginId]) -> dict[OriginId, Offer]:
        def by_origin(table: schema.Versioned) -> dict[int, list[Sequence[Any]]]:
            found = defaultdict(list)
            for row in self._tables.where_in(table, "origin_id", numbers.values()):
                found[row[0]].append(row)
            return found

        routines = dict(self._read(origins, "routines"))
        numbers = self._origins.find(routines)
        claims, kinds, rules = map(
            by_origin, (schema.claims, schema.node_types, schema.namespace_rules)
        )
        return {
            origin: Offer(
                tuple(dataset_of(row[2]) for row in claims[number]),
                _routines.decode(routines[origin][0]),
                tuple(row[1] for row in kinds[number]),
                tuple(NamespaceRule(*row[1:]) for row in rules[number]),
            )
            for origin, number in numbers.items()
        }

    def claims(self, names: Collection[str]) -> list[tuple[OriginId, Dataset]]:
        """On these names, in every namespace."""
        numbers = self._names.in_every_namespace(names).values()
        rows = self._tables.where_in(schema.claims, "name_id", numbers)
        origins = self._origins.keys_of(row[0] for row in rows)
        return [(origins[origin], dataset_of(body)) for origin, _, body in rows]

    def names_under(self, terms: Collection[str]) -> set[str]:
        return {key.name for key in self._names.keys_of(self._under(terms, "name_id")).values()}

    def origins_under(self, terms: Collection[str]) -> Collection[OriginId]:
        return self._origins.keys_of(self._under(terms, "origin_id")).values()

    def _under(self, terms: Collection[str], field: str) -> list[int]:
        query, numbers = sa.select(_terms[field]).distinct(), [*map(_number, terms)]
        return [row[0] for row in self._tables.select_in(query, _terms.term, numbers)]

    def count_under(self, term: str) -> int:
        query = sa.select(sa.func.count()).where(_terms.term == _number(term))
        return self._execute(query).scalar_one()

    def are_filed(self) -> bool:
        """Not in a store that an earlier format has left."""
        return self._execute(sa.select(_terms.term).limit(1)).first() is not None

    def file(self, terms: Iterable[tuple[OriginId, Terms]]) -> None:
        origin_id, name_id = self._origins.number_of, self._names.number_of
        listed = list(terms)
        self._names.find(key for _, own in listed for _, key in own if key)
        rows = [
            (_number(term), origin_id(origin), name_id(key) if key else NO_DATASET)
            for origin, own in listed
            for term, key in own
        ]
        self._tables.insert(schema.terms, sorted(rows))

    def save(self, changes: Mapping[OriginId, Resolution | None]) -> None:
        numbers = self._origins.find(changes)
        for chunk in chunks([each for each in numbers.values() if each <= self.most]):
            for table in (schema.resolutions, schema.terms):
                self._execute(table.delete().where(table.c.origin_id.in_(chunk)))
        kept = {origin: each for origin, each in changes.items() if each}
        rows = [
            (numbers[o], *each.stamp, to_json(list(each.needs.items())), to_json(each.routines))
            for o, each in kept.items()
        ]
        self._tables.insert(schema.resolutions, rows)
        self.file((origin, each.terms) for origin, each in kept.items())


def _number(term: str) -> int:
    return int.from_bytes(blake2b(term.encode(), digest_size=8).digest(), signed=True)
