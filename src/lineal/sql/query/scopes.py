"""The names that are visible at one place in a query."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from sqlglot import exp

from lineal.sql.flow import Field
from lineal.sql.relations import Relation


class Aliases(IntEnum):
    """Whether a clause sees the select list's aliases."""

    HIDDEN = 0
    # A column of the same name wins, so with an undeclared table the choice is a guess.
    LATERAL = 1
    AFTER_COLUMNS = 2
    BEFORE_COLUMNS = 3


class Mark(NamedTuple):
    """How far a FROM clause had come."""

    items: int
    names: int


class Scope:
    """`items` own the bare names; `named` holds each FROM item under its alias and qualifiers."""

    __slots__ = (
        "alias_mode",
        "aliases",
        "coming",
        "ctes",
        "enclosing",
        "fallback",
        "in_select_list",
        "items",
        "locals",
        "macros",
        "named",
        "outside_query",
        "parent",
        "rows",
        "windows",
    )

    def __init__(self, parent: Scope | None = None, owner: str = "") -> None:
        self.parent = parent
        # The query around this one. It differs from `parent` inside a join with an alias.
        self.enclosing = parent
        # Out of sight by the standard, but some engines look there when nothing else has a name.
        self.fallback: Scope | None = parent.fallback if parent is not None else None
        self.items: list[Relation] = []
        self.named: dict[str, list[tuple[tuple[str, ...], Relation]]] = {}
        self.ctes: dict[str, Relation | Callable[[], Relation]] = {}
        # Named expressions of a WITH clause, which are resolved in the scope that uses them.
        self.macros: dict[str, Callable[[Scope], Field]] = {}
        self.aliases: dict[str, Field] = {}
        # Aliases whose expressions are not resolved yet.
        self.coming: dict[str, Field] = {}
        self.alias_mode = Aliases.HIDDEN
        self.in_select_list = False
        self.outside_query = False
        self.locals: dict[str, Field] = {}
        self.windows: dict[str, exp.Expr] = {}
        self.rows = Field(owner=owner)

    def mark(self) -> Mark:
        return Mark(len(self.items), len(self.named))

    def since(self, mark: Mark) -> Scope:
        """What an ON condition or a subquery in FROM sees: no item from before the mark."""
        if not mark.items and self.enclosing is self.parent and not self.coming:
            return self
        view = Scope(self.enclosing)
        view.items = self.items[mark.items :]
        view.named = dict(islice(self.named.items(), mark.names, None))
        view.locals = self.locals if view.items else {}
        view.fallback = self
        return view

    def chain(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope is not None:
            yield scope
            scope = scope.parent

    def name(self, alias: str, relation: Relation, qualifiers: tuple[str, ...] = ()) -> None:
        self.named.setdefault(alias, []).append((qualifiers, relation))

    def add(self, alias: str, relation: Relation, qualifiers: tuple[str, ...] = ()) -> None:
        self.items.append(relation)
        self.name(alias, relation, qualifiers)

    def relation(self, alias: str, qualifiers: tuple[str, ...] = ()) -> Relation | None:
        """The innermost FROM item of this name whose qualifiers do not contradict those given."""
        scope: Scope | None = self
        while scope is not None:
            for own, relation in scope.named.get(alias, ()):
                if not qualifiers or all(map(str.__eq__, reversed(own), reversed(qualifiers))):
                    return relation
            scope = scope.parent
        return self.fallback.relation(alias, qualifiers) if self.fallback else None

    def cte(self, key: str) -> Relation | None:
        scope: Scope | None = self
        while scope is not None and key not in scope.ctes:
            scope = scope.parent
        found = scope.ctes[key] if scope is not None else None
        return found() if callable(found) else found
