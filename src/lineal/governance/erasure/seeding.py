"""The datasets whose rows are the subject's as a whole: up from a column that has a key."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from lineal.governance.erasure.holdings import Level
from lineal.governance.erasure.keys import MOST_WRAPS, Key, Marks
from lineal.governance.erasure.lineage import STILL, Lineage
from lineal.governance.erasure.statements import Statements
from lineal.governance.erasure.ties import Ties
from lineal.model.edges import Coverage, Effect
from lineal.model.names import DatasetKey
from lineal.sql.limits import with_deep_stack
from lineal.sql.logic.copies import Copy


class Seed(NamedTuple):
    """It `feeds` the dataset that it was found from, or did `until` some time."""

    reason: str
    is_reference: bool
    feeds: DatasetKey | None = None
    until: datetime = STILL
    level: Level = Level.CLEAR


class Seeding:
    def __init__(
        self,
        lineage: Lineage,
        statements: Statements,
        ties: Ties,
        marks: Mapping[DatasetKey, Marks],
    ) -> None:
        self._lineage, self._statements, self._ties, self._marks = lineage, statements, ties, marks
        self.seeds: dict[DatasetKey, Seed] = {}
        self.stated: dict[DatasetKey, dict[Key, None]] = defaultdict(dict)
        self.notes: dict[DatasetKey, dict[str, None]] = defaultdict(dict)
        self.doubted: set[DatasetKey] = set()
        self._lifted: dict[tuple[DatasetKey, Key], bool] = {}
        self._listed: set[tuple[DatasetKey, str]] = set()

    @property
    def size(self) -> int:
        return len(self.seeds) + sum(map(len, self.stated.values()))

    def is_subject(self, key: DatasetKey) -> bool:
        """Whether it is the table of the key, or above it."""
        return key in self.seeds and not self.seeds[key].is_reference

    def state(self, key: DatasetKey, test: Key, seed: Seed) -> None:
        """A key, here and in all that the column is copied from."""
        if (key, test) not in self._lifted:
            with_deep_stack(lambda: self._lift(key, test, seed))

    def _lift(self, key: DatasetKey, test: Key, seed: Seed) -> bool:
        """False if the column also has values that do not make a row the subject's."""
        if (key, test) in self._lifted or len(test.left) > MOST_WRAPS:
            return self._lifted.get((key, test), True)
        self._lifted[key, test] = True
        copies = [c for c in self._statements.copies(key, test.column) if c.column]
        is_sound = not (seed.is_reference and self._points_back(key, test))
        if is_sound:
            lifted = [self._lift_copy(key, test, copy, seed, len(copies) > 1) for copy in copies]
            is_sound = all(lifted)
        if is_sound:
            self.stated[key][test] = None
            self._seed(key, seed)
            self._list_untraced(key, test.column, seed)
        self._lifted[key, test] = is_sound
        return is_sound

    def _lift_copy(
        self, key: DatasetKey, test: Key, copy: Copy, seed: Seed, is_mixed: bool
    ) -> bool:
        above, known = self._above(key, copy.table, seed), self._marks.get(copy.table, Marks())
        if copy.recipe is None:
            note = f"{self._lineage.name(key, test.column)} cannot be traced back to a value here."
            self.add(copy.table, copy.column, above._replace(level=Level.UNKNOWN), note)
            return True
        if seed.is_reference:
            if own := {each.lookup for each in known.sound if each.column == copy.column}:
                return test.lookup in own
            # A union of customers' and suppliers' ids makes no supplier a customer.
            if is_mixed and self._ties.is_id(copy.table, copy.column):
                return False
        if copy.doubt == "assumed":
            self.doubted.add(copy.table)
            self.notes[copy.table]["No SQL shows that its key is copied unchanged."] = None
        return self._lift(copy.table, test.behind(copy.recipe, copy.column), above)

    def _points_back(self, key: DatasetKey, test: Key) -> bool:
        """A manager or a referrer: the rows that point at the subject there are other people's."""
        is_back = self.is_subject(key) or bool(test.lookup and key in self._behind(test.lookup[0]))
        if is_back:
            column = self._lineage.column(key, test.column).name
            note = f"Other rows may point to the subject's in {column}: clear it first."
            self.notes[key][note] = None
        return is_back

    def _behind(self, key: DatasetKey) -> list[DatasetKey]:
        """It, and the datasets through which its rows are found."""
        found = [key]
        for each in found:
            tests, _ = self._marks.get(each, Marks()).tests(frozenset([each]))
            found += {test.lookup.dataset for test in tests if test.lookup} - set(found)
        return found

    def add(self, key: DatasetKey, column: str, seed: Seed, note: str) -> None:
        """A dataset that has the subject's rows and nothing to find them by, with its sources."""
        if (key, column) in self._listed:
            return
        self._listed.add((key, column))
        if key not in self.seeds:
            self.notes[key][note] = None
        self._seed(key, seed)
        seed = seed._replace(level=Level.UNKNOWN)
        for copy in (each for each in self._statements.copies(key, column) if each.column):
            self.add(copy.table, copy.column, self._above(key, copy.table, seed), note)
        self._list_untraced(key, column, seed)

    def _list_untraced(self, key: DatasetKey, column: str, seed: Seed) -> None:
        edges = [held.fact for held in self._lineage.edges_into[key]]
        told = {edge.origin for edge in edges if column and edge.target_column == column}
        for feed in self._lineage.into[key]:
            is_open = feed.coverage is Coverage.UNKNOWN and feed.origin not in told
            if is_open or (not column and feed.effect is Effect.VALUES):
                note = f"It is not known which of its columns go to {self._lineage.name(key)}."
                above = self._above(key, feed.source, seed)
                self.add(feed.source, "", above._replace(level=Level.UNKNOWN), note)

    def _seed(self, key: DatasetKey, seed: Seed) -> None:
        def strength(each: Seed) -> tuple[object, ...]:
            return each.level, not each.is_reference, each.until

        if key not in self.seeds or strength(self.seeds[key]) < strength(seed):
            self.seeds[key] = seed

    def _above(self, key: DatasetKey, source: DatasetKey, seed: Seed) -> Seed:
        ends = [feed.until for feed in self._lineage.into[key] if feed.source == source]
        return seed._replace(feeds=key, until=min(seed.until, max(ends, default=STILL)))
