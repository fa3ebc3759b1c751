"""Starts a server."""

import os
import signal
from contextlib import closing
from types import FrameType

import uvicorn

from lineal.connections.listening import address_of, is_loopback, listening
from lineal.model.errors import LinealError
from lineal.server.app import build_app
from lineal.server.children import tidy_up_quietly
from lineal.server.configured import configured
from lineal.server.garbage import collect_rarely
from lineal.server.logs import log, start_logging
from lineal.server.service import Service
from lineal.server.settings import Settings
from lineal.store.people import People

_GRACE_SECONDS = 20


class _Server(uvicorn.Server):
    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """A second Ctrl+C ends it at once. Its other processes follow, as after a kill."""
        if self.should_exit and sig == signal.SIGINT:
            os._exit(128 + sig)
        super().handle_exit(sig, frame)


def serve(settings: Settings) -> None:
    settings = configured(settings)
    is_meant = settings.auth or settings.oidc or is_loopback(settings.host)
    if not is_meant and not _has_tokens(settings):
        message = f"On {settings.host} the server needs sign-in, and this store has no token."
        raise LinealError(message, "Run `lineal token create NAME --role admin`, or add --auth.")
    with (
        listening(settings.host, settings.port) as listener,
        closing(_service(settings)) as service,
    ):
        config = uvicorn.Config(
            build_app(service),
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            ws="none",
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        url = f"http://{address_of(settings.host, listener)}"
        log(f"Lineal is serving at {url}", url=url, signs_in=settings.signs_in)
        collect_rarely()
        _Server(config).run([listener])


def _service(settings: Settings) -> Service:
    start_logging()
    tidy_up_quietly()
    return Service(settings)


def _has_tokens(settings: Settings) -> bool:
    with closing(People(settings.location)) as people, people.read() as directory:
        return bool(directory.tokens())
