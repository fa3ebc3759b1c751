"""Fingerprints of values: equal where two expressions compute the same from the same columns.

A name stands for what it was resolved to, so aliases and CTEs leave no trace. Anything that is not
understood counts as it is written, so a doubt shows as a change.
"""

from collections.abc import Hashable, Iterable, Iterator

from sqlglot import exp

from lineal.sql.flow import BY_STAR, SAME, Field, Gap, Leaf, Link, describe, same_subtype
from lineal.sql.logic.cycles import Memo
from lineal.sql.logic.names import Names
from lineal.sql.logic.notes import Fed, Notes, Seat
from lineal.sql.logic.rows import RowPrints
from lineal.sql.logic.trees import is_group_aggregate, operands

_MIRRORED: dict[type[exp.Expr], type[exp.Expr]] = {exp.GT: exp.LT, exp.GTE: exp.LTE}
_UNORDERED = (exp.EQ, exp.NEQ, exp.NullSafeEQ, exp.NullSafeNEQ)
_OF_THE_WORDING = frozenset(("safe", "typed", "big_int", "hints", "uses_keyword"))


class Prints:
    """A `deep` one also tells over which rows a value is computed, and from which FROM item.

    The other changes only with a formula, so that a new filter is no change to every sum.
    """

    def __init__(self, notes: Notes, names: Names, deep: bool) -> None:
        self.notes = notes
        self.deep = deep
        self.memo = Memo(names.number)
        self.rows = RowPrints(self)
        self._names = names

    def term(self, *parts: object) -> int:
        return self._names.number(parts)

    def field(self, field: Field) -> int:
        if isinstance(field, Leaf):
            return self.term("column", self._names.column(field.table.key, field.key))
        return self.memo.of(field, lambda: self._field(field))

    def alternatives(self, field: Field) -> frozenset[int]:
        """The formulas of a column that several branches of a union give."""
        found, queue, seen = set(), [field], {field}
        for each in queue:
            if sources := self._handed_on(each):
                queue += set(sources) - seen
                seen.update(sources)
            else:
                found.add(self.field(each))
        return frozenset(found)

    def _handed_on(self, field: Field) -> list[Field]:
        seat = self.notes.seats.get(field)
        is_plain = all(type(fed.node.unnest()) is exp.Column for fed in self._feeds(field))
        if not is_plain or (seat and seat.label is not None):
            return []
        links = field.inputs
        is_same = all(same_subtype(link[1], SAME) and not link[3] for link in links)
        is_known = not any(isinstance(link[0], Gap) for link in links)
        return [link[0] for link in links] if is_same and is_known else []

    def _feeds(self, field: Field) -> list[Fed]:
        return self.notes.feeds.get(field, [])

    def _field(self, field: Field) -> int:
        if (rows := self.rows.of(field)) is not None:
            return rows
        if seat := self.notes.seats.get(field):
            return self._seated(seat, self.field(field.inputs[0][0]))
        feeds = self._feeds(field)
        fed = {index for each in feeds for index in each.inputs}
        direct = [link for index, link in enumerate(field.inputs) if index not in fed]
        parts = [self._in_role(self.node(each.node), each.role) for each in feeds]
        parts += self._linked(direct, field.key)
        if field.members is not None:
            return self.term("struct", *field.members, *parts)
        return parts[0] if len(parts) == 1 else self.term("all", *parts)

    def _seated(self, seat: Seat, value: int) -> int:
        if seat.label is not None:
            value = self.term("made", seat.label, value)
        is_one_of_several = self.deep and len(self.notes.seated[seat.scope]) > 1
        return self.term("item", seat.number, value) if is_one_of_several else value

    def _linked(self, links: Iterable[Link], name: str) -> list[int]:
        """What is unresolved goes by its name. Nothing at all, or an unused order, is left out."""
        parts = (
            self._in_role(self.term("gap", name) if isinstance(f, Gap) else self.field(f), role, at)
            for f, role, _, at in links
            if not self.rows.is_order(f)
        )
        nothing = self.term("all")
        return [part for part in parts if part != nothing]

    def _in_role(self, value: int, role: int, path: tuple[str, ...] = ()) -> int:
        is_same = same_subtype(role, SAME) and not path
        return value if is_same else self.term("as", describe(role & ~BY_STAR)[0], path, value)

    def node(self, node: exp.Expr) -> int:
        kind, key = type(node), id(node)
        if kind in (exp.Paren, exp.Alias):
            return self.node(node.this)
        if (rows := self.rows.of_node(node)) is not None:
            return rows
        links = self.notes.links.get(key, ())
        if links and kind in (exp.Column, exp.Literal):
            return self._reference(node, links)
        if kind in (exp.And, exp.Or):
            return self.term(kind, frozenset(map(self.node, operands(node, kind))))
        if kind in _UNORDERED:
            return self.term(kind, frozenset(map(self.node, node.iter_expressions())))
        if kind in _MIRRORED or kind in _MIRRORED.values():
            sides = [self.node(node.this), self.node(node.expression)]
            return self.term(_MIRRORED.get(kind, kind), *sides[:: -1 if kind in _MIRRORED else 1])
        if kind is exp.Identifier:
            return self.term(kind, node.name if node.args.get("quoted") else node.name.lower())
        if kind is exp.Window:
            return self._window(node)
        linked = self._linked([(f, SAME, at, path) for f, _, at, path in links], "")
        return self.term(kind, *self._own(node), *linked, *self._setting(node))

    def _reference(self, node: exp.Expr, links: Iterable[Link]) -> int:
        plain = [(field, SAME, at, path) for field, _, at, path in links]
        parts = self._linked(plain, node.sql(comments=False).lower())
        value = parts[0] if len(parts) == 1 else self.term("all", *parts)
        levels = self._levels_up(node, plain[0][0]) if self.deep else 0
        return self.term("outer", levels, value) if levels else value

    def _levels_up(self, node: exp.Expr, field: Field) -> int:
        """How many queries out a correlated column is."""
        seat, scope = self.notes.seats.get(field), self.notes.scopes.get(id(node))
        if seat is None or scope is None:
            return 0
        item = self.notes.seated[seat.scope][seat.number]
        queries = (each for each in scope.chain() if each.named)
        for levels, each in enumerate(queries):
            if any(item is relation for named in each.named.values() for _, relation in named):
                return levels
        return 0

    def _own(self, node: exp.Expr) -> Iterator[Hashable]:
        if type(node) is exp.Count and type(node.this) in (exp.Star, exp.Literal):
            return
        if isinstance(node, exp.Anonymous | exp.Var) and isinstance(node.this, str):
            yield node.this.lower(), self._names.routine(node.this.lower())
            yield from self.arguments(node, "this")
        elif isinstance(node, exp.In) and node.expressions:
            yield frozenset(map(self.node, node.expressions))
            yield from self.arguments(node, "expressions")
        elif isinstance(node, exp.Case) and isinstance(node.args.get("default"), exp.Null):
            yield from self.arguments(node, "default")
        elif isinstance(node, exp.WindowSpec | exp.Fetch):
            yield from (
                (n, v.lower() if isinstance(v, str) else v) for n, v in self.arguments(node)
            )
        else:
            yield from self.arguments(node)

    def arguments(self, node: exp.Expr, *left_out: str) -> Iterator[tuple[str, Hashable]]:
        for name, value in sorted(node.args.items()):
            is_given = value is not None and value is not False and value != []
            if is_given and name not in left_out and name not in _OF_THE_WORDING:
                yield name, self._value(value)

    def _value(self, value: object) -> Hashable:
        if isinstance(value, list):
            return tuple(map(self._value, value))
        return self.node(value) if isinstance(value, exp.Expr) else str(value)

    def _setting(self, node: exp.Expr) -> Iterator[int]:
        if self.deep and is_group_aggregate(node):
            yield from self.rows.under(node, "grouped")

    def _window(self, node: exp.Expr) -> int:
        """A named window counts as if it were written out."""
        scope = self.notes.scopes.get(id(node))
        named = {key.lower(): each for key, each in scope.windows.items()} if scope else {}
        parts, spec = set(self.arguments(node, "alias", "over")), node
        while base := named.pop(spec.alias.lower(), None):
            parts.update(self.arguments(spec := base, "this", "alias", "over"))
        setting = self.rows.under(node, "kept") if self.deep else ()
        return self.term("window", frozenset(parts), *setting)
