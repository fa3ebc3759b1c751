"""One SELECT: joins put lists end to end, and groups, windows and DISTINCT collect them."""

from collections.abc import Iterator

from sqlglot import exp

from lineal.sql.virtual.provenance.marks import (
    MARKS,
    Scope,
    Tracing,
    clauses,
    collected,
    joined,
    own_nodes,
    verbatim,
    written,
)
from lineal.sql.virtual.provenance.obstacles import is_aggregate
from lineal.sql.virtual.provenance.sources import Sources
from lineal.sql.virtual.provenance.subqueries import is_compared, subqueries_in, witnesses
from lineal.sql.virtual.provenance.windows import frames_of

_CLAUSES = ("expressions", "where", "group", "having", "qualify", "order", "windows", "distinct")


def traced_select(tracing: Tracing, select: exp.Select, scope: Scope) -> str:
    is_grouped = _is_grouped(select)
    frames = frames_of(select)
    of_row, of_all, of_result = [], [], []
    for subquery in _subqueries(select):
        if marks := witnesses(tracing, subquery, scope):
            if not is_compared(subquery) and tracing.is_closed(subquery):
                is_early = is_grouped and _is_before_groups(subquery)
                of_all.append(f"CASE WHEN count(*) > 0 THEN {marks} END" if is_early else marks)
            else:
                (of_row if _is_before_groups(subquery) else of_result).append(marks)
    sources = Sources(tracing, select, scope)
    marks = joined([*sources.marks, *of_row] or [tracing.no_marks])
    marks = joined([collected(marks) if is_grouped else marks, *of_result])
    # What is the same for all rows is added last, or a group would hold it once for each row.
    marks = joined([marks, *(collected(marks, frame) for frame in frames), *of_all])
    _hide(select, sources.hidden)
    select.append("expressions", verbatim(f"{marks} AS {MARKS}"))
    distinct = select.args.get("distinct")
    is_distinct = distinct is not None and not distinct.args.get("on")
    return _without_repeats(tracing, select) if is_distinct else written(select)


def _is_grouped(select: exp.Select) -> bool:
    has_clause = select.args.get("group") or select.args.get("having")
    return bool(has_clause) or any(map(is_aggregate, own_nodes(select)))


def _subqueries(select: exp.Select) -> Iterator[exp.Expr]:
    for clause in select.iter_expressions():
        if clause.arg_key in _CLAUSES:
            yield from subqueries_in(clause)


def _is_before_groups(subquery: exp.Expr) -> bool:
    node = subquery.parent
    while node is not None and not isinstance(node, exp.Select):
        if isinstance(node, exp.Where | exp.Group) or is_aggregate(node):
            return True
        node = node.parent
    return False


def _hide(select: exp.Select, hidden: dict[str, list[str]]) -> None:
    for item in select.expressions:
        star = item.this if isinstance(item, exp.Column) else item
        if isinstance(star, exp.Star):
            for name in hidden.get(item.text("table").lower(), ()):
                star.append("except_", exp.column(name))


def _without_repeats(tracing: Tracing, select: exp.Select) -> str:
    """The order's terms become hidden columns, since the sources are out of sight by then."""
    hidden = [MARKS]
    aliases = {item.alias.lower() for item in select.expressions if isinstance(item, exp.Alias)}
    for term in select.args["order"].expressions if select.args.get("order") else ():
        value = term.this
        is_alias = isinstance(value, exp.Column) and not value.table
        is_alias = is_alias and value.name.lower() in aliases
        if not (is_alias or value.is_int or written(value).upper() == "ALL"):
            hidden.append(tracing.fresh_name())
            select.append("expressions", verbatim(f"{written(value)} AS {hidden[-1]}"))
            value.replace(verbatim(f"min({hidden[-1]})"))
    ending = clauses(select, "order", "limit", "offset")
    for name in ("distinct", "order", "limit", "offset"):
        select.set(name, None)
    items = f"* EXCLUDE ({', '.join(hidden)}), {collected()} AS {MARKS}"
    return f"SELECT {items} FROM ({written(select)}) GROUP BY ALL {ending}"
