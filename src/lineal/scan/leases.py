"""Scheduled scans as tasks in the store, which one server at a time holds.

A lease is never renewed. Taking one needs the space's write lock, which its scan holds for as long
as it runs, so the lease only has to cover the time until that scan starts. Times are the store's.
"""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from lineal.scan.results import storable
from lineal.scan.schedules import Listed, next_run
from lineal.store.scans import ScanRow, Scans

LEASE = 60_000_000


class Lease(NamedTuple):
    source: str
    holder: str
    taken: int


class LeaseLostError(Exception):
    """Another server has taken the scan over."""


def enlist(scans: Scans, project: str, sources: Mapping[str, Listed], now: int) -> None:
    """Makes the store say of these sources what lineal.yml does."""
    rows = scans.rows()
    wanted = (_enlisted(rows.get(n, ScanRow(n)), project, each, now) for n, each in sources.items())
    scans.save([row for row in wanted if row != rows.get(row.source)])


def unlist(scans: Scans, project: str, kept: Collection[str]) -> None:
    gone = (r for name, r in scans.rows().items() if r.project == project and name not in kept)
    none: dict[str, Any] = {"schedule": "", "timezone": "", "fault": "", "holder": ""}
    scans.save([row._replace(project=None, due=None, **none) for row in gone])


def _enlisted(row: ScanRow, project: str, entry: Listed, now: int) -> ScanRow:
    when = entry.schedule, entry.timezone
    new = row._replace(project=project, location=entry.location, fault=str(entry.fault or ""))
    if row.project is not None and when == (row.schedule, row.timezone):
        return new
    new = new._replace(schedule=entry.schedule, timezone=entry.timezone)
    if new.fault or not entry.schedule:
        return new._replace(due=None)
    if row.started is None or row.ended is None:
        return new._replace(due=now)
    return new._replace(due=next_run(*when, row.started, row.ended))


def first_due(rows: Mapping[str, ScanRow], sources: Collection[str], now: int) -> ScanRow | None:
    due = (
        row
        for name, row in rows.items()
        if name in sources and row.due is not None and row.due <= now
        if not row.holder or (row.leased_until or 0) <= now
    )
    return min(due, key=lambda row: row.due or 0, default=None)


def take(scans: Scans, sources: Collection[str], holder: str, now: int) -> Lease | None:
    """The task stays due until it is finished, so that one whose server dies is done again."""
    if (row := first_due(scans.rows(), sources, now)) is None:
        return None
    scans.save([row._replace(holder=holder, leased_until=now + LEASE)])
    return Lease(row.source, holder, now)


def held(scans: Scans, lease: Lease) -> ScanRow:
    row = scans.rows().get(lease.source)
    if row is None or row.holder != lease.holder:
        raise LeaseLostError
    return row


def finish(scans: Scans, lease: Lease, now: int, error: str = "") -> ScanRow:
    """The next run counts from this one, so any number of missed ones are made up for once."""
    row = held(scans, lease)
    if error or (row.ended or 0) < lease.taken:
        row = row._replace(started=lease.taken, ended=now, error=storable(error), summary="")
    due = None if row.fault else next_run(row.schedule, row.timezone, lease.taken, now)
    scans.save([row := row._replace(due=due, holder="", leased_until=None)])
    return row


def give_back(scans: Scans, lease: Lease) -> None:
    scans.save([held(scans, lease)._replace(holder="", leased_until=None)])
