"""Changes a space: all of one scan or edit, as one revision or none."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple

import msgspec
import sqlalchemy as sa

from lineal.model.facts import VIRTUAL_SOURCE, Definition, Facts, Needs, Offer, Question
from lineal.model.jobs import Routine
from lineal.model.names import DatasetKey, OriginId
from lineal.model.namespaces import NamespaceRule
from lineal.model.sources import Source
from lineal.store import identity, schema
from lineal.store.backends import Backend
from lineal.store.query_writer import QueryWriter
from lineal.store.rows import Decoder, Row, dataset_of, fact_rows, to_json
from lineal.store.run_log import RunLogWriter
from lineal.store.schema import Versioned
from lineal.store.snapshot import Snapshot
from lineal.store.tables import Tables, chunks

_needs = msgspec.json.Decoder(list[tuple[Question, str]])
_routines = msgspec.json.Decoder(tuple[Routine, ...])
_ORIGINS_AT_ONCE = 500
_TICK = timedelta(microseconds=1)


class Resolution(NamedTuple):
    """How an origin was last resolved. `digest` stands for its definition."""

    reader: str
    reader_version: str
    digest: str
    needs: Needs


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
        self._revision: int | None = None
        self._has_saved_sources = False

    def snapshot(self) -> Snapshot:
        """The graph with this transaction's changes so far."""
        return Snapshot(self._backend, self._connection)

    @cached_property
    def _origin_ids(self) -> dict[OriginId, int]:
        rows = self._connection.execute(sa.select(schema.origins))
        return {OriginId(source, key): number for number, source, key in rows}

    @cached_property
    def _name_ids(self) -> dict[DatasetKey, int]:
        rows = self._connection.execute(sa.select(schema.names))
        return {DatasetKey(namespace, name): number for number, namespace, name in rows}

    def resolutions(self) -> dict[OriginId, Resolution]:
        """Those of every origin that the space holds now."""
        origins = _inverted(self._origin_ids)
        rows = self._connection.execute(sa.select(schema.resolutions))
        return {
            origins[number]: Resolution(reader, version, digest, dict(_needs.decode(needs)))
            for number, reader, version, digest, needs, _ in rows
        }

    def offers(self) -> dict[OriginId, Offer]:
        datasets = defaultdict(list)
        for number, _, body in self._tables.all(schema.claims):
            datasets[number].append(dataset_of(body))
        kinds = defaultdict(list)
        for number, name, *_ in self._tables.all(schema.node_types):
            kinds[number].append(name)
        rules = defaultdict(list)
        for number, *rule in self._tables.all(schema.namespace_rules):
            rules[number].append(NamespaceRule(*rule))
        origins = _inverted(self._origin_ids)
        rows = self._connection.execute(sa.select(*schema.resolutions.c["origin_id", "routines"]))
        return {
            origins[n]: Offer(
                tuple(datasets[n]), _routines.decode(routines), tuple(kinds[n]), tuple(rules[n])
            )
            for n, routines in rows
        }

    def definition(self, origin: OriginId) -> Definition | None:
        rows = self._rows_of(origin, schema.definitions)
        return msgspec.json.decode(rows[0][1], type=Definition) if rows else None

    def facts(self, origin: OriginId) -> Facts:
        """As the origin asserted them, under the names that it used."""
        decode = Decoder(_inverted(self._name_ids).__getitem__, lambda _: None)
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

    def _rows_of(self, origin: OriginId, table: Versioned) -> list[Sequence[Any]]:
        number = self._origin_ids.get(origin)
        return [] if number is None else self._tables.where_in(table, "origin_id", [number])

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
        outcomes: Mapping[OriginId, Outcome],
        retired: Collection[OriginId],
        actor: str,
        summary: str,
        happened_at: datetime | None = None,
    ) -> int | None:
        """Replaces these origins' facts. Returns the new revision, or None if nothing differs."""
        revision = self.snapshot().revision + 1
        known_names, known_origins = len(self._name_ids), len(self._origin_ids)
        changes: list[tuple[OriginId, Outcome | None]] = [(origin, None) for origin in retired]
        changes += sorted(outcomes.items(), key=lambda item: item[0])
        self._end_rules([origin for origin in retired if origin.source == VIRTUAL_SOURCE], revision)
        changed = False
        touched: set[int] = set()
        for start in range(0, len(changes), _ORIGINS_AT_ONCE):
            for table, by_owner in self._rows(changes[start : start + _ORIGINS_AT_ONCE]).items():
                difference = self._tables.replace(table, by_owner, revision)
                changed |= bool(difference)
                touched.update(row[1] for row in difference if table is schema.claims)
        self._tables.insert(
            schema.names, [(n, *key) for key, n in self._name_ids.items() if n > known_names]
        )
        self._tables.insert(
            schema.origins, [(n, *o) for o, n in self._origin_ids.items() if n > known_origins]
        )
        self._save_resolutions(changes)
        if not changed:
            return None
        origins = _inverted(self._origin_ids)
        identity.refresh(self._tables, touched, self._name_ids, origins, revision)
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
        self, changes: list[tuple[OriginId, Outcome | None]]
    ) -> dict[Versioned, dict[int, list[Row]]]:
        names = self._name_ids
        rows: dict[Versioned, dict[int, list[Row]]] = defaultdict(dict)
        for origin, outcome in changes:
            number = self._origin_ids.setdefault(origin, len(self._origin_ids) + 1)
            rows[schema.definitions][number] = (
                [(number, to_json(outcome.definition))] if outcome else []
            )
            facts = outcome.facts if outcome else Facts()
            for table, own in fact_rows(
                facts, number, lambda key: names.setdefault(key, len(names) + 1)
            ):
                rows[table][number] = own
        return rows

    def _save_resolutions(self, changes: list[tuple[OriginId, Outcome | None]]) -> None:
        table = schema.resolutions
        for chunk in chunks([self._origin_ids[origin] for origin, _ in changes]):
            self._connection.execute(table.delete().where(table.c.origin_id.in_(chunk)))
        rows = [
            (
                self._origin_ids[origin],
                *outcome.resolution[:3],
                to_json(list(outcome.resolution.needs.items())),
                to_json(outcome.facts.routines),
            )
            for origin, outcome in changes
            if outcome is not None
        ]
        self._tables.insert(table, rows)


def _differs(old: Sequence[Any], new: list[Row]) -> bool:
    def shown(state: Sequence[Any]) -> Row:
        return msgspec.json.decode(state[1], type=Source).folder, *state[2:]

    return any(shown(state) != shown(old) for state in new)


def _inverted(ids: Mapping[Any, int]) -> dict[int, Any]:
    return {number: key for key, number in ids.items()}
