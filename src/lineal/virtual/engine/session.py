"""The relations of one plan in a child's DuckDB, and queries over them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from threading import Thread
from typing import TYPE_CHECKING, Any, TypeVar

import pyarrow as pa

from lineal.model.errors import LinealError
from lineal.model.needs import Need
from lineal.sql.virtual.guard import Checked, checked
from lineal.sql.virtual.needs import needs_in
from lineal.virtual.engine.channel import unpacked
from lineal.virtual.engine.failures import QueryCancelledError, QueryError, TrialError
from lineal.virtual.engine.lease import Lease
from lineal.virtual.engine.relations import Relations, Shared
from lineal.virtual.plans import Plan

if TYPE_CHECKING:
    from lineal.sources.data.arrow import Sent

Parameters = Sequence[Any]
_RESULT = TypeVar("_RESULT")


class Session:
    """One query at a time: the next ends the last one's result. The first opens the sources.

    Only `cancel` may come from another thread meanwhile. It ends the session, as a limit does.
    """

    def __init__(
        self, shared: Shared, plan: Plan, given: Mapping[str, pa.Table], is_stable: bool
    ) -> None:
        self._given, self._is_stable = given, is_stable
        self._relations = Relations(shared, plan, given, is_stable)
        self.lease = Lease(shared.pool, shared.limits, self._relations.feeds.pull, self._let_go)
        self._schemas: dict[str, pa.Schema] | None = None
        self._queries = 0

    @property
    def sent(self) -> "list[Sent]":
        """What was asked of databases."""
        return list(streams.sent) if (streams := self._relations.streams) else []

    def run(self, sql: str, parameters: Parameters = ()) -> pa.RecordBatchReader:
        # DuckDB holds the whole result of a query with parameters.
        if parameters and (filled := checked(sql).filled(parameters)):
            sql, parameters = filled, ()
        query = self._begin(sql)

        def start() -> tuple[pa.Schema, bytes | None, Iterator[bytes]]:
            self._prepare(query, parameters)
            bodies = self.lease.stream(query.sql, parameters)
            return pa.ipc.read_schema(pa.py_buffer(next(bodies))), next(bodies, None), bodies

        schema, first, rest = self._adapting(start)
        return pa.RecordBatchReader.from_batches(schema, self._batches(self._queries, first, rest))

    def attempt(self, sql: str, parameters: Parameters = ()) -> pa.RecordBatchReader | None:
        """None if its first rows take too much time or memory. The session goes on."""
        try:
            with self.lease.trial():
                return self.run(sql, parameters)
        except TrialError:
            self._schemas = None
            return None

    def describe(self, sql: str, parameters: Parameters = ()) -> list[tuple[str, str]]:
        """Parameters that are not given are null."""
        query = self._begin(sql)
        self._adapting(lambda: self._prepare(query, parameters))
        described = self.lease.call("describe", query.sql, parameters or [None] * query.parameters)
        return [(name, kind) for name, kind in described]

    def cancel(self) -> None:
        self.lease.stop(QueryCancelledError())

    def _begin(self, sql: str) -> Checked:
        self._queries += 1
        self.lease.begin()
        return self._relations.checked(sql)

    def _batches(self, query: int, body: bytes | None, rest: Iterator[bytes]) -> Iterator[Any]:
        while body is not None:
            yield unpacked(body)
            if query != self._queries:
                raise LinealError("A later query of the session has ended this result.")
            try:
                body = next(rest, None)
            except QueryError as error:
                if self._adapts_to(error):
                    error.hint = "Run the query again: the file is now read in a slower way."
                raise

    def _adapting(self, work: Callable[[], _RESULT]) -> _RESULT:
        while True:
            try:
                return work()
            except QueryError as error:
                if not self._adapts_to(error):
                    raise

    def _adapts_to(self, error: QueryError) -> bool:
        adapted = [view.adapts_to(error.message) for view in self._relations.files.values()]
        if any(adapted):
            self._schemas = None
        return any(adapted)

    def _prepare(self, query: Checked, parameters: Parameters) -> None:
        feeds, aside = self._relations.feeds, self.lease.aside
        if self._schemas is None:
            self._open()
            # Until a query says which types to measure, virtual datasets may not bind.
            self._define(aside(feeds.schemas, None) if feeds.sources else {}, not feeds.sources)
        if feeds.sources:
            needs = self._needs(query, parameters)
            rough, exact = self._schemas, aside(feeds.schemas, needs)
            self._define(exact, True)
            if exact != rough:
                needs = self._needs(query, parameters)
            aside(feeds.begin, needs)

    def _open(self) -> None:
        self.lease.aside(self._relations.open)
        self.lease.names = self._relations.names()
        views = self._relations.files.values()
        self.lease.allow(sorted({path for view in views for path in view.paths}))
        for view in views:
            view.settle(self.lease.call)

    def _define(self, schemas: dict[str, pa.Schema], is_whole: bool) -> None:
        self._schemas = None
        versions = [view.version for view in self._relations.files.values()]
        every = self._relations.views(schemas)
        views = {id: sql for id, sql in every.items() if is_whole or id in self._relations.files}
        self.lease.call("define", {**self._given, **schemas}, views, versions)
        self._schemas = schemas

    def _needs(self, query: Checked, parameters: Parameters) -> dict[str, Need]:
        schemas, relations = self._schemas or {}, self._relations
        if self._is_stable:
            return {name: Need(tuple(schema.names)) for name, schema in schemas.items()}
        views = {
            id: sql for id, sql in relations.views(schemas).items() if id not in relations.files
        }
        return needs_in(self.lease.call("optimized", query.sql, views, parameters), schemas)

    def _let_go(self) -> None:
        if streams := self._relations.streams:
            # Cancelling can wait for a server, and the caller may be what watches the limits.
            Thread(target=streams.cancel, daemon=True).start()
        self.lease.helper.submit(self._relations.close)
