"""Tells what was dropped from what this user may no longer see, where a catalog hides both."""

from collections.abc import Callable, Collection, Iterator

from lineal.connections.databases import DatabaseError
from lineal.connections.failures import Failure
from lineal.model.errors import LinealError
from lineal.model.phrases import some_of
from lineal.sources.databases.objects import Instance, Name
from lineal.sources.databases.shared.extras import attempt
from lineal.sources.protocol import Site, Unread

_VANISHED_HINT = "If a privilege was revoked, grant it again. If it is gone, give --allow-removal."


class Sight:
    """Notices that all the objects of a schema or database have vanished since the last scan."""

    def __init__(self, site: Site, instance: Instance) -> None:
        self._site = site
        self._last = instance.last_roles(site.previous).sight
        self._shown: set[Name] = set()
        self._expected: set[Name] = set()

    @property
    def expected(self) -> tuple[Name, ...]:
        """The schemas that the next scan should see."""
        return tuple(sorted(self._expected))

    def admits(self, name: Name) -> bool:
        """Takes note of an object, and says whether it is wanted."""
        self._shown.update(_places_around(name[:-1]))
        if is_wanted := not self._site.excludes(*name):
            self._expected.add(name[:-1])
        return is_wanted

    def keep(self, place: Name) -> None:
        """For a place that could not be read: the next scan should still expect what it held."""
        for schema in self._last:
            if schema[: len(place)] == place:
                self._shown.update(_places_around(schema))
                self._expected.add(schema)

    def vanished(self, is_gone: Callable[[Name], bool]) -> list[Unread]:
        """`is_gone` asks the system about one by name. Unless it says so, nothing is removed."""
        if self._site.allows_removal:
            return []
        widest = {
            next(place for place in _places_around(schema) if place not in self._shown)
            for schema in self._last
            if schema not in self._shown and not self._site.excludes(*schema)
        }
        kept = [place for place in sorted(widest) if not is_gone(place)]
        for place in kept:
            self.keep(place)
        names = [".".join(place) for place in kept]
        what = "no longer shows this user anything of"
        return [partly_seen(self._site, "schemas", what, names, _VANISHED_HINT)] if kept else []


def _places_around(schema: Name) -> Iterator[Name]:
    return (schema[: depth + 1] for depth in range(len(schema)))


def is_missing(ask: Callable[[], object]) -> bool:
    answer = attempt(ask)
    return isinstance(answer, DatabaseError) and answer.failure is Failure.MISSING


def partly_seen(
    site: Site, part: str, what: str, names: Collection[str], hint: str, hides: bool = True
) -> Unread:
    """`what` says what the system does to the names, which follow it."""
    hides = hides and not site.allows_removal
    message = f"{site.address.shown} {what} {some_of(sorted(names))}."
    return Unread(part, LinealError(message, hint + " Nothing was removed." * hides), hides)
