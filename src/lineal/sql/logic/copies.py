"""Which table's row each written value is a copy from, and which columns a statement equates.

A table that a statement reads twice is two *readings*, each known by the FROM items on its way.
Use it on the resolver's deep stack.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from sqlglot import exp

from lineal.model.edges import DIRECT_SUBTYPES, Subtype
from lineal.model.names import DatasetKey
from lineal.sql.flow import BY_STAR, GUESSED, SAME, Field, Gap, Leaf, Link, describe, same_subtype
from lineal.sql.logic.families import choices
from lineal.sql.logic.notes import Notes, Written
from lineal.sql.logic.recipes import Recipe, is_constant, unwrapped
from lineal.sql.logic.trees import operands

# CTEs that each read the one before twice double the readings.
_MOST_STEPS = 50_000
_BLENDS = (exp.Sum, exp.Avg, exp.Count, exp.CountIf, exp.Stddev, exp.Variance, exp.ApproxDistinct)
_DISCRIMINATOR = re.compile(r"(^|_)(type|kind|class)(_id)?$", re.IGNORECASE)
NOWHERE = DatasetKey("", "")

_Way = tuple[tuple[Field, int], ...]
_Operand = exp.Expr | Field


class Copy(NamedTuple):
    """A column behind a value. With no `recipe`, the value cannot be made from it again.

    It is a `choice` where a condition picks among columns, and `assumed` where no SQL was seen.
    A `window` has the columns that part its rows. A value of no table is from NOWHERE.
    """

    reading: Hashable
    table: DatasetKey
    column: str
    recipe: Recipe | None = ()
    doubt: Literal["", "choice", "assumed"] = ""
    is_blended: bool = False
    is_grouped: bool = False
    window: frozenset[tuple[Hashable, str]] | None = None


class Copying(NamedTuple):
    """One write. Where the first of an `equal` pair has a part in a row, it equals the second."""

    target: DatasetKey
    columns: dict[str, list[Copy]]
    equal: list[tuple[Copy, Copy]]


class Equated(NamedTuple):
    """`picked` has the tables whose rows the same condition also picks by a type column.

    `stacked` has those whose column is one branch of a union.
    """

    one: Copy
    other: Copy
    picked: frozenset[DatasetKey] = frozenset()
    stacked: frozenset[DatasetKey] = frozenset()


class _Test(NamedTuple):
    one: _Operand
    other: _Operand
    join: exp.Expr | None
    always: bool
    condition: exp.Expr | None = None


class _TooLargeError(Exception):
    pass


_FOREIGN = Copy((), NOWHERE, "", None)


class Copies:
    def __init__(self, notes: Notes, dialect: str) -> None:
        self._notes, self._dialect = notes, dialect
        self._tests = _tests(notes)
        self._entered: dict[tuple[Field, _Way], None] = {}
        self._open: set[Field] = set()
        self._steps = 0

    def writes(self) -> Iterator[Copying]:
        """One that is too large to follow is left out."""
        for write in self._notes.writes:
            with suppress(_TooLargeError):
                yield self._copying(write)

    def equated(self) -> Iterator[Equated]:
        for test in (each for own in self._tests.values() for each in own):
            self._start()
            with suppress(_TooLargeError):
                picked = frozenset(self._picked(test.condition))
                pairs = self._pairs(test, ())
                sides = [{pair[side].table for pair in pairs} for side in (0, 1)]
                stacked = frozenset(table for own in sides if len(own) > 1 for table in own)
                yield from (Equated(*pair, picked, stacked) for pair in pairs)

    def _start(self) -> None:
        self._entered, self._open, self._steps = {}, set(), 0

    def _copying(self, write: Written) -> Copying:
        self._start()
        columns: dict[str, list[Copy]] = defaultdict(list)
        for column, value, role in write.assignments:
            columns[column.key] += dict.fromkeys(self._link((value, role, -1, ()), ()))
        equal, done = [], set()
        while waiting := [each for each in self._entered if each not in done]:
            done.update(waiting)
            for rows, way in waiting:
                for test in filter(lambda each: each.always, self._tests.get(rows, ())):
                    pairs = [p for p in self._pairs(test, way) if not (p[0].doubt or p[1].doubt)]
                    pairs += [pair[::-1] for pair in pairs]
                    equal += [p for p in pairs if self._binds(test.join, p[0], way)]
        return Copying(write.table.key, dict(columns), equal)

    def _pairs(self, test: _Test, way: _Way) -> list[tuple[Copy, Copy]]:
        ones, others = (
            [copy for copy in self._operand(side, way) if copy.recipe is not None]
            for side in test[:2]
        )
        return [(one, other) for one in ones for other in others]

    def _binds(self, join: exp.Expr | None, copy: Copy, way: _Way) -> bool:
        """An outer join keeps the rows of one side whatever its condition says."""
        side = str(join.args.get("side") or "") if join else ""
        item = self._notes.items.get(id(join.this)) if join else None
        own = copy.reading[len(way) :] if isinstance(copy.reading, tuple) else ()
        if not side or side == "FULL" or item is None or not own:
            return not side
        joined = [each is item.relation for each in self._notes.seated[item.scope]].index(True)
        return bool(own[0][1] >= joined) == (side == "LEFT")

    def _picked(self, condition: exp.Expr | None) -> Iterator[DatasetKey]:
        for test in condition.find_all(exp.EQ) if condition else ():
            for column, value in ((test.this, test.expression), (test.expression, test.this)):
                if is_constant(value) and _DISCRIMINATOR.search(column.name):
                    yield from (copy.table for copy in self._node(column, ()))

    def _operand(self, operand: _Operand, way: _Way) -> list[Copy]:
        return self._field(operand, way) if isinstance(operand, Field) else self._node(operand, way)

    def _field(self, field: Field, way: _Way) -> list[Copy]:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise _TooLargeError
        if isinstance(field, Leaf):
            return [Copy(way, field.table.key, field.key)] if field.key else []
        if isinstance(field, Gap) or field in self._open:
            return [_FOREIGN]
        if seat := self._notes.seats.get(field):
            # A correlated column leads back to a query that the way has come through.
            outer = [rows for rows, _ in way]
            way = way[: outer.index(seat.scope.rows)] if seat.scope.rows in outer else way
            self._entered[seat.scope.rows, way] = None
            way = (*way, (seat.scope.rows, seat.number))
        self._open.add(field)
        feeds = self._notes.feeds.get(field, ())
        fed = {index for each in feeds for index in each.inputs}
        values = (each for each in feeds if _subtype(each.role) in DIRECT_SUBTYPES)
        found = [c for each in values for c in _in_role(self._node(each.node, way), each.role)]
        for index, link in enumerate(field.inputs):
            found += () if index in fed else self._link(link, way)
        self._open.discard(field)
        query = self._notes.selects.get(seat.scope.rows) if seat else None
        if query and query.node.args.get("group"):
            found = [copy._replace(is_grouped=True) for copy in found]
        is_made = (seat and seat.label is not None) or field.members is not None
        return _lost(found) if is_made else found

    def _link(self, link: Link, way: _Way) -> list[Copy]:
        field, role, _, path = link
        if _subtype(role) not in DIRECT_SUBTYPES:
            return []
        found = _in_role(self._field(field, way), role)
        return _lost(found) if path else found

    def _node(self, node: exp.Expr, way: _Way) -> list[Copy]:
        links = self._notes.links.get(id(node), ())
        if isinstance(node, exp.Alias | exp.Paren):
            return self._node(node.this, way)
        if isinstance(node, exp.Column) and len(links) == 1:
            field, role, at, path = links[0]
            return self._link((field, role & GUESSED, at, path), way)
        if is_constant(node):
            return []
        if inner := unwrapped(node, self._dialect):
            return [
                c if c.recipe is None else c._replace(recipe=(*c.recipe, inner[1]))
                for c in self._node(inner[0], way)
            ]
        if isinstance(node, exp.Case | exp.Coalesce):
            first = node.this if isinstance(node, exp.Coalesce) else None
            return [
                copy if each is first else copy._replace(doubt="choice")
                for each in choices(node)
                for copy in self._node(each, way)
            ]
        return self._computed(node, way)

    def _computed(self, node: exp.Expr, way: _Way) -> list[Copy]:
        if isinstance(node, exp.Window):
            keys = (c for key in node.args.get("partition_by") or () for c in self._node(key, way))
            parted = frozenset((c.reading, c.column) for c in keys if c.recipe is not None)
            found = [c._replace(window=parted) for c in self._node(node.this, way)]
        else:
            found = [
                c for each in self._notes.links.get(id(node), ()) for c in self._link(each, way)
            ]
            for each in () if isinstance(node, exp.Query | exp.Column) else node.iter_expressions():
                found += self._node(each, way)
        if isinstance(node, _BLENDS):
            found = [copy._replace(is_blended=True) for copy in found]
        return _lost(found) or [_FOREIGN]


def _subtype(role: int) -> Subtype:
    return describe(role & ~BY_STAR)[0]


def _lost(copies: Iterable[Copy]) -> list[Copy]:
    return list(dict.fromkeys(copy._replace(recipe=None) for copy in copies))


def _in_role(copies: list[Copy], role: int) -> list[Copy]:
    return copies if same_subtype(role, SAME) and not role & GUESSED else _lost(copies)


def _tests(notes: Notes) -> dict[Field, list[_Test]]:
    """By the rows that they pick."""
    found: dict[Field, list[_Test]] = defaultdict(list)
    for rows, feeds in notes.feeds.items():
        for fed in (each for each in feeds if _subtype(each.role) in ("JOIN", "FILTER")):
            found[rows] += _tests_in(notes, fed.node)
    for rows, query in notes.selects.items():
        for join in query.node.args.get("joins") or ():
            shared = [link[0] for link in notes.links.get(id(join), ())]
            pairs = zip(shared[::2], shared[1::2], strict=False)
            found[rows] += (_Test(one, other, join, True) for one, other in pairs)
    return found


def _tests_in(notes: Notes, node: exp.Expr) -> Iterator[_Test]:
    join = node.parent if isinstance(node.parent, exp.Join) else None
    for part in operands(node.this if isinstance(node, exp.Where) else node, exp.And):
        options = list(operands(part, exp.Or))
        for test in options:
            if isinstance(test, exp.EQ | exp.NullSafeEQ):
                yield _Test(test.this, test.expression, join, len(options) == 1, node)
            elif isinstance(test, exp.In) and (query := test.args.get("query")):
                result = notes.results.get(id(query))
                for column in result.relation.columns[:1] if result else ():
                    yield _Test(test.this, column, join, False, node)
