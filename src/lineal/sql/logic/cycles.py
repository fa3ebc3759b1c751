"""Remembers the fingerprints of a graph that can have cycles, as a recursive CTE has."""

from collections.abc import Callable, Hashable


class Memo:
    """A result that rests on an unfinished one is kept only until that one is finished."""

    def __init__(self, number: Callable[[Hashable], int]) -> None:
        self._number = number
        self._done: dict[Hashable, int] = {}
        self._depths: dict[Hashable, int] = {}
        # Each with the least depth that it rests on.
        self._provisional: dict[Hashable, tuple[int, int]] = {}
        self._least = 0

    def of(self, key: Hashable, work: Callable[[], int]) -> int:
        if key in self._done:
            return self._done[key]
        depth = len(self._depths)
        if key in self._depths:
            self._least = min(self._least, self._depths[key])
            return self._number(("cycle", depth - self._depths[key]))
        if key in self._provisional:
            result, least = self._provisional[key]
            self._least = min(self._least, least)
            return result
        outer, self._least, self._depths[key] = self._least, depth, depth
        held = len(self._provisional)
        result = work()
        del self._depths[key]
        if self._least < depth:
            self._provisional[key] = result, self._least
        else:
            self._done[key] = result
            while len(self._provisional) > held:
                self._provisional.popitem()
        self._least = min(outer, self._least)
        return result
