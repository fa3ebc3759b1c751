"""Gives each source of a SELECT a hidden column of its own."""

from sqlglot import exp

from lineal.sql.virtual.provenance.marks import (
    MARKS,
    Scope,
    Tracing,
    UntraceableError,
    collected,
    own_nodes,
    verbatim,
    written,
)
from lineal.sql.virtual.provenance.subqueries import subqueries_in, witnesses


class Sources:
    """`marks` are the lists that a joined row has. `hidden` has the new columns of each alias."""

    def __init__(self, tracing: Tracing, select: exp.Select, scope: Scope) -> None:
        self._tracing, self._scope = tracing, scope
        self.marks: list[str] = []
        self.hidden: dict[str, list[str]] = {}
        self._is_padded = any(join.side in ("RIGHT", "FULL") for join in select.find_all(exp.Join))
        self._is_joined = any(isinstance(node, exp.Join) for node in own_nodes(select))
        first = select.args.get("from_")
        columns = self._source(first.this) if first else []
        self.hidden[""] = columns + self._joins(select)
        self.marks += self.hidden[""]

    def _joins(self, owner: exp.Expr) -> list[str]:
        columns = []
        for join in owner.args.get("joins") or ():
            if join.kind == "SEMI":
                self._semi_join(join)
            elif join.kind != "ANTI":
                self._look_into(join.args.get("on"), is_outer=bool(join.side))
                columns += self._source(join.this)
        return columns

    def _source(self, source: exp.Expr) -> list[str]:
        alias, inner = source.alias_or_name.lower(), source.this
        later = self._joins(source)
        is_nested = isinstance(source, exp.Subquery) and _is_source(inner)
        if is_nested or (isinstance(source, exp.Lateral) and isinstance(inner, exp.Subquery)):
            columns = self._source(inner)
        elif traced := self._traced(source):
            columns = [self._tracing.fresh_name()]
            marks = self._tracing.purpose.shared(MARKS) if self._is_joined else MARKS
            source.replace(_in_place_of(source, traced, marks, columns[0]))
        else:
            columns = []
        self.hidden[alias] = columns
        return columns + later

    def _traced(self, source: exp.Expr) -> str | None:
        tracing, scope = self._tracing, self._scope
        if isinstance(source, exp.Table) and isinstance(source.this, exp.Identifier):
            named = tracing.named(source, scope)
            tracing.doubt(named.doubts if named else {})
            return named and named.traced
        if not isinstance(source, exp.Subquery):
            if tracing.draws_on(source, scope):
                raise UntraceableError("a subquery in a table function or in VALUES")
            return None
        query = source.copy()
        for name in ("alias", "joins"):
            query.set(name, None)
        return tracing.query(query, scope) if tracing.draws_on(query, scope) else None

    def _look_into(self, condition: exp.Expr | None, *, is_outer: bool) -> None:
        for subquery in subqueries_in(condition) if condition else ():
            if marks := witnesses(self._tracing, subquery, self._scope):
                if is_outer or self._is_padded:
                    raise UntraceableError("a subquery in the condition of an outer or semi join")
                self.marks.append(marks)

    def _semi_join(self, join: exp.Join) -> None:
        self._look_into(join.args.get("on"), is_outer=True)
        if not self._tracing.draws_on(join.this, self._scope):
            return
        traced = self._traced(join.this)
        if not traced or self._is_padded or join.method or join.side == "RIGHT":
            raise UntraceableError("a semi join that is natural, or beside a right or full join")
        column = self._tracing.fresh_name()
        rows = written(_in_place_of(join.this, traced, MARKS, column))
        if using := [*map(written, join.args.get("using") or ())]:
            keys = ", ".join(f"{name} AS {column}_{at}" for at, name in enumerate(using))
            rows = f"(SELECT {keys}, {column} FROM {rows})"
        equal = " AND ".join(f"{name} = {column}_{at}" for at, name in enumerate(using))
        condition = equal or written(join.args["on"])
        marks = self._tracing.purpose.shared(collected(column))
        self.marks.append(f"(SELECT {marks} FROM {rows} WHERE {condition})")


def _is_source(node: exp.Expr) -> bool:
    """What is in these parentheses is a join or a table, and not a query."""
    if isinstance(node, exp.Subquery):
        return bool(node.alias or node.args.get("joins")) or _is_source(node.this)
    return isinstance(node, exp.Table)


def _in_place_of(source: exp.Expr, traced: str, marks: str, column: str) -> exp.Subquery:
    alias = source.args.get("alias")
    if alias is None and isinstance(source, exp.Table):
        alias = exp.TableAlias(this=source.this.copy())
    query = verbatim(f"SELECT * EXCLUDE ({MARKS}), {marks} AS {column} FROM ({traced})")
    return exp.Subquery(this=query, alias=alias and alias.copy(), joins=source.args.get("joins"))
