"""Who is told through which channel. It holds channels' names, and never their URLs."""

import re
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

from msgspec import Struct

from lineal.model.alerts import AlertKind, several
from lineal.monitoring.incidents.outbox import Target
from lineal.sources.monitors import Route

_ADDRESS = re.compile(r"[\w.+'-]+@[\w-]+(?:\.[\w-]+)+", re.ASCII)
_WITH_ADDRESS = re.compile(rf"(?:[^<>]*<)?({_ADDRESS.pattern})>?", re.ASCII)
# OpenLineage's owners are written as team:finance or user:ana.
_PREFIX = re.compile(r"^(?:(?:team|user|group|mailto):|@)")


class Routed(NamedTuple):
    """Each target with the people whom it is for."""

    targets: dict[Target, list[str]]
    unreached: list[str]


class Routing(Struct, frozen=True):
    """The outbox has a channel under its `project`, since projects can share a store."""

    project: str = ""
    channels: tuple[str, ...] = ()
    default: tuple[str, ...] = ()
    mail: str = ""
    routes: tuple[Route, ...] = ()
    teams: dict[str, tuple[str, ...]] = {}

    def stored_name(self, channel: str) -> str:
        return f"{self.project}:{channel}" if self.project else channel

    def route(self, people: Iterable[str], kinds: Collection[AlertKind]) -> Routed:
        """The default channels get what reaches nobody, or not everyone."""
        fitting = [r for r in self.routes if not r.kinds or set(several(r.kinds)) & set(kinds)]
        found: dict[Target, list[str]] = {
            (channel, ""): [] for r in fitting if not r.owners for channel in several(r.to)
        }
        unreached = []
        for person in dict.fromkeys(people):
            own = self._targets(person, fitting)
            unreached += [] if own else [person]
            for target in own:
                found.setdefault(target, []).append(person)
        for channel in self.default if unreached or not found else ():
            found.setdefault((channel, ""), [])
        return Routed({(self.stored_name(c), to): v for (c, to), v in found.items()}, unreached)

    def _targets(self, person: str, routes: list[Route]) -> set[Target]:
        """A team's members get mail only where it has no channel."""
        own = _plain(person)
        teams = (
            t for t, each in self.teams.items() if any(fnmatchcase(own, _plain(m)) for m in each)
        )
        names = {own, *map(_plain, teams)}
        channels = {each for each in self.channels if _plain(each) in names}
        for route in routes:
            if not names.isdisjoint(map(_plain, several(route.owners))):
                channels.update(several(route.to))
        members = (m for team, each in self.teams.items() if _plain(team) == own for m in each)
        addresses = map(_plain, [person, *(() if channels else members)] if self.mail else [])
        mailed = {(self.mail, each) for each in addresses if is_address(each)}
        return {(each, "") for each in channels} | mailed


def is_address(text: str) -> bool:
    return len(text) < 255 and _ADDRESS.fullmatch(text) is not None


def _plain(name: str) -> str:
    name = _PREFIX.sub("", name.strip().lower())
    return found[1] if (found := _WITH_ADDRESS.fullmatch(name[:500])) else name
