"""When jobs and datasets came and changed, and which run wrote what another read. All in bulk."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from lineal.model.names import DatasetKey
from lineal.model.runs import RUN_ID_LENGTH, Role, Run, RunKind, RunState, microseconds
from lineal.store import schema
from lineal.store.schema import events, reported_datasets, reported_jobs, runs, transfers
from lineal.store.tables import Tables, chunks

# Where an event's id has the digit for its type, counted from 1.
_TYPE_DIGIT = RUN_ID_LENGTH + 22
HAPPENING = (str(RunKind.REPORTED), str(RunKind.SAVED))


class JobTimes(NamedTuple):
    """`state` is that of its newest run."""

    id: int
    namespace: str
    name: str
    created: int
    updated: int
    state: str | None


class JobState(NamedTuple):
    registers: str
    created: int
    updated: int
    last_run: Run | None


class DatasetState(NamedTuple):
    """`writer` is the newest completed run that wrote it, and `written` that run's end."""

    id: int
    registers: str
    created: int | None
    writer: str | None
    written: int | None


class Read(NamedTuple):
    """`writer` was the last to write `written_id` before the run began, and began itself `at`."""

    run_id: str
    dataset_id: int
    written_id: int
    writer: str
    at: int


class EventCount(NamedTuple):
    """`sample` is the id of one of these events, which are all of one type."""

    since: int
    sample: str
    events: int


def happened(run: sa.FromClause) -> sa.ColumnElement[bool]:
    """What a tool left behind is not listed where the same invocation also sent events."""
    other = runs.alias()
    sent = other.c.invocation == run.c.invocation, other.c.kind == str(RunKind.REPORTED)
    # For an EXISTS, PostgreSQL may read all runs into a hash table.
    echo = sa.select(other.c.id).where(*sent).correlate_except(other).limit(1).scalar_subquery()
    is_saved_alone = (run.c.kind == str(RunKind.SAVED)) & echo.is_(None)
    return (run.c.kind == str(RunKind.REPORTED)) | is_saved_alone


def is_top_level() -> sa.ColumnElement[bool]:
    """A run's parent counts if it has happened, or has a parent itself."""
    other = runs.alias()
    is_listed = other.c.kind.in_(HAPPENING) | other.c.parent_id.is_not(None)
    parent = sa.select(other.c.id).where(other.c.id == runs.c.parent_id, is_listed)
    return runs.c.parent_id.is_(None) | parent.correlate_except(other).scalar_subquery().is_(None)


def _last_writer(dataset_id: sa.ColumnElement[Any], reader: sa.FromClause | None = None) -> Any:
    write, run = transfers.alias(), runs.alias()
    query = (
        sa.select(write.c.run_id)
        .join(run, run.c.id == write.c.run_id)
        .where(write.c.dataset_id == dataset_id, write.c.role == str(Role.OUTPUT))
        .where(run.c.state == str(RunState.COMPLETE), happened(run))
    )
    if reader is not None:
        began = reader.c.at
        query = query.where(write.c.at <= began, run.c.ended <= began, run.c.id != reader.c.run_id)
    newest = query.order_by(write.c.at.desc(), write.c.run_id.desc()).limit(1)
    return newest.correlate_except(write, run).scalar_subquery()


def _listed_jobs(*fields: sa.ColumnElement[Any]) -> sa.Select[*tuple[Any, ...]]:
    """Each one's id, the times of its first and newest runs, and these of it or its last run."""
    own = runs.alias()
    real = own.c.job_id == reported_jobs.c.id, own.c.kind != str(RunKind.STUB)
    times = sa.select(own.c.at).where(*real).limit(1)
    first, newest = (times.order_by(by).scalar_subquery() for by in (own.c.at, own.c.at.desc()))
    return (
        sa.select(reported_jobs.c.id, first, newest, *fields)
        .outerjoin_from(reported_jobs, runs, runs.c.id == reported_jobs.c.last_run_id)
        .where(reported_jobs.c.listed)
    )


def _dataset_states() -> sa.Select[*tuple[Any, ...]]:
    number = reported_datasets.c.id
    # The index gives the first of one role at once; the first of any takes a pass over them all.
    first = sa.select(sa.func.min(transfers.c.at)).where(transfers.c.dataset_id == number)
    firsts = (first.where(transfers.c.role == str(role)).scalar_subquery() for role in Role)
    return sa.select(
        number, reported_datasets.c.registers, runs.c.id, runs.c.ended, *firsts
    ).outerjoin_from(reported_datasets, runs, runs.c.id == _last_writer(number))


def _reads(twins: sa.FromClause | None = None) -> sa.Select[*tuple[Any, ...]]:
    written = transfers.c.dataset_id if twins is None else twins.c.written_id
    query = sa.select(*transfers.c["run_id", "dataset_id"], written, runs.c.id, runs.c.at)
    if twins is not None:
        query = query.join_from(transfers, twins, twins.c.read_id == transfers.c.dataset_id)
    query = query.join_from(transfers, runs, runs.c.id == _last_writer(written, transfers))
    return query.where(transfers.c.role == str(Role.INPUT))


