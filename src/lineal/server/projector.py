"""Applies the inbox to the spaces, in a process of its own so that replies never wait for it."""

import contextlib
import multiprocessing
import signal
import socket
import time
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NoReturn

from lineal.access.books import Books
from lineal.access.deeds import Actor, Deed
from lineal.graph.ingest import bad_message
from lineal.model.errors import LinealError, StoreUnavailableError
from lineal.model.runs import Event
from lineal.scan.scanning import absorb
from lineal.server.children import deaf_to
from lineal.server.garbage import collect_rarely
from lineal.server.logs import log, log_fault, log_lasting, start_logging
from lineal.store.audit_log import AuditTables
from lineal.store.inbox import Inbox
from lineal.store.store import Store

_ROUND_BYTES = 16 * 2**20
# Under load, one transaction for what came in this time costs far less than many small ones.
_GATHER_SECONDS = 0.1
_BUSY_EVENTS = 4
# For what other servers put into the inbox, and for a space whose writer was busy.
_POLL_SECONDS = 0.5
_STOP_SECONDS = 10


class Projector:
    """The server's handle on the process."""

    def __init__(self, location: str, signs_in: bool) -> None:
        self._bell, theirs = socket.socketpair()
        self._bell.setblocking(False)
        self._process = multiprocessing.get_context("spawn").Process(
            target=_run, args=(location, signs_in, theirs), name="projector"
        )
        with deaf_to(signal.SIGINT, signal.SIGTERM):
            self._process.start()
        theirs.close()

    def is_alive(self) -> bool:
        return self._process.is_alive()

    def wake(self) -> None:
        with contextlib.suppress(OSError):
            self._bell.send(b"!")

    def stop(self) -> None:
        """What it cannot finish in time stays in the inbox."""
        self._bell.close()
        self._process.join(_STOP_SECONDS)
        self._process.kill()


class BusyError(Exception):
    """Another writer holds the space."""


def give_way() -> NoReturn:
    raise BusyError


def _run(location: str, signs_in: bool, bell: socket.socket) -> None:
    """The bell closes when the server ends, however it ends. The inbox is then emptied."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    start_logging()
    collect_rarely()
    drain, is_open = Drain(location, signs_in), True
    bell.settimeout(_POLL_SECONDS)
    while True:
        began = time.monotonic()
        applied = drain.round()
        if applied >= _BUSY_EVENTS:
            time.sleep(max(0, began + _GATHER_SECONDS - time.monotonic()))
        elif not applied and not is_open:
            return
        elif not applied:
            is_open = _has_rung(bell)


def _has_rung(bell: socket.socket) -> bool:
    """False once it is closed."""
    try:
        return bool(bell.recv(2**16))
    except OSError as error:
        return isinstance(error, TimeoutError)


class Drain:
    def __init__(self, location: str, signs_in: bool = False) -> None:
        self._inbox = Inbox(location)
        self._log = AuditTables(location)
        self._signs_in = signs_in
        self._store = lru_cache(maxsize=32)(partial(Store, location))

    def round(self) -> int:
        """Applies the oldest events of each space whose writer is free, and counts them."""
        try:
            spaces = self._inbox.backlog()
        except LinealError as error:
            log_lasting(str(error))
            return 0
        return sum(map(self._space, spaces))

    def _space(self, space: str) -> int:
        """Two projectors may apply one parcel, which changes nothing the second time."""
        try:
            # While a scan or another projector holds the space, reading the parcels is in vain.
            with self._store(space).write(give_way):
                pass
            if not (parcels := self._inbox.oldest(space, _ROUND_BYTES)):
                return 0
            events = [event for parcel in parcels.values() for event in parcel.events]
            self._apply(space, events, ", ".join(sorted({p.actor for p in parcels.values()})))
            self._inbox.remove(parcels)
        except BusyError:
            return 0
        except LinealError as error:
            log_lasting(str(error), space=space)
            return 0
        return len(events)

    def _apply(
        self, space: str, events: Sequence[Event], actor: str, is_retry: bool = False
    ) -> None:
        """An event that cannot be applied is found by halving, and set aside.

        It must have failed twice, since a connection that breaks can raise anything.
        """
        store = self._store(space)
        senders = Actor(actor, "authenticated" if self._signs_in else "claimed")
        books = Books(self._log, store, space, senders)
        try:
            with books.changing(Deed("ingest"), give_way) as change:
                new, revision = absorb(change.writer, events, actor)
        except (BusyError, StoreUnavailableError):
            raise
        except Exception as error:  # noqa: BLE001 - whatever it is, the other events must go on
            with store.write(give_way) as writer:
                if len(events) == 1 and is_retry:
                    log_fault("An event was set aside.", space=space, run=events[0].run_id)
                    reason = f"Lineal failed to apply it: {type(error).__name__}: {error}"[:300]
                    writer.log.add_set_aside([bad_message(events[0].body, actor, reason)])
                    return
            for half in filter(None, (events[: len(events) // 2], events[len(events) // 2 :])):
                self._apply(space, half, actor, is_retry=True)
        else:
            if revision is not None:
                log("Events changed the graph.", space=space, events=new, revision=revision)
