"""The relations of one plan in a child's DuckDB, and queries over them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import pyarrow as pa

from lineal.model.errors import LinealError
from lineal.model.needs import Need
from lineal.sources.config import Project
from lineal.sources.data.access import DataAccess
from lineal.sources.databases.shared.quoting import quoted, string
from lineal.sources.virtual.settings import Limits
from lineal.sql.virtual.guard import Checked, checked
from lineal.virtual.engine.channel import unpacked
from lineal.virtual.engine.failures import QueryCancelledError, QueryError
from lineal.virtual.engine.file_views import FileViews, LaidOut
from lineal.virtual.engine.lease import Lease
from lineal.virtual.engine.workers import Pool
from lineal.virtual.plans import Plan, Relation

if TYPE_CHECKING:
    from lineal.virtual.engine.feeds import Feeds

Parameters = Sequence[Any] | Mapping[str, Any]
_RESULT = TypeVar("_RESULT")


class Shared(NamedTuple):
    """What the sessions of an engine have in common."""

    project: Project
    only_listed: bool
    limits: Limits
    scratch: Path
    pool: Pool
    file_views: FileViews


class Session:
    """One query at a time: the next ends the last one's result. The first opens the sources.

    Only `cancel` may come from another thread meanwhile. It ends the session, as a limit does.
    """

    def __init__(
        self, shared: Shared, plan: Plan, given: Mapping[str, pa.Table], is_stable: bool
    ) -> None:
        self._shared, self._plan, self._given, self._is_stable = shared, plan, given, is_stable
        self.lease = Lease(shared.pool, shared.limits, self._pull, self._let_go)
        self._files: dict[str, LaidOut] | None = None
        self._schemas: dict[str, pa.Schema] | None = None
        self._feeds = self._new_feeds()
        self._queries = 0

    @property
    def sent(self) -> list[Any]:
        """What was asked of databases."""
        return list(self._feeds.streams.sent) if self._feeds else []

    def run(self, sql: str, parameters: Parameters = ()) -> pa.RecordBatchReader:
        query = self._begin(sql)

        def start() -> tuple[pa.Schema, bytes | None, Iterator[bytes]]:
            self._prepare(query)
            bodies = self.lease.stream(query.sql, parameters)
            return pa.ipc.read_schema(pa.py_buffer(next(bodies))), next(bodies, None), bodies

        schema, first, rest = self._adapting(start)
        return pa.RecordBatchReader.from_batches(schema, self._batches(self._queries, first, rest))

    def describe(self, sql: str, parameters: Parameters = ()) -> list[tuple[str, str]]:
        """Parameters that are not given are null."""
        query = self._begin(sql)
        values = parameters or [None] * query.parameters
        self._adapting(lambda: self._prepare(query))
        return [(name, kind) for name, kind in self.lease.call("describe", query.sql, values)]

    def cancel(self) -> None:
        self.lease.stop(QueryCancelledError())

    def _begin(self, sql: str) -> Checked:
        self._queries += 1
        self.lease.begin()
        return _over(sql, self._plan.relations, self._given)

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
        adapted = [view.adapts_to(error.message) for view in (self._files or {}).values()]
        if any(adapted):
            self._files = self._schemas = None
        return any(adapted)

    def _prepare(self, query: Checked) -> None:
        if self._schemas is None:
            self._open_files()
            self._define(self.lease.aside(self._feeds.schemas, None) if self._feeds else {})
        if self._feeds:
            needs = self._needs(query)
            if not self._is_stable and (
                (exact := self.lease.aside(self._feeds.schemas, needs)) != self._schemas
            ):
                self._define(exact)
                needs = self._needs(query)
            self.lease.aside(self._feeds.begin, needs)

    def _open_files(self) -> None:
        stored = [r for r in self._plan.relations if r.place and not r.place.dialect]
        self._files = files = self.lease.aside(self._laid_out, stored) if stored else {}
        names = {each: r.name for r in self._plan.relations for each in (r.id, _rows_of(r))}
        self.lease.names = names | {path: r.name for r in stored for path in files[r.id].paths}
        self.lease.allow(sorted({path for view in files.values() for path in view.paths}))
        for view in files.values():
            view.settle(self.lease.call)

    def _laid_out(self, relations: Sequence[Relation]) -> dict[str, LaidOut]:
        shared = self._shared
        with DataAccess(shared.project, only_listed=shared.only_listed) as access:
            places = {r.id: r.place for r in relations if r.place}
            return {id: shared.file_views.of(p, access.files(p)) for id, p in places.items()}

    def _define(self, schemas: dict[str, pa.Schema]) -> None:
        files = self._files or {}
        versions = [view.version for view in files.values()]
        self.lease.call("define", {**self._given, **schemas}, self._views(schemas), versions)
        self._schemas = schemas

    def _views(self, schemas: Mapping[str, pa.Schema]) -> dict[str, str]:
        views, relations = {}, self._plan.relations
        for at, relation in enumerate(relations):
            if view := (self._files or {}).get(relation.id):
                views[relation.id] = _as_scanned(relation, view.columns, f"({view.sql})")
            elif relation.place:
                rows = _rows_of(relation)
                views[relation.id] = _as_scanned(relation, schemas[rows].names, rows)
            elif relation.sql:
                views[relation.id] = _over(relation.sql, relations[:at], self._given).sql
        return views

    def _needs(self, query: Checked) -> dict[str, Need]:
        from lineal.sql.virtual.needs import needs_in

        schemas = self._schemas or {}
        if self._is_stable:
            return {name: Need(tuple(schema.names), ()) for name, schema in schemas.items()}
        views = {id: s for id, s in self._views(schemas).items() if id not in (self._files or ())}
        return needs_in(self.lease.call("optimized", query.sql, views), schemas)

    def _new_feeds(self) -> "Feeds | None":
        shared, relations = self._shared, self._plan.relations
        if not (places := {_rows_of(r): r.place for r in relations if r.place and r.place.dialect}):
            return None
        from lineal.sources.data.arrow import Streams
        from lineal.virtual.engine.feeds import Feeds

        streams = Streams(shared.project, shared.only_listed, shared.limits.timeout)
        return Feeds(streams, places, shared.scratch, shared.limits, self._is_stable)

    def _pull(self, number: int, name: str) -> Any:
        return self._feeds.pull(number, name) if self._feeds else b""

    def _let_go(self) -> None:
        if feeds := self._feeds:
            # Cancelling can wait for a server, and the caller may be what watches the limits.
            Thread(target=feeds.streams.cancel, daemon=True).start()
            self.lease.helper.submit(feeds.close)


def _over(sql: str, relations: Sequence[Relation], given: Mapping[str, Any]) -> Checked:
    """The last check, of the very text that DuckDB gets."""
    query, known = checked(sql), {(id,) for id in (*given, *(r.id for r in relations))}
    if unknown := [parts for parts in query.tables if parts not in known]:
        hint = "A query reads only scanned and virtual datasets, by their names."
        raise LinealError(f"No dataset is called {'.'.join(unknown[0])}.", hint)
    return query


def _rows_of(relation: Relation) -> str:
    return f"{relation.id}_rows"


def _as_scanned(relation: Relation, present: Sequence[str], source: str) -> str:
    """With the graph's columns. One that has gone fails only the queries that use it."""
    known = {name.casefold(): name for name in present} | {name: name for name in present}
    listed = []
    for name in relation.columns or present:
        found = known.get(name) or known.get(name.casefold())
        gone = string(f"{relation.name} no longer has the column {name}. Scan it again")
        listed.append(f"{quoted(found) if found else f'error({gone})'} AS {quoted(name)}")
    return f"SELECT {', '.join(listed)} FROM {source}"
