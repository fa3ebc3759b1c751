"""Brings a space up to date with new definitions: resolves what they touch, and writes it."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from hashlib import blake2b

import msgspec

from lineal.model.edges import ColumnEdge
from lineal.model.facts import EVENTS_SOURCE, Definition, Facts, Needs, Offer
from lineal.model.names import DatasetKey, OriginId
from lineal.model.queries import QUERIES_SOURCE
from lineal.scan.archive import StoredArchive
from lineal.scan.staleness import with_stale_facts
from lineal.scan.workers import Spread, Workers
from lineal.schemas.archive import Archive
from lineal.schemas.catalog import Catalog
from lineal.schemas.settle import Order, Resolved, settle
from lineal.schemas.subjects import terms_of
from lineal.sources.registry import readers
from lineal.store.resolutions import Resolution, Stamp
from lineal.store.writer import Outcome, Writer

# Told how many origins are done, and how many there are so far.
Progress = Callable[[int, int], None]

# From this many changes and this share of a space, reading it whole costs less than by name.
_MANY, _LARGE_SHARE = 200, 0.1

_encode = msgspec.json.Encoder(order="deterministic").encode
_edges = msgspec.msgpack.Decoder(list[ColumnEdge])


@dataclass(frozen=True, slots=True)
class Applied:
    revision: int | None
    resolved: int = 0
    processes: int = 1


class Update:
    def __init__(
        self, writer: Writer, jobs: Spread = None, progress: Progress | None = None
    ) -> None:
        self._writer = writer
        self._stored = writer.resolutions
        self._jobs = jobs
        self._progress = progress or (lambda done, total: None)
        self._definitions: dict[OriginId, Definition] = {}
        # Column edges are most of all facts, so they wait for the write as bytes.
        self._packed: dict[OriginId, bytes] = {}

    def apply(
        self,
        changes: Mapping[OriginId, Definition | None],
        actor: str,
        summary: str,
        happened_at: datetime | None = None,
        notes_on: DatasetKey | None = None,
    ) -> Applied:
        """None retires an origin.

        Mere `notes_on` a dataset leave the origins alone that an earlier version has resolved.
        """
        stamps = self._stored.stamps(changes)
        retired = {origin for origin in stamps if not changes[origin]}
        seen = {origin: definition for origin, definition in changes.items() if definition}
        self._definitions.update(seen)
        changed = {o for o in seen if o not in stamps or stamps[o].digest != _digest(seen[o])}
        if not notes_on:
            versions = {name: reader.version for name, reader in readers().items()}
            changed.update(o for o in self._stored.behind(versions) if o not in retired)
        if not changed and not retired:
            return Applied(None)
        needs: dict[OriginId, Needs] = {origin: {} for origin in retired}
        results, processes = self._settled(changed, retired, needs)
        outcomes = ((o, self._outcome(o, results.pop(o), needs[o])) for o in sorted(results))
        resolved = len(results)
        revision = self._writer.apply(outcomes, sorted(retired), actor, summary, happened_at)
        return Applied(revision, resolved, processes)

    def _settled(
        self, changed: set[OriginId], retired: set[OriginId], needs: dict[OriginId, Needs]
    ) -> tuple[dict[OriginId, Facts], int]:
        archive = StoredArchive(self._stored) if self._stored.most else None
        needs |= archive.needs(changed) if archive else {}
        catalog = self._catalog(archive, len(changed) + len(retired))
        catalog.expect(retired)
        for origin in retired:
            catalog.put(origin, Offer())
        self._load(changed)
        workers = Workers(catalog, self._definitions.__getitem__, self._jobs)
        # What events state takes longer to send to another process than to resolve.
        with_sql = (self._definitions[o] for o in changed if o.source != EVENTS_SOURCE)
        workers.expect([len(_encode(definition)) for definition in with_sql])

        def resolve(wave: list[OriginId]) -> Iterator[Resolved]:
            self._load(wave)
            for origin, facts, asked in workers.resolve(wave, needs):
                yield origin, self._kept(origin, facts), asked
                self._progress(len(self._packed), max(len(changed), len(self._packed)))

        orders = {
            o: Order(self._definitions[o].defines, self._definitions[o].reads) for o in changed
        }
        try:
            return settle(catalog, orders, needs, resolve, archive), workers.processes
        finally:
            workers.close()

    def _catalog(self, archive: Archive | None, changes: int) -> Catalog:
        if archive and changes > max(_MANY, _LARGE_SHARE * self._stored.most):
            return Catalog(archive.offers(self._stored.origins()).items())
        return Catalog(archive=archive)

    def _load(self, origins: Collection[OriginId]) -> None:
        wanted = [origin for origin in origins if origin not in self._definitions]
        self._definitions |= self._writer.definitions(wanted)

    def _kept(self, origin: OriginId, facts: Facts) -> Facts:
        if facts.failures and origin.source != QUERIES_SOURCE and self._stored.stamps([origin]):
            facts = with_stale_facts(facts, self._writer.facts(origin))
        self._packed[origin] = msgspec.msgpack.encode(facts.column_edges)
        return replace(facts, column_edges=[])

    def _outcome(self, origin: OriginId, facts: Facts, needs: Needs) -> Outcome:
        definition = self._definitions[origin]
        facts.column_edges = _edges.decode(self._packed.pop(origin))
        reader = readers().get(definition.reader)
        stamp = Stamp(definition.reader, reader.version if reader else "", _digest(definition))
        terms = terms_of(facts.offer, needs)
        return Outcome(definition, Resolution(stamp, needs, facts.routines, terms), facts)


def _digest(definition: Definition) -> str:
    return blake2b(_encode(definition), digest_size=16).hexdigest()
