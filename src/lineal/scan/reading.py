"""Runs the readers over one planned source."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from lineal.model.errors import LinealError
from lineal.model.facts import Definition
from lineal.scan.planning import Plan
from lineal.sources.protocol import Location
from lineal.sources.registry import readers
from lineal.sources.unreadable import unreadable


@dataclass(slots=True)
class Reading:
    """`covers` says of a stored origin's key whether this scan would have seen it."""

    definitions: list[Definition]
    covers: Callable[[str], bool]
    error: LinealError | None = None


def read_source(plan: Plan, previous: Callable[[str], Definition | None]) -> Reading:
    if not plan.owner:
        definitions = [each for each in _read_files(plan, previous) if _in_scope(plan, each.key)]
        return Reading(definitions, lambda key: not plan.failures and _in_scope(plan, key))
    location = Location(plan.folder, plan.path, [], plan.settings, previous)
    try:
        return Reading(list(readers()[plan.owner].read(location)), lambda _: True)
    except LinealError as error:
        return Reading([unreadable("(unreadable)", plan.path.name, error)], lambda _: False, error)


def _read_files(plan: Plan, previous: Callable[[str], Definition | None]) -> Iterator[Definition]:
    for folder, error in plan.failures.items():
        name = folder.relative_to(plan.folder).as_posix()
        yield unreadable(name, name, error)
    for reader in readers().values():
        files = [file for file in plan.files if reader.accepts(file, file == plan.root)]
        if files:
            yield from reader.read(Location(plan.folder, plan.path, files, plan.settings, previous))


def _in_scope(plan: Plan, key: str) -> bool:
    """A folder of migrations is in scope when any part of it is."""
    if plan.only is None:
        return True
    only, own = PurePosixPath(plan.only.relative_to(plan.folder).as_posix()), PurePosixPath(key)
    return own.is_relative_to(only) or (key.endswith("/") and only.is_relative_to(own))
