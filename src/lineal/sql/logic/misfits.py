"""Values of a kind that an expression cannot take, in the dialects that do not convert them."""

import re
from collections.abc import Iterable, Iterator

from sqlglot import exp

from lineal.sql.logic.families import (
    NUMBER,
    ON_NUMBERS,
    ON_TEXT,
    ROW,
    TEXT,
    TIME,
    TRUTH,
    Families,
    choices,
)

STRICT_DIALECTS = frozenset(("", "postgres", "duckdb", "bigquery", "trino", "presto", "athena"))

_ON_TIMES = (exp.DateTrunc, exp.TimestampTrunc, exp.Year, exp.Month, exp.Day, exp.TimeToStr)
_REFUSED: tuple[tuple[tuple[type[exp.Expr], ...], tuple[str, ...]], ...] = (
    ((exp.Avg,), (TEXT, TRUTH)),
    ((*ON_NUMBERS, exp.Ceil, exp.Sqrt, exp.Stddev), (TEXT, TIME)),
    ((exp.Add, exp.Sub, exp.Connector, exp.Not, exp.If), (TEXT,)),
    ((*ON_TEXT, exp.Length, exp.Like, exp.ILike, exp.MD5, exp.SplitPart), (NUMBER, TIME, TRUTH)),
    ((*_ON_TIMES, exp.Extract), (TEXT, NUMBER, TRUTH)),
)
_EQUALITIES = (exp.EQ, exp.NEQ, exp.In, exp.NullSafeEQ, exp.NullSafeNEQ, exp.Nullif)
_ORDERINGS = (exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between)
_HAS_DIGIT = re.compile(r"\d")


def misfit(node: exp.Expr, families: Families, dialect: str) -> str:
    """Why the engine would refuse the node, if it would."""
    refused = next((kinds for classes, kinds in _REFUSED if isinstance(node, classes)), ())
    for operand in _checked_operands(node) if refused else ():
        if not operand.is_string and (family := families.node(operand)) in (*refused, ROW):
            return f"is given {family}"
    values = [*node.iter_expressions()] if isinstance(node, _EQUALITIES + _ORDERINGS) else []
    values = values or choices(node)
    kinds = {families.node(value) for value in values if not value.is_string}
    # A quoted literal takes the other side's type, if it can be read as one.
    if kinds & {NUMBER, TIME} and any(map(_is_word, values)) and TEXT not in kinds:
        return f"mixes {min(kinds - {''})} with a word"
    return mixture(kinds, dialect, converts=isinstance(node, _EQUALITIES))


def mixture(families: Iterable[str], dialect: str, converts: bool) -> str:
    """Where it `converts`, DuckDB reads text as the other kind."""
    kinds = set(families) - {""}
    if dialect in ("", "duckdb") and (kinds == {NUMBER, TRUTH} or (converts and TEXT in kinds)):
        return ""
    return f"mixes {' with '.join(sorted(kinds))}" if len(kinds) > 1 else ""


def _is_word(value: exp.Expr) -> bool:
    special = ("nan", "infinity", "-infinity", "now", "today", "epoch")
    return (
        value.is_string and not _HAS_DIGIT.search(value.name) and value.name.lower() not in special
    )


def _checked_operands(node: exp.Expr) -> Iterator[exp.Expr]:
    if isinstance(node, exp.Extract):
        yield node.expression
    elif isinstance(node, exp.If) and isinstance(node.parent, exp.Case) and node.parent.this:
        return
    elif isinstance(node.this, exp.Expr):
        yield node.this
        if isinstance(node, exp.Binary):
            yield node.expression
