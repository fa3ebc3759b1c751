"""Who ran the queries of some shapes, and how often."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from fnmatch import fnmatchcase
from functools import cached_property

from lineal.model.jobs import ANY_COLUMN
from lineal.model.queries import Basis, Caller, Tally, Touch, TouchRole
from lineal.model.runs import time_of
from lineal.store.snapshot import Snapshot

UNKNOWN = "(unknown)"


@dataclass(slots=True)
class Share:
    """A user's, team's or tool's part of some queries. `last` is when the newest ran."""

    name: str
    queries: int
    last: datetime


@dataclass(slots=True)
class UserShare(Share):
    """`through` are the virtual datasets by which they read it, if any."""

    teams: list[str]
    tools: list[str]
    through: list[str] = field(default_factory=list)


def shape_of(touch: Touch) -> int:
    assert touch.origin is not None
    return int(touch.origin.key, 16)


def shapes_touching(touches: Iterable[Touch], role: TouchRole, column: str = "") -> set[int]:
    """With no column, those that touch the dataset at all."""
    fitting = (column, ANY_COLUMN)
    return {
        shape_of(touch)
        for touch in touches
        if touch.role is role and (not column or touch.column in fitting)
    }


def ran(tally: Tally) -> int:
    return tally.queries - tally.failed


class Readership:
    def __init__(
        self, snapshot: Snapshot, shapes: Collection[int] | None, since: int | None
    ) -> None:
        self._log = snapshot.queries
        self._by_shape: dict[int, list[Tally]] = defaultdict(list)
        self._groups: dict[tuple[str, tuple[str, ...]], list[str]] = {}
        tallies = self._log.tallies(shapes, since)
        self.callers = self._log.callers({tally.caller_id for tally in tallies})
        for tally in tallies:
            if tally.caller_id in self.callers:
                self._by_shape[tally.shape_id].append(tally)

    @cached_property
    def _memberships(self) -> list[tuple[str, str, str]]:
        return [(kind, name, member.lower()) for kind, name, member in self._log.memberships()]

    def groups_of(self, kind: str, *names: str) -> list[str]:
        if (kind, names) not in self._groups:
            self._groups[kind, names] = sorted(
                {
                    group
                    for own, group, pattern in self._memberships
                    if own == kind and any(n and fnmatchcase(n.lower(), pattern) for n in names)
                }
            )
        return self._groups[kind, names]

    def tallies(self, shapes: Iterable[int]) -> list[Tally]:
        """For each user, those of the one way of recording that saw the most."""
        found: dict[str, dict[Basis, list[Tally]]] = defaultdict(lambda: defaultdict(list))
        for shape in shapes:
            for tally in self._by_shape.get(shape, ()):
                caller = self.callers[tally.caller_id]
                found[caller.user][caller.basis].append(tally)
        fullest = (
            max((own[basis] for basis in Basis), key=lambda each: (sum(map(ran, each)), any(each)))
            for own in found.values()
        )
        return [tally for own in fullest for tally in own]

    def shares(
        self, tallies: Iterable[Tally], names: Callable[[Caller], Iterable[str]]
    ) -> list[Share]:
        counts: Counter[str] = Counter()
        last: dict[str, int] = defaultdict(int)
        for tally in filter(ran, tallies):
            for name in names(self.callers[tally.caller_id]):
                counts[name] += ran(tally)
                last[name] = max(last[name], tally.last)
        ranked = sorted(counts, key=lambda name: (-counts[name], name))
        return [Share(name, counts[name], time_of(last[name])) for name in ranked]

    def users(self, tallies: Collection[Tally]) -> list[UserShare]:
        tools: dict[str, set[str]] = defaultdict(set)
        for caller in (self.callers[tally.caller_id] for tally in tallies if ran(tally)):
            tools[caller.user or UNKNOWN].update(filter(None, [caller.application]))
        return [
            UserShare(
                s.name, s.queries, s.last, self.groups_of("team", s.name), sorted(tools[s.name])
            )
            for s in self.shares(tallies, lambda caller: [caller.user or UNKNOWN])
        ]

    def teams(self, tallies: Iterable[Tally]) -> list[Share]:
        return self.shares(tallies, lambda caller: self.groups_of("team", caller.user))

    def tools(self, tallies: Iterable[Tally]) -> list[Share]:
        return self.shares(tallies, lambda caller: filter(None, [caller.application]))
