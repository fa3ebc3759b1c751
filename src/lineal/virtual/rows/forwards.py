"""The rows that chosen source rows reach."""

from lineal.model.names import DatasetKey
from lineal.sql.virtual.provenance.marks import MARKS, Purpose
from lineal.store.snapshot import Snapshot
from lineal.virtual.plans import Relation
from lineal.virtual.rows.marking import marked
from lineal.virtual.rows.querying import Querier, alias_of, reads
from lineal.virtual.rows.records import RowSet


def below(snapshot: Snapshot, key: DatasetKey) -> set[DatasetKey]:
    found, frontier = {key}, {key}
    while frontier := {e.target for e in snapshot.dataset_edges("source", frontier)} - found:
        found |= frontier
    return found - {key}


def reached(querier: Querier, source: DatasetKey, made: set[DatasetKey], limit: int) -> RowSet:
    """`made` are the datasets below the source."""
    top, read = querier.top, reads(querier.relations, querier.top)
    under = [each for each in querier.relations if each.id in read]
    start = next((each for each in under if each.key == source), None)
    stop = next((each for each in under if not each.sql and each.key in made), None)
    if stop or start is None:
        cause = f"The rows of {(stop or top).name} cannot be traced to {source.name}"
        return _any_row(querier, cause, limit)
    return _followed(querier, start, limit)


def _followed(querier: Querier, start: Relation, limit: int) -> RowSet:
    marks = {start.id: f"CASE WHEN {querier.condition} THEN [1::BIGINT] END"}
    result = marked(querier.plan, marks, Purpose.FORWARDS, querier.describe, alias_of(start))
    if cause := result.doubts.get(start.id):
        return _any_row(querier, f"The query uses {cause}", limit)
    rows = f"(SELECT {result.items} FROM {result.source} WHERE len({MARKS}) > 0)"
    return querier.row_set(querier.top, rows, limit)


def _any_row(querier: Querier, cause: str, limit: int) -> RowSet:
    every = querier.row_set(querier.top, querier.top.id, limit)
    every.exact, every.reason = False, f"{cause}, so any of these may be reached."
    return every
