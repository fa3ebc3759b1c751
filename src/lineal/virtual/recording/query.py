"""One query while it runs."""

from __future__ import annotations

import secrets
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Self

import pyarrow as pa
from msgspec import structs

from lineal.access.deeds import safe_text
from lineal.model.queries import Caller, Outcome
from lineal.model.served import CLAIMED, SIGNED_IN, RuleKind, ServedQuery, Terms
from lineal.store.ledger import Ledger
from lineal.virtual.engine.failures import QueryError
from lineal.virtual.engine.running import Session
from lineal.virtual.plans import Plan
from lineal.virtual.recording.keys import KeyTaker
from lineal.virtual.recording.shapes import touches_of
from lineal.virtual.sharing.rights import suspension

_SECONDS_BETWEEN_CHECKS = 0.5
_BEFORE_READING = ("Parser", "Binder", "Catalog")
_QUOTING = "It failed with an error that may have quoted a value."


def begun(user: str, application: str, signed_in: bool, text: str) -> ServedQuery:
    caller = Caller(SIGNED_IN if signed_in else CLAIMED, safe_text(user), safe_text(application))
    return ServedQuery(secrets.randbits(62) << 1, time.time_ns() // 1_000, caller, text)


def _may_quote_a_value(failure: BaseException | None) -> bool:
    return isinstance(failure, QueryError) and failure.kind not in _BEFORE_READING


class RecordedQuery:
    """Add to `rows` before sending them. Leaving the block makes the record durable, or raises."""

    def __init__(self, ledger: Ledger, plan: Plan, start: ServedQuery) -> None:
        self._ledger, self._plan, self._start = ledger, plan, start
        self._began = self._checked = time.monotonic()
        self.rows = 0

    def __enter__(self) -> Self:
        """Its shape is resolved, and its start is noted, while the engine works."""
        terms = self._ledger.terms()
        self._keys = KeyTaker(self._plan, terms)
        aside = ThreadPoolExecutor(1, "recording")
        self._noted = aside.submit(self._note_start)
        aside.shutdown(wait=False)
        try:
            self._check(terms)
        except Exception as error:
            self.__exit__(type(error), error)
            raise
        return self

    def __exit__(self, _: object, failure: BaseException | None, *__: object) -> None:
        duration = int((time.monotonic() - self._began) * 1_000_000)
        failed = Outcome.INTERRUPTED if self.rows else Outcome.FAILED
        outcome = failed if failure else Outcome.SUCCEEDED
        doubt = _QUOTING if _may_quote_a_value(failure) else ""
        has_shown = doubt or outcome is not Outcome.FAILED
        drawings = self._keys.drawings(self.rows, doubt) if has_shown else ()
        ending = {"outcome": outcome, "duration": duration, "rows": self.rows, "drawings": drawings}
        self._ledger.keep(structs.replace(self._noted.result(), **ending))

    def run(self, session: Session, parameters: Sequence[object] = ()) -> pa.RecordBatchReader:
        """The plan's result. It fails midway if one of its datasets is suspended meanwhile."""
        schema, batches = self._keys.run(session, parameters, lambda: self.rows)
        return pa.RecordBatchReader.from_batches(schema, self._watched(batches))

    def _watched(self, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            self._noted.result()
            if time.monotonic() - self._checked > _SECONDS_BETWEEN_CHECKS:
                self._check(self._ledger.terms())
            yield batch

    def _note_start(self) -> ServedQuery:
        start = structs.replace(self._start, touches=touches_of(self._plan))
        self._ledger.keep(start)
        return start

    def _check(self, terms: Terms) -> None:
        self._checked = time.monotonic()
        for key, rule in terms:
            if rule.kind is RuleKind.SUSPENDED and any(r.key == key for r in self._plan.relations):
                raise suspension(key, key, rule)
