"""Monitors and sends where the command runs, with the lineal.yml there, whatever the store."""

import time
from collections.abc import Callable, Collection
from typing import Any

import msgspec

from lineal.model.errors import StoreUnavailableError
from lineal.monitoring.incidents.channels import Channels
from lineal.monitoring.incidents.gathering import failure
from lineal.monitoring.incidents.notices import Notice
from lineal.monitoring.incidents.records import AlertDelivery, MonitorReport
from lineal.sources.config import Project, working_project
from lineal.sources.monitors import Watch

_NOTING_SECONDS, _NOTING_PAUSE_SECONDS = 120, 0.2


def monitor(lineal: Any, *, measure: bool = True) -> MonitorReport:
    """Profiles, checks contracts, opens and resolves incidents, and sends their messages.

    Without `measure` it reads no data, and judges what the store has.
    """
    project, report = working_project(), MonitorReport()
    channels = Channels(project)
    # An empty store, or one out of reach, is an error and not a failed step.
    lineal.revisions(limit=1)
    steps: dict[str, Callable[[], None]] = {
        "Profiling": lambda: _profile(lineal, report),
        "Checking contracts": lambda: _check(lineal, report),
        "Judging": lambda: _judge(lineal, project, channels, report),
        "Sending": lambda: _send(lineal, channels, report),
    }
    for name, step in list(steps.items())[0 if measure else 2 :]:
        try:
            step()
        except Exception as error:  # noqa: BLE001 - one fault must not silence all other alerts
            report.failures.append(f"{name} failed. {failure(error)}")
    report.incidents = lineal.incidents(limit=0).incidents
    for number in report.opened if channels.routing.channels else ():
        if unreached := lineal.incident(number).unreached:
            report.warnings.append(f"Incident {number}: no channel reaches {', '.join(unreached)}.")
    return report


def send_waiting(lineal: Any) -> MonitorReport:
    report = MonitorReport()
    _send(lineal, Channels(working_project()), report)
    return report


def notify(
    lineal: Any, name: str, message: str = "", *, about: str = "change", send: bool = False
) -> Notice:
    """Tells the owners, watchers and readers downstream, `about` a `change` or `bad-data`.

    Without `send` it is a preview.
    """
    project = working_project()
    channels = Channels(project)
    request = name, message, about, _as_json(channels.routing), _watches(project)
    notice: Notice = lineal._queue_notice(*request) if send else lineal._draft_notice(*request)
    tried = {each.id: each for each in deliver(lineal, channels, notice.deliveries)}
    notice.deliveries = [tried.get(each.id, each) for each in notice.deliveries]
    return notice


def deliver(
    lineal: Any, channels: Channels, waiting: Collection[AlertDelivery]
) -> list[AlertDelivery]:
    """Those that were tried. A target that fails is left alone for the rest of this round."""
    tried, failed = [], set()
    for each in waiting:
        if (
            each.due is not None
            and each.channel in channels
            and (each.channel, each.to) not in failed
        ):
            for claimed in lineal._claim_delivery(each.id).deliveries:
                if error := _attempt(channels, claimed):
                    failed.add((each.channel, each.to))
                tried += _noted(lineal, claimed, error)
    return tried


def _noted(lineal: Any, claimed: AlertDelivery, error: str) -> list[AlertDelivery]:
    """It waits out a restart of the store, since what is not noted as sent is sent again."""
    deadline = time.monotonic() + _NOTING_SECONDS
    while True:
        try:
            return list(lineal._finish_delivery(claimed.id, error, claimed.attempts).deliveries)
        except StoreUnavailableError:
            if time.monotonic() > deadline:
                raise
            time.sleep(_NOTING_PAUSE_SECONDS)


def _attempt(channels: Channels, delivery: AlertDelivery) -> str:
    try:
        channels.send(delivery)
    except Exception as error:  # noqa: BLE001 - Apprise's plugins raise what they like
        return failure(error)
    return ""


def _profile(lineal: Any, report: MonitorReport) -> None:
    if lineal._data_places().places:
        profiled = lineal.profile()
        report.profiled = len(profiled.profiles)
        problems = dict.fromkeys(
            f"{each.message} {each.hint}".strip() for each in profiled.problems
        )
        (report.warnings if profiled.profiles else report.failures).extend(problems)


def _check(lineal: Any, report: MonitorReport) -> None:
    checked = lineal.check_contracts()
    report.checked = len(checked.checked)
    report.failures += checked.errors


def _judge(lineal: Any, project: Project, channels: Channels, report: MonitorReport) -> None:
    """Whoever overtakes the second look began after the first, and so has seen as much."""
    for _ in range(2):
        found = lineal._find_causes(_watches(project))
        changes = lineal._record_causes(_as_json(found), _as_json(channels.routing))
        if not changes.is_overtaken:
            break
    (report.failures if found.unjudged else report.warnings).extend(found.problems)
    report.opened, report.resolved = changes.opened, changes.resolved
    if report.opened and not channels.routing.channels:
        report.warnings.append("Nobody is told: lineal.yml has no `channels` under `alerts`.")


def _send(lineal: Any, channels: Channels, report: MonitorReport) -> None:
    tried = deliver(lineal, channels, lineal._due_deliveries().deliveries)
    report.sent = [each for each in tried if each.sent]
    report.waiting = lineal.waiting_deliveries().deliveries
    report.failures += dict.fromkeys([*channels.faults(), *(e.error for e in tried if e.error)])


def _watches(project: Project) -> str:
    listed = project.config.alerts.watch
    return _as_json([Watch(name=each) if isinstance(each, str) else each for each in listed])


def _as_json(record: object) -> str:
    return msgspec.json.encode(record).decode()
