"""Answers `lineal rows`. Each query is recorded as a read of all that it traces through."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lineal.graph.lookup import matches
from lineal.model.errors import LinealError, NameLookupError
from lineal.model.names import DatasetKey
from lineal.store.snapshot import Snapshot
from lineal.virtual.engine.running import Engine
from lineal.virtual.plans import Plan
from lineal.virtual.recording.recorder import recorded
from lineal.virtual.rows.backwards import backwards
from lineal.virtual.rows.deriving import Derivation, derivation
from lineal.virtual.rows.forwards import below, reached
from lineal.virtual.rows.querying import Querier, alias_of, chosen
from lineal.virtual.rows.records import ChosenRow, RowLineage
from lineal.virtual.views.desk import Desk, engine_for
from lineal.virtual.views.naming import table_named
from lineal.virtual.views.reading import row_limit
from lineal.virtual.views.stored import virtual_datasets


def rows(
    lineal: Any,
    name: str,
    where: str,
    *,
    to: str | None = None,
    forward: bool = False,
    limit: int = 100,
) -> RowLineage:
    """The source rows behind each row of a dataset that meets a condition in DuckDB's SQL.

    With `to`, the rows of that dataset which they reach. With `forward`, or for a dataset that no
    SQL makes, those of each virtual dataset below. `limit` is for each list; 0 is 100,000.
    """
    limit = row_limit(limit)
    with engine_for(lineal) as engine:
        asker = _Asker(lineal, engine, where, limit)
        return asker.answer(name, to, forward)


class _Asker:
    def __init__(self, lineal: Any, engine: Engine, where: str, limit: int) -> None:
        self._lineal, self._engine, self._where, self._limit = lineal, engine, where, limit
        self._store = Desk.of(lineal).store

    def answer(self, name: str, to: str | None, forward: bool) -> RowLineage:
        with self._store.read() as snapshot:
            key = _named(snapshot, name)
            is_forward = forward or to is not None
            own = derivation(snapshot, key, self._where, start=key if is_forward else None)
            is_forward = is_forward or not own.top.sql
            made = below(snapshot, key) if is_forward else set()
            targets = _targets(snapshot, own.top.name, made, to) if is_forward else []
        if is_forward:
            return self._forwards(own, targets, made, is_lenient=to is None)
        with self._querier(own) as (querier, given):
            answer = backwards(querier, self._limit)
            given += (1 + sum(len(each.rows) for each in row.sources) for row in answer.rows)
        return answer

    def _forwards(
        self, own: Derivation, targets: list[DatasetKey], made: set[DatasetKey], *, is_lenient: bool
    ) -> RowLineage:
        with self._querier(own) as (querier, given):
            querier.check_condition(own.top)
            start = querier.row_set(own.top, chosen(own.top, own.condition), self._limit)
            given.append(len(start.rows))
        found = [*map(ChosenRow, start.rows)]
        answer = RowLineage(
            start.name, "forward", start.columns, found, start.count, start.truncated
        )
        for target in targets if found else ():
            try:
                self._reach(answer, own.top.key, target, made)
            except LinealError as error:
                if not is_lenient:
                    raise
                answer.notes.append(f"{target.name} is left out. {error}")
                answer.exact = False
        answer.notes = list(dict.fromkeys(answer.notes))
        if not targets:
            answer.notes.append(f"No virtual dataset reads {start.name}. Name a view with --to.")
        return answer

    def _reach(
        self, answer: RowLineage, source: DatasetKey, target: DatasetKey, made: set[DatasetKey]
    ) -> None:
        with self._store.read() as snapshot:
            derived = derivation(snapshot, target, self._where, through=made, start=source)
        with self._querier(derived) as (querier, given):
            answer.reached.append(found := reached(querier, source, made, self._limit))
            given.append(len(found.rows))
            answer.matches_stored = querier.check_against_stored()
        answer.exact &= found.exact
        answer.notes += querier.notes

    @contextmanager
    def _querier(self, derived: Derivation) -> Iterator[tuple[Querier, list[int]]]:
        """The list is for the numbers of rows that the caller is given."""
        stored = [each for each in derived.relations if not each.sql]
        ids = ", ".join(each.id for each in derived.relations)
        whole = Plan(f"SELECT * FROM {ids}", derived.relations)
        shown = f"SELECT * FROM {alias_of(derived.top)} WHERE {self._where}"
        readable = Plan(whole.sql, [*stored, *derived.stored.values()])
        given: list[int] = []
        with (
            recorded(self._lineal, whole, shown, "lineal rows") as query,
            self._engine.session(readable, stable=True) as session,
        ):
            yield Querier(session, derived), given
            query.rows = sum(given)


def _named(snapshot: Snapshot, name: str) -> DatasetKey:
    """A model that was never built has no rows to read, but its SQL may give them."""
    try:
        return table_named(snapshot, [name.strip().replace('"', "")])
    except NameLookupError:
        raise
    except LinealError:
        found = [each.dataset.key for each in matches(snapshot, name) if each.column is None]
        if len(found) != 1:
            raise
        return found[0]


def _targets(
    snapshot: Snapshot, source: str, made: set[DatasetKey], to: str | None
) -> list[DatasetKey]:
    if to is None:
        return sorted(made & virtual_datasets(snapshot).keys())
    if (target := _named(snapshot, to)) not in made:
        hint = f"`lineal impact {source}` lists what does."
        raise LinealError(f"{to} does not read {source}.", hint)
    return [target]
