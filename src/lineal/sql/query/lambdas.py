"""Lambdas, whose parameters stand for an array's element and hide columns of their names."""

from sqlglot import exp

from lineal.sql.flow import COMPUTED, CONDITION, RESHAPED, SAME, Field, Path, compose
from lineal.sql.query.scopes import Scope
from lineal.sql.query.walk import Walk


def parameter(walk: Walk, node: exp.Identifier, role: int, path: Path) -> None:
    """sqlglot leaves a parameter as a bare name, and not as a column."""
    key = walk.ctx.key(node)
    for scope in walk.scope.chain():
        if key in scope.locals:
            walk.target.link(scope.locals[key], role, -1, path)
            return


def unbound(walk: Walk, node: exp.Lambda, role: int, path: Path) -> None:
    """The function around it links what the parameters stand for."""
    walk.target.link(_result(walk, node, Field()), role, -1, path)


def mapped(walk: Walk, node: exp.Expr, role: int, path: Path) -> None:
    function = node.expression
    if not isinstance(function, exp.Lambda) or not _uses_element(function):
        walk.arguments(node, role, path)
        return
    element = walk.feed(Field(), node.this, SAME)
    walk.target.link(_result(walk, function, element), compose(role, RESHAPED), -1, path)


def filtered(walk: Walk, node: exp.Expr, role: int, path: Path) -> None:
    if not isinstance(node.expression, exp.Lambda):
        walk.arguments(node, role, path)
        return
    element = walk.feed(Field(), node.this, SAME)
    walk.target.link(element, compose(role, RESHAPED), -1, path)
    walk.target.link(_result(walk, node.expression, element), compose(role, CONDITION))


def comprehension(walk: Walk, node: exp.Comprehension, role: int, path: Path) -> None:
    inner = Scope(walk.scope)
    for variable in filter(None, (node.expression, node.args.get("position"))):
        inner.locals[walk.ctx.key(variable)] = Field()
    walk.push(node.args["iterator"], compose(role, COMPUTED))
    walk.feed(walk.target, node.this, compose(role, COMPUTED), inner)
    if condition := node.args.get("condition"):
        walk.feed(walk.target, condition, compose(role, CONDITION), inner)


def _is_label(name: exp.Identifier) -> bool:
    if isinstance(name.parent, exp.PropertyEQ | exp.Kwarg):
        return name.arg_key == "this"
    if isinstance(name.parent, exp.Dot):
        return name.arg_key == "expression"
    return isinstance(name.parent, exp.Column) or name.arg_key == "alias"


def _uses_element(function: exp.Lambda) -> bool:
    found = function.this.find_all(exp.Identifier)
    names = {each.name.lower() for each in found if not _is_label(each)}
    return bool(function.expressions) and function.expressions[0].name.lower() in names


def _result(walk: Walk, function: exp.Lambda, element: Field) -> Field:
    """The first parameter is the element, and any other its position."""
    inner = Scope(walk.scope)
    inner.windows = walk.scope.windows
    for number, name in enumerate(function.expressions):
        inner.locals[walk.ctx.key(name)] = Field().link(element, COMPUTED) if number else element
    return walk.feed(Field(), function.this, SAME, inner)
