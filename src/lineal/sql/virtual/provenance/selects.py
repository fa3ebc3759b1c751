"""One SELECT: joins put lists end to end, and groups, windows and DISTINCT collect them."""

from collections.abc import Iterator

from sqlglot import exp

from lineal.sql.virtual.provenance.layers import Layers
from lineal.sql.virtual.provenance.marks import (
    MARKS,
    Purpose,
    Scope,
    Tracing,
    UntraceableError,
    collected,
    joined,
    own_nodes,
    verbatim,
    written,
)
from lineal.sql.virtual.provenance.obstacles import is_aggregate
from lineal.sql.virtual.provenance.sources import Sources
from lineal.sql.virtual.provenance.subqueries import is_compared, subqueries_in, witnesses
from lineal.sql.virtual.provenance.windows import Frame, frames_of

_CLAUSES = ("expressions", "where", "group", "having", "qualify", "order", "windows", "distinct")


def traced_select(tracing: Tracing, select: exp.Select, scope: Scope) -> str:
    frames = frames_of(select)
    own, common = _marks(tracing, select, scope)
    distinct = select.args.get("distinct")
    picks_one = bool(distinct and distinct.args.get("on"))
    can_wait = tracing.purpose is Purpose.BACKWARDS and not picks_one
    if frames and can_wait and all(frame.is_unbroken for frame in frames):
        return Layers(tracing, select).with_late_windows(own, common, frames)
    marks = joined([own, *(_in_frame(tracing.purpose, own, frame) for frame in frames), *common])
    if distinct and not picks_one:
        return Layers(tracing, select).without_repeats(marks)
    select.append("expressions", verbatim(f"{marks} AS {MARKS}"))
    return written(select)


def _marks(tracing: Tracing, select: exp.Select, scope: Scope) -> tuple[str, list[str]]:
    """A row's own, and those that all rows share, which a group would else hold once for each."""
    is_grouped = _is_grouped(select)
    of_input: list[str] = []
    of_result: list[str] = []
    common = []
    for subquery in _subqueries(select):
        if marks := witnesses(tracing, subquery, scope):
            is_early = _is_before_groups(subquery)
            if is_compared(subquery) or not tracing.is_closed(subquery):
                (of_input if is_early else of_result).append(marks)
            elif is_grouped and is_early:
                of_result.append(f"CASE WHEN count(*) > 0 THEN {marks} END")
            else:
                common.append(marks)
    sources = Sources(tracing, select, scope)
    _hide(select, sources.hidden)
    marks = joined([*sources.marks, *of_input] or [tracing.purpose.no_marks])
    return joined([tracing.purpose.of_group(marks) if is_grouped else marks, *of_result]), common


def _in_frame(purpose: Purpose, marks: str, frame: Frame) -> str:
    if purpose is Purpose.KEYS and not frame.is_short:
        raise UntraceableError("a window over any number of rows")
    if purpose is Purpose.FORWARDS:
        return f"max(list_distinct({marks})) {frame.over}"
    return collected(purpose.shared(marks), frame.over)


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
