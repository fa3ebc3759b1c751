"""Which origins and datasets differ between two revisions of one space."""

import sqlalchemy as sa

from lineal.model.names import DatasetKey, OriginId
from lineal.store import schema
from lineal.store.snapshot import Snapshot
from lineal.store.timeline import Timeline


def changed_origins(before: Snapshot, after: Snapshot) -> set[OriginId]:
    """Those whose definitions came or went. One may have come back as it was."""
    first, last = sorted((before.revision, after.revision))
    timeline = Timeline(after)
    moved = timeline.moved(schema.definitions, "origin_id", first, last, None)
    return set(timeline.origins(moved).values())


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
