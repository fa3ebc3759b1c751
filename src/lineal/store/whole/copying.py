"""Makes a store hold the given contents in place of its own."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime

from lineal.model.errors import LinealError
from lineal.model.phrases import some_of
from lineal.store.audit_log import Chain
from lineal.store.changes import note_restore
from lineal.store.store import is_space_name
from lineal.store.whole import layouts
from lineal.store.whole.chains import join_logs
from lineal.store.whole.contents import Contents, Part, Progress
from lineal.store.whole.layouts import AUDIT
from lineal.store.whole.loading import empty, fill, make_tables
from lineal.store.whole.sessions import Session, session


@dataclass(frozen=True, slots=True)
class Terms:
    """`if_used` is the hint for a target that holds data. Without one, it is replaced."""

    if_used: str | None
    progress: Progress


@dataclass(slots=True)
class Replacement:
    """`set_aside` has the last anchor of each audit log that the contents did not bear out."""

    _target: Session
    dropped: list[str]
    set_aside: dict[str, str] = field(default_factory=dict)

    def chain(self, space: str) -> Chain:
        make_tables(self._target, AUDIT)
        return Chain(self._target.enter(AUDIT), space)


@contextmanager
def replacing(location: str, contents: Contents, terms: Terms) -> Iterator[Replacement]:
    """Writers wait, and readers see the old state until the block has ended well."""
    old, new = _parts_in(location, terms), {part.name: part for part in contents.parts}
    spare = [name for name in old if name not in new]
    names = layouts.in_order_of_locks({*old, *new})
    with session(location, writes=True) as target, target.backend.explained():
        replacement = Replacement(target, [*filter(is_space_name, spare)])
        # The shared parts are locked last, so that events and sign-ins wait only briefly.
        for name in filter(is_space_name, names):
            target.enter(name)
        for name in names:
            if not target.is_unfinished:
                _checked(target, [name], terms)
            if name in new:
                _put(target, contents, new[name], terms.progress, replacement)
            elif name != AUDIT:
                empty(target, name)
        yield replacement
        target.commit(replacement.dropped)


def _parts_in(location: str, terms: Terms) -> list[str]:
    """It takes no lock, which would leave files in a target that is refused."""
    with session(location) as target, target.backend.explained():
        if target.is_unfinished:
            return [*filter(layouts.is_known, target.names())]
        return _checked(target, target.names(), terms)


def _put(
    target: Session, contents: Contents, part: Part, progress: Progress, made: Replacement
) -> None:
    is_there = target.format_of(part.name) is not None
    if part.name == AUDIT and is_there:
        made.set_aside = join_logs(target, contents, part, progress)
        return
    fill(target, contents, part, progress)
    if is_there and is_space_name(part.name):
        note_restore(target.enter(part.name), datetime.now(UTC).isoformat())


def _checked(target: Session, names: list[str], terms: Terms) -> list[str]:
    """The parts that it has. One of a newer format is refused."""
    parts = [Part(name, found, []) for name in names if (found := target.format_of(name))]
    if terms.if_used and (used := [part.name for part in parts if target.has_rows(part.name)]):
        message = f"The store {target.backend.place} already holds data, in {some_of(used)}."
        raise LinealError(message, terms.if_used)
    layouts.are_current(parts)
    return [part.name for part in parts]
