"""Keeps the merged datasets in step with the claims on their names."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from msgspec import structs

from lineal.model.datasets import Dataset
from lineal.model.merging import is_missing, merge_claims
from lineal.model.names import DEFAULT_NAMESPACE, DatasetKey, OriginId, leaf_of, link_target
from lineal.store import schema
from lineal.store.rows import Row, column_row, curated_words, dataset_of, to_json
from lineal.store.schema import Versioned
from lineal.store.tables import Tables, chunks

_DERIVED = (schema.datasets, schema.columns, schema.labels, schema.links)
_LINK_REASON = "the only known dataset with this database, schema and table"


def refresh(
    tables: Tables,
    touched: Collection[int],
    keys: Mapping[int, DatasetKey],
    origins: Mapping[int, OriginId],
    revision: int,
) -> None:
    """Equal names in other namespaces are looked at too, since a link may come or go."""
    names = {keys[name_id].name for name_id in touched}
    namesakes: dict[str, list[int]] = defaultdict(list)
    for name_id, key in keys.items():
        if key.name in names:
            namesakes[key.name].append(name_id)
    for groups in chunks(namesakes.values()):
        ids = [name_id for group in groups for name_id in group]
        claims: dict[int, list[tuple[OriginId, Dataset]]] = defaultdict(list)
        for origin, name_id, body in tables.where_in(schema.claims, "name_id", ids):
            claims[name_id].append((origins[origin], dataset_of(body)))
        rows: dict[Versioned, dict[int, list[Row]]] = {t: {i: [] for i in ids} for t in _DERIVED}
        for group in groups:
            live = {keys[name_id].namespace: name_id for name_id in group if claims[name_id]}
            for name_id, members in _merges(live, claims, keys).items():
                ordered = sorted((pair for m in members for pair in claims[m]), key=lambda p: p[0])
                _describe(rows, name_id, keys[name_id], [claim for _, claim in ordered])
                for member in members[1:]:
                    rows[schema.links][member] = [(member, name_id, _LINK_REASON)]
        for table, by_owner in rows.items():
            tables.replace(table, by_owner, revision)


def _merges(
    live: dict[str, int],
    claims: Mapping[int, list[tuple[OriginId, Dataset]]],
    keys: Mapping[int, DatasetKey],
) -> dict[int, list[int]]:
    merges = {name_id: [name_id] for name_id in live.values()}
    if DEFAULT_NAMESPACE in live and len(live) > 1:
        hostless = live[DEFAULT_NAMESPACE]
        platforms = {space: [claim.platform for _, claim in claims[i]] for space, i in live.items()}
        if host := link_target(keys[hostless].name, platforms):
            merges[live[host]] += merges.pop(hostless)
    return merges


def _describe(
    rows: dict[Versioned, dict[int, list[Row]]],
    name_id: int,
    key: DatasetKey,
    claims: list[Dataset],
) -> None:
    merged = merge_claims(claims)
    head = structs.replace(merged, key=key, columns=(), alterations=())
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
