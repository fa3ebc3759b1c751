"""Finds the revisions at which rows came or went, through indexes."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import sqlalchemy as sa

from lineal.model.datasets import Authority
from lineal.model.names import DatasetKey, OriginId, leaf_of
from lineal.store import schema
from lineal.store.rows import dataset_of
from lineal.store.schema import Versioned
from lineal.store.snapshot import Snapshot

# Where a row that still holds ends.
FOREVER = 2**31 - 1


class Span(NamedTuple):
    row: Sequence[Any]
    since: int
    until: int


class Timeline:
    """Names are as their origins saw them, except where it says otherwise."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._tables = snapshot.tables
        self._execute = snapshot.tables.connection.execute
        self._last = snapshot.revision

    def spans(self, table: Versioned, field: str, values: Collection[Any], *of: str) -> list[Span]:
        """The fields `of` each row that has had one of these values, and when it held."""
        found = []
        for twin in (table.live, table.history):
            until = twin.c.get("until", sa.literal(FOREVER))
            query = sa.select(twin.c.since, until, *(twin.c[each] for each in of)).distinct()
            query = query.where(twin.c.since <= self._last)
            rows = self._tables.select_in(query, twin.c[field], values)
            found += [Span(row[2:], row[0], row[1]) for row in rows]
        return found

    def bounds(self, table: Versioned, field: str, values: Collection[Any]) -> set[int]:
        ends = {end for span in self.spans(table, field, values) for end in span[1:]}
        return {end for end in ends if 0 < end <= self._last}

    def ids(self, keys: Collection[DatasetKey]) -> set[int]:
        """With those of every name that was ever linked to one of them."""
        names = schema.names
        rows = self._tables.select_in(sa.select(names), names.c.name, {key.name for key in keys})
        return self._with_linked({number for number, *key in rows if DatasetKey(*key) in keys})

    def _with_linked(self, found: set[int]) -> set[int]:
        found |= {s.row[0] for s in self.spans(schema.links, "name_id", found, "dataset_id")}
        return found | {s.row[0] for s in self.spans(schema.links, "dataset_id", found, "name_id")}

    def keys(self, ids: Collection[int]) -> dict[int, DatasetKey]:
        rows = self._tables.select_in(sa.select(schema.names), schema.names.c.id, ids)
        return {row[0]: DatasetKey(*row[1:]) for row in rows}

    def origins(self, ids: Collection[int]) -> dict[int, OriginId]:
        rows = self._tables.select_in(sa.select(schema.origins), schema.origins.c.id, ids)
        return {row[0]: OriginId(*row[1:]) for row in rows}

    def moved(
        self, table: Versioned, field: str, first: int, last: int, among: Collection[Any] | None
    ) -> set[Any]:
        """The values in the rows that came or went after one revision, up to another."""
        parts = _moved(table, field, first, last)
        if among is None:
            return set(self._execute(sa.union(*parts)).scalars())
        select_in = self._tables.select_in
        return {row[0] for p in parts for row in select_in(p, p.selected_columns[0], among)}

    def moved_at_most(self, count: int, first: int, last: int) -> bool:
        """Whether no more origins than this did, without reading all of a large scan's."""
        parts = _moved(schema.definitions, "origin_id", first, last)
        some = (self._execute(part.limit(count + 1)).scalars() for part in parts)
        return len({origin for each in some for origin in each}) <= count

    def makers(self, ids: Collection[int]) -> set[int]:
        """The origins that have ever defined or written these names."""
        edges = self.spans(schema.dataset_edges, "target_id", ids, "origin_id")
        edges += self.spans(schema.rejections, "target_id", ids, "origin_id")
        uses = self.spans(schema.uses, "name_id", ids, "origin_id", "writes")
        claims = self.spans(schema.claims, "name_id", ids, "origin_id", "body")
        return {
            *(span.row[0] for span in edges),
            *(span.row[0] for span in uses if span.row[1]),
            *(span.row[0] for span in claims if _says_something(span.row[1])),
        }

    def made(self, origins: Collection[int]) -> set[tuple[int, int]]:
        """The names that these origins define or write, each after its origin."""
        claims, edges, uses = (
            self._tables.where_in(table, "origin_id", origins)
            for table in (schema.claims, schema.dataset_edges, schema.uses)
        )
        return {
            *((row[0], row[1]) for row in claims if _says_something(row[2])),
            *((row[0], row[2]) for row in edges),
            *((row[0], row[3]) for row in uses if row[5]),
        }

    def turns(self, ids: Collection[int], column: str) -> set[int]:
        """The revisions at which one of these datasets, or its column, came or went."""
        if column:
            spans = self.spans(schema.columns, "name_id", ids, "lower", "missing")
            spans = [span for span in spans if tuple(span.row) == (column, False)]
        else:
            spans = self.spans(schema.datasets, "name_id", ids, "body")
            spans = [s for s in spans if not dataset_of(s.row[0]).attributes.get("dropped")]
        ends = {span.since for span in spans} ^ {span.until for span in spans}
        return {end for end in ends if end <= self._last}

    def touching(self, ids: Collection[int], origins: Collection[int]) -> set[int]:
        """The revisions that may have changed these names, or what these origins do."""
        sources = {origin.source for origin in self.origins(origins).values()}
        return {
            *self.bounds(schema.definitions, "origin_id", origins),
            *self.bounds(schema.source_states, "name", sources),
            *(n for t in (schema.datasets, schema.columns) for n in self.bounds(t, "name_id", ids)),
            *self.bounds(schema.problems, "name_id", ids),
            *self.bounds(schema.links, "name_id", ids),
            *self.bounds(schema.dataset_edges, "target_id", ids),
        }

    def losses(self, ids: Collection[int]) -> set[int]:
        """The revisions at which what these names read lost a column in use, or its definition."""
        edges = self.spans(schema.dataset_edges, "target_id", ids, "source_id")
        read = self._with_linked({span.row[0] for span in edges})
        columns = self.spans(schema.columns, "name_id", read, "missing")
        datasets = self.spans(schema.datasets, "name_id", read, "body")
        bare = (span for span in datasets if not _says_something(span.row[0]))
        return {span.since for span in (*bare, *(each for each in columns if each.row[0]))}

    def ever_upstream(self, ids: Collection[int]) -> set[int]:
        """Along the edges of all revisions together."""
        found, frontier = set(ids), set(ids)
        while frontier:
            spans = self.spans(schema.dataset_edges, "target_id", frontier, "source_id")
            frontier = self._with_linked({span.row[0] for span in spans}) - found
            found |= frontier
        return found

    def last_seen(self, name: str) -> list[int]:
        """The revisions just before a dataset or column of such a name went, newest first."""
        parts = name.lower().split(".")
        spans = self.spans(schema.labels, "leaf", [leaf_of(name)])
        spans += self.spans(schema.datasets, "uuid", parts[:1])
        tables = self.spans(schema.labels, "leaf", parts[:-1], "name_id")
        ids = {span.row[0] for span in tables}
        columns = self.spans(schema.columns, "lower", parts[-2:], "name_id")
        spans += [span for span in columns if span.row[0] in ids or len(parts) == 1]
        return sorted({s.until - 1 for s in spans if s.until <= self._last}, reverse=True)

    def job_origins(self) -> dict[tuple[str, str], set[int]]:
        """By the namespace and name of each job that there has ever been."""
        found: dict[tuple[str, str], set[int]] = {}
        for twin in (schema.jobs.live, schema.jobs.history):
            query = sa.select(*twin.c["namespace", "name", "origin_id"]).distinct()
            for namespace, name, origin in self._execute(query.where(twin.c.since <= self._last)):
                found.setdefault((namespace, name), set()).add(origin)
        return found

    def has_origins(self, source: str) -> bool:
        own = sa.select(schema.origins.c.id).where(schema.origins.c.source == source)
        table = self._tables.at_revision(schema.definitions)
        query = sa.select(table.c.origin_id).where(table.c.origin_id.in_(own)).limit(1)
        return self._execute(query).first() is not None

    def schedules(self) -> dict[str, str]:
        rows = self._tables.all(schema.source_states)
        return {row[0]: f"{row[2]} ({row[3]})" if row[3] else row[2] for row in rows}

    def same_as(self, origin: int, body: str) -> int | None:
        """The newest earlier revision that gave the origin this very definition."""
        past = schema.definitions.history.c
        query = sa.select(sa.func.max(past.since)).where(past.origin_id == origin)
        found: int | None = self._execute(
            query.where(past.until < self._last, past.body == body)
        ).scalar()
        return found

    def commits(self) -> dict[tuple[str, str], Sequence[str]]:
        """Those of this revision, by source and file."""
        query = sa.select(schema.commits).where(schema.commits.c.revision == self._last)
        return {(row[1], row[2]): row[3:] for row in self._execute(query)}


@lru_cache(maxsize=64)
def _moved(
    table: Versioned, field: str, first: int, last: int
) -> list[sa.Select[*tuple[Any, ...]]]:
    live, past = table.live.c, table.history.c
    bounds = (live[field], live.since), (past[field], past.since), (past[field], past.until)
    return [sa.select(value).where(at > first, at <= last) for value, at in bounds]


def _says_something(body: str) -> bool:
    claim = dataset_of(body)
    return claim.authority > Authority.REFERENCE or claim.curated or bool(claim.alterations)
