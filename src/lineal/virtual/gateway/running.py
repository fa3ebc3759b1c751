"""Runs one connection's queries, and records each before its result ends."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass, replace
from typing import NamedTuple

import pyarrow as pa

from lineal.model.errors import LinealError
from lineal.sql.virtual.guard import checked
from lineal.virtual.engine.running import Engine, Session
from lineal.virtual.gateway.columns import column_of, mysql_type
from lineal.virtual.gateway.library import Library, Person, Planned
from lineal.virtual.gateway.rows import MOST_ROWS
from lineal.virtual.gateway.seam import DATABASE, Answer, Column, Query, SqlError
from lineal.virtual.plans import Plan, Relation
from lineal.virtual.recording.query import RecordedQuery
from lineal.virtual.recording.recorder import QueryRecorder

_CHECK_SECONDS = 0.1
_BATCH_BYTES = 2**20
_LARGEST_ANSWER = 64 * 2**20


class Services(NamedTuple):
    library: Library
    engine: Engine
    recorder: QueryRecorder


@dataclass(eq=False, slots=True)
class _Run:
    planned: Planned
    session: Session | None = None
    stopped_by: LinealError | None = None
    checked_at: float = 0
    record: RecordedQuery | None = None

    def stop(self, reason: LinealError) -> None:
        self.stopped_by = self.stopped_by or reason
        if session := self.session:
            session.cancel()

    def sending(self, rows: int) -> None:
        self.go_on()
        if self.record:
            self.record.rows += rows

    def go_on(self) -> None:
        if self.stopped_by:
            raise self.stopped_by


class Result:
    """It reads one batch ahead, so that it knows its end when the last row is taken."""

    def __init__(
        self, columns: list[Column], batches: Iterator[pa.RecordBatch], run: _Run | None = None
    ) -> None:
        self.columns = columns
        self._batches, self._run = filter(len, batches), run
        self._next = next(self._batches, None)

    @property
    def is_over(self) -> bool:
        return self._next is None

    def take(self, most: float = float("inf")) -> Iterator[pa.RecordBatch]:
        while most and (batch := self._next) is not None:
            fitting = max(1, _BATCH_BYTES * len(batch) // (batch.nbytes or 1))
            count = int(min(most, len(batch), fitting, MOST_ROWS))
            if self._run:
                self._run.sending(count)
            yield batch.slice(0, count)
            most -= count
            self._next = batch.slice(count) if count < len(batch) else next(self._batches, None)


def answered(answer: Answer) -> Result:
    return Result(columns_of(answer.rows.schema), iter(answer.rows.to_batches()))


def columns_of(schema: pa.Schema, names: Sequence[str | None] = ()) -> list[Column]:
    return _named([column_of(field) for field in schema], names)


def _named(columns: list[Column], names: Sequence[str | None]) -> list[Column]:
    if len(names) != len(columns):
        return columns
    return [replace(c, name=name or c.name) for c, name in zip(columns, names, strict=True)]


class Runner:
    """`stop` and `check` may come from other threads."""

    def __init__(self, services: Services, person: Person) -> None:
        self._library, self._engine, self._recorder = services
        self.person = person
        self._runs: set[_Run] = set()

    @property
    def is_busy(self) -> bool:
        return bool(self._runs)

    def stop(self, reason: LinealError) -> None:
        for run in [*self._runs]:
            run.stop(reason)

    def check(self, trusted_seconds: float = _CHECK_SECONDS) -> None:
        """Stops each query that the person may no longer run, unless it was just checked."""
        for run in [*self._runs]:
            self._check(run, trusted_seconds)

    def _check(self, run: _Run, trusted_seconds: float = _CHECK_SECONDS) -> None:
        if run.stopped_by or time.monotonic() < run.checked_at + trusted_seconds:
            return
        try:
            self._library.check(self.person, run.planned)
        except LinealError as error:
            run.stop(error)
        run.checked_at = time.monotonic()

    @contextmanager
    def refusing(self, sql: str) -> Iterator[None]:
        try:
            yield
        except LinealError as error:
            if not (isinstance(error, SqlError) and error.chatter):
                name, tool, secret = astuple(self.person)
                self._recorder.refused(sql, name, tool, error, signed_in=bool(secret))
            raise

    @contextmanager
    def result(self, sql: str, query: Query, database: str | None) -> Iterator[Result]:
        """Leaving the block makes the record durable."""
        with self.refusing(sql):
            run = _Run(self._library.planned(self.person, query.sql, database))
        plan, (name, tool, secret) = run.planned.plan, astuple(self.person)
        if not plan.relations:
            # Such as SELECT NOW(), by which a tool tries its connection.
            with self.refusing(sql), self._session(run, {}) as session:
                yield self._streamed(run, session.run(plan.sql), query)
            return
        if run.planned.graph_tables:
            self._recorder.catch_up()
        with (
            self._recorder.query(plan, query.sql, name, tool, signed_in=bool(secret)) as record,
            self._session(run, self._library.graph_rows(run.planned)) as session,
        ):
            run.record = record
            yield self._streamed(run, record.run(session), query)

    def _streamed(self, run: _Run, reader: pa.RecordBatchReader, query: Query) -> Result:
        return Result(columns_of(reader.schema, query.names), self._while_allowed(run, reader), run)

    def _while_allowed(self, run: _Run, reader: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
        for batch in reader:
            self._check(run)
            yield batch
        run.go_on()

    def described(self, query: Query, database: str | None) -> list[Column]:
        planned = self._library.planned(self.person, query.sql, database)
        with self._session(_Run(planned), self._library.graph_rows(planned, is_empty=True)) as s:
            described = s.describe(planned.plan.sql)
        return _named([mysql_type(kind).column(name) for name, kind in described], query.names)

    def evaluate(self, sql: str, tables: Mapping[str, pa.Table]) -> pa.Table:
        """A query of the catalog. It is the client's SQL, and so runs where any other does."""
        query = checked(sql)
        if unknown := [parts for parts in query.tables if parts[-1].lower() not in tables]:
            raise SqlError(f"Table '{'.'.join(unknown[0])}' doesn't exist.", 1146, "42S02")
        renamed = query.renamed({parts: parts[-1].lower() for parts in query.tables})
        relations = [Relation(n, n, DATABASE, n, rows.column_names) for n, rows in tables.items()]
        with self._session(_Run(Planned(Plan(renamed, relations), ())), tables) as session:
            reader, batches, size = session.run(renamed), [], 0
            for batch in reader:
                batches.append(batch)
                if (size := size + batch.nbytes) > _LARGEST_ANSWER:
                    raise SqlError("A catalog query may give at most 64 MB.", 1104, "42000")
            return pa.Table.from_batches(batches, reader.schema)

    @contextmanager
    def _session(self, run: _Run, given: Mapping[str, pa.Table]) -> Iterator[Session]:
        run.checked_at = time.monotonic()
        self._runs.add(run)
        try:
            with self._engine.session(run.planned.plan, given=given) as session:
                run.session = session
                try:
                    run.go_on()
                    yield session
                finally:
                    run.session = None
        except LinealError:
            run.go_on()
            raise
        finally:
            self._runs.discard(run)
