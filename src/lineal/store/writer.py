"""Changes a space: all of one scan or edit, as one revision or none."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from itertools import chain, islice
from typing import Any, NamedTuple

import msgspec
import sqlalchemy as sa

from lineal.model.facts import VIRTUAL_SOURCE, Definition, Facts
from lineal.model.names import DatasetKey, OriginId
from lineal.model.namespaces import NamespaceRule
from lineal.model.sources import Source
from lineal.store import identity, schema
from lineal.store.backends.base import Backend
from lineal.store.numbering import Names, Origins
from lineal.store.query_writer import QueryWriter
from lineal.store.resolutions import Resolution, Resolutions
from lineal.store.rows import Decoder, Row, dataset_of, fact_rows, to_json
from lineal.store.run_writer import RunLogWriter
from lineal.store.schema import Versioned
from lineal.store.snapshot import Snapshot
from lineal.store.tables import Tables, chunks

_ORIGINS_AT_ONCE = 500
_TICK = timedelta(microseconds=1)


class Outcome(NamedTuple):
    definition: Definition
    resolution: Resolution
    facts: Facts


class Writer:
    def __init__(self, backend: Backend, connection: sa.Connection) -> None:
        self._backend = backend
        self._connection = connection
        self._tables = Tables(backend, connection)
        self.log = RunLogWriter(self._tables)
        self.queries = QueryWriter(self._tables)
        self._names, self._origins = Names(self._tables), Origins(self._tables)
        self.resolutions = Resolutions(self._tables, self._names, self._origins)
        self._revision: int | None = None
        self._has_saved_sources = False

    def snapshot(self) -> Snapshot:
        """The graph with this transaction's changes so far."""
        return Snapshot(self._backend, self._connection)

    def definition(self, origin: OriginId) -> Definition | None:
        return self.definitions([origin]).get(origin)

    def definitions(self, origins: Collection[OriginId]) -> dict[OriginId, Definition]:
        known = {number: origin for origin, number in self._origins.find(origins).items()}
        rows = self._tables.where_in(schema.definitions, "origin_id", known)
        return {known[n]: msgspec.json.decode(body, type=Definition) for n, body in rows}

    def facts(self, origin: OriginId) -> Facts:
        """As the origin asserted them, under the names that it used."""
        decode = Decoder(self._name_of, lambda _: None)
        return Facts(
            datasets=[dataset_of(row[2]) for row in self._rows_of(origin, schema.claims)],
            dataset_edges=[*map(decode.dataset_edge, self._rows_of(origin, schema.dataset_edges))],
            column_edges=[*map(decode.column_edge, self._rows_of(origin, schema.column_edges))],
            problems=[*map(decode.problem, self._rows_of(origin, schema.problems))],
            jobs=[*map(decode.job, self._rows_of(origin, schema.jobs))],
            uses=[*map(decode.use, self._rows_of(origin, schema.uses))],
            rejections=[*map(decode.rejection, self._rows_of(origin, schema.rejections))],
            node_types=[*map(decode.node_type, self._rows_of(origin, schema.node_types))],
            namespace_rules=[
                NamespaceRule(*row[1:]) for row in self._rows_of(origin, schema.namespace_rules)
            ],
        )

    def _name_of(self, number: int) -> DatasetKey:
        return self._names.keys_of([number])[number]

    def _rows_of(self, origin: OriginId, table: Versioned) -> list[Sequence[Any]]:
        return self._tables.where_in(table, "origin_id", self._origins.find([origin]).values())

    def save_sources(self, kept: Collection[Source], removed: Collection[str]) -> None:
        known = self.snapshot().sources()
        changed = [source for source in kept if known.get(source.name) != source]
        for chunk in chunks([*(source.name for source in changed), *removed]):
            self._connection.execute(
                schema.sources.delete().where(schema.sources.c.name.in_(chunk))
            )
        self._tables.insert(schema.sources, [(s.name, to_json(s)) for s in changed])
        self._has_saved_sources = True
        if self._revision:
            self._tables.replace(schema.source_states, self._source_states(), self._revision)

    def note_sources(self, actor: str, summary: str) -> int | None:
        """A source's new schedule or folder is a revision by itself. Returns this write's last."""
        states = self._source_states()
        old = self._tables.all(schema.source_states)
        if not self._revision and any(_differs(row, states[row[0]]) for row in old):
            self._add_revision(self.snapshot().revision + 1, actor, summary)
        if self._revision:
            self._tables.replace(schema.source_states, states, self._revision)
        return self._revision

    def _source_states(self) -> dict[Any, list[Row]]:
        sources, scans = schema.sources, schema.scans
        timing = (sa.func.coalesce(each, "") for each in scans.c["schedule", "timezone"])
        query = sa.select(sources, *timing).outerjoin(scans, scans.c.source == sources.c.name)
        states: dict[Any, list[Row]] = {r[0]: [] for r in self._tables.all(schema.source_states)}
        return states | {row[0]: [tuple(row)] for row in self._connection.execute(query)}

    def save_commits(self, rows: Sequence[Row]) -> None:
        """For the revision just made: a source, a file, and a commit's id, author and subject."""
        self._tables.insert(schema.commits, [(self._revision, *row) for row in rows])

    def apply(
        self,
        outcomes: Iterable[tuple[OriginId, Outcome]],
        retired: Collection[OriginId],
        actor: str,
        summary: str,
        happened_at: datetime | None = None,
    ) -> int | None:
        """Replaces these origins' facts. Returns the new revision, or None if nothing differs."""
        revision = self.snapshot().revision + 1
        self._end_rules([origin for origin in retired if origin.source == VIRTUAL_SOURCE], revision)
        known_names = self._names.stored
        changes = chain(((origin, None) for origin in retired), outcomes)
        changed = False
        touched: set[int] = set()
        while batch := dict(islice(changes, _ORIGINS_AT_ONCE)):
            for table, by_owner in self._rows(batch).items():
                difference = self._tables.replace(table, by_owner, revision, self._origins.stored)
                changed |= bool(difference)
                touched.update(row[1] for row in difference if table is schema.claims)
            self.resolutions.save({o: each and each.resolution for o, each in batch.items()})
        self._names.save()
        self._origins.save()
        self._tables.analyse()
        if not changed:
            return None
        identity.refresh(self._tables, touched, self._names, self._origins, revision, known_names)
        self._tables.analyse()
        self._add_revision(revision, actor, summary, happened_at)
        if self._has_saved_sources:
            self._tables.replace(schema.source_states, self._source_states(), revision)
        return revision

    def save_rules(self, rows: Mapping[int, Sequence[Row]], actor: str, summary: str) -> int | None:
        """Replaces those of some names. Returns the new revision, or None if nothing differs."""
        revision = self.snapshot().revision + 1
        if not self._tables.replace(schema.rules, rows, revision):
            return None
        self._add_revision(revision, actor, summary)
        return revision

    def _end_rules(self, dropped: Collection[OriginId], revision: int) -> None:
        """However a virtual dataset goes, a later one of its name inherits nothing."""
        claims = (row for origin in dropped for row in self._rows_of(origin, schema.claims))
        defined = (number for _, number, body in claims if dataset_of(body).authority)
        self._tables.replace(schema.rules, dict.fromkeys(defined, ()), revision)

    def _add_revision(
        self, revision: int, actor: str, summary: str, happened_at: datetime | None = None
    ) -> None:
        # A time must name one revision, even where writers' clocks differ.
        earlier = [last.learnt_at + _TICK for last in self.snapshot().revisions(1, 0)]
        values = {
            "id": revision,
            "learnt_at": max([datetime.now(UTC), *earlier]),
            "happened_at": happened_at,
            "actor": actor,
            "summary": summary,
        }
        self._connection.execute(schema.revisions.insert().values(values))
        self._revision = revision

    def _rows(
        self, changes: Mapping[OriginId, Outcome | None]
    ) -> dict[Versioned, dict[int, list[Row]]]:
        self._origins.find(changes)
        self._names.find(d.key for each in changes.values() if each for d in each.facts.datasets)
        rows: dict[Versioned, dict[int, list[Row]]] = defaultdict(dict)
        for origin, outcome in changes.items():
            number = self._origins.number_of(origin)
            rows[schema.definitions][number] = (
                [(number, to_json(outcome.definition))] if outcome else []
            )
            facts = outcome.facts if outcome else Facts()
            for table, own in fact_rows(facts, number, self._names.number_of):
                rows[table][number] = own
        return rows


def _differs(old: Sequence[Any], new: list[Row]) -> bool:
    def shown(state: Sequence[Any]) -> Row:
        return msgspec.json.decode(state[1], type=Source).folder, *state[2:]

    return any(shown(state) != shown(old) for state in new)
