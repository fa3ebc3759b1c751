"""Finds the datasets that a name, or the end of one, can mean."""

from collections.abc import Callable, Iterator

from lineal.model.datasets import FEATURES, Authority, Dataset, declared_columns, defining
from lineal.model.names import DEFAULT_NAMESPACE, DatasetKey, OriginId, best_matches, leaf_of
from lineal.model.virtual import NAMESPACE
from lineal.schemas.claims import Claims, in_order
from lineal.schemas.subjects import endings
from lineal.schemas.view import Match, Namesake, ShapeColumn


def homes(claims: Claims, leaf: str) -> tuple[DatasetKey, ...]:
    defined = (
        key
        for key in claims.ending(leaf)
        for claim in claims.shaping(key).values()
        if claim.authority >= Authority.SAVED_CATALOG and "dropped" not in claim.attributes
    )
    return tuple(sorted({claims.members(key)[0] for key in defined if key.leaf == leaf}))


def quoted(claims: Claims, key: DatasetKey) -> tuple[str, ...]:
    def counts(each: DatasetKey) -> bool:
        if each == key:
            return any(c.authority >= Authority.SAVED_CATALOG for c in claims.shaping(key).values())
        return any(not claim.ties for claim in claims.every(each).values())

    near = (k for k in claims.called(key.name) if k.namespace in (key.namespace, DEFAULT_NAMESPACE))
    found = {each.name for each in near if counts(each)}
    return () if key.name in found else tuple(sorted(found))


def namesakes(claims: Claims, name: DatasetKey, asker: OriginId) -> Iterator[Namesake]:
    whole, *shorter = endings(name.name)
    found = {*claims.ending(whole), *(key for each in shorter for key in claims.called(each))}
    for key in sorted(found):
        declaring = {o: c for o, c in claims.shaping(key).items() if c.authority}
        if declaring and key.namespace == name.namespace and key.leaf == name.leaf:
            same_source = any(origin.source == asker.source for origin in declaring)
            yield Namesake(key, declaring[min(declaring)].name, same_source)


def matches(
    claims: Claims,
    name: str,
    asker: OriginId,
    members_of: Callable[[DatasetKey], list[DatasetKey]],
    virtual_last: bool = False,
) -> tuple[Match, ...]:
    # Curation only refers to datasets, unless it adds one: that is what gives it authority.
    known: dict[DatasetKey, list[Dataset]] = {}
    features: dict[DatasetKey, tuple[str, ...]] = {}
    for key in sorted(claims.ending(leaf_of(name))):
        members = members_of(key)
        own = in_order(map(claims.every, members), without=asker)
        features[members[0]] = tuple(f for c in own for f in c.attributes.get(FEATURES, ()))
        if own := [c for c in own if not c.curated or c.authority > Authority.REFERENCE]:
            known[members[0]] = own
    spellings = {
        key: [name for claim in own for name in (claim.name, *claim.aliases)]
        for key, own in known.items()
    }
    scanned = {key: names for key, names in spellings.items() if key.namespace != NAMESPACE}
    best = (virtual_last and best_matches(name, scanned)) or best_matches(name, spellings)
    return tuple(_match(members_of(k), known[k])._replace(features=features[k]) for k in best)


def _match(members: list[DatasetKey], claims: list[Dataset]) -> Match:
    every = [*declared_columns(claims), *(column for claim in claims for column in claim.columns)]
    columns = {column.key: ShapeColumn(column.key, column.name) for column in every}
    best = defining(claims) or claims[0]
    kinds = [claim.kind for claim in (best, *claims) if claim.kind]
    kind = "model" if "model" in kinds else next(iter(kinds), "")
    return Match(members[0], best.name, tuple(columns.values()), tuple(members), kind, best.open)
