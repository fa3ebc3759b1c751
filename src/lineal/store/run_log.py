"""Reads the events of a space, and the runs that are made from them."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import sqlalchemy as sa

from lineal.model.runs import (
    RUN_ID_LENGTH,
    Event,
    ReportedDataset,
    ReportedJob,
    Role,
    Run,
    RunKind,
    SetAside,
    Transfer,
)
from lineal.store import schema
from lineal.store.run_history import RunHistory
from lineal.store.run_lists import RunFilter as RunFilter
from lineal.store.run_lists import RunLists
from lineal.store.schema import events, reported_datasets, reported_jobs, runs, transfers
from lineal.store.tables import CHUNK, Tables, chunks

_EVENT = sa.select(events.c.id, events.c.at, events.c.body)
_EVENTS_BY_ID = _EVENT.where(events.c.id.in_(sa.bindparam("ids", expanding=True)))


class RunLog:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._execute = tables.connection.execute
        self.history = RunHistory(tables)
        self._lists = RunLists(tables.connection, None)

    def events(self, ids: Collection[str]) -> list[Event]:
        pages = (self._execute(_EVENTS_BY_ID, {"ids": chunk}).all() for chunk in chunks(ids))
        return [Event._make(row) for page in pages for row in page]

    def basis(self, of: Collection[Run]) -> list[Event]:
        """The events that these runs are folded from."""
        return self.events([run.id + stamp for run in of for stamp in run.basis.split()])

    def known_events(self, ids: Collection[str]) -> set[str]:
        return {row[0] for row in self._tables.select_in(sa.select(events.c.id), events.c.id, ids)}

    def events_of(self, run_id: str, limit: int) -> list[Event]:
        """A run's newest events, newest first."""
        own = events.c.id.between(run_id, f"{run_id}~") & events.c.at.is_not(None)
        query = _EVENT.where(own).order_by(events.c.id.desc()).limit(limit)
        return [Event(*row) for row in self._execute(query)]

    def events_between(
        self,
        since: int,
        until: int,
        limit: int,
        offset: int = 0,
        newest_first: bool = True,
        job_namespace: str | None = None,
    ) -> tuple[list[Event], int]:
        """A page of the events from `since` up to but not at `until`, and how many there are."""
        within = (events.c.at >= since) & (events.c.at < until)
        if job_namespace is not None:
            jobs = sa.select(reported_jobs.c.id).where(reported_jobs.c.namespace == job_namespace)
            own = sa.select(runs.c.id).where(runs.c.job_id.in_(jobs))
            within &= sa.func.substr(events.c.id, 1, RUN_ID_LENGTH).in_(own)
        order = [column.desc() if newest_first else column for column in events.c["at", "id"]]
        page = self._execute(_EVENT.where(within).order_by(*order).limit(limit).offset(offset))
        return [Event(*row) for row in page], self._count(events, within)

    def every_event(self) -> Iterator[list[Event]]:
        after = ""
        query = _EVENT.order_by(events.c.id).limit(CHUNK)
        while page := [Event(*row) for row in self._execute(query.where(events.c.id > after))]:
            yield page
            after = page[-1].id

    def runs(self, ids: Collection[str]) -> dict[str, Run]:
        return {row[0]: Run(*row) for row in self._rows(runs, "id", ids)}

    def runs_ending_or_starting_with(self, text: str, limit: int) -> list[Run]:
        fits = runs.c.id.between(text, f"{text}~") | runs.c.id.endswith(text, autoescape=True)
        query = sa.select(runs).where(fits, runs.c.kind != str(RunKind.DECLARED)).limit(limit)
        return [Run(*row) for row in self._execute(query)]

    def children(self, ids: Collection[str]) -> list[Run]:
        return [Run(*row) for row in self._rows(runs, "parent_id", ids)]

    def find_runs(self, wanted: RunFilter, limit: int, offset: int = 0) -> tuple[list[Run], int]:
        """A page of the runs that happened, newest first, and their number. A limit of 0 is all."""
        found = self._lists.page(wanted, limit, offset)
        is_last = (found or not offset) and not 0 < limit <= len(found)
        return found, offset + len(found) if is_last else self._lists.total(wanted)

    def transfers(self, run_ids: Collection[str]) -> list[Transfer]:
        return [Transfer(*row) for row in self._rows(transfers, "run_id", run_ids)]

    def read_since(self, since: int) -> list[int]:
        """The datasets that a run has read."""
        recent = transfers.c.role == str(Role.INPUT), transfers.c.at >= since
        return list(
            self._execute(sa.select(transfers.c.dataset_id).where(*recent).distinct()).scalars()
        )

    def runs_touching(self, dataset_id: int) -> list[tuple[str, str]]:
        """Each one's newest stamp and its id, in descending order."""
        query = sa.select(runs.c.basis, runs.c.id).where(runs.c.id == transfers.c.run_id)
        rows = self._execute(query.where(transfers.c.dataset_id == dataset_id))
        return sorted({(max(basis.split()), run_id) for basis, run_id in rows}, reverse=True)

    def jobs(self, ids: Collection[int] | None = None) -> dict[int, ReportedJob]:
        return {row[0]: ReportedJob(*row) for row in self._rows(reported_jobs, "id", ids)}

    def newest_runs(self) -> list[tuple[str, str | None]]:
        """For each job that has run, its newest run and the one that gives its lineage."""
        own = reported_jobs.c
        query = sa.select(own.last_run_id, own.lineage_run_id)
        rows = self._execute(query.where(own.listed, own.last_run_id.is_not(None)))
        return [(last, lineage) for last, lineage in rows]

    def job_names(self, ids: Collection[int] | None = None) -> dict[int, tuple[str, str]]:
        query = sa.select(*reported_jobs.c["id", "namespace", "name"])
        rows = self._tables.select_in(query, reported_jobs.c.id, ids)
        return {number: (namespace, name) for number, namespace, name in rows}

    def datasets(self, ids: Collection[int] | None = None) -> dict[int, ReportedDataset]:
        return {row[0]: ReportedDataset(*row) for row in self._rows(reported_datasets, "id", ids)}

    def datasets_with_leaf(self, leaves: Collection[str]) -> list[ReportedDataset]:
        return [ReportedDataset(*row) for row in self._rows(reported_datasets, "leaf", leaves)]

    def set_aside(self, limit: int, offset: int = 0) -> tuple[list[SetAside], int]:
        table = schema.set_aside
        query = sa.select(table).order_by(table.c.at.desc(), table.c.id)
        page = self._execute(query.limit(limit or None).offset(offset))
        return [SetAside(*row) for row in page], self._count(table, sa.true())

    def _rows(
        self, table: sa.Table, field: str, values: Collection[Any] | None
    ) -> Sequence[Sequence[Any]]:
        return self._tables.select_in(sa.select(table), table.c[field], values)

    def _count(self, table: sa.Table, condition: sa.ColumnElement[bool]) -> int:
        query = sa.select(sa.func.count()).select_from(table).where(condition)
        return self._execute(query).scalar_one()
