"""The columns seen on a dataset, or on one that hands it on by a star, either way.

A use goes up through the stars above it, until a dataset declares that column itself, and then
down through all stars below. New uses are only passed along, so a long chain stays linear.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from lineal.model.datasets import declared_columns, defining
from lineal.model.names import DatasetKey
from lineal.schemas.claims import Claims, in_order
from lineal.schemas.view import ShapeColumn

# By key, the least of its spellings, which no order of resolving changes.
_Columns = dict[str, str]


@dataclass(slots=True)
class _Node:
    members: list[DatasetKey]
    passes: set[DatasetKey]
    declared: set[str]
    # In the order of their first uses.
    own: _Columns
    readers: set[DatasetKey] = field(default_factory=set)
    below: _Columns = field(default_factory=dict)
    seen: _Columns = field(default_factory=dict)


class Stars:
    def __init__(self, claims: Claims) -> None:
        self._claims = claims
        # Whole webs of stars, and no dataset that is in none.
        self._nodes: dict[DatasetKey, _Node] = {}
        self._stale: set[DatasetKey] = set()
        self._answers: dict[DatasetKey, tuple[ShapeColumn, ...]] = {}

    def note(self, key: DatasetKey) -> None:
        """Its claims have changed."""
        self._answers.clear()
        if self._nodes:
            self._stale.add(key)

    def seen(self, key: DatasetKey) -> tuple[ShapeColumn, ...]:
        """Those used on the dataset itself come first."""
        if key not in self._answers:
            self._catch_up()
            node = self._learn(self._home(key))
            others = sorted(each for each in node.seen.items() if each[0] not in node.own)
            self._answers[key] = tuple(ShapeColumn(*each) for each in (*node.own.items(), *others))
        return self._answers[key]

    def around(self, keys: Iterable[DatasetKey]) -> set[DatasetKey]:
        """The names of all datasets on which a change of these can show."""
        self._catch_up()
        homes = {self._home(key) for key in keys}
        self._claims.read_stars_over(home.name for home in homes)
        found: set[DatasetKey] = set()
        for home in homes:
            if home not in found and (self._passes(home) or any(self._readers(home))):
                self._learn(home)
                found |= self._web(home)
        return {member for home in found | homes for member in self._claims.members(home)}

    def _home(self, key: DatasetKey) -> DatasetKey:
        members = self._claims.members(key)
        claimed = next((each for each in members if self._claims.every(each)), key)
        return (members if claimed == key else self._claims.members(claimed))[0]

    def _passes(self, home: DatasetKey) -> set[DatasetKey]:
        best = defining(self._claims.on_dataset(home))
        return set(map(self._home, best.passes)) if best and best.open else set()

    def _readers(self, home: DatasetKey) -> Iterator[DatasetKey]:
        names = {member.name for member in self._claims.members(home)}
        readers = {self._home(key) for name in names for key in [*self._claims.passing(name)]}
        return (reader for reader in readers if home in self._passes(reader))

    def _read(self, home: DatasetKey) -> _Node:
        members = self._claims.members(home)
        declared = {c.key for c in declared_columns(in_order(map(self._claims.shaping, members)))}
        own: _Columns = {}
        for use in self._claims.uses(members):
            if use.key not in declared:
                own.setdefault(use.key, use.name)
        return _Node(members, self._passes(home), declared, own)

    def _learn(self, home: DatasetKey) -> _Node:
        new: list[DatasetKey] = []
        level = {home}
        while level := {key for key in level if key not in self._nodes}:
            new += level
            self._nodes.update((key, self._read(key)) for key in level)
            self._claims.read_stars_over(key.name for key in level)
            level = {n for key in level for n in (*self._nodes[key].passes, *self._readers(key))}
        for key in new:
            self._link(key)
        for key in new:
            self._spread(key)
        node = self._nodes[home]
        return node if node.passes or node.readers else self._nodes.pop(home)

    def _link(self, key: DatasetKey) -> None:
        for passed in self._nodes[key].passes:
            self._nodes[passed].readers.add(key)

    def _spread(self, key: DatasetKey) -> None:
        node = self._nodes[key]
        self._pass_up(key, node.own)
        for passed in node.passes:
            self._pass_up(passed, node.below)
            self._pass_down(key, self._nodes[passed].seen)

    def _pass_up(self, start: DatasetKey, columns: _Columns) -> None:
        queue = [(start, columns)]
        for key, offered in queue:
            node = self._nodes[key]
            if news := _take(node.below, offered, node.declared):
                queue += ((passed, news) for passed in node.passes)
                self._pass_down(key, news)

    def _pass_down(self, start: DatasetKey, columns: _Columns) -> None:
        queue = [(start, columns)]
        for key, offered in queue:
            node = self._nodes[key]
            if news := _take(node.seen, offered, set()):
                queue += ((reader, news) for reader in node.readers)

    def _catch_up(self) -> None:
        stale, self._stale = self._stale, set()
        homes = set(map(self._home, stale))
        fresh = {key: self._read(key) for key in stale | homes if key in self._nodes}
        for key, now in fresh.items():
            if key in self._nodes and (key not in homes or _loses(self._nodes[key], now)):
                for each in self._web(key):
                    del self._nodes[each]
        for key in [key for key in fresh if key in self._nodes]:
            self._grow(key, fresh[key])
        for home in homes:
            if home not in self._nodes and any(each in self._nodes for each in self._passes(home)):
                self._learn(home)

    def _grow(self, key: DatasetKey, now: _Node) -> None:
        node = self._nodes[key]
        uncovered = node.declared - now.declared
        node.own, node.declared = now.own, now.declared
        for passed in now.passes - node.passes:
            self._nodes[passed] = self._learn(passed)
            node.passes.add(passed)
        self._link(key)
        self._spread(key)
        for reader in node.readers if uncovered else ():
            self._pass_up(key, self._nodes[reader].below)

    def _web(self, start: DatasetKey) -> set[DatasetKey]:
        found, queue = {start}, [start]
        for key in queue:
            near = (self._nodes[key].passes | self._nodes[key].readers) - found
            found |= near
            queue += near
        return found


def _take(known: _Columns, offered: _Columns, unless: set[str]) -> _Columns:
    """Gives those that were news."""
    news = {
        key: name
        for key, name in offered.items()
        if key not in unless and (key not in known or name < known[key])
    }
    known |= news
    return news


def _loses(was: _Node, now: _Node) -> bool:
    """What has spread cannot be taken back, so then the whole web is learnt anew."""
    is_kept = was.passes <= now.passes and was.own.items() <= now.own.items()
    return not (is_kept and was.members == now.members and now.declared.isdisjoint(was.below))
