"""The strings that an expression can be, for dynamic SQL and computed names."""

import re
from itertools import islice, product

from sqlglot import exp

from lineal.sql.limits import MAX_TEXT_CHARS, MAX_TEXTS
from lineal.sql.naming import UNKNOWN_MARK
from lineal.sql.query.context import Context
from lineal.sql.state import bounded_texts

_UNKNOWN = (UNKNOWN_MARK,)
_STRINGS = (exp.Literal, exp.National, exp.RawString, exp.Heredoc, exp.ByteString)
_UNCHANGED = (exp.Paren, exp.Cast, exp.Trim, exp.Subquery, exp.Alias, exp.Upper, exp.Lower)
_CHARACTER_CODES = {"9": "\t", "10": "\n", "13": "\r", "34": '"', "39": "'", "44": ",", "59": ";"}
_FORMAT_SLOT = re.compile(r"%(?:(\d+)\$)?([sILdt%])")
_WRAPPING = {"quotename": "[{}]", "quote_ident": "{}", "quote_literal": "'{}'", "nchar": ""}


def possible_texts(ctx: Context, node: exp.Expr) -> tuple[str, ...]:
    """Empty if nothing is known; otherwise an unknown piece is marked in the text."""
    texts = _texts(ctx, node)
    return () if texts == _UNKNOWN else texts


def _texts(ctx: Context, node: exp.Expr) -> tuple[str, ...]:
    while isinstance(node, _UNCHANGED):
        node = node.this
    if isinstance(node, _STRINGS):
        return (node.name,)
    if isinstance(node, exp.Column) and node.table:
        return _UNKNOWN
    if isinstance(node, exp.Column | exp.Parameter | exp.Placeholder):
        variables = ctx.session.state.variables
        keys = (f"@{node.name}", node.name) if isinstance(node, exp.Parameter) else (node.name,)
        variable = next(filter(None, (variables.get(key.lower()) for key in keys)), None)
        return variable.texts if variable and variable.texts else _UNKNOWN
    if isinstance(node, exp.Select) and len(node.expressions) == 1 and not node.args.get("from_"):
        return _texts(ctx, node.expressions[0])
    if isinstance(node, exp.Case | exp.If):
        return _choices(ctx, node)
    arguments = _arguments(node)
    if arguments is None:
        return _UNKNOWN
    choices = product(*(_texts(ctx, argument) for argument in arguments))
    texts = tuple(dict.fromkeys(_apply(node, list(c)) for c in islice(choices, MAX_TEXTS + 1)))
    return _bounded(texts)


def _bounded(texts: tuple[str, ...]) -> tuple[str, ...]:
    if not any(text.replace(UNKNOWN_MARK, "") for text in texts) and any(texts):
        return _UNKNOWN
    return bounded_texts(texts)


def _choices(ctx: Context, node: exp.Expr) -> tuple[str, ...]:
    arms = [arm.args["true"] for arm in node.args.get("ifs") or [node]]
    arms += filter(None, (node.args.get("default"), node.args.get("false")))
    return _bounded(tuple(dict.fromkeys(text for arm in arms for text in _texts(ctx, arm))))


def _arguments(node: exp.Expr) -> list[exp.Expr] | None:
    if isinstance(node, exp.Add | exp.DPipe):
        return list(node.flatten(unnest=False))
    known = isinstance(node, exp.Concat | exp.Format | exp.Replace | exp.Chr | exp.NumberToStr)
    if known or (isinstance(node, exp.Anonymous) and node.name.lower() in (*_WRAPPING, "format")):
        return [child for child in node.iter_expressions() if not isinstance(child, exp.Identifier)]
    return None


def _apply(node: exp.Expr, values: list[str]) -> str:
    name = node.name.lower() if isinstance(node, exp.Anonymous) else node.key
    if not values or name in ("chr", "nchar"):
        return _CHARACTER_CODES.get("".join(values), " ")
    if name == "quotename" and values[1:] == ["'"]:
        name = "quote_literal"
    if name in _WRAPPING:
        return _WRAPPING[name].format(values[0])
    if name == "replace" and len(values) == 3:
        too_long = values[0].count(values[1]) * len(values[2]) > MAX_TEXT_CHARS
        return (
            UNKNOWN_MARK
            if too_long or UNKNOWN_MARK in values[1]
            else values[0].replace(values[1], values[2])
        )
    if name == "format":
        return _formatted(values[0], values[1:])
    return "".join(values) if name in ("add", "dpipe", "concat") else UNKNOWN_MARK


def _formatted(template: str, values: list[str]) -> str:
    following = iter(values)

    def fill(slot: re.Match[str]) -> str:
        if slot[2] == "%":
            return "%"
        arguments = iter(values[int(slot[1]) - 1 :]) if slot[1] else following
        value = next(arguments, UNKNOWN_MARK)
        return "'" + value.replace("'", "''") + "'" if slot[2] == "L" else value

    return _FORMAT_SLOT.sub(fill, template)
