"""UNION, INTERSECT and EXCEPT, as groups over the rows of both sides."""

from sqlglot import exp

from lineal.sql.virtual.provenance.marks import HIDDEN, MARKS, Scope, Tracing, clauses, collected

_SIDE = f"{HIDDEN}is_left"
_COPIES = f"{HIDDEN}copies"
_LEFT, _RIGHT = f"count(*) FILTER ({_SIDE})", f"count(*) FILTER (NOT {_SIDE})"


def traced_set(tracing: Tracing, node: exp.SetOperation, scope: Scope) -> str:
    ending = clauses(node, "order", "limit", "offset")
    return f"SELECT * FROM ({_combined(tracing, _by_precedence(node), scope)}) {ending}"


def _by_precedence(node: exp.SetOperation) -> exp.SetOperation:
    """sqlglot reads a chain from left to right, but INTERSECT binds first."""
    if not isinstance(node, exp.Intersect) or not isinstance(node.this, exp.SetOperation):
        return node
    left = _by_precedence(node.this)
    if isinstance(left, exp.Intersect):
        return node
    is_distinct = node.args.get("distinct")
    both = exp.Intersect(this=left.expression, expression=node.expression, distinct=is_distinct)
    left.set("expression", both)
    return left


def _combined(tracing: Tracing, node: exp.SetOperation, scope: Scope) -> str:
    is_distinct, is_union = node.args.get("distinct"), isinstance(node, exp.Union)
    left = tracing.query(node.this, scope)
    right = tracing.query(node.expression, scope)
    operator = "UNION ALL BY NAME" if node.args.get("by_name") else "UNION ALL"
    if is_union:
        marks, groups = (collected(), "GROUP BY ALL") if is_distinct else (MARKS, "")
        rows = f"({left}) {operator} ({right})"
        return f"SELECT * EXCLUDE ({MARKS}), {marks} AS {MARKS} FROM ({rows}) {groups}"
    rows = f"SELECT *, true AS {_SIDE} FROM ({left}) {operator} SELECT *, false FROM ({right})"
    items = f"* EXCLUDE ({MARKS}, {_SIDE}), {collected()} AS {MARKS}"
    groups = f"SELECT {items}, {_copies(node)} AS {_COPIES} FROM ({rows}) GROUP BY ALL"
    copied = f"SELECT * REPLACE (unnest(range({_COPIES})) AS {_COPIES}) FROM ({groups})"
    return f"SELECT * EXCLUDE ({_COPIES}) FROM ({copied})"


def _copies(node: exp.SetOperation) -> str:
    is_distinct = node.args.get("distinct")
    if isinstance(node, exp.Intersect):
        return f"least({_LEFT}, {_RIGHT}{', 1' if is_distinct else ''})"
    return f"({_RIGHT} = 0)::BIGINT" if is_distinct else f"{_LEFT} - {_RIGHT}"
