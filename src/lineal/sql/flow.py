"""The flow of values inside a script: a graph of fields, walked from an output to base columns.

Each CTE and subquery is resolved once into fields. Nothing is copied along the way, so recursion
is only a cycle, and an output that nobody uses is never walked.
"""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from lineal.model.datasets import Derivation, Standing
from lineal.model.edges import Reveals, Subtype, Via
from lineal.sql.limits import MAX_PATH_STEPS

if TYPE_CHECKING:
    from lineal.sql.tables import Table

# A role says what a link does to its input. It is an int because the walk composes millions.
# The low four bits are the subtype, in the order of `Subtype`.
SAME = 0
_SUBTYPE = 15
HASHED, _HIDDEN, _REVEALS = 16, 32, 48
BY_POSITION, NAMED, BY_STAR, _VIA = 64, 128, 192, 192
# The result is not shaped like the input, so a field of one is not that field of the other.
OPAQUE = 256
GUESSED = 512

RESHAPED = 1
COMPUTED = 1 | OPAQUE
COLLECTED = 2
AGGREGATED = 2 | OPAQUE
COUNTED = AGGREGATED | _HIDDEN
CONDITION, WINDOW_KEY, JOIN, FILTER, GROUP_BY, SORT, MENTION = (
    subtype | OPAQUE | _HIDDEN for subtype in range(3, 10)
)

_SUBTYPES = tuple(Subtype)
_FIRST_INDIRECT, _FIRST_ROWS = 3, 5

Path = tuple[str, ...]
Link = tuple["Field", int, int, Path]


@cache
def compose(outer: int, inner: int) -> int:
    """The role of a path, from that of its part nearer the output and the next link."""
    near, far = outer & _SUBTYPE, inner & _SUBTYPE
    subtype = near if near >= _FIRST_INDIRECT else max(near, far)
    if far >= _FIRST_ROWS:
        subtype = far
    via = 0 if inner & _VIA == BY_STAR else max(outer & _VIA, inner & _VIA)
    reveals = max(outer & _REVEALS, inner & _REVEALS)
    return subtype | via | reveals | ((outer | inner) & (OPAQUE | GUESSED))


@cache
def describe(role: int) -> tuple[Subtype, Reveals, Via]:
    reveals, via = tuple(Reveals)[(role & _REVEALS) // HASHED], tuple(Via)[(role & _VIA) // 64]
    return _SUBTYPES[role & _SUBTYPE], reveals, via


def same_subtype(one: int, other: int) -> bool:
    return not (one ^ other) & _SUBTYPE


def is_named(role: int) -> bool:
    return role & _VIA == NAMED


def strongest(one: int, other: int) -> int:
    """Two paths of one subtype as one edge: the clearer value, the more direct reference."""
    reveals, via = min(one & _REVEALS, other & _REVEALS), max(one & _VIA, other & _VIA)
    return (one & _SUBTYPE) | reveals | via | (one & other & GUESSED)


def picks_rows(role: int) -> bool:
    return role & _SUBTYPE >= _FIRST_ROWS


class Field:
    """A column of a query, or the set of things that decide its rows.

    A `relay` only hands on its inputs, so naming it names them. `members` are a struct's fields.
    """

    __slots__ = ("inputs", "key", "members", "name", "owner", "relay")

    def __init__(self, key: str = "", name: str = "", owner: str = "", relay: bool = False) -> None:
        self.key = key
        self.name = name
        self.owner = owner
        self.relay = relay
        self.inputs: list[Link] = []
        self.members: dict[str, Field] | None = None

    def link(self, source: Field, role: int = SAME, at: int = -1, path: Path = ()) -> Field:
        self.inputs.append((source, role, at, path))
        return self

    def renamed(self, key: str, name: str, role: int = BY_POSITION) -> Field:
        return Field(key, name, relay=True).link(self, role)


class Leaf(Field):
    """A base table's column or, with an empty key, its rows."""

    __slots__ = ("derivation", "description", "dropped", "generated", "standing", "table", "type")

    def __init__(
        self,
        table: Table,
        key: str,
        name: str,
        type_text: str = "",
        standing: Standing = Standing.DECLARED,
    ) -> None:
        super().__init__(key, name, relay=True)
        self.table = table
        self.type = type_text
        self.standing = standing
        self.derivation = Derivation.SOURCE
        self.description = ""
        self.dropped = False
        self.generated = False


class Gap(Field):
    """Something unresolved, which may draw on any column of these tables."""

    __slots__ = ("tables",)

    def __init__(self, tables: list[Table] | None = None) -> None:
        super().__init__()
        self.tables = tables or []


class Trail(NamedTuple):
    """A link that was followed, and the trail from there to the output."""

    field: Field
    role: int
    at: int
    outer: Trail | None


Reached = tuple[Field, int, Path, Path, Trail | None]
_new_trail = tuple.__new__


def step_key(step: str) -> str:
    return step.lstrip("$").lower()


def reach(root: Field, role: int = SAME) -> list[Reached]:
    """Each leaf and gap behind a field, with its role, path, place in the output, and trail."""
    found: list[Reached] = []
    queue: list[Reached] = [(root, role, (), (), None)]
    seen: set[tuple[Field, int, Path, Path]] = set()
    for entry in queue:
        field, state, path, into, trail = entry
        if type(field) is not Field:
            found.append(entry)
            continue
        if field.members is not None:
            if path and (member := field.members.get(step_key(path[0]))):
                queue.append((member, state, path[1:], into, trail))
                continue
            if not path and not state & OPAQUE and not field.relay and len(into) < MAX_PATH_STEPS:
                queue += [(m, state, (), (*into, m.name), trail) for m in field.members.values()]
                continue
        for source, link_role, at, steps in field.inputs:
            if path and not link_role & OPAQUE:
                steps = (*steps, *path)[:MAX_PATH_STEPS]
            composed = compose(state, link_role)
            mark = (source, composed, steps, into)
            if mark not in seen:
                seen.add(mark)
                onward = _new_trail(Trail, (field, link_role, at, trail)) if at >= 0 else trail
                queue.append((source, composed, steps, into, onward))
    return found
