"""The grants and roles that scans kept, for each exposed table."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

import msgspec

from lineal.model.datasets import Authority
from lineal.model.facts import Definition
from lineal.model.names import DatasetKey
from lineal.sources.databases.objects import READER, CatalogObject, Instance, Relation, Roles
from lineal.store.snapshot import Snapshot

# For more tables of a source than this, one query for all of them is faster.
_FETCHED_SINGLY = 50
_objects = msgspec.json.Decoder(CatalogObject)


class Catalogued(NamedTuple):
    key: DatasetKey
    source: str
    dialect: str
    relation: Relation
    roles: Roles


def catalogued(snapshot: Snapshot, keys: Collection[DatasetKey]) -> Iterator[Catalogued]:
    origins: dict[str, dict[str, DatasetKey]] = defaultdict(dict)
    for key, origin, claim in snapshot.claims(keys):
        if claim.authority is Authority.LIVE_CATALOG:
            origins[origin.source][origin.key] = key
    for source, own in origins.items():
        roles: dict[str, Roles | None] = {}
        for definition in _definitions(snapshot, source, own):
            if isinstance(relation := _object(definition), Relation):
                for name in _roles_keys(definition, relation):
                    if name not in roles:
                        roles[name] = _roles(snapshot, source, name)
                    if (found := roles[name]) is not None:
                        dialect = definition.content["dialect"]
                        yield Catalogued(own[definition.key], source, dialect, relation, found)
                        break


def _definitions(snapshot: Snapshot, source: str, keys: Collection[str]) -> list[Definition]:
    if len(keys) > _FETCHED_SINGLY:
        return [each for each in snapshot.definitions(source) if each.key in keys]
    return [each for key in keys for each in snapshot.definitions(source, key)]


def _object(definition: Definition) -> CatalogObject | None:
    if definition.reader != READER or "object" not in definition.content:
        return None
    return _objects.decode(msgspec.json.encode(definition.content["object"]))


def _roles_keys(definition: Definition, relation: Relation) -> tuple[str, str]:
    """SQL Server has roles for each database, and the others for the server."""
    prefix = definition.key.removesuffix(Instance("", "").origin_key(relation))
    own, shared = (Instance("", "", each) for each in (f"{relation.name[0]} ", prefix))
    return own.origin_key(Roles()), shared.origin_key(Roles())


def _roles(snapshot: Snapshot, source: str, key: str) -> Roles | None:
    found = map(_object, snapshot.definitions(source, key))
    return next((each for each in found if isinstance(each, Roles)), None)
