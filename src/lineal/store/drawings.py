"""Which of the queries that Lineal ran drew on one row of a tracked dataset."""

from collections.abc import Callable, Collection
from typing import NamedTuple

import sqlalchemy as sa

from lineal.model.names import DatasetKey
from lineal.model.queries import Outcome, Tally
from lineal.store import schema
from lineal.store.query_log import totals, within
from lineal.store.snapshot import Snapshot

NO_KEYS = 0
_D, _K, _Q = schema.drawings.c, schema.drawn_keys.c, schema.queries.c


class Drawn(NamedTuple):
    """Like queries. `doubt` is null where nothing was noted of their rows."""

    tally: Tally
    has_key: bool
    salt: str | None
    doubt: str | None


def as_number(digest: bytes) -> int:
    return int.from_bytes(digest, signed=True)


def tallies_by_key(
    snapshot: Snapshot, key: DatasetKey, digests: Collection[bytes]
) -> Callable[[Collection[int], int | None, int | None], list[Drawn]]:
    """Gives the tallies of shapes between two times, split by what is known of that row."""
    sets = sa.select(_K.key_set).where(_K.digest.in_([*map(as_number, digests)]))
    own = (
        sa.select(*_D["second", "mark", "salt", "doubt"], _D.key_set.in_(sets).label("has_key"))
        .where(_D.name_id.in_(snapshot.every_id_of(key)))
        .subquery()
    )
    joined = schema.queries.outerjoin(own, (own.c.second == _Q.second) & (own.c.mark == _Q.mark))
    verdict = own.c["has_key", "salt", "doubt"]
    query = totals().add_columns(*verdict).select_from(joined).group_by(*verdict)
    has_shown = (_Q.outcome != int(Outcome.FAILED)) | own.c.doubt.is_not(None)
    query = query.where(has_shown, *within(None, snapshot.moment))

    def between(shapes: Collection[int], since: int | None, until: int | None) -> list[Drawn]:
        rows = snapshot.tables.select_in(query.where(*within(since, until)), _Q.shape_id, shapes)
        return [Drawn(Tally(*row[:-3]), bool(row[-3]), *row[-2:]) for row in rows]

    return between
