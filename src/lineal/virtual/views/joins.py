"""Suggests what to join a query with, from how its tables are joined elsewhere."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from lineal.governance.erasure.edges import equated_by
from lineal.governance.erasure.lineage import Lineage
from lineal.governance.erasure.statements import Statements
from lineal.governance.erasure.ties import LOGGED, Ties, stems
from lineal.graph.places import places_of
from lineal.graph.readership import ran, shape_of
from lineal.model.datasets import Dataset
from lineal.model.edges import Subtype
from lineal.model.names import DatasetKey
from lineal.model.queries import TouchRole
from lineal.sql.logic.copies import Equated
from lineal.sql.virtual.guard import checked
from lineal.store.snapshot import Snapshot
from lineal.virtual.views.naming import table_named
from lineal.virtual.views.stored import virtual_datasets

_KEY_LIKE = re.compile(r"(.+?)(?:(?i:[_ ](?:id|key|sk|code))|(?<=[a-z])(?:Id|ID|Key))")
_Column = tuple[DatasetKey, str]


@dataclass(slots=True)
class JoinColumns:
    column: str
    other: str


@dataclass(slots=True)
class SuggestedJoin:
    """`table` is the query's own, and `other` the one to join.

    `queries` counts the logged ones that join so. A guess rests on the columns' names alone.
    """

    table: str
    other: str
    other_id: str
    on: list[JoinColumns]
    queries: int = 0
    evidence: list[str] = field(default_factory=list)
    is_guess: bool = False


@dataclass(slots=True)
class SuggestedJoins:
    joins: list[SuggestedJoin]


class _Join(NamedTuple):
    table: DatasetKey
    other: DatasetKey
    on: tuple[tuple[str, str], ...]


def suggest_joins(snapshot: Snapshot, sql: str, *, limit: int = 20) -> SuggestedJoins:
    """Joins for the tables that a query reads, the most used first. A `limit` of 0 is all.

    They come from logged queries, scanned SQL, virtual datasets, foreign keys and dbt's tests.
    """
    datasets = _readable(snapshot)
    own = {table_named(snapshot, parts) for parts in checked(sql).tables} & datasets.keys()
    copies = {key: _copied_from(snapshot, datasets[key]) for key in sorted(own)}
    behind = {key for each in copies.values() for key, _ in each}
    queries: Counter[_Join] = Counter()
    evidence: dict[_Join, set[str]] = defaultdict(set)
    for join, count in _logged(snapshot, behind):
        queries.update(dict.fromkeys(_inherited(join, copies), count))
    for join, how in _written(snapshot, behind):
        for each in _inherited(join, copies):
            evidence[each].add(how)
    others = {key: dataset for key, dataset in datasets.items() if key not in own}
    known = [each for each in {*+queries, *evidence} if each.other in others]
    known.sort(key=lambda each: (-queries[each], -len(evidence[each]), each))
    others = {key: others[key] for key in others.keys() - {each.other for each in known}}
    guessed = sorted(each for key in own for each in _guessed(datasets[key], others.values()))
    joins = [_told(datasets, each, queries[each], evidence[each]) for each in [*known, *guessed]]
    return SuggestedJoins([each for each in joins if each][: limit or None])


def _readable(snapshot: Snapshot) -> dict[DatasetKey, Dataset]:
    def read() -> dict[DatasetKey, Dataset]:
        keys = {*places_of(snapshot, None), *virtual_datasets(snapshot)}
        return snapshot.datasets(keys, columns=True)

    return snapshot.remembered("tables to join", read)


def _told(
    datasets: dict[DatasetKey, Dataset], join: _Join, queries: int, evidence: set[str]
) -> SuggestedJoin | None:
    """Nothing where a column has since gone."""
    table, other = datasets[join.table], datasets[join.other]
    mine, theirs = ({c.key: c.name for c in each.columns} for each in (table, other))
    if not all(one in mine and two in theirs for one, two in join.on):
        return None
    on = [JoinColumns(mine[one], theirs[two]) for one, two in join.on]
    logged = "a logged query" if queries == 1 else f"{queries:,} logged queries"
    told = [logged] * bool(queries) + sorted(evidence)
    reasons = told or ["the columns' names"]
    return SuggestedJoin(table.name, other.name, other.key.uuid, on, queries, reasons, not told)


def _copied_from(snapshot: Snapshot, dataset: Dataset) -> dict[_Column, str]:
    """Its own columns and those that they plainly copy, each with the key of its own."""
    found = {(dataset.key, column.key): column.key for column in dataset.columns}
    frontier = dict(found)
    while frontier:
        frontier = {
            (edge.source, edge.source_column): frontier[edge.target, edge.target_column]
            for edge in snapshot.edges_of_columns("target", frontier)
            if edge.subtype is Subtype.IDENTITY
            and not (edge.source_path or edge.target_path)
            and (edge.source, edge.source_column) not in found
        }
        found |= frontier
    return found


def _inherited(join: _Join, copies: dict[DatasetKey, dict[_Column, str]]) -> Iterator[_Join]:
    for table, columns in copies.items():
        if all((join.table, one) in columns for one, _ in join.on):
            on = sorted((columns[join.table, one], two) for one, two in join.on)
            yield _Join(table, join.other, tuple(on))


def _logged(snapshot: Snapshot, keys: Collection[DatasetKey]) -> Iterator[tuple[_Join, int]]:
    shapes = {shape_of(touch) for touch in snapshot.touches(keys) if touch.role is TouchRole.JOIN}
    counts: Counter[int] = Counter()
    for tally in snapshot.queries.tallies(shapes):
        counts[tally.shape_id] += ran(tally)
    conditions = defaultdict(list)
    for touch in snapshot.touches_by(shapes):
        if touch.role is TouchRole.JOIN:
            conditions[shape_of(touch)].append((touch.detail, touch.dataset, touch.column))
    for shape, own in conditions.items():
        yield from ((join, counts[shape]) for join in _joins(equated_by(own)))


def _written(snapshot: Snapshot, keys: Collection[DatasetKey]) -> Iterator[tuple[_Join, str]]:
    lineage = Lineage(snapshot)
    lineage.load(keys)
    ties = Ties(lineage, Statements(lineage))
    ties.look_around(keys)
    by_evidence = defaultdict(list)
    for tie in ties.found:
        if tie.how != LOGGED and not (tie.equated.one.recipe or tie.equated.other.recipe):
            by_evidence[tie.how].append(tie.equated)
    for how, equated in by_evidence.items():
        yield from ((join, how) for join in _joins(equated))


def _joins(equated: Iterable[Equated]) -> set[_Join]:
    """In both directions. Pairs are one key of several columns, unless a column repeats in them."""
    pairs = defaultdict(set)
    for each in equated:
        for one, other in ((each.one, each.other), (each.other, each.one)):
            pairs[one.table, other.table, one.reading, other.reading].add(
                (one.column, other.column)
            )
    found = set()
    for (table, other_table, *_), on in pairs.items():
        is_one_key = all(len(set(side)) == len(on) for side in zip(*on, strict=True))
        keys = [tuple(sorted(on))] if is_one_key else [(pair,) for pair in on]
        found |= {_Join(table, other_table, key) for key in keys}
    return found


def _guessed(table: Dataset, others: Iterable[Dataset]) -> Iterator[_Join]:
    own = _keys_by_subject(table)
    for other in others:
        for subject, column in _keys_by_subject(other).items():
            if subject in own and (own[subject].lower(), column.lower()) != ("id", "id"):
                yield _Join(table.key, other.key, ((own[subject], column),))


def _keys_by_subject(dataset: Dataset) -> dict[str, str]:
    """`customer_id`, and `id` in `customers`, are both about a customer."""
    found: dict[str, str] = {}
    for column in dataset.columns:
        if column.name.lower() == "id":
            found |= dict.fromkeys(stems(dataset.key), column.key)
        elif match := _KEY_LIKE.fullmatch(column.name):
            found.setdefault(match[1].lower(), column.key)
    return found
