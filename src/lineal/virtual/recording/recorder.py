"""Records each query: its start before the first row, and its end before the result's."""

from __future__ import annotations

from typing import Any, Self

from msgspec import structs

from lineal.access.masking import without_literals
from lineal.model.names import DEFAULT_SPACE
from lineal.model.queries import Outcome, TouchRole
from lineal.model.served import ServedTouch
from lineal.store.ledger import Ledger
from lineal.store.store import Store
from lineal.virtual.plans import Plan
from lineal.virtual.recording.query import RecordedQuery, begun
from lineal.virtual.recording.shapes import LONGEST_TEXT, text_of
from lineal.virtual.sharing.rights import WithheldError


class QueryRecorder:
    """It may be used from several threads."""

    def __init__(self, location: str, space: str = DEFAULT_SPACE) -> None:
        self._store = Store(location, space)
        self._ledger = Ledger(self._store)
        self._ledger.catch_up()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._ledger.catch_up()
        self._store.close()

    def catch_up(self) -> None:
        """Moves the waiting records into the space, unless a scan holds it."""
        self._ledger.catch_up()

    def query(
        self,
        plan: Plan,
        sql: str,
        user: str,
        application: str,
        *,
        signed_in: bool = False,
        dialect: str = "duckdb",
    ) -> RecordedQuery:
        """`sql` is what the history shows, less its values. Its `dialect` says which those are."""
        start = begun(user, application, signed_in, text_of(sql, dialect))
        return RecordedQuery(self._ledger, plan, start)

    def refused(
        self,
        sql: str,
        user: str,
        application: str,
        error: BaseException,
        *,
        signed_in: bool = False,
    ) -> None:
        """It may be no SQL at all, so anything in quotes is taken for a value."""
        text = text_of(without_literals(sql[: 2 * LONGEST_TEXT]))
        keys = [error.key] if isinstance(error, WithheldError) else []
        touches = tuple(ServedTouch(key, "", TouchRole.READ) for key in keys)
        start = begun(user, application, signed_in, text)
        self._ledger.keep(structs.replace(start, touches=touches, outcome=Outcome.FAILED, rows=0))


def recorded(lineal: Any, plan: Plan, sql: str, application: str) -> RecordedQuery:
    """For a task that runs where the store is."""
    store, _, caller = lineal._door.standing
    user, signed_in = (caller.name, bool(caller.token)) if caller else (lineal._door._actor, False)
    return RecordedQuery(Ledger(store), plan, begun(user, application, signed_in, text_of(sql)))
