"""The sources of a space: where each is, how its last scan went, and when the next is due."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from lineal.connections.address import Address, is_url
from lineal.graph.editor import Editor
from lineal.model.errors import LinealError, NameLookupError
from lineal.model.facts import EVENTS_SOURCE, VIRTUAL_SOURCE
from lineal.model.queries import QUERIES_SOURCE
from lineal.model.runs import time_of
from lineal.model.sources import Source
from lineal.scan.leases import LEASE
from lineal.scan.schedules import store_now
from lineal.store.scans import ScanRow, Scans
from lineal.store.snapshot import Snapshot

_GATHERED = {
    EVENTS_SOURCE: "openlineage",
    QUERIES_SOURCE: "query history",
    VIRTUAL_SOURCE: "virtual datasets",
}
_KINDS = {"history": "query history", "stated": "plugin", "unreadable": ""}


@dataclass(slots=True)
class ScanResult:
    """`duration` is in seconds. One that is not `ok` has an `error`, and removed nothing."""

    started: datetime
    duration: float
    ok: bool
    error: str | None
    summary: str | None


@dataclass(slots=True)
class SourceSummary:
    """A `listed` source is in a server's lineal.yml. Only such a one has a `next_run`."""

    name: str
    origins: int
    dialect: str | None
    kind: str | None
    location: str | None
    listed: bool
    schedule: str | None
    timezone: str | None
    schedule_error: str | None
    next_run: datetime | None
    running_since: datetime | None
    last_scan: ScanResult | None


@dataclass(slots=True)
class Sources:
    sources: list[SourceSummary]
    revision: int


@dataclass(slots=True)
class Rescan:
    source: str
    due: datetime


def sources(snapshot: Snapshot) -> Sources:
    """The sources that were scanned or are listed, with their schedules and last results."""
    scans, known = Scans(snapshot), snapshot.sources()
    rows, counts = scans.rows(), scans.origin_counts()
    names = sorted({*known, *(name for name, row in rows.items() if row.project is not None)})
    names += [name for name in _GATHERED if name in counts]
    found = [
        _summary(known.get(name, Source(name)), rows.get(name, ScanRow(name)), counts.get(name, {}))
        for name in names
    ]
    return Sources(found, snapshot.revision)


def rescan(editor: Editor, source: str) -> Rescan:
    """Asks the server to scan a source of its lineal.yml now. `sources` shows the result."""
    scans = Scans(editor.writer.snapshot())
    listed = {name: row for name, row in scans.rows().items() if row.project is not None}
    if not listed:
        hint = "Start `lineal serve` beside a lineal.yml that lists sources, or use `lineal scan`."
        raise LinealError("No server scans sources into this space.", hint)
    if source not in listed:
        # What was given is not repeated, since it may be a URL with a password.
        message = "The server's lineal.yml lists no such source."
        raise NameLookupError(message, "It has:", sorted(listed))
    now = store_now(editor.writer.snapshot())
    due = min(now, listed[source].due or now)
    scans.save([listed[source]._replace(due=due)])
    return Rescan(source, time_of(due))


def _summary(source: Source, row: ScanRow, counts: Mapping[str, int]) -> SourceSummary:
    location = row.location if row.project is not None else source.path or source.location
    return SourceSummary(
        *(source.name, sum(counts.values()), source.flags.dialect or None),
        kind=_GATHERED.get(source.name) or _kind(location, counts) or None,
        location=location or None,
        listed=row.project is not None,
        schedule=row.schedule or None,
        timezone=row.timezone or None,
        schedule_error=row.fault or None,
        next_run=None if row.due is None else time_of(row.due),
        running_since=time_of(row.leased_until - LEASE)
        if row.holder and row.leased_until
        else None,
        last_scan=_result(row),
    )


def _kind(location: str, counts: Mapping[str, int]) -> str:
    if is_url(location):
        return Address.of(location).system
    readers = sorted(counts, key=lambda reader: (-counts[reader], reader))
    return ", ".join(filter(None, (_KINDS.get(reader, reader) for reader in readers)))


def _result(row: ScanRow) -> ScanResult | None:
    if row.started is None or row.ended is None:
        return None
    seconds = max(row.ended - row.started, 0) / 1e6
    return ScanResult(
        time_of(row.started), seconds, not row.error, row.error or None, row.summary or None
    )
