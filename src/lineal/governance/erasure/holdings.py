"""How much of the subject's values arrives in each column."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Mapping, Sequence
from enum import IntEnum

from lineal.governance.erasure.edges import is_blend
from lineal.governance.erasure.lineage import STILL, Lineage
from lineal.model.edges import DIRECT_SUBTYPES, ColumnEdge, Coverage, Reveals, Subtype
from lineal.model.names import DatasetKey

# As columns: every one that it has, and the dataset as a whole.
ALL, ROWS = "*", ""


class Level(IntEnum):
    NONE = 0
    AGGREGATES = 1
    HASHED = 2
    UNKNOWN = 3
    CLEAR = 4


_REVEALED = {Reveals.CLEAR: Level.CLEAR, Reveals.HASHED: Level.HASHED}


class Holdings:
    """What only `is_label` of a group is no more than an aggregate.

    `keyless` has the columns and datasets whose levels would be higher if they had a key.
    """

    def __init__(
        self,
        lineage: Lineage,
        seeds: Mapping[DatasetKey, Level],
        reach: Sequence[DatasetKey],
        is_label: Callable[[ColumnEdge], bool],
        keyed: Collection[DatasetKey],
        *,
        with_past: bool = True,
    ) -> None:
        self._lineage, self._is_label, self._with_past = lineage, is_label, with_past
        self._keyed = keyed
        self.columns: dict[DatasetKey, dict[str, Level]] = defaultdict(dict)
        self.labels: dict[DatasetKey, set[str]] = defaultdict(set)
        self.keyless: set[tuple[DatasetKey, str]] = set()
        for key, level in seeds.items():
            self.columns[key][ALL] = level
        queue, within = deque(reach), set(reach)
        waiting = set(queue)
        while queue:
            waiting.remove(key := queue.popleft())
            if self._take_in(key):
                fed = {feed.target for feed in lineage.out[key]} & within - waiting
                queue += sorted(fed)
                waiting |= fed

    def of(self, key: DatasetKey, column: str | None = None) -> Level:
        own = self.columns.get(key, {})
        if column is None:
            return max(own.values(), default=Level.NONE)
        return max(own.get(column, Level.NONE), own.get(ALL, Level.NONE))

    def _take_in(self, key: DatasetKey) -> bool:
        own, lineage = self.columns[key], self._lineage
        before = dict(own)

        def note(column: str, level: Level) -> None:
            if level > own.get(column, Level.NONE):
                own[column] = level

        edges = [h.fact for h in lineage.edges_into[key] if self._with_past or h.until is None]
        for edge in edges:
            if edge.subtype is not Subtype.MENTION and (level := self.of(*edge[:2])):
                note(edge.target_column, min(level, self._most(edge, level)))
        for feed in lineage.into[key]:
            level = self.of(feed.source) if self._with_past or feed.until == STILL else Level.NONE
            if level and feed.source in lineage.dataset(key).passes:
                note(ALL, level if self.of(feed.source, ALL) else min(level, Level.UNKNOWN))
            elif feed.coverage is Coverage.UNKNOWN:
                note(ALL, min(level, Level.UNKNOWN))
            elif feed.coverage is not Coverage.COLUMNS_ONLY:
                note(ROWS, min(level, Level.AGGREGATES))
        return own != before

    def _most(self, edge: ColumnEdge, level: Level) -> Level:
        if level is Level.AGGREGATES or not edge.target_column:
            return Level.AGGREGATES
        if edge.subtype not in DIRECT_SUBTYPES or is_blend(edge):
            # Beside a key, a sum or a flag tells of one person.
            if edge.target in self._keyed:
                return level
            self.keyless.add((edge.target, ROWS))
            return Level.AGGREGATES
        if edge.subtype is not Subtype.AGGREGATION and self._is_label(edge):
            self.labels[edge.target].add(edge.target_column)
            self.keyless.add(edge[:2])
            return Level.AGGREGATES
        return _REVEALED.get(edge.reveals, Level.AGGREGATES)
