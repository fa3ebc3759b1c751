"""Kinds of value, as far as needed to tell that an engine would refuse an expression."""

import re
from collections.abc import Iterator

from sqlglot import exp
from sqlglot.errors import SqlglotError

from lineal.sql.flow import SAME, Field, Leaf, same_subtype
from lineal.sql.logic.names import Names
from lineal.sql.logic.notes import Notes

NUMBER, TEXT, TIME, TRUTH = "a number", "text", "a date or time", "a truth value"
ROW = "a whole row"

_DECLARED = {
    NUMBER: r"u?(tiny|small|medium|big|huge)?int(eger|\d+)?|(big)?(numeric|decimal)|number|real"
    r"|double( precision)?|float\d*|(small|big)?serial",
    TEXT: r"n?(var)?char2?|character( varying)?|text|string",
    TIME: r"date|datetime|timestamp(tz|_?[nl]?tz| with(out)? time zone)?",
    TRUTH: r"bool(ean)?",
}
_SIZE = re.compile(r"\s*\([\d\s,]*\)")
ON_NUMBERS = (exp.Mul, exp.Div, exp.Mod, exp.Neg, exp.Sum, exp.Avg, exp.Abs, exp.Round, exp.Floor)
ON_TEXT = (exp.Upper, exp.Lower, exp.Trim, exp.Substring, exp.Left, exp.Right, exp.Replace)
_GIVING = (
    (NUMBER, (exp.Count, exp.CountIf, exp.Length, exp.Extract, exp.RowNumber, exp.Rank)),
    (NUMBER, (exp.DenseRank, exp.Year, exp.Month, exp.Day, exp.Round, exp.Ceil, exp.Floor)),
    (TEXT, (*ON_TEXT, exp.Concat, exp.MD5, exp.GroupConcat, exp.TimeToStr)),
    (TIME, (exp.CurrentDate, exp.CurrentTimestamp, exp.DateTrunc, exp.TimestampTrunc)),
    (TRUTH, (exp.Boolean, exp.Connector, exp.Not, exp.Predicate)),
)
_LIKE_THEIR_ARGUMENT = (
    *(exp.Paren, exp.Alias, exp.Window, exp.Filter, exp.Min, exp.Max, exp.Lag, exp.Lead),
    *(exp.FirstValue, exp.LastValue, exp.AnyValue, exp.Nullif, exp.Sum, exp.Avg, exp.Abs, exp.Neg),
)


def family_of_type(declared: str) -> str:
    """Empty where it is not known."""
    plain = _SIZE.sub("", declared).strip().lower()
    return next((name for name, pattern in _DECLARED.items() if re.fullmatch(pattern, plain)), "")


def choices(node: exp.Expr) -> list[exp.Expr]:
    """The values of which the expression gives one."""
    if isinstance(node, exp.Case):
        results = [each.args.get("true") for each in node.args["ifs"]]
        return list(filter(None, (*results, node.args.get("default"))))
    is_choice = isinstance(node, exp.Coalesce | exp.Greatest | exp.Least)
    return list(node.iter_expressions()) if is_choice else []


class Families:
    def __init__(self, notes: Notes, names: Names) -> None:
        self._notes = notes
        self._names = names
        self._known: dict[Field, str] = {}

    def field(self, field: Field) -> str:
        if isinstance(field, Leaf):
            return self._names.family(field.table.key, field.key, field.type)
        if field.members is not None and field.relay:
            return ROW
        if field not in self._known:
            self._known[field] = ""
            self._known[field] = _widest(set(self.inputs(field)))
        return self._known[field]

    def inputs(self, field: Field) -> Iterator[str]:
        seat = self._notes.seats.get(field)
        if feeds := self._notes.feeds.get(field):
            yield from (self.node(fed.node) for fed in feeds)
        elif not (seat and seat.label is not None):
            for source, role, _, path in field.inputs:
                yield self.field(source) if same_subtype(role, SAME) and not path else ""
            yield from map(self.field, self._notes.excepted.get(field, ()))

    def node(self, node: exp.Expr) -> str:
        if isinstance(node, exp.Column):
            links = self._notes.links.get(id(node), [])
            return self.field(links[0][0]) if len(links) == 1 and not links[0][3] else ""
        if isinstance(node, exp.Literal):
            return TEXT if node.is_string else NUMBER
        if isinstance(node, exp.Cast):
            return family_of_type(node.to.sql())
        if query := self._notes.results.get(id(node)):
            columns = query.relation.columns
            return self.field(columns[0]) if len(columns) == 1 else ""
        if isinstance(node, _LIKE_THEIR_ARGUMENT):
            return self.node(node.this)
        if values := choices(node):
            typed = [value for value in values if not value.is_string] or values
            return _widest({self.node(value) for value in typed} - {""})
        if isinstance(node, exp.Add | exp.Sub | exp.Mul | exp.Div | exp.Mod | exp.DPipe):
            sides = {self.node(node.this), self.node(node.expression)}
            if isinstance(node, exp.DPipe):
                return TEXT if TEXT in sides else ""
            return NUMBER if sides == {NUMBER} else ""
        return next((name for name, kinds in _GIVING if isinstance(node, kinds)), "")


def _widest(families: set[str]) -> str:
    """Where an engine mixes text with another kind at all, the result is text."""
    return TEXT if TEXT in families else next(iter(families)) if len(families) == 1 else ""


def same_type(one: str, other: str) -> bool:
    """`int` and `INTEGER` are one type."""
    return _spelt(one) == _spelt(other)


def _spelt(declared: str) -> str:
    try:
        return exp.DataType.build(declared, "postgres").sql()
    except (SqlglotError, ValueError):
        return "".join(declared.upper().split())
