"""What every request passes: the check of Host and Origin, the space prefix, logs and metrics."""

import logging
import re
import time
from functools import cache
from urllib.parse import urlsplit

from prometheus_client import Counter, Histogram
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lineal.connections.listening import is_loopback
from lineal.model.errors import LinealError
from lineal.server.logs import log, log_fault
from lineal.server.refusals import HttpError, refusal
from lineal.server.service import Service
from lineal.server.settings import Settings

_SPACE_PREFIX = re.compile(rb"/spaces/([a-z0-9_-]+)(?=/)")
# Too frequent to log when they succeed. They are still counted.
_QUIET = frozenset(("/api/v1/lineage", "/healthz", "/metrics"))
_REPLY_HEADERS = [(b"x-content-type-options", b"nosniff")]


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        service: Service = scope["app"].state.service
        began, status = time.perf_counter(), 0

        async def sending(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message.get("headers", ()), *_REPLY_HEADERS]
            await send(message)

        try:
            _check(scope, service.settings)
            _take_space(scope)
            await self._app(scope, receive, sending)
        except LinealError as error:
            scope["lineal.error"] = error.message
            await refusal(error)(scope, receive, sending)
        except Exception:  # noqa: BLE001 - the reply and the log must keep their form
            log_fault("A request failed.", path=scope["path"])
            if not status:
                hint = "This is a fault in Lineal. The server's log has the traceback."
                fault = HttpError(500, "internal-error", "The server failed.", hint)
                await refusal(fault)(scope, receive, sending)
        return _note(service, scope, status, time.perf_counter() - began)


def _check(scope: Scope, settings: Settings) -> None:
    """A foreign page can aim its own host name at loopback, and can post to any address."""
    headers = dict(scope["headers"])
    host = headers.get(b"host", b"").decode("latin-1").lower()
    if not settings.signs_in and not _is_local(host):
        hint = "Use localhost, or start the server with --auth to serve other names."
        raise HttpError(403, "foreign-host", "This server answers only to loopback names.", hint)
    origin = headers.get(b"origin", b"").decode("latin-1").lower()
    is_own = origin.partition("://")[2] == host or (origin and origin == settings.serving.url)
    is_foreign = b"origin" in headers and not is_own
    is_embedded = headers.get(b"sec-fetch-site") in (b"cross-site", b"same-site") and (
        headers.get(b"sec-fetch-dest") != b"document"
    )
    if is_foreign or is_embedded:
        hint = "Call it from a program, or from its own pages."
        raise HttpError(403, "foreign-origin", "Other web pages may not use this server.", hint)
    if b"%00" in scope["query_string"] or "\0" in scope["path"]:
        raise LinealError("The URL holds a NUL character.", "Leave it out.")


def _is_local(host: str) -> bool:
    if host.startswith("127.0.0.1:") and host[10:].isdigit():
        return True
    try:
        return "@" not in host and is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        return False


def _take_space(scope: Scope) -> None:
    """For clients that can only be given a base URL."""
    if prefix := _SPACE_PREFIX.match(scope["raw_path"]):
        scope["lineal.space"] = prefix[1].decode()
        scope["raw_path"] = scope["raw_path"][prefix.end() :]
        scope["path"] = scope["path"][prefix.end() :]


@cache
def _meters(service: Service, route: str, status: int) -> tuple[Counter, Histogram]:
    return service.metrics.requests.labels(route, status), service.metrics.seconds.labels(route)


def _note(service: Service, scope: Scope, status: int, seconds: float) -> None:
    route = scope.get("lineal.route", "(none)")
    requests, times = _meters(service, route, status)
    requests.inc()
    times.observe(seconds)
    if status >= 400 or route not in _QUIET:
        visit = scope.get("lineal.visit")
        log(
            scope.get("lineal.error", "Request"),
            logging.INFO if status < 400 else logging.WARNING,
            method=scope["method"],
            path=scope["path"],
            status=status,
            milliseconds=round(seconds * 1000, 1),
            **({"user": visit.caller.name, "space": visit.space} if visit else {}),
        )
