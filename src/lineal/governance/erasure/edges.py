"""What edges alone say of a write, as those of events, logged queries and BI tools."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from lineal.model.edges import DIRECT_SUBTYPES, ColumnEdge, Reveals, Subtype
from lineal.model.names import DatasetKey
from lineal.sql.logic.copies import Copy, Copying, Equated
from lineal.sql.logic.recipes import equated_in, recipe_in

_BLEND = re.compile(
    r"\b(sum|avg|average|mean|total|count\w*|distinctcount|stddev\w*|stdev\w*|var(iance|_?pop|_samp)?"
    r"|corr|covar\w*)x?\s*\(",
    re.IGNORECASE,
)
_PICK = re.compile(
    r"(\b(min|max|first|last|any_value|list|median|mode|arg_?m..)|agg|concat)\w*\s*\(", re.I
)


def is_blend(edge: ColumnEdge) -> bool:
    """A sum is nobody's value, but a maximum or a list is somebody's."""
    if edge.subtype is not Subtype.AGGREGATION:
        return False
    texts = [edge.expression, *(step.expression for step in edge.steps)]
    if edge.reveals is Reveals.NOTHING:
        return True
    return any(_BLEND.search(text) and not _PICK.search(text) for text in texts)


def copying_by(target: DatasetKey, edges: list[ColumnEdge], dialect: str) -> Copying:
    values: dict[str, list[ColumnEdge]] = defaultdict(list)
    for edge in edges:
        if edge.target_column and edge.subtype in DIRECT_SUBTYPES:
            values[edge.target_column].append(edge)
    # DISTINCT groups too, but aggregates nothing.
    aggregates = any(edge.subtype is Subtype.AGGREGATION for edge in edges)
    grouped = {edge[:2] for edge in edges if aggregates and edge.subtype is Subtype.GROUP_BY}
    columns = {
        name: [_copy(edge, own, dialect)._replace(is_grouped=edge[:2] in grouped) for edge in own]
        for name, own in values.items()
    }
    pairs = [pair[:2] for pair in equated_by(joins_in(edges))]
    return Copying(target, columns, [*pairs, *(pair[::-1] for pair in pairs)])


def _copy(edge: ColumnEdge, every: list[ColumnEdge], dialect: str) -> Copy:
    copy = Copy(edge.source, edge.source, edge.source_column, None, is_blended=is_blend(edge))
    is_alone = len({each[:2] for each in every}) == 1
    if edge.source_path or edge.target_path:
        return copy
    if edge.subtype is Subtype.IDENTITY and edge.reveals is Reveals.CLEAR:
        has_twin = any(each.source == edge.source and each[1] != edge[1] for each in every)
        return copy._replace(recipe=(), doubt="choice" if has_twin else "")
    if edge.subtype is Subtype.UNKNOWN and is_alone and edge.reveals is Reveals.CLEAR:
        is_namesake = edge.source_column.lower() == edge.target_column.lower()
        return copy._replace(recipe=(), doubt="assumed") if is_namesake else copy
    if edge.subtype is Subtype.TRANSFORMATION and is_alone and not edge.steps:
        return copy._replace(recipe=recipe_in(edge.expression, edge.source_column, dialect) or None)
    return copy


def joins_in(edges: Iterable[ColumnEdge]) -> Iterator[tuple[str, DatasetKey, str]]:
    for edge in edges:
        if edge.subtype in (Subtype.JOIN, Subtype.FILTER) and not edge.source_path:
            yield edge.expression, edge.source, edge.source_column


def equated_by(joined: Iterable[tuple[str, DatasetKey, str]]) -> Iterator[Equated]:
    """From one statement's conditions, each with a column that it reads, where that is plain."""
    by_condition: dict[str, set[tuple[DatasetKey, str]]] = defaultdict(set)
    for condition, table, column in joined:
        by_condition[condition].add((table, column))
    for condition, columns in by_condition.items():
        for names in equated_in(condition) if len(columns) > 1 else ():
            ends = sorted(each for each in columns if each[1].lower() in names)
            if len(ends) == 2 and {name.lower() for _, name in ends} == set(names):
                one, other = (Copy(table, table, name) for table, name in ends)
                yield Equated(one, other)
