"""Finds a page of runs and their number, at a cost that does not grow with the runs stored."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import sqlalchemy as sa

from lineal.model.runs import Role, Run, RunState
from lineal.store.run_counts import ALL, ANY_ROLE, JOB, counted
from lineal.store.run_history import happened, is_top_level
from lineal.store.schema import INCOMPLETE, runs, transfers

_MOST_RANGES = 30
_Query = sa.Select[*tuple[Any, ...]]


@dataclass(frozen=True, slots=True)
class RunFilter:
    job_ids: Collection[int] | None = None
    dataset_ids: Collection[int] | None = None
    role: str | None = None
    states: Collection[str] = ()
    since: int | None = None
    until: int | None = None
    top_level: bool = False
    with_checks: bool = False


class RunLists:
    """`known` leaves out the runs that a view of the past has yet to hear of."""

    def __init__(self, connection: sa.Connection, known: sa.ColumnElement[bool] | None) -> None:
        self._connection = connection
        self._known = [] if known is None else [known]

    def page(self, wanted: RunFilter, limit: int, offset: int) -> list[Run]:
        """An index gives one job, dataset or state in order. Several are read apart and merged."""
        query = sa.select(runs).order_by(runs.c.at.desc(), runs.c.id.desc())
        ranges = list(self._ranges(wanted)) if limit else []
        if len(ranges) in range(1 if wanted.dataset_ids else 2, _MOST_RANGES):
            newest = (each.limit(offset + limit).subquery().select() for each in ranges)
            ids = self._connection.scalars(sa.union_all(*newest)).all()
            query = query.where(runs.c.id.in_(ids))
        else:
            query = query.where(*self._conditions(wanted))
        rows = self._connection.execute(query.limit(limit or None).offset(offset))
        return [Run(*row) for row in rows]

    def total(self, wanted: RunFilter) -> int:
        """With `since`, it counts the runs of that period. With `until` alone, the later ones."""
        subject = None if self._known or wanted.since is not None else _subject(wanted)
        if subject is None:
            query = sa.select(sa.func.count()).select_from(runs).where(*self._conditions(wanted))
            return self._connection.execute(query).scalar_one()
        every = counted(self._connection, *subject, wanted.states, wanted.top_level)
        if wanted.until is None:
            return every
        return every - self.total(replace(wanted, since=wanted.until, until=None))

    def _ranges(self, wanted: RunFilter) -> Iterator[_Query]:
        if wanted.dataset_ids is None:
            jobs = [None] if wanted.job_ids is None else [[each] for each in wanted.job_ids]
            for job_ids, states in product(jobs, [[each] for each in wanted.states] or [[]]):
                own = self._conditions(replace(wanted, job_ids=job_ids, states=states))
                yield sa.select(runs.c.id).where(*own).order_by(runs.c.at.desc(), runs.c.id.desc())
            return
        moved, rest = transfers.c, replace(wanted, dataset_ids=None)
        fits = sa.exists().where(runs.c.id == moved.run_id, *self._conditions(rest))
        query = sa.select(moved.run_id).where(fits, *_within(moved.at, wanted))
        query = query.order_by(moved.at.desc(), moved.run_id.desc())
        for number, role in product(wanted.dataset_ids, _roles(wanted)):
            yield query.where(moved.dataset_id == number, moved.role == role)

    def _conditions(self, wanted: RunFilter) -> Iterator[sa.ColumnElement[bool]]:
        yield from (happened(runs), *self._known, *_within(runs.c.at, wanted))
        if wanted.job_ids is not None:
            yield runs.c.job_id.in_(wanted.job_ids)
        if wanted.dataset_ids is not None:
            moved = transfers.c
            touching = moved.dataset_id.in_(wanted.dataset_ids), moved.role.in_(_roles(wanted))
            yield runs.c.id.in_(
                sa.select(moved.run_id).where(*touching, *_within(moved.at, wanted))
            )
        if wanted.states:
            yield runs.c.state.in_(map(str, wanted.states))
        if wanted.states and RunState.COMPLETE not in wanted.states:
            # SQLite uses a partial index only for a query that repeats its condition.
            yield INCOMPLETE
        if wanted.with_checks:
            yield runs.c.checks > 0
        if wanted.top_level:
            yield is_top_level()


def _subject(wanted: RunFilter) -> tuple[str, Collection[int]] | None:
    """The kept counts that add up to these runs. One run may touch several datasets."""
    jobs, datasets = wanted.job_ids, wanted.dataset_ids
    if wanted.with_checks:
        return None
    if datasets is None:
        return (ALL, [0]) if jobs is None else (JOB, jobs)
    return (str(wanted.role or ANY_ROLE), datasets) if jobs is None and len(datasets) < 2 else None


def _roles(wanted: RunFilter) -> list[str]:
    return [str(each) for each in ([wanted.role] if wanted.role else Role)]


def _within(at: sa.ColumnElement[int], wanted: RunFilter) -> Iterator[sa.ColumnElement[bool]]:
    if wanted.since is not None:
        yield at >= wanted.since
    if wanted.until is not None:
        yield at < wanted.until
