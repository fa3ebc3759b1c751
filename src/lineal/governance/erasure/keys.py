"""What marks a row as the subject's."""

from dataclasses import dataclass, field
from typing import NamedTuple

from lineal.model.names import DatasetKey
from lineal.sql.logic.recipes import Recipe

# A cycle could wrap a value for ever.
MOST_WRAPS = 12


class Lookup(NamedTuple):
    """The values of a column in the subject's rows. Others may have a `shared` one too."""

    dataset: DatasetKey
    column: str
    is_shared: bool = False


class Key(NamedTuple):
    """`column`, with the `left` recipe applied, equals a value with the `right` one applied.

    The value is the subject's own or, with a `lookup`, any of those.
    """

    column: str
    left: Recipe = ()
    right: Recipe = ()
    lookup: Lookup | None = None

    def through(self, recipe: Recipe | None, column: str = "") -> "Key | None":
        """The same test on a column that is made from this one by a recipe."""
        if recipe is None:
            return None
        if self.left[: len(recipe)] == recipe:
            return self._replace(column=column, left=self.left[len(recipe) :])
        if recipe[: len(self.left)] == self.left:
            return Key(column, (), (*self.right, *recipe[len(self.left) :]), self.lookup)
        return None

    def behind(self, recipe: Recipe, column: str) -> "Key":
        """The same test on the column that this one is made from."""
        return self._replace(column=column, left=(*recipe, *self.left))

    @property
    def rank(self) -> tuple[object, ...]:
        """The surest and plainest first."""
        way = 0 if self.lookup is None else 1 + self.lookup.is_shared
        return way, len(self.left) + len(self.right), self[:3], self.lookup or ()


@dataclass(slots=True)
class Marks:
    """Each way by which the subject's values arrive is a *strand*: the keys that all its rows have.

    An empty strand has rows that nothing finds. Only the subject's rows match a `sound` key.
    """

    strands: list[frozenset[Key]] = field(default_factory=list)
    sound: set[Key] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def tests(self, avoided: frozenset[DatasetKey]) -> tuple[list[Key], bool]:
        """The keys to search by without looking into those datasets, and whether they find all."""

        def usable(keys: frozenset[Key] | set[Key]) -> list[Key]:
            own = (key for key in keys if not (key.lookup and key.lookup.dataset in avoided))
            return sorted(own, key=lambda key: key.rank)

        def merit(key: Key) -> tuple[object, ...]:
            is_shared = bool(key.lookup and key.lookup.is_shared)
            return is_shared, -sum(key in keys for keys in waiting), key.rank

        # Where two tables refer to each other, a way back into the first finds nothing new.
        waiting, chosen = list(filter(None, map(usable, self.strands))), []
        while waiting:
            chosen.append(min((key for keys in waiting for key in keys), key=merit))
            waiting = [keys for keys in waiting if chosen[-1] not in keys]
        if not (is_whole := all(self.strands)):
            own = [key for key in usable(self.sound) if key not in chosen]
            chosen += [key for key in own if not key.lookup] or ([] if chosen else own[:1])
        return chosen, is_whole
