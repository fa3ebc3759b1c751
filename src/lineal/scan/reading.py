"""Runs the readers over one planned source."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path
from typing import NamedTuple

from lineal.model.errors import LinealError
from lineal.model.facts import Definition
from lineal.model.problems import Code
from lineal.model.queries import QueryBatch, Size
from lineal.model.runs import Event
from lineal.scan.planning import Plan
from lineal.scan.sites import SitePlan
from lineal.sources.protocol import Appetite, Found, Location, Site, Unread
from lineal.sources.registry import reader_of, readers
from lineal.sources.text_files import relative
from lineal.sources.unreadable import unreadable

WHOLE_SOURCE = "(unreadable)"


class Past(NamedTuple):
    """What the store has of one source, and where its queries go while they are read."""

    definition: Callable[[str], Definition | None]
    bookmarks: Mapping[str, str]
    keep: Callable[[QueryBatch], None]


@dataclass(slots=True)
class Reading:
    """`covers` says of a stored origin's key whether this scan would have seen it."""

    definitions: list[Definition]
    covers: Callable[[str], bool]
    error: LinealError | None = None
    events: list[Event] = field(default_factory=list)
    sizes: list[Size] = field(default_factory=list)


def beginning(plan: Plan) -> str:
    """Sorts logs that were named one by one, oldest first, after all else."""
    is_one_file = plan.files == [plan.root] and not plan.owner
    return max(reader.begins(plan.root) for reader in readers().values()) if is_one_file else ""


def read_source(plan: Plan, past: Past) -> Reading:
    def location(files: list[Path]) -> Location:
        where = plan.folder, plan.path, files, plan.settings
        return Location(*where, past.definition, plan.source.name, past.bookmarks)

    if not plan.owner:
        reading = Reading([], lambda key: not plan.failures and _in_scope(plan, key))
        _sort(_read_files(plan, location), reading, past, Code.UNREADABLE_FILE)
        found = reading.definitions
        reading.definitions = [d for d in found if not d.content or _in_scope(plan, d.key)]
        return reading
    try:
        owned = readers()[plan.owner].read(location([]))
        return _sort(owned, Reading([], lambda _: True), past, Code.UNREADABLE_FILE)
    except LinealError as error:
        return Reading([unreadable(WHOLE_SOURCE, plan.path.name, error)], lambda _: False, error)


def read_site(plan: SitePlan, past: Past, allows_removal: bool) -> Reading:
    name, code = plan.source.name, Code.UNREADABLE_SOURCE
    try:
        if isinstance(plan.address, LinealError):
            raise plan.address
        site = Site(
            plan.address,
            plan.root,
            plan.settings,
            past.definition,
            name,
            past.bookmarks,
            allows_removal,
        )
        found = reader_of(plan.address.system).fetch(site)
        return _sort(found, Reading([], lambda _: True), past, code)
    except LinealError as error:
        return Reading([unreadable(WHOLE_SOURCE, name, error, code)], lambda _: False, error)


def _sort(found: Iterable[Found], reading: Reading, past: Past, code: Code) -> Reading:
    for each in found:
        if isinstance(each, Definition):
            reading.definitions.append(each)
        elif isinstance(each, Event):
            reading.events.append(each)
        elif isinstance(each, QueryBatch):
            past.keep(each)
        elif isinstance(each, Size):
            reading.sizes.append(each)
        else:
            reading.definitions.append(_unread(each, code))
            if each.hides:
                reading.covers = _is_failure
    return reading


def _unread(unread: Unread, code: Code) -> Definition:
    key = unread.part if code is Code.UNREADABLE_FILE else f"{WHOLE_SOURCE} {unread.part}"
    return unreadable(key, unread.part, unread.error, code)


def _is_failure(key: str) -> bool:
    return key.startswith(WHOLE_SOURCE)


def _read_files(plan: Plan, location: Callable[[list[Path]], Location]) -> Iterator[Found]:
    for folder, error in plan.failures.items():
        name = folder.relative_to(plan.folder).as_posix()
        yield unreadable(name, name, error)
    offered, alone = plan.files, plan.files == [plan.root]
    for reader in sorted(readers().values(), key=lambda r: list(Appetite).index(r.appetite)):
        verdicts = [reader.accepts(file, alone) for file in offered]
        if files := list(compress(offered, verdicts)):
            offered = [file for file, taken in zip(offered, verdicts, strict=True) if not taken]
            yield from reader.read(location(files))


def _in_scope(plan: Plan, key: str) -> bool:
    """A folder that is one origin is in scope when any part of it is.

    In a key, `#` comes between a file and one of several origins in it.
    """
    if plan.only is None:
        return True
    only = relative(plan.only, plan.folder)
    is_inside = key == only or key.startswith((f"{only}/", f"{only}#"))
    return is_inside or key == "./" or (key.endswith("/") and only.startswith(key))
