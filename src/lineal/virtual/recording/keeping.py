"""The store's side of recording: the terms that a query runs on, and the reports on it."""

from dataclasses import dataclass
from typing import Any, Protocol

import msgspec

from lineal.access.books import Books
from lineal.access.deeds import safe_text
from lineal.access.exports import Noted
from lineal.model.errors import LinealError
from lineal.model.names import DatasetKey
from lineal.model.queries import Caller
from lineal.model.served import CLAIMED, SIGNED_IN, Rule, RuleKind, ServedQuery
from lineal.store.ledger import Ledger
from lineal.store.rules import rules

_LONGEST_NAME = 200
# The suspensions and trackings.
Terms = list[tuple[DatasetKey, Rule]]


class Keeper(Protocol):
    def terms(self) -> Terms: ...
    def keep(self, report: ServedQuery) -> None: ...


class StoreKeeper(Ledger):
    def terms(self) -> Terms:
        with self._store.read() as snapshot:
            every = rules(snapshot).items()
            return [(key, rule) for key, own in every for rule in own if not rule.is_share]


class ClientKeeper:
    """For a task, whose store may be a server."""

    def __init__(self, lineal: Any) -> None:
        self._lineal = lineal

    def terms(self) -> Terms:
        return [
            (DatasetKey(each.namespace, each.name), Rule(each.kind, each.text, (*each.columns,)))
            for each in self._lineal._query_terms().terms
        ]

    def keep(self, report: ServedQuery) -> None:
        self._lineal._record_query(msgspec.json.encode(report).decode())


@dataclass(slots=True)
class QueryTerm:
    namespace: str
    name: str
    kind: RuleKind
    text: str
    columns: list[str]


@dataclass(slots=True)
class QueryTerms:
    terms: list[QueryTerm]


def caller_of(user: str, application: str, signed_in: bool) -> Caller:
    user, application = (safe_text(each, _LONGEST_NAME) for each in (user, application))
    return Caller(SIGNED_IN if signed_in else CLAIMED, user, application)


def query_terms(books: Books) -> QueryTerms:
    """The datasets that are suspended or tracked."""
    terms = StoreKeeper(books.store).terms()
    return QueryTerms([QueryTerm(*key, r.kind, r.name, [*r.columns]) for key, r in terms])


def record_query(books: Books, report: str) -> Noted:
    """Records the start or end of a query that a task runs, as the caller's own."""
    try:
        told = msgspec.json.decode(report, type=ServedQuery)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise LinealError(f"That is no report on a query: {error}.", "Use `preview`.") from None
    signed_in = books.actor.standing == "authenticated"
    caller = caller_of(books.actor.name, told.caller.application, signed_in)
    StoreKeeper(books.store).keep(told.told_by(caller))
    return Noted()
