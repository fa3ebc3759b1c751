"""MySQL's operators, casts and special forms. A rule sees operands that are already translated."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from sqlglot import exp

from lineal.sql.virtual.mysql import dates
from lineal.sql.virtual.mysql.functions import alike, call
from lineal.sql.virtual.mysql.parsing import PIPES
from lineal.sql.virtual.mysql.values import (
    INTEGERS,
    NUMBERS,
    Kind,
    constant,
    kind_of,
    known_as,
    written,
)

_Type = exp.DataType.Type
_MAX_DIGITS, _MOST_ROWS = 38, 2**61
_COMPARISONS = (exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE, exp.NullSafeEQ)
_BITWISE = {
    exp.BitwiseAnd: "&",
    exp.BitwiseOr: "|",
    exp.BitwiseLeftShift: "<<",
    exp.BitwiseRightShift: ">>",
}
_CASTS = {
    _Type.BIGINT: ("CAST({0:whole} AS BIGINT)", Kind.INTEGER),
    _Type.DOUBLE: ("CAST({0:number} AS DOUBLE)", Kind.NUMBER),
    _Type.DATE: ("{0:date}", Kind.DATE),
    _Type.TIME: ("{0:time}", Kind.TIME),
    _Type.TIMESTAMPTZ: ("{0:moment}", Kind.DATETIME),
    _Type.DATETIME: ("CAST(CAST({0:moment} AS TIMESTAMP_S) AS TIMESTAMP)", Kind.DATETIME),
    _Type.BINARY: ("encode({0:text})", Kind.UNKNOWN),
    **dict.fromkeys((_Type.CHAR, _Type.NCHAR, _Type.CHARACTER_SET), ("{0:text}", Kind.TEXT)),
}


def _arithmetic(sign: str, node: exp.Binary) -> exp.Expr | None:
    left, right = node.left, node.right
    if sign == "+" and isinstance(left, exp.Interval):
        left, right = right, left
    if sign != "*" and isinstance(right, exp.Interval):
        return call("date_add" if sign == "+" else "date_sub", [left, right])
    kinds = {kind_of(left), kind_of(right)}
    if kinds <= {*INTEGERS, Kind.BOOLEAN}:
        return written(f"({{0:wide}} {sign} {{1:number}})", left, right, kind=Kind.INTEGER)
    kind = Kind.NUMBER if kinds <= {*NUMBERS, Kind.TEXT} else Kind.UNKNOWN
    kind = Kind.QUOTIENT if Kind.QUOTIENT in kinds else kind
    return written(f"({{0:number}} {sign} {{1:number}})", left, right, kind=kind)


def _binary(template: str, kind: Kind, node: exp.Binary) -> exp.Expr:
    return written(template, node.left, node.right, kind=kind)


def _caret(node: exp.BitwiseXor) -> exp.Expr | None:
    return call("concat", [node.left, node.right]) if PIPES in (node.comments or ()) else None


def _cast(node: exp.Cast) -> exp.Expr | None:
    target, sizes = node.to.this, [size.name for size in node.to.expressions]
    if target == _Type.DECIMAL and all(map(str.isdigit, sizes)):
        digits, scale = [*map(int, sizes or ["10"]), 0][:2]
        if digits > _MAX_DIGITS:
            digits, scale = _MAX_DIGITS, min(scale, _MAX_DIGITS // 2)
        template = f"CAST({{0:number}} AS DECIMAL({digits}, {scale}))"
        return written(template, node.this, kind=Kind.NUMBER)
    if target == _Type.CHAR and sizes and sizes[0].isdigit():
        return written(f"left({{0:text}}, {sizes[0]})", node.this, kind=Kind.TEXT)
    if target == _Type.BINARY and isinstance(node.parent, exp.Predicate):
        return written("{0}", node.this)
    if target == _Type.DATETIME and sizes:
        target = _Type.TIMESTAMPTZ
    if target not in _CASTS:
        return None
    template, kind = _CASTS[target]
    return written(template, node.this, kind=kind)


def _compared(node: exp.Expr) -> None:
    subject, *others = node.iter_expressions()
    kind, other_kinds = kind_of(subject), set(map(kind_of, others))
    for other in others:
        _compare_with(other, {kind})
    _compare_with(subject, other_kinds)


def _compare_with(side: exp.Expr, kinds: set[Kind]) -> None:
    """DuckDB would refuse text, or cut a literal down to the other type and so move the bound."""
    kind, text = kind_of(side), side.name if side.is_string else None
    if kind in (Kind.TEXT, *INTEGERS) and kinds <= {Kind.DATE, Kind.DATETIME}:
        if not re.fullmatch(r"\d{4}-\d\d-\d\d", text or ""):
            side.replace(written("{0:moment}", side))
    elif kind in (Kind.TEXT, Kind.BOOLEAN) and kinds <= set(NUMBERS):
        is_whole = re.fullmatch(r"-?\d+", text or "")
        side.replace(exp.Literal.number(side.name) if is_whole else written("{0:number}", side))


def _like(node: exp.Like | exp.ILike) -> exp.Expr | None:
    if kind_of(node.this) not in (Kind.TEXT, Kind.UNKNOWN):
        node.set("this", written("{0:text}", node.this))
    pattern = node.expression
    if isinstance(node.parent, exp.Escape) or (pattern.is_string and "\\" not in pattern.name):
        return None
    return exp.Escape(this=node.copy(), expression=exp.Literal.string("\\"))


def _choice(node: exp.Case | exp.If) -> exp.Expr | None:
    if isinstance(node.parent, exp.Case) and node.arg_key == "ifs":
        return None
    results = [each.args["true"] for each in node.args.get("ifs") or [node]]
    otherwise = node.args.get("default") or node.args.get("false")
    return known_as(node, alike([*results, *filter(None, [otherwise])]))


def _extract(node: exp.Extract) -> exp.Expr | None:
    unit = node.name.upper()
    if "_" in unit:
        return dates.compound_part(unit, node.expression)
    return call(unit.lower(), [node.expression])


def _trim(node: exp.Trim) -> exp.Expr:
    side, unwanted = str(node.args.get("position") or "").upper(), node.expression
    if not unwanted:
        name = {"LEADING": "ltrim", "TRAILING": "rtrim"}.get(side, "trim")
        return written(f"{name}({{0:text}})", node.this, kind=Kind.TEXT)
    run = f"(?:{re.escape(constant(unwanted, 'What TRIM removes'))})+"
    pattern = {"LEADING": f"^{run}", "TRAILING": f"{run}$"}.get(side, f"^{run}|{run}$")
    template = "regexp_replace({0:text}, {1}, '', 'g')"
    return written(template, node.this, exp.Literal.string(pattern), kind=Kind.TEXT)


def _collate(node: exp.Collate) -> exp.Expr | None:
    name = node.expression.name.lower()
    if name.endswith("_ci"):
        return written("({0:text} COLLATE NOCASE)", node.this, kind=Kind.TEXT)
    return written("{0:text}", node.this, kind=Kind.TEXT) if "_" in name else None


def _introduced(node: exp.Introducer) -> exp.Expr:
    value: exp.Expr = node.expression
    if node.name.lower() == "_binary" and value.is_string:
        return exp.HexString(this=value.name.encode(errors="surrogateescape").hex())
    return value


def _string(node: exp.Literal) -> exp.Expr | None:
    """DuckDB's parser would stop at a zero byte."""
    if "\0" not in node.name:
        return None
    return written("decode({0})", exp.HexString(this=node.name.encode().hex()), kind=Kind.TEXT)


