"""Which origins and datasets differ between two revisions of one space."""

from typing import Any

import sqlalchemy as sa

from lineal.model.names import DatasetKey, OriginId
from lineal.store import schema
from lineal.store.schema import Versioned
from lineal.store.snapshot import Snapshot


def changed_origins(before: Snapshot, after: Snapshot) -> set[OriginId]:
    """Those whose definitions came or went. One may have come back as it was."""
    origins = schema.origins.c
    moved = _moved(before, after, schema.definitions, "origin_id")
    query = sa.select(origins.source, origins.key).where(origins.id.in_(moved))
    return {OriginId(*row) for row in after.tables.connection.execute(query)}


def made_by(snapshot: Snapshot, origins: set[OriginId]) -> set[DatasetKey]:
    """The names that these origins say anything of."""
    claims, known, names = snapshot.tables.at_revision(schema.claims), schema.origins, schema.names
    query = (
        sa.select(*known.c["source", "key"], *names.c["namespace", "name"])
        .join(claims, claims.c.origin_id == known.c.id)
        .join(names, names.c.id == claims.c.name_id)
    )
    found = set()
    for source in {origin.source for origin in origins}:
        keys = [origin.key for origin in origins if origin.source == source]
        rows = snapshot.tables.select_in(query.where(known.c.source == source), known.c.key, keys)
        found |= {DatasetKey(*row[2:]) for row in rows}
    return found


def mentioning(snapshot: Snapshot, word: str) -> set[OriginId]:
    """The origins whose definitions hold this word, in any letter case."""
    bodies, origins = snapshot.tables.at_revision(schema.definitions), schema.origins.c
    query = sa.select(origins.source, origins.key).join(bodies, bodies.c.origin_id == origins.id)
    query = query.where(bodies.c.body.icontains(word, autoescape=True))
    return {OriginId(*row) for row in snapshot.tables.connection.execute(query)}


def _moved(one: Snapshot, other: Snapshot, table: Versioned, field: str) -> sa.CompoundSelect[Any]:
    first, last = sorted((one.revision, other.revision))
    live, past = table.live.c, table.history.c
    return sa.union(
        sa.select(live[field]).where(live.since.between(first + 1, last)),
        sa.select(past[field]).where(past.since.between(first + 1, last)),
        sa.select(past[field]).where(past.until.between(first + 1, last)),
    )
