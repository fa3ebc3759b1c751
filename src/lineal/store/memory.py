"""What has been read of one revision, kept for the next reader of the same.

Decoding rows costs several times more than walking them, and a server is asked about one
revision many times.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable
from typing import Any, TypeVar

from lineal.model.names import DatasetKey, OriginId

_Key = TypeVar("_Key", bound=Hashable)
_Fact = TypeVar("_Fact")

# About 200 MB. Past it the next reader starts afresh.
_MOST_FACTS = 400_000
# A smaller answer is soon made again.
_ANSWER_SIZES = range(1_000, 150_000)
_MOST_ANSWERS = 4


class Memory:
    """Readers in several threads may share it: at worst, two fetch the same."""

    def __init__(self, of: object = None) -> None:
        self.of = of
        self.keys: dict[int, DatasetKey] = {}
        self.ids: dict[DatasetKey, int] = {}
        self.origins: dict[int, OriginId] = {}
        self._topics: dict[Hashable, dict[Any, Any]] = defaultdict(dict)
        self._answers: dict[Hashable, Any] = {}
        self._size = 0

    @property
    def is_full(self) -> bool:
        return self._size > _MOST_FACTS

    def about(
        self,
        topic: Hashable,
        keys: Collection[_Key],
        fetch: Callable[[list[_Key]], Iterable[_Fact]],
        key_of: Callable[[_Fact], _Key],
    ) -> list[_Fact]:
        """The facts about these keys, fetching those that no reader has asked for yet."""
        known: dict[_Key, list[_Fact]] = self._topics[topic]
        if missing := [key for key in keys if key not in known]:
            fetched: dict[_Key, list[_Fact]] = {key: [] for key in missing}
            for fact in fetch(missing):
                fetched[key_of(fact)].append(fact)
            known.update(fetched)
            self.count(len(missing) + sum(map(len, fetched.values())))
        return [fact for key in keys for fact in known[key]]

    def once(
        self,
        topic: Hashable,
        fetch: Callable[[], _Fact],
        size_of: Callable[[_Fact], int] = lambda _: 0,
    ) -> _Fact:
        known: dict[None, _Fact] = self._topics[topic]
        if None not in known:
            self.count(1)
            known[None] = fetch()
            self.count(size_of(known[None]))
        return known[None]

    def answer(
        self, question: Hashable, work: Callable[[], _Fact], size_of: Callable[[_Fact], int]
    ) -> _Fact:
        """Only the last few large ones are kept."""
        found: _Fact = self._answers.get(question) or work()
        if size_of(found) in _ANSWER_SIZES:
            others = [pair for pair in self._answers.items() if pair[0] != question]
            self._answers = dict([*others, (question, found)][-_MOST_ANSWERS:])
        return found

    def count(self, facts: int) -> None:
        self._size += facts
