"""One pass over an expression, which links a field to all that the expression reads."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from sqlglot import exp

from lineal.sql.flow import NAMED, OPAQUE, Field, Path, compose
from lineal.sql.logic.notes import Fed, Notes
from lineal.sql.nested_types import as_fields
from lineal.sql.query.columns import Reference
from lineal.sql.query.context import Context
from lineal.sql.query.functions import node_role
from lineal.sql.query.scopes import Scope

Handler = Callable[["Walk", Any, int, Path], None]
Handlers = Mapping[type[exp.Expr], Handler | None]


class Walk:
    """A queue and not recursion, since `a + b + ...` is as deep as it is long.

    A path is the fields that the expression's user takes from the node's value.
    """

    __slots__ = ("_handlers", "ctx", "queue", "scope", "target")

    def __init__(self, handlers: Handlers, ctx: Context, target: Field, scope: Scope) -> None:
        self._handlers = handlers
        self.ctx = ctx
        self.target = target
        self.scope = scope
        self.queue: list[tuple[exp.Expr, int, Path]] = []

    def run(self, node: exp.Expr, role: int) -> Field:
        handlers = self._handlers
        self.queue.append((node, role, ()))
        if self.ctx.notes:
            return self._run_noting(self.ctx.notes, node, role)
        for each, each_role, path in self.queue:
            handler = handlers[type(each)]
            if handler is not None:
                handler(self, each, each_role, path)
        return self.target

    def _run_noting(self, notes: Notes, node: exp.Expr, role: int) -> Field:
        inputs = self.target.inputs
        first = len(inputs)
        for each, each_role, path in self.queue:
            notes.scopes[id(each)], start = self.scope, len(inputs)
            if handler := self._handlers[type(each)]:
                handler(self, each, each_role, path)
            notes.links[id(each)] = inputs[start:]
        made = range(first, len(inputs))
        notes.feeds[self.target].append(Fed(node, role, made, self.scope.in_select_list))
        return self.target

    def feed(self, target: Field, node: exp.Expr, role: int, scope: Scope | None = None) -> Field:
        """A walk of its own, into another field or in another scope."""
        return Walk(self._handlers, self.ctx, target, scope or self.scope).run(node, role)

    def push(self, value: Any, role: int, path: Path = ()) -> None:
        if type(value) is list:
            self.queue += [(item, role, path) for item in value if isinstance(item, exp.Expr)]
        elif isinstance(value, exp.Expr):
            self.queue.append((value, role, path))

    def arguments(self, node: exp.Expr, role: int, path: Path) -> None:
        own = node_role(node)
        role = compose(role, own)
        if own & OPAQUE:
            path = ()
        for child in node.iter_expressions():
            self.queue.append((child, role, path))

    def link(self, found: Reference | None, role: int, at: int, path: Path) -> None:
        if found is not None:
            field, own_path, own_role = found
            if path and self.ctx.rules.dots_reach_fields:
                own_path, path = as_fields(field, own_path + path), ()
            self.target.inputs.append((field, compose(role, own_role) | NAMED, at, own_path + path))
            if field.relay:
                self.ctx.named.setdefault(field, at)
