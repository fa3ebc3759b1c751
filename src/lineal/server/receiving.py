"""Makes events durable in groups: all that come during one commit share the next."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from lineal.model.errors import LinealError, StoreUnavailableError
from lineal.model.runs import Event
from lineal.server.logs import log, log_fault, log_lasting
from lineal.server.metrics import Metrics
from lineal.server.projector import Projector
from lineal.server.settings import Settings
from lineal.store.inbox import Inbox, Parcel

# OpenLineage's clients give up after five.
_REPLY_SECONDS = 4
_MOST_UNWRITTEN_BYTES = 256 * 2**20
_SETTLE_SECONDS = 2
_PATIENCE_RETURNS_SECONDS = 10
_RETRY_HINT = "Nothing is lost by sending it again."


class _Group:
    def __init__(self) -> None:
        loop = asyncio.get_running_loop()
        self.events: dict[tuple[str, str], list[Event]] = defaultdict(list)
        self.size = 0
        self.failure: str | None = None
        self.done = asyncio.Event()
        self._timer = loop.call_later(_REPLY_SECONDS, self.end, "The store is too slow.")

    def end(self, failure: str | None) -> None:
        self._timer.cancel()
        self.failure = failure
        self.done.set()


class Receiver:
    def __init__(self, settings: Settings, metrics: Metrics) -> None:
        self._settings = settings
        self._metrics = metrics
        self._inbox = Inbox(settings.location)
        self._inbox.create()
        self._thread = ThreadPoolExecutor(1, "inbox")
        self._next: _Group | None = None
        self._writing: asyncio.Task[None] | None = None
        self._backlog = sum(self._inbox.backlog().values())
        self._impatient_until: dict[str, float] = {}
        self._projector = Projector(settings.location, settings.signs_in)

    def close(self) -> None:
        self._thread.shutdown()
        self._projector.stop()
        self._inbox.close()

    async def accept(self, space: str, actor: str, events: Sequence[Event]) -> None:
        """Returns once they are durable."""
        if self._next is None or self._next.done.is_set():
            self._next = _Group()
        group = self._next
        if self._backlog >= self._settings.max_backlog or group.size > _MOST_UNWRITTEN_BYTES:
            message = f"The server is overloaded: {self._backlog:,} events are waiting."
            raise StoreUnavailableError(message, _RETRY_HINT)
        group.events[space, actor] += events
        group.size += sum(len(event.body) for event in events)
        if self._writing is None or self._writing.done():
            self._writing = asyncio.create_task(self._write())
        await group.done.wait()
        if group.failure:
            raise StoreUnavailableError(group.failure, _RETRY_HINT)

    async def _write(self) -> None:
        loop = asyncio.get_running_loop()
        while (group := self._next) is not None:
            self._next = None
            parcels = [Parcel(*sender, events) for sender, events in group.events.items()]
            try:
                await loop.run_in_executor(self._thread, self._inbox.put, parcels)
            except (LinealError, OSError) as error:
                group.end(getattr(error, "message", f"The store cannot be written: {error}."))
                continue
            except Exception:  # noqa: BLE001 - the groups behind this one must still be written
                log_fault("Events could not be written.")
                group.end("The store cannot be written.")
                continue
            count = sum(len(parcel.events) for parcel in parcels)
            self._backlog += count
            self._metrics.accepted.inc(count)
            self._projector.wake()
            group.end(None)

    def settle(self, space: str) -> None:
        """Waits, briefly, until what any server has accepted for the space is visible."""
        now = time.monotonic()
        if now < self._impatient_until.get(space, 0) or not (newest := self._inbox.newest(space)):
            return
        while self._inbox.holds(space, newest):
            if time.monotonic() > now + _SETTLE_SECONDS:
                self._impatient_until[space] = time.monotonic() + _PATIENCE_RETURNS_SECONDS
                return
            time.sleep(0.01)

    def watch(self) -> None:
        """Restarts the projector if it has died, and counts the backlog anew."""
        try:
            if not self._projector.is_alive():
                self._restart_projector()
            self.count_backlog()
        except Exception:  # noqa: BLE001 - one fault must not end the watch
            log_fault("Watching the projector failed.")

    def _restart_projector(self) -> None:
        log("The projector died, and is started again.", logging.ERROR)
        self._metrics.restarts.inc()
        self._projector.stop()
        self._projector = Projector(self._settings.location, self._settings.signs_in)

    def count_backlog(self) -> int | None:
        """None while the store does not answer."""
        try:
            self._backlog = sum(self._inbox.backlog().values())
        except LinealError as error:
            log_lasting(str(error))
            return None
        self._metrics.waiting.set(self._backlog)
        return self._backlog
