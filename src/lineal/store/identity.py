"""Keeps the merged datasets in step with the claims on their names."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from msgspec import structs

from lineal.model.datasets import Authority, Dataset
from lineal.model.identity import Identity, Tie, identities, relatives
from lineal.model.merging import is_missing, merge_claims
from lineal.model.names import DatasetKey, OriginId, leaf_of
from lineal.store import schema
from lineal.store.numbering import Names, Origins
from lineal.store.rows import Row, column_row, curated_words, dataset_of, to_json
from lineal.store.schema import Versioned
from lineal.store.tables import Tables, chunks

_DERIVED = (schema.datasets, schema.columns, schema.labels, schema.links)

_Claims = dict[DatasetKey, list[tuple[OriginId, Dataset]]]
_Rows = dict[Versioned, dict[int, list[Row]]]


def refresh(
    tables: Tables,
    touched: Collection[int],
    names: Names,
    origins: Origins,
    revision: int,
    new_after: int,
) -> None:
    """Relatives are looked at too, since a link may come or go."""
    done: set[DatasetKey] = set()
    for chunk in chunks(sorted(touched)):
        wanted = {key for key in names.keys_of(chunk).values() if key not in done}
        claims = _claims_around(tables, wanted, names, origins)
        ids = names.find(claims)
        rows: _Rows = {table: {number: [] for number in ids.values()} for table in _DERIVED}
        for family in _families(claims):
            _describe_family(rows, {key: claims[key] for key in family if claims[key]}, ids)
        for table, by_owner in rows.items():
            tables.replace(table, by_owner, revision, new_after)
        done.update(claims)


def _claims_around(
    tables: Tables, wanted: set[DatasetKey], names: Names, origins: Origins
) -> _Claims:
    claims: _Claims = {}
    while wanted:
        ids = names.in_every_namespace({key.name for key in wanted})
        claims.update((key, []) for key in (*wanted, *ids))
        rows = tables.where_in(schema.claims, "name_id", ids.values())
        known = origins.keys_of(row[0] for row in rows)
        for origin, _, body in rows:
            claim = dataset_of(body)
            claims[claim.key].append((known[origin], claim))
        ends = {end for key in ids for t in _ties(claims, key) for end in (t.minor, t.major)}
        wanted = {end for end in ends if end not in claims}
    return claims


def _ties(claims: _Claims, key: DatasetKey) -> Iterator[Tie]:
    return (tie for _, claim in claims[key] for tie in claim.ties)


def _families(claims: _Claims) -> Iterator[set[DatasetKey]]:
    namespaces: dict[str, list[str]] = defaultdict(list)
    for namespace, name in claims:
        namespaces[name].append(namespace)
    placed: set[DatasetKey] = set()
    for key in claims:
        if key not in placed:
            family = relatives(key, lambda each: _ties(claims, each), namespaces.__getitem__)
            placed |= family
            yield family


def _describe_family(rows: _Rows, claims: _Claims, ids: Mapping[DatasetKey, int]) -> None:
    ties = {tie for key in claims for tie in _ties(claims, key)}
    known = identities({k: {claim.platform for _, claim in own} for k, own in claims.items()}, ties)
    merged: _Claims = defaultdict(list)
    for key in sorted(claims):
        identity = known[key]
        merged[identity.key] += claims[key]
        if identity.key != key:
            rows[schema.links][ids[key]] = [(ids[key], ids[identity.key], identity.reason)]
    for key, own in merged.items():
        ordered = [claim for _, claim in sorted(own, key=lambda pair: pair[0])]
        earlier = [c for old in _earlier_names(key, ties, known) for _, c in merged[old]]
        _describe(rows, ids[key], _merged(key, ordered, earlier), ordered)


def _earlier_names(
    key: DatasetKey, ties: Collection[Tie], known: Mapping[DatasetKey, Identity]
) -> list[DatasetKey]:
    renames = sorted((known[t.minor].key, known[t.major].key) for t in ties if t.kind == "rename")
    found = [key]
    for each in found:
        found += [old for old, new in renames if new == each and old not in found]
    return found[1:]


def _merged(key: DatasetKey, claims: list[Dataset], earlier: list[Dataset]) -> Dataset:
    """It is shown under the name that it goes by, and inherits what people said of earlier ones."""
    inherited = [
        structs.replace(claim, name="", kind="", authority=Authority.REFERENCE)
        for claim in earlier
        if claim.curated
    ]
    merged = merge_claims([*claims, *inherited])
    namesakes = [claim for claim in claims if claim.key.name == key.name]
    if len(namesakes) < len(claims):
        own = merge_claims(namesakes)
        others = {claim.name for claim in claims if claim.key.name != key.name}
        aliases = tuple(sorted({*merged.aliases, *others} - {own.name}))
        merged = structs.replace(merged, name=own.name, kind=own.kind, aliases=aliases)
        if "dropped" in merged.attributes and "dropped" not in own.attributes and _moved(claims):
            kept = {name: value for name, value in merged.attributes.items() if name != "dropped"}
            merged = structs.replace(merged, attributes=kept)
    ties = tuple(sorted({tie for claim in claims for tie in claim.ties}))
    return structs.replace(merged, key=key, ties=ties)


def _moved(claims: list[Dataset]) -> bool:
    """A table that is dropped and made again may get a new folder."""
    folders = {claim.key for claim in claims if claim.kind == "file"}
    return bool(folders - {claim.key for claim in claims if claim.attributes.get("dropped")})


def _describe(rows: _Rows, name_id: int, merged: Dataset, claims: list[Dataset]) -> None:
    key, head = merged.key, structs.replace(merged, columns=(), alterations=())
    words = (merged.name, *merged.aliases, merged.description, *merged.tags, *merged.owners)
    search = " ".join((*words, *curated_words(merged.attributes))).lower().replace("\0", " ")
    rows[schema.datasets][name_id] = [
        (name_id, key.uuid, merged.name, merged.kind, to_json(head), search, merged.partial)
    ]
    rows[schema.columns][name_id] = [
        column_row(name_id, position, column, is_missing(column, merged))
        for position, column in enumerate(merged.columns)
    ]
    spellings = {*(claim.name for claim in claims), *merged.aliases}
    rows[schema.labels][name_id] = [(name_id, leaf_of(each), each) for each in sorted(spellings)]
