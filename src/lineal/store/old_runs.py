"""Finds old runs and events, and removes them."""

from collections.abc import Collection, Iterator, Mapping

import sqlalchemy as sa

from lineal.model.runs import RUN_ID_LENGTH, Event, Run
from lineal.store.pruned import Pruned
from lineal.store.run_writer import RunLogWriter
from lineal.store.schema import events, runs
from lineal.store.tables import CHUNK, Tables, chunks

_R, _E = runs.c, events.c
_OF_RUN = (_E.id >= _R.id) & (_E.id < _R.id.concat("~"))
_EVENTS_AT_ONCE = 200


class OldRuns:
    def __init__(self, tables: Tables, before: int) -> None:
        self._tables, self._before = tables, before
        self._execute = tables.connection.execute

    def jobs(self) -> list[int]:
        query = sa.select(_R.job_id).where(_R.at < self._before).distinct()
        return list(self._execute(query).scalars())

    def of_job(self, job: int) -> Iterator[list[Run]]:
        query = sa.select(runs).where(_R.job_id == job, _R.at < self._before)
        with self._execute(query, execution_options={"yield_per": CHUNK}) as rows:
            yield from ([*map(Run._make, page)] for page in rows.partitions())

    def successors(self, job: int, most: int) -> list[Run]:
        """A job's newest runs that are not old, and those that come first for its lineage."""
        query = sa.select(runs).where(_R.job_id == job, _R.at >= self._before).limit(most)
        pages = (self._execute(query.order_by(each.desc())) for each in (_R.at, _R.lineage))
        return list({Run._make(row) for page in pages for row in page})

    def sent(self, run_ids: Collection[str]) -> Iterator[tuple[Event, str]]:
        """Each of these runs' own events, with its source."""
        query = sa.select(*_E["id", "at", "body", "source"]).join_from(runs, events, _OF_RUN)
        query = query.where(_R.id.in_(run_ids), _E.at.is_not(None))
        with self._execute(query, execution_options={"yield_per": _EVENTS_AT_ONCE}) as rows:
            yield from ((Event(*event), source) for *event, source in rows)

    def parents_by_child(self, parents: Collection[str]) -> dict[str, str]:
        rows = self._tables.select_in(sa.select(_R.id, _R.parent_id), _R.parent_id, parents)
        return {row[0]: row[1] for row in rows}

    def with_spare_events(self) -> list[str]:
        """The runs that have old events outside their basis."""
        own = sa.select(_R.id).join_from(
            events, runs, _R.id == sa.func.substr(_E.id, 1, RUN_ID_LENGTH)
        )
        is_basis = _R.basis.contains(sa.func.substr(_E.id, RUN_ID_LENGTH + 1))
        return list(self._execute(own.where(_E.at < self._before, ~is_basis).distinct()).scalars())


def remove_runs(log: RunLogWriter, sources: Mapping[str, str | None]) -> None:
    """With their events. One without a source had sent none."""
    own = sa.select(_E.id).join_from(runs, events, _OF_RUN).where(_R.id.in_(list(sources)))
    _delete_events(log, log.tables.connection.scalars(own).all())
    log.delete_runs(list(sources))
    Pruned(log.tables).mark_events({k: each for k, each in sources.items() if each is not None})


def remove_events(log: RunLogWriter, sources: dict[str, str]) -> None:
    _delete_events(log, sources)
    Pruned(log.tables).mark_events(sources)


def _delete_events(log: RunLogWriter, ids: Collection[str]) -> None:
    for chunk in chunks(ids):
        log.tables.connection.execute(events.delete().where(_E.id.in_(chunk)))
