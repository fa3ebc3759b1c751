"""What lineal.yml says of profiles."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Annotated

from msgspec import Meta, Struct


class Profiling(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """`sample` is in rows, and 0 is all. `timeout` is in seconds.

    `exclude` has patterns for datasets and columns; `freshness` gives a column for a pattern.
    """

    schedule: str = ""
    sample: Annotated[int, Meta(ge=0, le=10**12)] = 500_000
    timeout: Annotated[float, Meta(ge=0.001, le=86_400)] = 300
    exclude: tuple[str, ...] = ()
    freshness: dict[str, str] = {}

    def excludes(self, name: str) -> bool:
        return any(_matching(name, self.exclude))

    def freshness_columns(self, name: str) -> list[str]:
        return [self.freshness[pattern] for pattern in _matching(name, self.freshness)]

    def stated_freshness(self, name: str) -> str:
        """A pattern with a star may cover datasets that lack its column; a name may not."""
        named = (pattern for pattern in _matching(name, self.freshness) if "*" not in pattern)
        return next(map(self.freshness.__getitem__, named), "")


def _matching(name: str, patterns: Iterable[str]) -> list[str]:
    """A pattern matches the whole name, or its ending after any dot or slash."""
    name = name.lower()
    endings = [name, *(name[at + 1 :] for at, char in enumerate(name) if char in "./")]
    return [each for each in patterns if any(fnmatchcase(end, each.lower()) for end in endings)]
