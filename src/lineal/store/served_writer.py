"""Adds the queries that Lineal ran to the history. They make no revision."""

import struct
from collections.abc import Collection, Iterable, Mapping
from hashlib import blake2b
from operator import attrgetter

import sqlalchemy as sa

from lineal.model.queries import QueryBatch, digest_number
from lineal.model.row_keys import DIGEST_SIZE
from lineal.model.served import ServedQuery, ServedTouch
from lineal.store import schema
from lineal.store.drawings import NO_KEYS, as_number
from lineal.store.rows import Row
from lineal.store.snapshot import Snapshot
from lineal.store.writer import Writer

_TOUCHED = sa.select(schema.served_touches.c.shape_id).where(schema.served_touches.c.position == 0)


def add_served(writer: Writer, reports: Iterable[ServedQuery]) -> None:
    latest = {each.mark: each for each in sorted(reports, key=attrgetter("outcome"))}.values()
    batch, shapes = QueryBatch(), {}
    for each in latest:
        shape, caller = each.shape_id, digest_number(each.caller)
        batch.shapes[shape], batch.callers[caller], shapes[shape] = each.shape, each.caller, each
        counts = int(each.outcome), 1, each.duration, each.rows, None
        batch.rows.append([each.second, each.mark, each.at, shape, caller, *counts])
    writer.queries.add("", batch)
    writer.queries.finish()
    snapshot = writer.snapshot()
    _add_touches(snapshot, shapes)
    for each in latest:
        _add_drawings(snapshot, each)


def _add_touches(snapshot: Snapshot, shapes: Mapping[int, ServedQuery]) -> None:
    table, tables = schema.served_touches, snapshot.tables
    known = {row[0] for row in tables.select_in(_TOUCHED, table.c.shape_id, shapes)}
    for number in shapes.keys() - known:
        own = _in_the_graph(snapshot, shapes[number].touches)
        tables.insert(table, [(number, position, *row) for position, row in enumerate(own)])


def _in_the_graph(snapshot: Snapshot, touches: Collection[ServedTouch]) -> list[Row]:
    """DuckDB knows a column by its name in any case, and the graph by its platform's key."""
    ids = snapshot.ids_of({touch.dataset for touch in touches})
    datasets = snapshot.datasets(ids, columns=True).items()
    keys = {(key, c.name.lower()): c.key for key, dataset in datasets for c in dataset.columns}
    return [
        (ids[key], keys.get((key, column), column), str(role), detail)
        for key, column, role, detail in touches
        if key in ids
    ]


def _add_drawings(snapshot: Snapshot, report: ServedQuery) -> None:
    ids = snapshot.ids_of({each.dataset for each in report.drawings})
    for each in (each for each in report.drawings if each.dataset in ids):
        place = ids[each.dataset], report.second, report.mark
        if not _has(snapshot, schema.drawings, place):
            key_set = _key_set(snapshot, each.digests)
            snapshot.tables.insert(schema.drawings, [(*place, each.salt, key_set, each.doubt)])


def _key_set(snapshot: Snapshot, digests: bytes) -> int:
    """A dashboard draws on the same rows again and again, so equal sets are kept once."""
    numbers = struct.unpack_from(f">{len(digests) // DIGEST_SIZE}q", digests)
    if not numbers:
        return NO_KEYS
    key_set = as_number(blake2b(digests, digest_size=DIGEST_SIZE).digest())
    if not _has(snapshot, schema.drawn_keys, (numbers[0], key_set)):
        snapshot.tables.insert(schema.drawn_keys, [(n, key_set) for n in dict.fromkeys(numbers)])
    return key_set


def _has(snapshot: Snapshot, table: sa.Table, key: Collection[int]) -> bool:
    same = (column == value for column, value in zip(table.primary_key, key, strict=True))
    return bool(snapshot.tables.connection.scalar(sa.select(sa.exists().where(*same))))
