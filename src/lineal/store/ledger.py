"""Keeps reports on the queries that Lineal runs, without ever waiting for a scan."""

import time
from collections.abc import Iterable
from contextlib import suppress

from lineal.model.errors import StoreUnavailableError
from lineal.model.queries import Outcome
from lineal.model.served import ServedQuery, Terms
from lineal.store.journal import AT_ONCE
from lineal.store.rules import rules
from lineal.store.served_writer import add_served
from lineal.store.store import Store

# Long enough for another report's write, and no burden while a scan runs.
_PATIENCE = 0.25
_POLL = 0.005


class _BusyError(Exception):
    pass


def _give_up() -> None:
    raise _BusyError


class Ledger:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._journal = store.journal

    def terms(self) -> Terms:
        with self._store.read() as snapshot:
            every = rules(snapshot).items()
            return [(key, rule) for key, own in every for rule in own if not rule.is_share]

    def keep(self, report: ServedQuery) -> None:
        """It is durable once this returns. A start is left for its end to apply."""
        if report.outcome is Outcome.OPEN or not self._applied([report], self._journal.oldest()):
            self._journal.put(report)

    def catch_up(self) -> None:
        """Applies what waits, unless the space is being written or is read-only."""
        deadline = time.monotonic() + _PATIENCE
        with suppress(StoreUnavailableError):
            waiting = self._journal.oldest()
            while waiting:
                if not self._applied([], waiting):
                    if time.monotonic() > deadline:
                        return
                    time.sleep(_POLL)
                seen, waiting = waiting, self._journal.oldest()
                if len(seen) < AT_ONCE and seen.keys().isdisjoint(waiting):
                    return

    def _applied(self, reports: Iterable[ServedQuery], waiting: dict[int, ServedQuery]) -> bool:
        try:
            with self._store.write(_give_up) as writer:
                add_served(writer, [*waiting.values(), *reports])
        except _BusyError:
            return False
        self._journal.remove(waiting)
        return True