def _rounded(node: exp.Floor | exp.Ceil) -> exp.Expr:
    if kind_of(node.this) in INTEGERS:
        return written("{0}", node.this, kind=Kind.INTEGER)
    return written(f"{node.key}({{0:number}})", node.this, kind=Kind.NUMBER)


def _group_concat(node: exp.GroupConcat) -> exp.Expr:
    node.set("separator", node.args.get("separator") or exp.Literal.string(","))
    return known_as(node, Kind.TEXT)


def _limit(node: exp.Limit) -> None:
    """MySQL's manual writes `no limit` as the largest unsigned number."""
    if node.expression and node.expression.is_int and node.expression.to_py() > _MOST_ROWS:
        node.set("expression", exp.Literal.number(_MOST_ROWS))


def _substring(node: exp.Substring) -> exp.Expr | None:
    bounds = filter(None, (node.args.get("start"), node.args.get("length")))
    return call("substring", [node.this, *bounds])


_REMAINDER = "{0:number} % nullif({1:number}, 0)"
RULES: dict[type[exp.Expr], Callable[[Any], exp.Expr | None]] = {
    exp.Add: partial(_arithmetic, "+"),
    exp.Sub: partial(_arithmetic, "-"),
    exp.Mul: partial(_arithmetic, "*"),
    exp.Div: partial(_binary, "({0:number} / nullif({1:number}, 0))", Kind.QUOTIENT),
    exp.Mod: partial(_binary, f"({_REMAINDER})", Kind.NUMBER),
    exp.IntDiv: partial(
        _binary,
        f"CAST(({{0:number}} - {_REMAINDER}) // nullif({{1:number}}, 0) AS BIGINT)",
        Kind.INTEGER,
    ),
    exp.Xor: partial(_binary, "(CAST({0} AS BOOLEAN) <> CAST({1} AS BOOLEAN))", Kind.BOOLEAN),
    exp.RegexpLike: lambda node: call("regexp_like", [node.this, node.expression]),
    exp.BitwiseXor: _caret,
    **{
        operator: partial(_binary, f"({{0:wide}} {sign} {{1:wide}})", Kind.INTEGER)
        for operator, sign in _BITWISE.items()
    },
    exp.Cast: _cast,
    **dict.fromkeys((*_COMPARISONS, exp.Between, exp.In), _compared),
    exp.Like: _like,
    exp.ILike: _like,
    exp.Case: _choice,
    exp.If: _choice,
    exp.Extract: _extract,
    exp.Trim: _trim,
    exp.Limit: _limit,
    exp.Collate: _collate,
    exp.Introducer: _introduced,
    exp.National: lambda node: exp.Literal.string(node.name),
    exp.Literal: _string,
    exp.Floor: _rounded,
    exp.Ceil: _rounded,
    exp.GroupConcat: _group_concat,
    exp.Substring: _substring,
    exp.StrPosition: lambda node: call("instr", [node.this, node.args["substr"]]),
    exp.Concat: lambda node: call("concat", node.expressions),
}