_JOB_TIMES = _listed_jobs(*reported_jobs.c["namespace", "name"], *runs.c["ended", "state"])
_JOB_STATES = _listed_jobs(reported_jobs.c.registers, *runs.c)
_DATASET_STATES, _READS = _dataset_states(), _reads()


class RunHistory:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._execute = tables.connection.execute

    def job_times(self, ids: Collection[int] | None = None) -> dict[int, JobTimes]:
        """Of those that are listed."""
        rows = self._tables.select_in(_JOB_TIMES, reported_jobs.c.id, ids)
        return {
            number: JobTimes(number, namespace, name, first, max(newest, ended or newest), state)
            for number, first, newest, namespace, name, ended, state in rows
            if first is not None
        }

    def job_states(self, ids: Collection[int]) -> dict[int, JobState]:
        """Of those that are listed."""
        found = {}
        for row in self._tables.select_in(_JOB_STATES, reported_jobs.c.id, ids):
            number, first, newest, registers = row[:4]
            run = Run._make(row[4:]) if row[4] else None
            if first is not None:
                updated = max(newest, (run and run.ended) or newest)
                found[number] = JobState(registers, first, updated, run)
        return found

    def newest_runs(self, job_ids: Collection[int], most: int) -> dict[int, list[Run]]:
        """Of each job, newest first."""
        own, number = runs.alias(), reported_jobs.c.id
        times = sa.select(own.c.at).where(own.c.job_id == number, happened(own))
        cut = times.order_by(own.c.at.desc()).offset(most - 1).limit(1).scalar_subquery()
        since = sa.func.coalesce(cut, sa.literal(-(2**62), sa.BigInteger))
        recent = (runs.c.job_id == number) & (runs.c.at >= since)
        query = sa.select(runs).join_from(reported_jobs, runs, recent).where(happened(runs))
        listed = [Run(*row) for row in self._tables.select_in(query, number, job_ids)]
        found: dict[int, list[Run]] = {}
        for run in sorted(listed, key=lambda run: (run.at, run.id), reverse=True):
            found.setdefault(run.job_id, []).append(run)
        return {job_id: own_runs[:most] for job_id, own_runs in found.items()}

    def dataset_count(self) -> int:
        """It never falls, so it tells whether runs have named a new one."""
        return self._execute(sa.select(sa.func.count()).select_from(reported_datasets)).scalar_one()

    def dataset_names(self) -> dict[int, DatasetKey]:
        rows = self._execute(sa.select(*reported_datasets.c["id", "namespace", "name"])).all()
        return {number: DatasetKey(namespace, name) for number, namespace, name in rows}

    def dataset_states(self, ids: Collection[int]) -> dict[int, DatasetState]:
        rows = self._tables.select_in(_DATASET_STATES, reported_datasets.c.id, ids)
        found = {}
        for number, registers, writer, written, *firsts in rows:
            created = min((at for at in firsts if at is not None), default=None)
            found[number] = DatasetState(number, registers, created, writer, written)
        return found

    def reads(self, run_ids: Collection[str], twins: Collection[tuple[int, int]]) -> list[Read]:
        """In each of `twins`, a write of the second dataset is also one of the first."""
        queries = [_READS]
        for chunk in chunks(twins):
            fields = (sa.column(name, sa.BigInteger) for name in ("read_id", "written_id"))
            queries.append(_reads(sa.values(*fields).data(chunk).cte("twins")))
        return [
            Read._make(row)
            for query in queries
            for row in self._tables.select_in(query, transfers.c.run_id, run_ids)
        ]

    def graph_times(self) -> dict[DatasetKey, tuple[int, int]]:
        """When the graph first had each of its datasets, and when that last changed."""
        live, past, names = schema.datasets.live, schema.datasets.history, schema.names
        earliest = sa.select(sa.func.min(past.c.since)).where(past.c.name_id == live.c.name_id)
        first, last = schema.revisions.alias(), schema.revisions.alias()
        query = (
            sa.select(names.c.namespace, names.c.name, first.c.learnt_at, last.c.learnt_at)
            .join_from(live, names, names.c.id == live.c.name_id)
            .join(first, first.c.id == sa.func.coalesce(earliest.scalar_subquery(), live.c.since))
            .join(last, last.c.id == live.c.since)
        )
        rows: Sequence[tuple[str, str, datetime, datetime]] = self._execute(query).all()
        return {DatasetKey(*row[:2]): (microseconds(row[2]), microseconds(row[3])) for row in rows}

    def event_counts(self, since: int, until: int, step: int) -> list[EventCount]:
        """By type, and by each `step` of time from `since`."""
        slot = ((events.c.at - since) // sa.literal(step, sa.BigInteger)).label("slot")
        kind = sa.func.substr(events.c.id, _TYPE_DIGIT, 1).label("kind")
        within = events.c.at >= since, events.c.at < until
        rows = sa.select(slot, kind, events.c.id).where(*within).subquery()
        query = sa.select(rows.c.slot, sa.func.min(rows.c.id), sa.func.count())
        counted = self._execute(query.group_by(rows.c.slot, rows.c.kind))
        return [EventCount(since + int(n) * step, sample, count) for n, sample, count in counted]
