"""Takes DISTINCT, QUALIFY, ORDER BY and LIMIT off a SELECT, to apply them in queries around it."""

from collections.abc import Sequence

from sqlglot import exp

from lineal.sql.virtual.provenance.marks import (
    MARKS,
    Tracing,
    clauses,
    collected,
    joined,
    verbatim,
    written,
)
from lineal.sql.virtual.provenance.windows import Frame


class Layers:
    """What those clauses need of the sources becomes hidden columns."""

    def __init__(self, tracing: Tracing, select: exp.Select) -> None:
        self._tracing, self._select = tracing, select
        self._hidden: list[str] = []
        self._is_distinct = bool(select.args.get("distinct"))
        for term in select.args["order"].expressions if select.args.get("order") else ():
            if not self._is_output(term.this):
                column = self._added(written(term.this))
                term.this.replace(verbatim(f"min({column})" if self._is_distinct else column))
        self._order = clauses(select, "order")
        self._ending = clauses(select, "order", "limit", "offset")
        for name in ("distinct", "order", "limit", "offset"):
            select.set(name, None)

    def without_repeats(self, marks: str) -> str:
        column = self._added(marks)
        return self._grouped(column, f"({written(self._select)})")

    def with_late_windows(self, marks: str, common: Sequence[str], frames: Sequence[Frame]) -> str:
        """A row holds only its frames' bounds until the filters and limits above have kept it.

        With lists, each of a million numbered rows would hold all those before it.
        """
        rows, own = self._tracing.fresh_name(), self._added(marks)
        lists = [own, *(self._members(rows, own, frame) for frame in frames), *common]
        qualify = self._select.args.get("qualify")
        kept = f"FROM {rows} WHERE {self._added(written(qualify.pop().this)) if qualify else True}"
        if self._is_distinct:
            column = self._tracing.fresh_name()
            self._hidden.append(column)
            body = self._grouped(column, f"(SELECT *, {joined(lists)} AS {column} {kept})")
        else:
            source = f"(SELECT * {kept} {self._ending})"
            body = f"SELECT {self._items(joined(lists))} FROM {source} {self._order}"
        return f"WITH {rows} AS MATERIALIZED ({written(self._select)}) {body}"

    def _members(self, rows: str, marks: str, frame: Frame) -> str:
        """A slice, since DuckDB works a correlated subquery out for rows that a filter drops."""
        place, first, last = map(self._added, frame.places())
        every = f"(SELECT list({marks} ORDER BY {place}) FROM {rows})"
        return f"list_distinct(flatten(list_slice({every}, {first}, {last})))"

    def _grouped(self, marks: str, source: str) -> str:
        return f"SELECT {self._items(collected(marks))} FROM {source} GROUP BY ALL {self._ending}"

    def _items(self, marks: str) -> str:
        return f"* EXCLUDE ({', '.join(self._hidden)}), {marks} AS {MARKS}"

    def _added(self, sql: str) -> str:
        self._hidden.append(name := self._tracing.fresh_name())
        self._select.append("expressions", verbatim(f"{sql} AS {name}"))
        return name

    def _is_output(self, term: exp.Expr) -> bool:
        items = self._select.expressions
        aliases = {item.alias.lower() for item in items if isinstance(item, exp.Alias)}
        is_bare = isinstance(term, exp.Column) and not term.table
        is_alias = is_bare and term.name.lower() in aliases
        return is_alias or term.is_int or written(term).upper() == "ALL"
