"""Writes the events of a space, and the runs that are made from them."""

from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from lineal.model.runs import (
    Event,
    ReportedDataset,
    ReportedJob,
    Run,
    RunKind,
    SetAside,
    Transfer,
    microseconds,
)
from lineal.store import schema
from lineal.store.run_counts import following
from lineal.store.run_history import HAPPENING
from lineal.store.run_log import RunLog
from lineal.store.schema import events, reported_datasets, reported_jobs, runs, transfers
from lineal.store.tables import Tables, chunks


class JobRuns(NamedTuple):
    """A job's newest run, the one that gives its lineage, and whether it has sent any event."""

    last: str | None
    lineage: str | None
    has_reported: bool


def _standing(run: Run | None) -> tuple[bool, str | None]:
    """What other runs' counts depend on: whether it hides its children, and what it echoes."""
    if run is None:
        return False, None
    is_sent = run.kind == RunKind.REPORTED
    return run.kind in HAPPENING or run.parent_id is not None, run.invocation if is_sent else None


def _newest(order: sa.ColumnElement[Any], condition: sa.ColumnElement[bool]) -> Any:
    query = sa.select(runs.c.id).where(runs.c.job_id == reported_jobs.c.id, condition)
    return query.order_by(order.desc(), runs.c.id.desc()).limit(1).scalar_subquery()


class RunLogWriter(RunLog):
    @property
    def tables(self) -> Tables:
        return self._tables

    def add_events(self, new: Collection[Event], source: str) -> None:
        now = microseconds(datetime.now(UTC))
        self._tables.insert(events, [(each.id, each.at, source, each.body, now) for each in new])

    def add_set_aside(self, messages: Collection[SetAside]) -> None:
        rows = {message.id: message for message in messages}
        self._replace(schema.set_aside, "id", rows, list(rows.values()))

    def save_runs(self, saved: list[Run], old: Mapping[str, Run], moved: list[Transfer]) -> None:
        """An `old` run that is not saved again is deleted."""
        new = {run.id: run for run in saved}
        others = self._counted_with(old, new)
        with following(self._tables.connection, others | old.keys(), others | new.keys()):
            self._replace(runs, "id", old, saved)
            self._replace(transfers, "run_id", old, moved)

    def delete_runs(self, ids: Collection[str]) -> None:
        """With their transfers, but not their events."""
        self.save_runs([], self.runs(ids), [])

    def _counted_with(self, old: Mapping[str, Run], new: Mapping[str, Run]) -> set[str]:
        """The runs that this change may list or hide, or bring to the top level."""
        parents: list[str] = []
        invocations: set[str | None] = set()
        for run_id in old.keys() | new.keys():
            before, after = _standing(old.get(run_id)), _standing(new.get(run_id))
            parents += [run_id] if before[0] != after[0] else []
            invocations |= {before[1], after[1]} if before[1] != after[1] else set()
        ids, select_in = sa.select(runs.c.id), self._tables.select_in
        saved = ids.where(runs.c.kind == str(RunKind.SAVED))
        echoes = select_in(saved, runs.c.invocation, invocations - {None})
        return {row[0] for row in (*select_in(ids, runs.c.parent_id, parents), *echoes)}

    def save_datasets(self, saved: list[ReportedDataset]) -> None:
        self._replace(reported_datasets, "id", [dataset.id for dataset in saved], saved)

    def save_jobs(self, saved: list[ReportedJob]) -> None:
        self._replace(reported_jobs, "id", [job.id for job in saved], saved)

    def runs_of_jobs(self, ids: Collection[int]) -> dict[int, JobRuns]:
        sent = runs.c.kind.in_((str(RunKind.REPORTED), str(RunKind.DECLARED)))
        query = sa.select(
            reported_jobs.c.id,
            _newest(runs.c.at, runs.c.kind.in_(HAPPENING)),
            _newest(runs.c.lineage, runs.c.lineage > 0),
            _newest(runs.c.at, sent).is_not(None),
        )
        rows = self._tables.select_in(query, reported_jobs.c.id, ids)
        return {row[0]: JobRuns(*row[1:]) for row in rows}

    def remove_events(self, source: str) -> bool:
        """Whether the source had brought any."""
        return bool(self._execute(events.delete().where(events.c.source == source)).rowcount)

    def remove_runs(self) -> None:
        for statement in (runs.delete(), transfers.delete(), schema.run_counts.delete()):
            self._execute(statement)
        self._execute(events.delete().where(events.c.at.is_(None)))

    def _replace(self, table: sa.Table, field: str, old: Collection[Any], rows: list[Any]) -> None:
        for chunk in chunks(old):
            self._execute(table.delete().where(table.c[field].in_(chunk)))
        self._tables.insert(table, rows)
