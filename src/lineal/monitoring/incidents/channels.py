"""The channels of lineal.yml. Their URLs stay in this module, and out of every error and log."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from lineal.model.alerts import several
from lineal.model.errors import LinealError, missing_extra
from lineal.monitoring.incidents.records import AlertDelivery
from lineal.monitoring.incidents.routing import Routing, is_address
from lineal.sources.config import Project

_SECONDS = 60
_MAIL = ("mailto://", "mailtos://")
# What these take is data, and nothing in it calls anyone.
_VERBATIM = re.compile(r"(mailto|json|xml|form)s?://", re.IGNORECASE)
_CALLS = re.compile(r"[@<]|\](?=\()")
_STATUS = re.compile(r"error=([1-5]\d\d)\b")


class Channels:
    def __init__(self, project: Project) -> None:
        self._project = project
        alerts = project.config.alerts
        names = tuple(alerts.channels)
        mail = alerts.mail or next(filter(self._is_mail, names), "")
        default = several(alerts.default) or (
            names if len(names) == 1 and not alerts.routes else ()
        )
        self.routing = Routing(
            project.config.project, names, default, mail, alerts.routes, project.config.teams
        )
        self._names = {self.routing.stored_name(each): each for each in names}

    def __contains__(self, stored_name: str) -> bool:
        return stored_name in self._names

    def faults(self) -> list[str]:
        """What would keep a channel from working, so that it is known before it is needed."""
        found = []
        for name in self._names.values():
            try:
                self._service(name)
            except LinealError as error:
                found.append(str(error))
        return list(dict.fromkeys(found))

    def send(self, delivery: AlertDelivery) -> None:
        name = self._names[delivery.channel]
        service = self._service(name, delivery.to)
        texts = delivery.body, delivery.title
        if _VERBATIM.match(self._project.channel_url(name)):
            _identify(service, delivery.id)
        else:
            # An invisible space keeps @here, <!channel> and [words](link) as they were written.
            texts = _CALLS.sub("\\g<0>\u200b", texts[0]), _CALLS.sub("\\g<0>\u200b", texts[1])
        sender = _apprise().Apprise(service)
        with _paths_unlogged():
            result = sender.notify(
                *texts, body_format="text", interpret_escapes=False, timeout=_SECONDS
            )
        if not result:
            status = _STATUS.search(" ".join(each.message for each in result.logs()))
            how = f"answered with status {status[1]}" if status else "did not take the message"
            raise LinealError(f"The channel {name} {how}.")

    def _service(self, name: str, to: str | None = None) -> Any:
        apprise, url = _apprise(), self._project.channel_url(name).strip()
        # Its own look would have readers fetch pictures from another site.
        asset = apprise.AppriseAsset(
            app_id="Lineal", app_desc="Lineal", app_url="", image_url_mask="", image_url_logo=""
        )
        service = None
        with suppress(ValueError):
            service = apprise.Apprise.instantiate(url, asset=asset)
        if service is None:
            hint = "Give an Apprise URL, such as slack://, mailtos:// or jsons://."
            raise LinealError(f"The URL of the channel {name} cannot be used.", hint)
        if (to or name == self.routing.mail) and not self._is_mail(name):
            raise LinealError(f"The channel {name} cannot send mail.", "Give it a mailtos:// URL.")
        if to and not is_address(to):
            raise LinealError(f"{to[:80]!r} is not a mail address.")
        if to:
            service.targets, service.cc, service.bcc = [(False, to)], set(), set()
        return service

    def _is_mail(self, name: str) -> bool:
        """Also where a variable in it is not set, so that its mail waits for it."""
        url = self._project.config.alerts.channels[name]
        with suppress(LinealError):
            url = self._project.channel_url(name)
        return url.strip().lower().startswith(_MAIL)


def _identify(service: Any, id: str) -> None:
    """Each attempt at a message has the same id, by which a receiver can drop a repeat."""
    service.headers.setdefault("Idempotency-Key", id)
    if service.protocol == "json":
        service.payload_extras.setdefault("id", id)


def _apprise() -> Any:
    try:
        import apprise
    except ImportError:
        raise missing_extra("Sending alerts", "alerts") from None
    logging.getLogger("apprise").addFilter(_tells_status)
    return apprise


def _tells_status(record: logging.LogRecord) -> bool:
    """Apprise's other lines can hold a URL."""
    return record.levelno == logging.WARNING and bool(_STATUS.search(record.getMessage()))


@contextmanager
def _paths_unlogged() -> Iterator[None]:
    """urllib3 logs each request's path, where a webhook has its secret."""
    logger, nothing = logging.getLogger("urllib3.connectionpool"), logging.Filter("lineal")
    logger.addFilter(nothing)
    try:
        yield
    finally:
        logger.removeFilter(nothing)
