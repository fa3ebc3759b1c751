"""The marks of the rows that give a subquery in an expression its value."""

from collections.abc import Iterator

from sqlglot import exp

from lineal.sql.virtual.provenance.marks import (
    MARKS,
    Scope,
    Tracing,
    collected,
    is_query,
    own_nodes,
    verbatim,
    written,
)
from lineal.sql.virtual.provenance.obstacles import is_aggregate


def subqueries_in(clause: exp.Expr) -> Iterator[exp.Expr]:
    """Each with its parentheses."""
    for node in [clause] if is_query(clause) else own_nodes(clause):
        if is_query(node):
            while isinstance(node.parent, exp.Subquery):
                node = node.parent
            yield node


def is_compared(subquery: exp.Expr) -> bool:
    return subquery.arg_key == "query" or isinstance(subquery.parent, exp.Any | exp.All)


def witnesses(tracing: Tracing, subquery: exp.Expr, scope: Scope) -> str | None:
    """None where a row passes only because the subquery has no match for it."""
    parent = subquery.parent
    test = parent.parent if isinstance(parent, exp.Any | exp.All) else parent
    is_test = is_compared(subquery) or isinstance(parent, exp.Exists)
    known = _required_value(test) if test and is_test else None
    is_all = isinstance(parent, exp.All)
    if known is is_all or not tracing.draws_on(subquery, scope):
        return None
    traced = tracing.query(subquery.copy(), scope)
    marks = tracing.purpose.shared(MARKS if _is_one_row(subquery) else collected())
    if test is None or not is_compared(subquery):
        return f"(SELECT {marks} FROM ({traced}))"
    left = test.this.expressions if isinstance(test.this, exp.Tuple) else [test.this]
    names = [tracing.fresh_name() for _ in left]
    rows = f"SELECT {marks} FROM ({traced}) AS {names[0]}_rows({', '.join(names)})"
    comparison = _comparison(test, left, names)
    deciding = f"({rows} WHERE {'NOT ' * is_all}({comparison}))"
    if known is not None:
        return deciding
    unknown = f"({rows} WHERE ({comparison}) IS NULL)"
    return f"CASE WHEN ({written(test)}) IS NULL THEN {unknown} ELSE {deciding} END"


def _is_one_row(subquery: exp.Expr) -> bool:
    """DuckDB fails on an aggregate of a correlated aggregate that has no groups."""
    query = subquery.unnest()
    is_total = isinstance(query, exp.Select) and not query.args.get("group")
    is_total = is_total and any(map(is_aggregate, own_nodes(query))) and not query.find(exp.Explode)
    is_many = is_compared(subquery) or isinstance(subquery.parent, exp.Exists | exp.Array)
    return is_total or not (is_many or is_query(subquery))


def _comparison(test: exp.Expr, left: list[exp.Expr], names: list[str]) -> str:
    kind = exp.EQ if isinstance(test, exp.In) else type(test)
    pairs = zip(left, names, strict=True)
    each = (kind(this=exp.paren(value), expression=verbatim(name)) for value, name in pairs)
    return " AND ".join(map(written, each))


def _required_value(test: exp.Expr) -> bool | None:
    """The value that it has for every row that is kept, if there is one."""
    value, node = True, test.parent
    while isinstance(node, exp.Not | exp.Paren):
        value, node = value != isinstance(node, exp.Not), node.parent
    while isinstance(node, exp.And | exp.Paren):
        node = node.parent
    is_filter = isinstance(node, exp.Where | exp.Having) and isinstance(node.parent, exp.Select)
    return value if is_filter else None
