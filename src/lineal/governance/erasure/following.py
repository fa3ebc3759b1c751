"""Carries keys through the statements that write a dataset."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence

from lineal.governance.erasure.holdings import Holdings, Level
from lineal.governance.erasure.keys import MOST_WRAPS, Key, Marks
from lineal.governance.erasure.lineage import STILL, Lineage
from lineal.model.edges import Coverage
from lineal.model.names import DatasetKey
from lineal.sql.logic.copies import Copy, Copying

_Fact = tuple[Hashable, DatasetKey, Key]


class Following:
    """`marks` lacks what is not yet worked out. A dataset is `stated` to have some keys."""

    def __init__(
        self,
        lineage: Lineage,
        holdings: Holdings,
        marks: Mapping[DatasetKey, Marks],
        target: DatasetKey,
        stated: Collection[Key],
    ) -> None:
        self._lineage, self._holdings, self._marks = lineage, holdings, marks
        self._target, self._stated = target, stated
        self._found = Marks(sound=set(stated))

    def marks(self, writes: Sequence[Copying], with_past: bool) -> Marks:
        found = self._found
        for column in dict.fromkeys(name for write in writes for name in write.columns):
            copies = [copy for write in writes for copy in write.columns.get(column, ())]
            found.sound.update(self._sound(column, copies))
        strands = [strand for write in writes for strand in self._strands(write)]
        if not self._stated:
            strands += self._untraced(with_past)
        strands += [frozenset([k]) for k in self._stated if not any(k in own for own in strands)]
        found.strands = list(dict.fromkeys(strands))
        return found

    def _is_waiting(self, copy: Copy) -> bool:
        """In a cycle, it is worked out later."""
        return copy.table not in self._marks and self._holdings.of(copy.table) > Level.AGGREGATES

    def _keys(self, copy: Copy, column: str) -> set[Key]:
        known = self._marks[copy.table].sound if copy.table in self._marks else ()
        made = (key.through(copy.recipe, column) for key in known if key.column == copy.column)
        return {key for key in made if key and len(key.right) <= MOST_WRAPS}

    def _sound(self, column: str, copies: list[Copy]) -> set[Key]:
        """Only a column that is made from nothing but the one kind of key."""
        each = [(copy, self._keys(copy, column)) for copy in copies if not self._is_waiting(copy)]
        keys = {key for _, own in each for key in own}
        sound = {k for k in keys if all(k.lookup in {o.lookup for o in own} for _, own in each)}
        name, stated = self._lineage.column(self._target, column).name, self._stated
        if keys and not sound and not any(key.column == column for key in stated):
            self._found.note(
                f"{name} mixes a key with other values, as a union or a coalesce does, "
                "so a search by it could find other people's rows."
            )
        return sound

    def _strands(self, write: Copying) -> Iterator[frozenset[Key]]:
        level, giving = self._holdings.of, defaultdict(list)
        for column, copies in write.columns.items():
            for copy in copies:
                least = min(level(copy.table, copy.column), level(self._target, column))
                if least > Level.AGGREGATES and not copy.is_blended and copy.table in self._marks:
                    giving[copy.reading, copy.table].append(copy)
        for (reading, table), copies in giving.items():
            for strand in self._marks[table].strands:
                facts = self._implied(write, {(reading, table, key) for key in strand})
                parted = {(own, key.column) for own, _, key in facts}
                if strays := any(c.window is not None and not c.window & parted for c in copies):
                    self._found.note("A window function copies values into other people's rows.")
                kept = frozenset(() if strays else self._written(write, facts))
                if not kept and not strays:
                    self._explain(write, table, facts)
                yield kept

    def _implied(self, write: Copying, facts: set[_Fact]) -> set[_Fact]:
        """A row that is joined to the subject's by a key is theirs too, and has its own keys."""
        queue = list(facts)
        for reading, table, key in queue:
            more: list[_Fact] = []
            for one, other in write.equal:
                is_own = one[:3] == (reading, table, key.column)
                if is_own and other.recipe is not None and (met := key.through(one.recipe)):
                    more.append((*other[:2], met.behind(other.recipe, other.column)))
            strands = self._marks[table].strands if table in self._marks else []
            if own := [strand for strand in strands if key in strand]:
                more += [(reading, table, each) for each in frozenset.intersection(*own)]
            fresh = {f for f in more if len(f[2].left + f[2].right) <= MOST_WRAPS} - facts
            facts |= fresh
            queue += fresh
        return facts

    def _written(self, write: Copying, facts: set[_Fact]) -> Iterator[Key]:
        for column, copy, key in _carrying(write, facts):
            if (made := key.through(copy.recipe, column)) in self._found.sound and made:
                name = self._lineage.column(self._target, column).name
                if copy.doubt == "choice":
                    self._found.note(f"{name} has the key only where a condition picks it.")
                elif copy.doubt:
                    self._found.note(f"No SQL shows that {name} is an unchanged copy of the key.")
                else:
                    yield made

    def _explain(self, write: Copying, table: DatasetKey, facts: set[_Fact]) -> None:
        lost = sorted({name for name, copy, _ in _carrying(write, facts) if copy.recipe is None})
        names = ", ".join(self._lineage.column(self._target, name).name for name in lost)
        why = f"the key is aggregated or changed past following in {names}" if lost else ""
        source = self._lineage.name(table)
        self._found.note(
            f"Values from {source} cannot all be found: {why or 'no key comes with them'}."
        )

    def _untraced(self, with_past: bool) -> Iterator[frozenset[Key]]:
        passes = self._lineage.dataset(self._target).passes
        for feed in self._lineage.into[self._target]:
            is_open = feed.coverage is Coverage.UNKNOWN and feed.source not in passes
            is_personal = self._holdings.of(feed.source) > Level.AGGREGATES
            if is_open and is_personal and (with_past or feed.until == STILL):
                source = self._lineage.name(feed.source)
                self._found.note(f"It is not known which columns come from {source}.")
                yield frozenset()


def _carrying(write: Copying, facts: set[_Fact]) -> Iterator[tuple[str, Copy, Key]]:
    keys: dict[object, list[Key]] = defaultdict(list)
    for reading, table, key in facts:
        keys[reading, table, key.column].append(key)
    for column, copies in write.columns.items():
        yield from ((column, copy, key) for copy in copies for key in keys.get(copy[:3], ()))
