"""Previews and exports rows. Each such query is recorded, as the gateway's are."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from lineal.model.errors import ForbiddenError, LinealError, missing_extra
from lineal.model.names import DatasetKey
from lineal.sources.databases.shared.quoting import quoted
from lineal.store.snapshot import Snapshot
from lineal.virtual.engine.running import Session
from lineal.virtual.plans import Plan
from lineal.virtual.recording.query import RecordedQuery
from lineal.virtual.recording.recorder import recorded
from lineal.virtual.sharing.rights import may_query
from lineal.virtual.views.desk import Desk, engine_for
from lineal.virtual.views.naming import table_meant, table_named
from lineal.virtual.views.planning import plan_query
from lineal.virtual.views.records import Preview, SourceRequest, ViewColumn
from lineal.virtual.views.stored import find_view, view_named

try:
    import pyarrow as pa

    from lineal.virtual.views.cells import cells_of
except ModuleNotFoundError:
    raise missing_extra("Querying virtual datasets", "virtual") from None

MOST_ROWS = 100_000
MOST_BYTES = 64 * 2**20
_SQL = re.compile(
    r"[\s\ufeff]*(\(|--|/\*|(select|from|with|values|table|pivot|unpivot)(?![\w./-]))",
    re.IGNORECASE,
)


def row_limit(limit: int) -> int:
    if limit < 0:
        raise LinealError("A limit cannot be negative.", f"0 gives up to {MOST_ROWS:,} rows.")
    return min(limit or MOST_ROWS, MOST_ROWS)


def preview(lineal: Any, sql_or_name: str, *, limit: int = 100) -> Preview:
    """The first rows of a virtual dataset, a scanned table or a query in DuckDB's SQL.

    At most 100,000 rows, which a `limit` of 0 asks for, and 64 MB. On a server, a viewer reads
    only the virtual datasets that are shared with them.
    """
    most, desk = row_limit(limit), Desk.of(lineal)
    with desk.store.read() as snapshot:
        sql = _query_for(snapshot, sql_or_name)
        plan = _plan(desk, snapshot, sql)
    with _running(lineal, plan, sql, "lineal preview") as (query, session):
        found = Preview([ViewColumn(*each) for each in session.describe(plan.sql)], [], False)
        room = MOST_BYTES
        for batch in query.run(session):
            taken = _first(batch, most - query.rows, room)
            query.rows, room = query.rows + len(taken), room - taken.nbytes
            found.rows += cells_of(taken)
            if len(taken) < len(batch):
                found.truncated = True
                break
        found.sent = [SourceRequest(each.name, each.request) for each in session.sent]
    return found


def write_view(
    lineal: Any, name: str, write: Callable[[pa.Schema, Iterator[pa.RecordBatch]], None]
) -> tuple[str, int]:
    """Its name as it was saved, and the number of rows."""
    desk = Desk.of(lineal)
    with desk.store.read() as snapshot:
        name = find_view(snapshot, name).name
        plan = _plan(desk, snapshot, sql := f"SELECT * FROM {quoted(name)}")
    with _running(lineal, plan, sql, "lineal export") as (query, session):
        result = query.run(session)
        write(result.schema, _counted(result, query))
    return name, query.rows


@contextmanager
def _running(
    lineal: Any, plan: Plan, sql: str, application: str
) -> Iterator[tuple[RecordedQuery, Session]]:
    with (
        engine_for(lineal) as engine,
        recorded(lineal, plan, sql, application) as query,
        engine.session(plan) as session,
    ):
        yield query, session


def _query_for(snapshot: Snapshot, text: str) -> str:
    """Several words that name nothing are taken for SQL, so that its error is the one shown."""
    if view := view_named(snapshot, text):
        return f"SELECT * FROM {quoted(view.name)}"
    name = text.strip().replace('"', "").strip("'")
    if _SQL.match(text) or (len(name.split()) != 1 and not table_meant(snapshot, name)):
        return text
    return f"SELECT * FROM {quoted(name)}"


def _plan(desk: Desk, snapshot: Snapshot, sql: str) -> Plan:
    def shared(parts: tuple[str, ...]) -> DatasetKey:
        if view := view_named(snapshot, ".".join(parts)):
            may_query(snapshot, desk.caller, view.key)
            return view.key
        table_named(snapshot, parts)
        message = f"Reading the scanned table {'.'.join(parts)} needs the role editor."
        raise ForbiddenError(message, "Read a virtual dataset that is shared with you.")

    return plan_query(snapshot, sql, None if desk.is_editor else shared)


def _first(batch: pa.RecordBatch, rows: int, room: int) -> pa.RecordBatch:
    taken = batch.slice(0, rows)
    while len(taken) and taken.nbytes > room:
        taken = taken.slice(0, len(taken) // 2)
    return taken


def _counted(batches: pa.RecordBatchReader, query: RecordedQuery) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        query.rows += len(batch)
        yield batch
