"""Names that a string spells, as in IDENTIFIER('a.b')."""

import re

from sqlglot import exp

from lineal.sql.cursor import Part
from lineal.sql.naming import UNKNOWN_MARK
from lineal.sql.query.context import Context

_NAME_PART = re.compile(r'"((?:[^"]|"")+)"|`([^`]+)`|\[([^\]]+)\]|([^."`\[\s]+)')


def spelt_name(ctx: Context, node: exp.Expr | str) -> list[Part]:
    return split_name(node if isinstance(node, str) else _text(ctx, node))


def split_name(text: str) -> list[Part]:
    parts = [Part(m[m.lastindex or 0], m.lastindex != 4) for m in _NAME_PART.finditer(text)]
    return parts or [Part(UNKNOWN_MARK)]


def _text(ctx: Context, node: exp.Expr) -> str:
    if isinstance(node, exp.Literal):
        return node.name
    if isinstance(node, exp.DPipe | exp.Concat | exp.Paren):
        return "".join(_text(ctx, piece) for piece in node.iter_expressions())
    variable = ctx.variable(node.name, f"@{node.name}")
    return variable.texts[0] if variable and len(variable.texts) == 1 else UNKNOWN_MARK
