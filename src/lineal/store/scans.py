"""Each source's last scan and its next. Times are microseconds since 1970."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

import sqlalchemy as sa

from lineal.store import schema
from lineal.store.snapshot import Snapshot
from lineal.store.tables import chunks


class ScanRow(NamedTuple):
    """`project` is set while a server lists the source. `fault` is what is wrong with its schedule.

    `holder` is the server that is scanning it.
    """

    source: str
    project: str | None = None
    location: str = ""
    schedule: str = ""
    timezone: str = ""
    fault: str = ""
    due: int | None = None
    holder: str = ""
    leased_until: int | None = None
    started: int | None = None
    ended: int | None = None
    error: str = ""
    summary: str = ""


class Scans:
    def __init__(self, snapshot: Snapshot) -> None:
        """Only a writer's snapshot can `save`."""
        self._snapshot, self._tables = snapshot, snapshot.tables
        self._execute = self._tables.connection.execute

    def rows(self) -> dict[str, ScanRow]:
        return {row[0]: ScanRow(*row) for row in self._execute(sa.select(schema.scans))}

    def save(self, rows: Collection[ScanRow]) -> None:
        for chunk in chunks([row.source for row in rows]):
            self._execute(schema.scans.delete().where(schema.scans.c.source.in_(chunk)))
        self._tables.insert(schema.scans, list(map(tuple, rows)))

    def origin_counts(self) -> dict[str, dict[str, int]]:
        """By source, and then by the reader that made them."""
        return self._snapshot.remembered("origin counts", self._origin_counts)

    def _origin_counts(self) -> dict[str, dict[str, int]]:
        origins, live = schema.origins.c, schema.resolutions.c
        query = sa.select(origins.source, live.reader, sa.func.count())
        query = query.where(origins.id == live.origin_id).group_by(origins.source, live.reader)
        counts: dict[str, dict[str, int]] = defaultdict(dict)
        for source, reader, count in self._execute(query):
            counts[source][reader] = count
        return dict(counts)
