"""Scans the sources of lineal.yml when they are due, one at a time and in a worker process."""

import asyncio
import logging
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path

from starlette.concurrency import run_in_threadpool

from lineal.access.books import Books
from lineal.access.callers import Caller
from lineal.access.deeds import Deed
from lineal.model.errors import EmptySpaceError, LinealError, StoreUnavailableError
from lineal.model.sources import SourceSettings
from lineal.scan import leases
from lineal.scan.collecting import collect
from lineal.scan.leases import Lease, LeaseLostError
from lineal.scan.schedules import Listed, listed, store_now
from lineal.server.logs import log, log_fault, log_lasting
from lineal.server.projector import BusyError, give_way
from lineal.server.settings import Settings
from lineal.server.workers import Workers, door_for
from lineal.sources.config import CONFIG_NAME, Config, config_folder, find_project
from lineal.store.audit_log import AuditTables
from lineal.store.scans import ScanRow, Scans
from lineal.store.store import Store

_TICK_SECONDS = 0.5
# A scan whose store or worker went away is tried again, but may itself be the cause.
_MOST_TRIES = 3
_CALLER = Caller("scheduler", is_server=True)


class Listing:
    """What the nearest lineal.yml lists."""

    def __init__(self) -> None:
        self._start = Path.cwd()
        self._file_state: object = None
        self.project: str | None = None
        self.config: Config | None = None
        self.sources: dict[str, Listed] = {}
        self.reload()
        if self.faults:
            raise self.faults[0]

    @property
    def faults(self) -> list[LinealError]:
        return [fault for each in self.sources.values() if (fault := each.fault)]

    def reload(self) -> bool:
        """Whether it has changed. After an error, the sources are still the last good ones."""
        folder = config_folder(self._start)
        found = folder and (folder / CONFIG_NAME).stat()
        state = found and (folder, found.st_ino, found.st_mtime_ns, found.st_size)
        if state == self._file_state:
            return False
        self._file_state = state
        project = find_project(self._start)
        self.sources = listed(project) if project else {}
        self.config = project.config if project else None
        self.project = project.config.project if project else self.project
        return True


class Scheduler:
    """It never waits for the space's writer: what cannot be done now is done on a later tick."""

    def __init__(self, settings: Settings, listing: Listing) -> None:
        self._settings = settings
        self._listing = listing
        self._store = Store(settings.location, settings.space)
        tables = AuditTables(settings.location)
        self._books = Books(tables, self._store, settings.space, _CALLER.actor)
        self._workers = Workers(1)
        self._holder = uuid.uuid4().hex
        self._is_enlisted = False
        self._lease: Lease | None = None
        self._error, self._tries = "", 0
        self._is_stopping = False

    async def run(self) -> None:
        while not self._is_stopping:
            try:
                if lease := await run_in_threadpool(self._next):
                    await self._scan(lease)
                    continue
            except (LinealError, OSError) as error:
                log_lasting(str(error))
            except Exception:  # noqa: BLE001 - one fault must not end all later scans
                log_fault("The scheduler failed.")
            await asyncio.sleep(_TICK_SECONDS)

    async def stop(self, running: "asyncio.Task[None]") -> None:
        """A scan that is under way is ended, and stays due."""
        self._is_stopping = True
        running.cancel()
        await asyncio.wait([running])

    def close(self) -> None:
        self._workers.close()
        if self._lease:
            with suppress(LinealError, BusyError, LeaseLostError), self._scans() as (scans, _):
                leases.give_back(scans, self._lease)
        self._store.close()
        self._books.tables.close()

    @contextmanager
    def _scans(self) -> Iterator[tuple[Scans, int]]:
        """With the store's time."""
        with self._books.changing(Deed("schedule"), give_way) as change:
            snapshot = change.writer.snapshot()
            yield Scans(snapshot), store_now(snapshot)
            change.writer.note_sources(_CALLER.name, "change of schedule")

    def _next(self) -> Lease | None:
        listing = self._listing
        if listing.reload():
            self._is_enlisted = False
            for fault in listing.faults:
                log(str(fault), logging.ERROR)
        with suppress(BusyError):
            self._record_failure()
            if self._lease and self._lease.source in listing.sources:
                with self._store.read():
                    return self._lease
            self._lease = None
            if listing.project is not None and self._has_work():
                with self._scans() as (scans, now):
                    # Only once for each change, or servers with different files would take turns.
                    if not self._is_enlisted:
                        leases.unlist(scans, listing.project, listing.sources)
                    leases.enlist(scans, listing.project, listing.sources, now)
                    lease = leases.take(scans, listing.sources, self._holder, now)
                self._is_enlisted, self._lease, self._tries = True, lease, 0
        return None if self._error else self._lease

    def _has_work(self) -> bool:
        try:
            with self._store.read() as snapshot:
                rows, now = Scans(snapshot).rows(), store_now(snapshot)
        except EmptySpaceError:
            rows, now = {}, 0
        sources = self._listing.sources
        enlisted = {name for name, row in rows.items() if row.project is not None}
        is_known = self._is_enlisted and sources.keys() <= enlisted
        return not is_known or leases.first_due(rows, sources, now) is not None

    async def _scan(self, lease: Lease) -> None:
        entry, where = self._listing.sources[lease.source], self._settings
        try:
            row = await self._workers.run(scan_listed, where.location, where.space, entry, lease)
        except LinealError as error:
            self._tries += 1
            if isinstance(error, StoreUnavailableError) and self._tries < _MOST_TRIES:
                log("A scheduled scan is tried again.", logging.WARNING, source=lease.source)
            else:
                self._error = str(error)
            return
        self._lease = None
        if row:
            _log_result(row)

    def _record_failure(self) -> None:
        if self._lease and self._error:
            with suppress(LeaseLostError), self._scans() as (scans, now):
                _log_result(leases.finish(scans, self._lease, now, self._error))
            self._lease, self._error = None, ""


def _log_result(row: ScanRow) -> None:
    if row.error:
        log("A scheduled scan failed.", logging.ERROR, source=row.source, error=row.error)
    else:
        log("Scanned a source.", source=row.source, summary=row.summary)


def scan_listed(location: str, space: str, entry: Listed, lease: Lease) -> ScanRow | None:
    """In the worker. None where another server has done it."""
    folder = None if "://" in location else Path(location).expanduser().absolute()
    flags = SourceSettings()
    read = partial(collect, paths=[entry.target], flags=flags, allow_removal=False, store=folder)
    try:
        with closing(door_for(_CALLER, location, space)) as door:
            return door.scan_leased(read, lease)
    except LeaseLostError:
        return None
    except StoreUnavailableError:
        raise
    except LinealError as error:
        raise LinealError(error.message, error.hint) from None
    except Exception as error:  # noqa: BLE001 - its text is left out, as it may hold a secret
        message = f"Lineal failed while scanning this: {type(error).__name__}."
        raise LinealError(message, "Scan it by hand for the traceback, and report it.") from None
