"""Runs and queries as they were at a past moment. Neither has revisions."""

from collections import defaultdict
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from lineal.model.queries import Outcome
from lineal.model.runs import Event, ReportedJob, Run, Transfer, number_of
from lineal.store import schema
from lineal.store.query_log import QueryLog
from lineal.store.run_history import happened
from lineal.store.run_lists import RunLists
from lineal.store.run_log import RunFilter, RunLog
from lineal.store.schema import events, reported_jobs, runs
from lineal.store.tables import Tables

Fold = Callable[[str, list[Event]], tuple[Run, list[Transfer]]]


class PastRunLog(RunLog):
    """It has the events that had arrived by then."""

    def __init__(self, tables: Tables, moment: int, fold: Fold) -> None:
        super().__init__(tables)
        self._fold = fold
        # Older stores did not note when an event arrived.
        self._arrived = sa.func.coalesce(events.c.learnt, events.c.at, 0) <= moment
        self._own = (events.c.id >= runs.c.id) & (events.c.id < runs.c.id.concat("~"))
        self._known = sa.exists().where(self._own, self._arrived).correlate(runs)
        self._lists = RunLists(tables.connection, self._known)

    def runs(self, ids: Collection[str]) -> dict[str, Run]:
        return {run.id: run for run in self._then(super().runs(ids).values())}

    def runs_ending_or_starting_with(self, text: str, limit: int) -> list[Run]:
        return self._then(super().runs_ending_or_starting_with(text, limit))

    def children(self, ids: Collection[str]) -> list[Run]:
        return self._then(super().children(ids))

    def find_runs(self, wanted: RunFilter, limit: int, offset: int = 0) -> tuple[list[Run], int]:
        if not wanted.states:
            found, total = super().find_runs(wanted, limit, offset)
            return self._then(found), total
        any_state = replace(wanted, states=())
        found = [run for run in self.find_runs(any_state, 0)[0] if run.state in wanted.states]
        return found[offset:][: limit or None], len(found)

    def events_of(self, run_id: str, limit: int) -> list[Event]:
        found = super().events_of(run_id, limit)
        query = sa.select(events.c.id).where(self._arrived)
        known = {
            row[0] for row in self._tables.select_in(query, events.c.id, [e.id for e in found])
        }
        return [event for event in found if event.id in known]

    def transfers(self, run_ids: Collection[str]) -> list[Transfer]:
        states = list(self._states(list(super().runs(run_ids).values())))
        stored = super().transfers([run.id for run, moved in states if moved is None])
        return stored + [each for _, moved in states for each in moved or ()]

    def jobs(self, ids: Collection[int] | None = None) -> dict[int, ReportedJob]:
        table = self._tables.at_revision(schema.jobs)
        names = self._execute(sa.select(table.c.namespace, table.c.name))
        in_graph = {number_of(namespace, name) for namespace, name in names}
        last = self._newest(runs.c.at, happened(runs))
        lineage = self._newest(runs.c.lineage, runs.c.lineage > 0)
        stored, found = super().jobs(ids), {}
        query = sa.select(reported_jobs.c.id, last, lineage)
        for number, last_id, lineage_id in self._tables.select_in(
            query, reported_jobs.c.id, stored
        ):
            is_listed = number in in_graph or (stored[number].listed and last_id is not None)
            found[number] = stored[number]._replace(
                last_run_id=last_id,
                lineage_run_id=lineage_id if number in in_graph else None,
                listed=is_listed,
            )
        return found

    def newest_runs(self) -> list[tuple[str, str | None]]:
        listed = (job for job in self.jobs().values() if job.listed)
        return [(job.last_run_id, job.lineage_run_id) for job in listed if job.last_run_id]

    def _newest(self, order: sa.ColumnElement[Any], condition: sa.ColumnElement[bool]) -> Any:
        query = sa.select(runs.c.id).where(runs.c.job_id == reported_jobs.c.id, condition)
        query = query.where(self._known).order_by(order.desc(), runs.c.id.desc())
        return query.limit(1).scalar_subquery()

    def _then(self, now: Iterable[Run]) -> list[Run]:
        return [run for run, _ in self._states(list(now))]

    def _states(self, now: list[Run]) -> Iterator[tuple[Run, list[Transfer] | None]]:
        """One that has gone on since is folded again, which also gives its transfers."""
        query = sa.select(runs.c.id, events.c.id).where(self._own, self._arrived)
        known = defaultdict(list)
        for run_id, event_id in self._tables.select_in(query, runs.c.id, [r.id for r in now]):
            known[run_id].append(event_id)
        for run in (each for each in now if each.id in known):
            if {run.id + stamp for stamp in run.basis.split()} <= set(known[run.id]):
                yield run, None
            else:
                yield self._fold(run.id, self.events(known[run.id]))


class PastQueryLog(QueryLog):
    """It has the statements that had run by then."""

    def __init__(self, tables: Tables, moment: int) -> None:
        super().__init__(tables)
        self._until = moment

    def newest(
        self,
        shapes: Collection[int] | None,
        callers: Collection[int] | None,
        outcomes: Collection[Outcome],
        period: tuple[int | None, int | None],
    ) -> Generator[Sequence[Any], None, None]:
        until = min(each for each in (period[1], self._until) if each is not None)
        return super().newest(shapes, callers, outcomes, (period[0], until))

    def period(self) -> tuple[int, int] | None:
        at = schema.queries.c.at
        query = sa.select(sa.func.min(at), sa.func.max(at)).where(at <= self._until)
        first, last = self._connection.execute(query).one()
        return None if first is None else (first, last)
