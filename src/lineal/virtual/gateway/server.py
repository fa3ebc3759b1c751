"""Accepts clients, and watches over them."""

import logging
import selectors
import socket
import threading
import time
from contextlib import ExitStack, closing, suppress
from itertools import count
from typing import Self

from lineal.connections.listening import address_of, listening
from lineal.model.errors import LinealError
from lineal.sources.config import working_project
from lineal.store.store import Store
from lineal.virtual.engine.running import Engine
from lineal.virtual.gateway.connection import Connection
from lineal.virtual.gateway.failures import interrupted
from lineal.virtual.gateway.library import Library, Person
from lineal.virtual.gateway.replies import error_packet
from lineal.virtual.gateway.running import Services
from lineal.virtual.gateway.seam import Kill, SqlError
from lineal.virtual.gateway.settings import Settings
from lineal.virtual.gateway.signing_in import Doorkeeper
from lineal.virtual.gateway.wire import GoneError, Wire
from lineal.virtual.recording.recorder import QueryRecorder

_TICK_SECONDS = 0.2
# A query that gives rows is checked as it does. This is for one that gives none for long.
_SILENT_SECONDS = 1
_CATCH_UP_SECONDS = 5
_GRACE_SECONDS = 10
_LOG = logging.getLogger("lineal")


class Gateway:
    """It serves, in threads, for as long as its block lasts."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._connections: dict[int, tuple[Connection, threading.Thread]] = {}
        self._numbers = count(1)
        self._stopping = threading.Event()

    def __enter__(self) -> Self:
        settings, tls = self._settings, self._settings.tls()
        with ExitStack() as stack:
            self._listener = stack.enter_context(listening(settings.host, settings.port))
            self._listener.setblocking(False)
            self.port: int = self._listener.getsockname()[1]
            self.address = address_of(settings.host, self._listener)
            self._services = _services(settings, stack)
            self._doorkeeper = Doorkeeper(settings, tls, self._services.library)
            stack.callback(self._end_connections)
            for work in (self._accept_clients, self._watch, self._catch_up):
                thread = threading.Thread(target=work, daemon=True)
                thread.start()
                stack.callback(thread.join)
            stack.callback(self._stopping.set)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def _accept_clients(self) -> None:
        with selectors.DefaultSelector() as selector:
            selector.register(self._listener, selectors.EVENT_READ)
            while not self._stopping.is_set():
                try:
                    if selector.select(_TICK_SECONDS):
                        client, (address, *_) = self._listener.accept()
                        self._welcome(client, address)
                except OSError as error:
                    _LOG.warning("A client could not be accepted: %s", error)
                    self._stopping.wait(_TICK_SECONDS)

    def _welcome(self, client: socket.socket, address: str) -> None:
        if self._is_full(address):
            with closing(Wire(client)) as wire, suppress(GoneError):
                wire.write(error_packet(SqlError("Too many connections.", 1040, "08004")))
                wire.flush()
            return
        number = next(self._numbers)
        connection = Connection(
            client, address, number, self._doorkeeper, self._services, self._kill
        )
        thread = threading.Thread(target=self._serve, args=[connection], daemon=True)
        self._connections[number] = connection, thread
        thread.start()

    def _is_full(self, address: str) -> bool:
        """One address cannot take every place without signing in."""
        present, most = self._present(), self._settings.most_connections
        waiting = sum(c.address == address and c.talk is None for c in present)
        return len(present) >= most or (self._settings.signs_in and waiting > most / 4)

    def _serve(self, connection: Connection) -> None:
        with closing(connection.wire):
            try:
                connection.serve()
            finally:
                del self._connections[connection.number]

    def _present(self) -> list[Connection]:
        return [connection for connection, _ in [*self._connections.values()]]

    def _watch(self) -> None:
        while not self._stopping.wait(_TICK_SECONDS):
            for connection in self._present():
                try:
                    self._look_at(connection)
                except Exception:  # noqa: BLE001
                    _LOG.exception("A connection could not be checked, and was ended.")
                    connection.wire.interrupt()

    def _catch_up(self) -> None:
        while not self._stopping.wait(_CATCH_UP_SECONDS):
            try:
                self._services.recorder.catch_up()
            except LinealError as error:
                _LOG.warning("Some records still wait to be applied. %s", error)

    def _look_at(self, connection: Connection) -> None:
        since, talk = connection.signing_in_since, connection.talk
        if since is not None and time.monotonic() > since + self._settings.sign_in_seconds:
            connection.wire.interrupt()
        elif talk and talk.runner.is_busy:
            if connection.wire.has_hung_up():
                talk.runner.stop(interrupted(str(GoneError())))
            else:
                talk.runner.check(_SILENT_SECONDS)

    def _kill(self, kill: Kill, by: Person) -> None:
        target, _ = self._connections.get(kill.connection_id, (None, None))
        if target is None or (talk := target.talk) is None:
            raise SqlError(f"Unknown thread id: {kill.connection_id}", 1094)
        if self._settings.signs_in and talk.runner.person.name != by.name:
            raise SqlError(f"You are not owner of thread {kill.connection_id}", 1095)
        if kill.only_query:
            talk.runner.stop(interrupted())
        else:
            target.end("The connection was killed.")

    def _end_connections(self) -> None:
        present, deadline = [*self._connections.values()], time.monotonic() + _GRACE_SECONDS
        for connection, _ in present:
            connection.end("The gateway was stopped.")
        for _, thread in present:
            thread.join(max(0, deadline - time.monotonic()))


def _services(settings: Settings, stack: ExitStack) -> Services:
    project = working_project()
    with closing(Store(settings.location, settings.space)) as store:
        # Or an editor could point a dataset at another space's data, or at its store.
        has_neighbours = bool({*store.spaces()} - {settings.space})
    only_listed = settings.signs_in and (bool(project.config.sources) or has_neighbours)
    return Services(
        stack.enter_context(closing(Library(settings.location, settings.space))),
        stack.enter_context(Engine(project, only_listed=only_listed, limits=settings.limits)),
        stack.enter_context(closing(QueryRecorder(settings.location, settings.space))),
    )
