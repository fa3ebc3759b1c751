"""Counts of edges and bare pairs of datasets, which cost far less than the edges themselves."""

from collections import Counter
from collections.abc import Collection

import sqlalchemy as sa

from lineal.model.names import DatasetKey
from lineal.store import schema
from lineal.store.snapshot import End, Snapshot

_MOST_DECODED = 100


def degrees(snapshot: Snapshot, end: End, keys: Collection[DatasetKey]) -> dict[DatasetKey, int]:
    """How many datasets lie at the other end. A hub's count overlooks merges and rejections."""

    def count(missing: list[DatasetKey]) -> list[tuple[DatasetKey, int]]:
        rough = _rough(snapshot, end, missing)
        few = [key for key, number in rough.items() if number <= _MOST_DECODED]
        pairs = {edge[:2] for edge in snapshot.dataset_edges(end, few)}
        exact = Counter(pair[end == "target"] for pair in pairs)
        return [(key, rough[key] if rough[key] > _MOST_DECODED else exact[key]) for key in missing]

    return dict(snapshot.remembered_of(("degrees", end), keys, count))


def _rough(snapshot: Snapshot, end: End, keys: list[DatasetKey]) -> Counter[DatasetKey]:
    own = snapshot.tables.at_revision(schema.dataset_edges).c
    near, far = (own.source_id, own.target_id)[:: 1 if end == "source" else -1]
    numbers = {number: key for key in snapshot.ids_of(keys) for number in snapshot.every_id_of(key)}
    query = sa.select(near, sa.func.count(far.distinct())).group_by(near)
    counts: Counter[DatasetKey] = Counter()
    for number, count in snapshot.tables.select_in(query, near, numbers):
        counts[numbers[number]] += count
    return counts


def every_pair(snapshot: Snapshot) -> set[tuple[DatasetKey, DatasetKey]]:
    """Each source and target of a dependency."""
    own = snapshot.tables.at_revision(schema.dataset_edges).c
    rows = snapshot.tables.connection.execute(sa.select(own.source_id, own.target_id)).all()
    keys = snapshot.keys_of({number for row in rows for number in row})
    pairs = {(keys[source], keys[target]) for source, target in rows}
    pairs -= {(r.source, r.target) for r in snapshot.rejections() if not r.source_column}
    return {pair for pair in pairs if pair[0] != pair[1]}
