"""The source rows behind chosen rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from lineal.sql.virtual.provenance.marks import HIDDEN, MARKS, Purpose
from lineal.virtual.plans import Relation
from lineal.virtual.rows.marking import Marked, marked
from lineal.virtual.rows.querying import Querier, alias_of, as_cells, cells, chosen, reads
from lineal.virtual.rows.records import ChosenRow, RowLineage, RowSet
from lineal.virtual.rows.replaying import MOST_REPLAYED, NUMBER, Drawn, Found, numbered, replayed
from lineal.virtual.views.records import Cell

MOST_LISTED = 1_000_000
# A mark is its source's place above these bits, and its row's number in them.
_BITS = 40
_NOT_REPRODUCED = (
    "These rows alone do not give it again. It also depends on rows that kept others out, or on "
    "an order that the query leaves open."
)


def backwards(querier: Querier, limit: int) -> RowLineage:
    top = querier.top
    querier.check_condition(top)
    read = reads(querier.relations, top)
    sources = [each for each in querier.relations if not each.sql and each.id in read]
    marks = {s.id: f"[{at << _BITS} + row_number() OVER ()]" for at, s in enumerate(sources)}
    result = marked(querier.plan, marks, Purpose.BACKWARDS, querier.describe)
    traced = [each for each in enumerate(sources) if each[1].id not in result.doubts]
    found = list(_found(querier, result, traced, limit))
    count = querier.count(chosen(top, querier.condition)) if len(found) > limit else len(found)
    found = found[:limit]
    outcomes = [] if result.doubts else replayed(querier, result.columns, found)
    rows = [ChosenRow(each.values) for each in found]
    for row, outcome in zip(rows, outcomes, strict=False):
        row.reproduced = outcome
    for source in sources:
        doubt = result.doubts.get(source.id)
        sets = _doubted(querier, source, doubt, limit) if doubt else _sets(querier, source, found)
        for row, own in zip(rows, sets, strict=False):
            row.sources += _qualified(own, row)
    answer = RowLineage(top.name, "backward", [n for n, _ in result.columns], rows, count, False)
    answer.truncated = count > len(rows)
    answer.exact = all(each.exact for row in rows for each in row.sources)
    answer.matches_stored = querier.check_against_stored(querier.condition)
    answer.notes = querier.notes
    return answer


def _found(
    querier: Querier, result: Marked, sources: Sequence[tuple[int, Relation]], limit: int
) -> Iterator[Found]:
    """One more than `limit`, if there are."""
    rows = f"(SELECT {result.items}, {MARKS} FROM {result.source}) AS {alias_of(querier.top)}"
    lists = "".join(f", {_numbers(at)} AS {HIDDEN}{source.id}" for at, source in sources)
    kept = f"SELECT *{lists} FROM (FROM {rows} WHERE {querier.condition} LIMIT {limit + 1})"
    names = [f"{HIDDEN}{source.id}" for _, source in sources]
    ends = "".join(f", len({name}), {name}[:{max(limit, MOST_REPLAYED)}]" for name in names)
    width, room = len(result.columns), MOST_LISTED
    for row in querier.rows(f"SELECT {as_cells(result.columns)}{ends} FROM ({kept})"):
        drawn = {}
        for (_, source), count, numbers in zip(
            sources, row[width::2], row[width + 1 :: 2], strict=True
        ):
            listed = min(count or 0, limit, room)
            drawn[source.id] = Drawn(count or 0, numbers or [], listed)
            room -= listed
        yield Found(cells(row[:width]), drawn)


def _numbers(source: int) -> str:
    own = f"FOR mark IN list_distinct({MARKS}) IF mark >> {_BITS} = {source}"
    return f"list_sort([mark - {source << _BITS} {own}])"


def _sets(querier: Querier, source: Relation, found: Sequence[Found]) -> Iterator[RowSet]:
    drawn = [each.drawn[source.id] for each in found]
    wanted = sorted({number for each in drawn for number in each.numbers[: each.listed]})
    columns = querier.describe(f"FROM {source.id}")
    sql = f"SELECT {NUMBER}, {as_cells(columns)} FROM {numbered(source.id, 1)}"
    rows: Mapping[int, list[Cell]] = {
        number: cells(values) for number, *values in (querier.rows(sql, [wanted]) if wanted else ())
    }
    names = [name for name, _ in columns]
    for count, numbers, listed in drawn:
        own = [rows[number] for number in numbers[:listed]]
        yield RowSet(source.key.uuid, source.name, names, own, count, count > listed)


def _doubted(querier: Querier, source: Relation, cause: str, limit: int) -> Iterator[RowSet]:
    every = querier.row_set(source, source.id, limit)
    reason, room = f"The query uses {cause}, so any of these may have contributed.", MOST_LISTED
    while True:
        rows = every.rows[:room]
        room -= len(rows)
        yield replace(
            every, rows=rows, truncated=every.count > len(rows), exact=False, reason=reason
        )


def _qualified(own: RowSet, row: ChosenRow) -> list[RowSet]:
    if row.reproduced is False:
        return [replace(own, exact=False, reason=_NOT_REPRODUCED)]
    return [own] if own.count else []
