"""The sources that lineal.yml lists, and when each is due."""

import re
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from lineal.connections.address import is_url
from lineal.model.errors import LinealError
from lineal.model.runs import microseconds, time_of
from lineal.model.sources import SourceSettings
from lineal.scan.planning import Planner
from lineal.scan.sites import entry_name
from lineal.sources.config import CONFIG_NAME, Project, SourceEntry
from lineal.store.snapshot import Snapshot

_INTERVAL = re.compile(r"([1-9][0-9]{0,4}) ?([smhdw])")
_SECONDS = {"s": 1, "m": 60, "h": 3_600, "d": 86_400, "w": 604_800}
_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
}
_HINT = 'Give an interval such as 15m, 6h or 1d, or cron\'s five fields, such as "0 3 * * *".'


class Listed(NamedTuple):
    """`source` is its name in the store, and `target` is what a scan takes to mean it."""

    source: str
    target: str
    location: str
    schedule: str
    timezone: str

    @property
    def fault(self) -> LinealError | None:
        try:
            next_run(self.schedule, self.timezone, now(), now())
        except LinealError as error:
            message = f"{CONFIG_NAME}, source {self.source}: {error.message}"
            return LinealError(message, error.hint)
        return None


def now() -> int:
    return microseconds(datetime.now(UTC))


def store_now(snapshot: Snapshot) -> int:
    """The one time that all servers of a store agree on, however their own clocks differ."""
    tables = snapshot.tables
    return tables.backend.clock(tables.connection) or now()


def listed(project: Project, only_scheduled: bool = False) -> dict[str, Listed]:
    found = {}
    for entry in project.every_entry:
        if entry.schedule or not only_scheduled:
            names = (_live if entry.is_live else _local)(project, entry)
            schedule = " ".join(entry.schedule.split())
            is_cron = schedule and not _INTERVAL.fullmatch(schedule)
            zone = entry.timezone or project.config.timezone
            found[names[0]] = Listed(*names, schedule, zone if is_cron else "")
    return found


def _live(project: Project, entry: SourceEntry) -> tuple[str, str, str]:
    name = entry_name(project, entry)
    try:
        url = project.address_of(entry).shown
    except LinealError:
        url = ""
    # A scan would take the name for the file or folder that has it too.
    target = url if url and Path(name).exists() else name
    return name if is_url(name) else project.source_name(name), target, url


def _local(project: Project, entry: SourceEntry) -> tuple[str, str, str]:
    """One that is missing now keeps its place, and its scan says what is wrong."""
    written = Path(entry.path).as_posix()
    try:
        path = project.path_of(entry)
    except LinealError:
        return project.source_name(entry.name or written), entry_name(project, entry), written
    try:
        plans = Planner({}, SourceSettings()).plans([path])
        name = next((plan for plan in plans if plan.path == path), plans[0]).source.name
    except LinealError:
        name = project.source_name(entry.name or project.relative(path))
    return name, str(path), project.relative(path)


def next_run(schedule: str, timezone: str, started: int, ended: int) -> int | None:
    """After a scan. What fell due while it ran is skipped. None where there is no schedule."""
    if not schedule:
        return None
    if interval := _INTERVAL.fullmatch(schedule):
        length = int(interval[1]) * _SECONDS[interval[2]] * 1_000_000
        return (started if started + length > ended else ended) + length
    from cronsim import CronSim, CronSimError

    from lineal.model.zones import zone_named

    zone = zone_named(timezone)
    try:
        times = CronSim(_NICKNAMES.get(schedule, schedule), time_of(ended).astimezone(zone))
        # In the hour that autumn repeats, the next time on the clock may have passed.
        return next(each for each in map(microseconds, times) if each > ended)
    except (CronSimError, StopIteration) as error:
        cause = str(error).lower() or "it never comes"
        raise LinealError(f"The schedule {schedule!r} cannot be used: {cause}.", _HINT) from None
