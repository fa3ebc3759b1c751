"""The rows that a window function looks at."""

from sqlglot import exp

from lineal.sql.virtual.provenance.marks import own_nodes, written

_BEFORE = "ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW"
_AFTER = "ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING"
_AHEAD_IN_RANK = "RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW EXCLUDE GROUP"
_WHOLE = "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"
_FRAMES: dict[type[exp.Expr], str] = {
    exp.RowNumber: _BEFORE,
    exp.Rank: _AHEAD_IN_RANK,
    exp.DenseRank: _AHEAD_IN_RANK,
    exp.PercentRank: _WHOLE,
    exp.CumeDist: _WHOLE,
    exp.Ntile: _WHOLE,
}


def frames_of(select: exp.Select) -> list[str]:
    """OVER clauses. They keep the functions' partitions and orders, so DuckDB sorts ties once."""
    named = {window.name.lower(): window for window in select.args.get("windows") or ()}
    used = (n for n in own_nodes(select) if isinstance(n, exp.Window) and n.arg_key != "windows")
    return list(dict.fromkeys(_over(window, named) for window in used))


def _over(window: exp.Window, named: dict[str, exp.Window]) -> str:
    parts = _parts(window, named)
    keys = ", ".join(map(written, parts["partition_by"]))
    order, spec = ("".join(map(written, parts[name])) for name in ("order", "spec"))
    return f"OVER ({keys and 'PARTITION BY '}{keys} {order} {_frame(window.this) or spec})"


def _parts(window: exp.Window, named: dict[str, exp.Window]) -> dict[str, list[exp.Expr]]:
    base = named.get(window.text("alias").lower())
    others = {name: each for name, each in named.items() if each is not base}
    parts = _parts(base, others) if base else {"partition_by": [], "order": [], "spec": []}
    own = {name: value for name in parts if (value := window.args.get(name))}
    return parts | {name: v if isinstance(v, list) else [v] for name, v in own.items()}


def _frame(function: exp.Expr) -> str | None:
    """None where the window's own frame counts."""
    skips_nulls = isinstance(function, exp.IgnoreNulls)
    if isinstance(function, exp.IgnoreNulls | exp.RespectNulls):
        function = function.this
    if not isinstance(function, exp.Lag | exp.Lead):
        return _FRAMES.get(type(function))
    steps = function.args.get("offset") or exp.Literal.number(1)
    if not (isinstance(steps, exp.Literal) and steps.is_int):
        return _WHOLE
    frame = _BEFORE if isinstance(function, exp.Lag) else _AFTER
    return frame if skips_nulls else frame.replace("UNBOUNDED", steps.name)
