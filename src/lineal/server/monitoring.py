"""Monitors on the schedule of lineal.yml, and in between watches the clock and the outbox."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress

import msgspec
from starlette.concurrency import run_in_threadpool

from lineal.access.callers import Caller
from lineal.model.errors import LinealError
from lineal.monitoring.incidents.records import MonitorReport
from lineal.scan.schedules import next_run, now
from lineal.server.logs import log, log_fault, log_lasting
from lineal.server.projector import BusyError, give_way
from lineal.server.scheduler import Listing
from lineal.server.settings import Settings
from lineal.server.workers import Workers, acting_as
from lineal.sources.config import Config
from lineal.sources.monitors import Alerts
from lineal.store.incidents import IncidentTables
from lineal.store.store import Store

_CALLER = Caller("monitor", is_server=True)
_TICK_SECONDS = 1.0
# Looking takes at most a tenth of a core, unless that would leave more than a minute between looks.
_REST_FACTOR, _LONGEST_REST = 10, 60.0
# Figures that others record do not change the pulse, and are judged this often.
_JUDGE_SECONDS = 300


class Monitor:
    """It has two workers, so that a long profile does not make a breach late."""

    def __init__(self, settings: Settings, listing: Listing) -> None:
        self._where, self._listing = (settings.location, settings.space), listing
        self._store = Store(*self._where)
        self._workers = Workers(2)
        self._pulse: object = None
        self._is_stopping = False
        if config := listing.config:
            _next_time(config)

    async def run(self) -> None:
        await asyncio.gather(self._repeat(self._measure), self._repeat(self._look))

    async def stop(self, running: "asyncio.Task[None]") -> None:
        self._is_stopping = True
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
        if bool(config.alerts.schedule) and await run_in_threadpool(self._take_turn, config):
            _log(await self._workers.run(monitor_now, *self._where), is_scheduled=True)
        return 0

    async def _look(self, config: Config) -> float:
        occasion = config.alerts, time.monotonic() // _JUDGE_SECONDS
        self._pulse, report, took = await self._workers.run(
            look, *self._where, self._pulse, occasion
        )
        if report:
            _log(report, is_scheduled=False)
        return took * _REST_FACTOR

    def _take_turn(self, config: Config) -> bool:
        """The time is kept in the store, so a restart keeps it and only one server takes it."""
        with self._store.read() as snapshot:
            if (_due(IncidentTables(snapshot), config) or 0) > now():
                return False
        with suppress(BusyError), self._store.write(give_way) as writer:
            tables = IncidentTables(writer.snapshot())
            if (_due(tables, config) or 0) <= now():
                note = msgspec.json.encode([*_schedule(config), _next_time(config)]).decode()
                tables.save_note(f"due {config.project}", note)
                return True
        return False


def _schedule(config: Config) -> tuple[str, str]:
    return " ".join(config.alerts.schedule.split()), config.timezone


def _due(tables: IncidentTables, config: Config) -> int | None:
    """A new schedule has no time yet, and begins at once."""
    *schedule, due = msgspec.json.decode(tables.note(f"due {config.project}") or "[0]")
    return int(due) if tuple(schedule) == _schedule(config) else None


def _next_time(config: Config) -> int | None:
    try:
        return next_run(*_schedule(config), now(), now())
    except LinealError as error:
        raise LinealError(f"lineal.yml, alerts: {error.message}", error.hint) from None


def _log(report: MonitorReport, is_scheduled: bool) -> None:
    if is_scheduled or report.opened or report.resolved or report.sent:
        counts = {"profiled": report.profiled, "checked": report.checked, "sent": len(report.sent)}
        log("Monitored.", opened=report.opened, resolved=report.resolved, **counts)
        for warning in report.warnings:
            log(warning, logging.WARNING)
    for failure in report.failures:
        log_lasting(failure)


def monitor_now(location: str, space: str) -> MonitorReport:
    """In a worker."""
    with acting_as(_CALLER, location, space) as lineal:
        return lineal.monitor()


def look(
    location: str, space: str, last: object, occasion: object
) -> tuple[object, MonitorReport | None, float]:
    """In a worker. It judges only if something has moved, and says how long it took to tell."""
    from lineal.api.alerting import send_waiting
    from lineal.monitoring.incidents.gathering import pulse

    started = time.process_time()
    with closing(Store(location, space)) as store, store.read() as snapshot:
        seen, waiting = (occasion, pulse(snapshot)), IncidentTables(snapshot).waiting()
    took = time.process_time() - started
    if seen == last and all((each.due or 0) > now() for each in waiting):
        return seen, None, took
    with acting_as(_CALLER, location, space) as lineal:
        return seen, send_waiting(lineal) if seen == last else lineal.monitor(measure=False), took
