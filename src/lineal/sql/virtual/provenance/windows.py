"""The rows that a window function looks at."""

from typing import NamedTuple

from sqlglot import exp

from lineal.sql.virtual.provenance.marks import own_nodes, written

_FIRST, _CURRENT, _LAST = "UNBOUNDED PRECEDING", "CURRENT ROW", "UNBOUNDED FOLLOWING"
_SHORT = 1_000


class Frame(NamedTuple):
    """It keeps its function's partition and order, so that DuckDB sorts their ties alike."""

    keys: str
    order: str
    unit: str = "RANGE"
    start: str = _FIRST
    end: str = _CURRENT
    exclude: str = ""

    @property
    def over(self) -> str:
        extent = f"{self.unit} BETWEEN {self.start} AND {self.end}"
        extent += self.exclude and f" EXCLUDE {self.exclude}"
        return f"OVER ({self.keys and 'PARTITION BY '}{self.keys} {self.order} {extent})"

    @property
    def is_short(self) -> bool:
        steps = (each.partition(" ")[0] for each in (self.start, self.end) if each != _CURRENT)
        return self.unit == "ROWS" and all(n.isdecimal() and int(n) <= _SHORT for n in steps)

    @property
    def is_unbroken(self) -> bool:
        return not self.exclude or self[3:] == (_FIRST, _CURRENT, "GROUP")

    def places(self) -> tuple[str, str, str]:
        """Of the row, and of its frame's first and last row, counted through all partitions."""
        before = f"rank() OVER (ORDER BY {self.keys}) - 1" if self.keys else "0"
        own = Frame(self.keys, self.order, "ROWS")
        last = f"{before} + count(*) {self._replace(start=_FIRST).over}"
        return f"{before} + count(*) {own.over}", f"{last} - count(*) {self.over} + 1", last


def frames_of(select: exp.Select) -> list[Frame]:
    named = {window.name.lower(): window for window in select.args.get("windows") or ()}
    used = (n for n in own_nodes(select) if isinstance(n, exp.Window) and n.arg_key != "windows")
    return list(dict.fromkeys(_looked_at(window, _declared(window, named)) for window in used))


def _declared(window: exp.Window, named: dict[str, exp.Window]) -> Frame:
    base = named.get(window.text("alias").lower())
    others = {name: each for name, each in named.items() if each is not base}
    frame = _declared(base, others) if base else Frame("", "")
    keys = ", ".join(map(written, window.args.get("partition_by") or ())) or frame.keys
    order = written(window.args["order"]) if window.args.get("order") else frame.order
    if not (spec := window.args.get("spec")):
        return frame._replace(keys=keys, order=order)
    exclude = spec.text("exclude").upper().replace("NO OTHERS", "")
    ends = _bound(spec, "start"), _bound(spec, "end")
    return Frame(keys, order, spec.text("kind").upper(), *ends, exclude)


def _bound(spec: exp.Expr, name: str) -> str:
    value = spec.args.get(name) or _CURRENT
    steps = value.upper() if isinstance(value, str) else written(value)
    return f"{steps} {(spec.args.get(f'{name}_side') or '').upper()}".strip()


def _looked_at(window: exp.Window, declared: Frame) -> Frame:
    function, before = window.this, Frame(declared.keys, declared.order, "ROWS")
    skips_nulls = isinstance(function, exp.IgnoreNulls)
    if isinstance(function, exp.IgnoreNulls | exp.RespectNulls):
        function = function.this
    if isinstance(function, exp.PercentRank | exp.CumeDist | exp.Ntile):
        return before._replace(end=_LAST)
    if isinstance(function, exp.Rank | exp.DenseRank):
        return before._replace(unit="RANGE", exclude="GROUP")
    if isinstance(function, exp.RowNumber):
        return before._replace(start=_earliest_kept(window))
    if not isinstance(function, exp.Lag | exp.Lead):
        return declared
    steps = function.args.get("offset") or exp.Literal.number(1)
    if not (isinstance(steps, exp.Literal) and steps.is_int):
        return before._replace(end=_LAST)
    far = "UNBOUNDED" if skips_nulls else steps.name
    if isinstance(function, exp.Lag):
        return before._replace(start=f"{far} PRECEDING")
    return before._replace(start=_CURRENT, end=f"{far} FOLLOWING")


def _earliest_kept(number: exp.Window) -> str:
    """`QUALIFY row_number() OVER (...) <= 3` keeps no row with more than three before it."""
    test = number.parent
    if not isinstance(test, exp.EQ | exp.LT | exp.LTE) or not test.expression.is_int:
        return _FIRST
    holder = test.parent
    while isinstance(holder, exp.And | exp.Paren):
        holder = holder.parent
    most = max(test.expression.to_py(), 0)
    return f"{most} PRECEDING" if isinstance(holder, exp.Qualify) else _FIRST
