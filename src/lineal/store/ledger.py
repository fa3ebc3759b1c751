"""Keeps reports on the queries that Lineal runs, without ever waiting for a scan."""

from contextlib import suppress

from lineal.model.errors import StoreUnavailableError
from lineal.model.served import ServedQuery, Terms
from lineal.store.journal import AT_ONCE
from lineal.store.rules import rules
from lineal.store.served_writer import add_served
from lineal.store.store import Store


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
        """It is durable once this returns, and whoever asks next applies it."""
        self._journal.put(report)

    def catch_up(self) -> None:
        """Applies what waits, unless the space is being written or is read-only."""
        with suppress(StoreUnavailableError, _BusyError):
            is_behind = self._journal.has_any()
            while is_behind:
                with self._journal.turn():
                    is_behind = self._apply_oldest() == AT_ONCE

    def _apply_oldest(self) -> int:
        if waiting := self._journal.oldest():
            with self._store.write(_give_up) as writer:
                add_served(writer, waiting.values())
            self._journal.remove(waiting)
        return len(waiting)
