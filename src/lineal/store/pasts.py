"""What origins have said over all revisions."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import msgspec
import sqlalchemy as sa

from lineal.model.datasets import Authority
from lineal.model.facts import Definition
from lineal.model.names import DatasetKey, OriginId
from lineal.store import schema
from lineal.store.rows import dataset_of
from lineal.store.schema import Versioned
from lineal.store.snapshot import Snapshot
from lineal.store.timeline import FOREVER, Timeline


class Period(NamedTuple):
    """From the revision `since` up to, but not in, `until`. `body` is a name or a definition."""

    since: int
    until: int
    body: str

    def holds(self, revision: int) -> bool:
        return self.since <= revision < self.until

    @property
    def definition(self) -> Definition:
        return msgspec.json.decode(self.body, type=Definition)


class Pasts:
    def __init__(self, snapshot: Snapshot) -> None:
        self._tables = snapshot.tables
        self._execute = snapshot.tables.connection.execute
        self._timeline = Timeline(snapshot)

    def last_seen(self, leaf: str) -> list[int]:
        """For each dataset that has had a name with this last part, its last revision with it.

        An id stands for its dataset.
        """
        found: set[int] = set()
        for past in (schema.labels.history.c.leaf, schema.datasets.history.c.uuid):
            query = sa.select(sa.func.max(past.table.c.until) - 1).where(past == leaf)
            found.update(self._execute(query.group_by(past.table.c.name_id)).scalars())
        return sorted(found, reverse=True)

    def makers(self, keys: Collection[DatasetKey]) -> dict[OriginId, list[Period]]:
        """When each origin defined or wrote the dataset, and under which name."""
        names = self._names(keys)
        rows = [
            (origin, name, since, until)
            for origin, name, body, since, until in self._ever(
                schema.claims, "name_id", names, "origin_id", "name_id", "body"
            )
            if dataset_of(body).authority > Authority.DOCUMENTATION
        ]
        written = self._ever(schema.dataset_edges, "target_id", names, "origin_id", "target_id")
        rows += map(tuple, written)
        return self._by_origin([(origin, names[name], *when) for origin, name, *when in rows])

    def definitions(self, origins: Collection[OriginId]) -> dict[OriginId, list[Period]]:
        own = schema.origins.c
        found = self._tables.select_in(sa.select(schema.origins), own.key, {o.key for o in origins})
        return self._definitions([n for n, *origin in found if OriginId(*origin) in origins])

    def changed_in(self, revision: int) -> dict[OriginId, list[Period]]:
        """All the definitions of the origins that this revision changed."""
        live, past = schema.definitions.live.c, schema.definitions.history.c
        query = sa.union(
            sa.select(live.origin_id).where(live.since == revision),
            sa.select(past.origin_id).where((past.since == revision) | (past.until == revision)),
        )
        return self._definitions(self._execute(query).scalars().all())

    def _definitions(self, ids: Collection[int]) -> dict[OriginId, list[Period]]:
        rows = self._ever(schema.definitions, "origin_id", ids, "origin_id", "body")
        return self._by_origin(rows)

    def _names(self, keys: Collection[DatasetKey]) -> dict[int, str]:
        """With the names that were linked to these until nothing used them."""
        names, links = schema.names.c, schema.links
        found = self._tables.select_in(sa.select(schema.names), names.name, {k.name for k in keys})
        own = {number: key[1] for number, *key in found if DatasetKey(*key) in keys}
        in_use = sa.select(schema.claims.live.c.name_id)
        linked = sa.select(links.history.c.name_id).where(links.history.c.dataset_id.in_(own))
        query = sa.select(names.id, names.name).where(names.id.in_(linked), names.id.not_in(in_use))
        return dict(self._execute(query).all()) | own

    def _ever(
        self, table: Versioned, field: str, values: Collection[int], *fields: str
    ) -> list[Sequence[Any]]:
        live, past = table.live.c, table.history.c
        now = sa.select(*live[*fields, "since"], sa.literal(FOREVER)).distinct()
        before = sa.select(*past[*fields, "since", "until"]).distinct()
        select_in = self._tables.select_in
        return select_in(now, live[field], values) + select_in(before, past[field], values)

    def _by_origin(self, rows: Sequence[Sequence[Any]]) -> dict[OriginId, list[Period]]:
        origins = self._timeline.origins({row[0] for row in rows})
        periods = defaultdict(list)
        for number, body, since, until in rows:
            periods[origins[number]].append(Period(since, until, body))
        return {origin: sorted(periods[origin]) for origin in sorted(periods)}


def at(periods: Sequence[Period], revision: int) -> Period | None:
    return next((period for period in periods if period.holds(revision)), None)
