"""Brings a space up to date with new definitions: resolves what they touch, and writes it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from hashlib import blake2b

import msgspec

from lineal.model.facts import EVENTS_SOURCE, Definition, Offer
from lineal.model.names import DatasetKey, OriginId
from lineal.model.queries import QUERIES_SOURCE
from lineal.scan.staleness import with_stale_facts
from lineal.scan.workers import Workers
from lineal.schemas.catalog import Catalog
from lineal.schemas.settle import Order, Resolved, settle
from lineal.sources.registry import readers
from lineal.sources.unreadable import UNREADABLE
from lineal.store.writer import Outcome, Resolution, Writer

# Told how many origins are done, and how many there are so far.
Progress = Callable[[int, int], None]

_encode = msgspec.json.Encoder(order="deterministic").encode


@dataclass(frozen=True, slots=True)
class Applied:
    revision: int | None
    resolved: int = 0
    processes: int = 1


class Update:
    def __init__(
        self, writer: Writer, jobs: int | None = None, progress: Progress | None = None
    ) -> None:
        self._writer = writer
        self._jobs = jobs
        self._progress = progress or (lambda done, total: None)
        self._definitions: dict[OriginId, Definition] = {}
        self.stored = writer.resolutions()

    def apply(
        self,
        changes: Mapping[OriginId, Definition | None],
        actor: str,
        summary: str,
        happened_at: datetime | None = None,
        notes_on: DatasetKey | None = None,
    ) -> Applied:
        """None retires an origin.

        Changes that are mere `notes_on` a dataset alter no other origin's facts, so the rest of
        the space is neither loaded nor checked.
        """
        seen = {origin: definition for origin, definition in changes.items() if definition}
        retired = {origin for origin in changes.keys() - seen.keys() if origin in self.stored}
        self._definitions.update(seen)
        encoded = {origin: _encode(definition) for origin, definition in seen.items()}
        digests = {origin: stored.digest for origin, stored in self.stored.items()}
        digests |= {
            origin: blake2b(data, digest_size=16).hexdigest() for origin, data in encoded.items()
        }
        concerned = seen.keys() if notes_on else digests.keys()
        changed = [o for o in concerned if o not in retired and self._has_changed(o, digests[o])]
        if not changed and not retired:
            return Applied(None)
        catalog = self._catalog(retired, notes_on)
        needs = {
            o: stored.needs
            for o, stored in self.stored.items()
            if not notes_on and o not in retired and self._can_resolve(o)
        }
        workers = Workers(catalog, self._definition, self._jobs)
        # What events state takes longer to send to another process than to resolve.
        with_sql = [origin for origin in changed if origin.source != EVENTS_SOURCE]
        workers.expect([len(encoded.get(origin, b"")) for origin in with_sql])
        done: set[OriginId] = set()

        def resolve(wave: list[OriginId]) -> Iterator[Resolved]:
            for origin, facts, asked in workers.resolve(wave, needs):
                if facts.failures and origin in self.stored and origin.source != QUERIES_SOURCE:
                    facts = with_stale_facts(facts, self._writer.facts(origin))
                done.add(origin)
                self._progress(len(done), max(len(changed), len(done)))
                yield origin, facts, asked

        orders = {o: Order(self._definition(o).defines, self._definition(o).reads) for o in changed}
        try:
            results = settle(catalog, orders, needs, resolve)
        finally:
            workers.close()
        outcomes = {}
        for origin, facts in results.items():
            definition = self._definition(origin)
            resolution = Resolution(
                definition.reader, _version(definition.reader), digests[origin], needs[origin]
            )
            outcomes[origin] = Outcome(definition, resolution, facts)
        revision = self._writer.apply(outcomes, sorted(retired), actor, summary, happened_at)
        return Applied(revision, len(results), workers.processes)

    def _has_changed(self, origin: OriginId, digest: str) -> bool:
        stored = self.stored.get(origin)
        if stored is None or stored.digest != digest:
            return True
        return self._can_resolve(origin) and stored.reader_version != _version(stored.reader)

    def _can_resolve(self, origin: OriginId) -> bool:
        """The facts of a plugin that is not installed here stay as they are."""
        return self.stored[origin].reader in (*readers(), UNREADABLE)

    def _catalog(self, retired: Collection[OriginId], only: DatasetKey | None) -> Catalog:
        catalog = Catalog((self._offers_of(only) if only else self._writer.offers()).items())
        for origin in retired:
            catalog.put(origin, Offer())
        return catalog

    def _offers_of(self, key: DatasetKey) -> dict[OriginId, Offer]:
        claims = defaultdict(list)
        for _, origin, claim in self._writer.snapshot().claims([key]):
            claims[origin].append(claim)
        return {origin: Offer(tuple(own)) for origin, own in claims.items()}

    def _definition(self, origin: OriginId) -> Definition:
        if origin not in self._definitions:
            stored = self._writer.definition(origin)
            assert stored is not None
            self._definitions[origin] = stored
        return self._definitions[origin]


def _version(reader: str) -> str:
    return readers()[reader].version if reader in readers() else ""
