"""Monitors on the schedule of lineal.yml, and in between watches the clock and the outbox."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from typing import NamedTuple
from zlib import crc32

import msgspec
from starlette.concurrency import run_in_threadpool

from lineal.access.callers import Caller
from lineal.model.errors import LinealError
from lineal.monitoring.incidents.records import MonitorReport
from lineal.scan.schedules import next_run, now, store_now
from lineal.server.logs import log, log_fault, log_lasting
from lineal.server.projector import BusyError, give_way
from lineal.server.scheduler import Listing
from lineal.server.settings import Settings
from lineal.server.workers import Workers, acting_as
from lineal.sources.config import Config
from lineal.sources.monitors import Alerts
from lineal.store.incidents import IncidentTables
from lineal.store.snapshot import Snapshot
from lineal.store.store import Store

_CALLER = Caller("monitor", is_server=True)
_TICK_SECONDS = 1.0
# Looking takes at most a tenth of a core, unless that would leave more than a minute between looks.
_REST_FACTOR, _LONGEST_REST = 10, 60.0
# Figures that others record do not change the pulse, and are judged this often.
_JUDGE_SECONDS = 300
# After a failure, which an outage of the store may have caused.
_RETRY_SECONDS = 15
# A message that is cut off between its sending and the note of that would be sent again.
_STOP_SECONDS = 10


class Timetable(NamedTuple):
    """When a project's data is measured. The store has the next time, for all its servers."""

    project: str
    schedule: str
    timezone: str

    @classmethod
    def of(cls, config: Config) -> "Timetable":
        return cls(config.project, " ".join(config.alerts.schedule.split()), config.timezone)

    def after(self, started: int, ended: int) -> int | None:
        try:
            return next_run(self.schedule, self.timezone, started, ended)
        except LinealError as error:
            raise LinealError(f"lineal.yml, alerts: {error.message}", error.hint) from None

    def is_due(self, snapshot: Snapshot) -> bool:
        """A new schedule has no time yet, and begins at once."""
        note = IncidentTables(snapshot).note(f"due {self.project}")
        *schedule, due = msgspec.json.decode(note or "[0]")
        return bool(schedule != [self.schedule, self.timezone] or due <= store_now(snapshot))

    def note_round(self, snapshot: Snapshot, started: int) -> None:
        note = [self.schedule, self.timezone, self.after(started, store_now(snapshot))]
        IncidentTables(snapshot).save_note(
            f"due {self.project}", msgspec.json.encode(note).decode()
        )


class Monitor:
    """It has two workers, so that a long profile does not make a breach late."""

    def __init__(self, settings: Settings, listing: Listing) -> None:
        self._where, self._listing = (settings.location, settings.space), listing
        self._store = Store(*self._where)
        self._workers = Workers(2)
        self._pulse: object = None
        self._judged_until, self._looking = 0.0, asyncio.Lock()
        self._is_stopping = False
        if config := listing.config:
            Timetable.of(config).after(now(), now())

    async def run(self) -> None:
        await asyncio.gather(self._repeat(self._measure), self._repeat(self._look))

    async def stop(self, running: "asyncio.Task[None]") -> None:
        self._is_stopping = True
        with suppress(TimeoutError):
            await asyncio.wait_for(self._looking.acquire(), _STOP_SECONDS)
        running.cancel()
        await asyncio.wait([running])

    def close(self) -> None:
        self._workers.close()
        self._store.close()

    async def _repeat(self, work: Callable[[Config], Awaitable[float]]) -> None:
        while not self._is_stopping:
            config, rest = self._listing.config, 0.0
            try:
                if config and (config.alerts != Alerts() or config.slas):
                    rest = await work(config)
            except (LinealError, OSError) as error:
                if self._is_stopping:
                    return
                log_lasting(str(error))
            except Exception:  # noqa: BLE001 - one fault must not end all later monitoring
                log_fault("Monitoring failed.")
                rest = _LONGEST_REST
            await asyncio.sleep(min(max(rest, _TICK_SECONDS), _LONGEST_REST))

    async def _measure(self, config: Config) -> float:
        timetable = Timetable.of(config)
        timetable.after(now(), now())
        if not timetable.schedule or not await run_in_threadpool(self._is_due, timetable):
            return 0
        try:
            if report := await self._workers.run(monitor_if_due, *self._where, timetable):
                _log(report, is_scheduled=True)
        except LinealError as error:
            if not self._is_stopping:
                log_lasting(str(error))
                return _RETRY_SECONDS
        return 0

    def _is_due(self, timetable: Timetable) -> bool:
        with self._store.read() as snapshot:
            return timetable.is_due(snapshot)

    async def _look(self, config: Config) -> float:
        last = self._pulse if time.monotonic() < self._judged_until else None
        async with self._looking:
            pulse, report, took = await self._workers.run(look, *self._where, last, config.alerts)
        if pulse != last:
            pause = _RETRY_SECONDS if report and report.failures else _JUDGE_SECONDS
            self._pulse, self._judged_until = pulse, time.monotonic() + pause
        if report:
            _log(report, is_scheduled=False)
        return took * _REST_FACTOR


def _log(report: MonitorReport, is_scheduled: bool) -> None:
    if is_scheduled or report.opened or report.resolved or report.sent:
        counts = {"profiled": report.profiled, "checked": report.checked, "sent": len(report.sent)}
        log("Monitored.", opened=report.opened, resolved=report.resolved, **counts)
        for warning in report.warnings:
            log(warning, logging.WARNING)
    for failure in report.failures:
        log_lasting(failure)


def monitor_if_due(location: str, space: str, timetable: Timetable) -> MonitorReport | None:
    """In a worker. A round stays due until it is done, so one whose server dies is done again."""
    work = f"monitor-{crc32(timetable.project.encode())}"
    with closing(Store(location, space)) as store, suppress(BusyError), store.turn(work, give_way):
        with store.read() as snapshot:
            if not timetable.is_due(snapshot):
                return None
            started = store_now(snapshot)
        with acting_as(_CALLER, location, space) as lineal:
            report = lineal.monitor()
        with store.write() as writer:
            timetable.note_round(writer.snapshot(), started)
        return report
    return None


def look(
    location: str, space: str, last: object, occasion: object
) -> tuple[object, MonitorReport | None, float]:
    """In a worker. It judges only if something has moved, and says how long it took to tell."""
    from lineal.api.alerting import send_waiting
    from lineal.monitoring.incidents.gathering import pulse

    started = time.process_time()
    with closing(Store(location, space)) as store, store.read() as snapshot:
        seen, waiting = (occasion, pulse(snapshot)), IncidentTables(snapshot).waiting()
        moment = store_now(snapshot)
    took = time.process_time() - started
    if seen == last and all((each.due or 0) > moment for each in waiting):
        return seen, None, took
    with acting_as(_CALLER, location, space) as lineal:
        return seen, send_waiting(lineal) if seen == last else lineal.monitor(measure=False), took
