"""Small questions about a parsed expression."""

from collections.abc import Iterator

from sqlglot import exp

from lineal.sql.query.functions import is_aggregate

_AROUND_A_CALL = (exp.Filter, exp.IgnoreNulls, exp.RespectNulls, exp.WithinGroup)
_GROUPINGS = (exp.Rollup, exp.Cube, exp.GroupingSets, exp.Tuple, exp.Paren)


def operands(node: exp.Expr, kind: type[exp.Expr]) -> Iterator[exp.Expr]:
    """Of a chain of ANDs or ORs, however it is bracketed."""
    stack = [node]
    while stack:
        each = stack.pop()
        if type(each) in (kind, exp.Paren):
            stack += each.iter_expressions(reverse=True)
        else:
            yield each


def is_group_aggregate(node: exp.Expr) -> bool:
    """Whether it aggregates a group's rows, and not a window's."""
    if not is_aggregate(node) or isinstance(node, exp.Window):
        return False
    while isinstance(node.parent, _AROUND_A_CALL) and node.arg_key == "this":
        node = node.parent
    return not (isinstance(node.parent, exp.Window) and node.arg_key == "this")


def own_nodes(node: exp.Expr) -> Iterator[exp.Expr]:
    """Without the insides of subqueries."""
    return node.dfs(prune=lambda each: isinstance(each, exp.Query))


def aggregates(node: exp.Expr) -> bool:
    return any(map(is_group_aggregate, own_nodes(node)))


def group_keys(group: exp.Expr) -> Iterator[exp.Expr]:
    for key in group.iter_expressions():
        yield from group_keys(key) if isinstance(key, _GROUPINGS) else [key]
