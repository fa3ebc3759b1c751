"""The steps of a script as nodes, and the tables that they make."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from msgspec import structs

from lineal.sources.bi.model import Field, Flaw, Node, Source
from lineal.sources.bi.qlik.unknowns import as_written


class Loaded(NamedTuple):
    """A table at one point of the script.

    `stars` are the sources whose other fields it has too. `rows` are those of an inline table,
    which loops may go over, and are never stored. `files` are the paths as written.
    """

    name: str
    head: Source
    fields: tuple[str, ...] = ()
    stars: frozenset[Source] = frozenset()
    rows: tuple[tuple[str, ...], ...] | None = None
    files: tuple[str, ...] = ()


def united(*names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for each in names for name in each))


class Steps:
    """`file` and `line` are those of the statement that is running."""

    def __init__(self) -> None:
        self.nodes: dict[str, Node] = {}
        self.flaws: dict[Flaw, None] = {}
        self.file, self.line = "", 0
        self._typed: dict[object, str] = {}

    def add(self, name: str, **parts: Any) -> str:
        key = str(len(self.nodes))
        step = Node(key, (as_written(name),), inline=True, file=self.file, line=self.line)
        self.nodes[key] = structs.replace(step, **parts)
        return key

    def typed(self, name: str, fields: tuple[str, ...]) -> str:
        """Typed-in data is one node, however often a loop comes by."""
        place = self.file, self.line, name, fields
        if place not in self._typed:
            self._typed[place] = self.add(name, kind="typed_data", fields=tuple(map(Field, fields)))
        return self._typed[place]

    def report(self, flaw: Flaw) -> None:
        self.flaws[structs.replace(flaw, file=self.file, line=self.line)] = None

    def behind(self, heads: Iterable[Source]) -> set[Source]:
        """These, and all that they are made from."""
        found: set[Source] = set()
        waiting = list(heads)
        while waiting:
            if (each := waiting.pop()) not in found:
                found.add(each)
                if isinstance(each, str) and each in self.nodes:
                    waiting += self.nodes[each].sources()
        return found
