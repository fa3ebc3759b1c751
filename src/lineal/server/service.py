"""What the routes of one server share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import TypeVar

from starlette.concurrency import run_in_threadpool

from lineal.model.errors import EmptySpaceError
from lineal.server.metrics import Metrics
from lineal.server.monitoring import Monitor
from lineal.server.porter import Porter
from lineal.server.receiving import Receiver
from lineal.server.scheduler import Listing, Scheduler
from lineal.server.settings import Settings
from lineal.server.timed import TimedWorkers
from lineal.server.workers import Workers
from lineal.store.snapshot import Snapshot
from lineal.store.store import Store

_Result = TypeVar("_Result")
_QUERIES_AT_ONCE = 3
_QUERIES_WAITING = 12
_TASKS_AT_ONCE = 3
_TASKS_WAITING = 6


@contextmanager
def own_empty_space(space: str) -> Iterator[None]:
    """The store's own message would say where it is."""
    try:
        yield
    except EmptySpaceError as error:
        message = f"Nothing has been scanned into the server's space {space}."
        raise EmptySpaceError(message, error.hint) from None


class Service:
    def __init__(self, settings: Settings) -> None:
        listing = self.listing = Listing()
        self.settings = settings
        self.metrics = Metrics()
        self.store = lru_cache(maxsize=32)(partial(Store, settings.location))
        self.store(settings.space).create()
        self.porter = Porter(settings)
        self.workers = Workers()
        self.askers = Workers(_QUERIES_AT_ONCE, _QUERIES_WAITING)
        self.doers = Workers(_TASKS_AT_ONCE, _TASKS_WAITING)
        self.resolvers = TimedWorkers(settings.serving.sql_seconds)
        self.monitor = Monitor(settings, listing)
        self.scheduler = Scheduler(settings, listing)
        self.receiver = Receiver(settings, self.metrics)

    def close(self) -> None:
        self.receiver.close()
        self.workers.close()
        self.askers.close()
        self.doers.close()
        self.resolvers.close()
        self.scheduler.close()
        self.monitor.close()
        self.porter.close()

    async def read(
        self, space: str, answer: Callable[[Snapshot], _Result], revision: int | None = None
    ) -> _Result:
        def work() -> _Result:
            self.receiver.settle(space)
            with own_empty_space(space), self.store(space).read(revision) as snapshot:
                return answer(snapshot)

        return await run_in_threadpool(work)
