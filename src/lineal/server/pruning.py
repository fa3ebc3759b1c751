"""Prunes the server's space as `retention:` says. Of several servers, one does it."""

import asyncio
from contextlib import closing, suppress

from starlette.concurrency import run_in_threadpool

from lineal.access.callers import Caller
from lineal.model.errors import LinealError
from lineal.scan.schedules import store_now
from lineal.server.logs import log, log_fault, log_lasting
from lineal.server.projector import BusyError, give_way
from lineal.server.scheduler import Listing
from lineal.server.settings import Settings
from lineal.server.workers import Workers, acting_as
from lineal.store.notes import Notes
from lineal.store.snapshot import Snapshot
from lineal.store.store import Store

_CALLER = Caller("retention", is_server=True)
_TICK_SECONDS = 10
_EVERY = 6 * 3_600 * 1_000_000


async def keep_pruning(settings: Settings, listing: Listing) -> None:
    """Until it is cancelled. A prune that is cut short is finished by the next."""
    with closing(Workers(1)) as workers:
        while not _is_stopping():
            ages = listing.config.retention.ages if listing.config else {}
            try:
                is_turn = (
                    await run_in_threadpool(take_turn, *_place(settings), ages) if ages else False
                )
                if is_turn:
                    log("Pruned.", **await workers.run(_prune, *_place(settings), ages))
            except LinealError as error:
                if _is_stopping():
                    return
                log_lasting(str(error))
            except Exception:  # noqa: BLE001 - one fault must not end all later pruning
                log_fault("Pruning failed.")
            await asyncio.sleep(_TICK_SECONDS)


def _is_stopping() -> bool:
    """A worker turns its cancellation into an error."""
    task = asyncio.current_task()
    return bool(task and task.cancelling())


def _place(settings: Settings) -> tuple[str, str]:
    return settings.location, settings.space


def take_turn(location: str, space: str, ages: dict[str, str]) -> bool:
    """The time is kept in the store. New ages have none yet, and begin at once."""
    name = f"prune due {' '.join(f'{kind} {age}' for kind, age in ages.items())}"

    def is_due(snapshot: Snapshot) -> bool:
        return int(Notes(snapshot.tables.connection).get(name) or 0) <= store_now(snapshot)

    with closing(Store(location, space)) as store, suppress(BusyError):
        with store.read() as snapshot:
            if not is_due(snapshot):
                return False
        with store.write(give_way) as writer:
            snapshot = writer.snapshot()
            if is_mine := is_due(snapshot):
                Notes(snapshot.tables.connection).save(name, str(store_now(snapshot) + _EVERY))
        return is_mine
    return False


def _prune(location: str, space: str, ages: dict[str, str]) -> dict[str, int]:
    """In the worker."""
    with acting_as(_CALLER, location, space) as lineal:
        return {each.kind: each.removed for each in lineal.prune(**ages).pruned}  # type: ignore[arg-type]
