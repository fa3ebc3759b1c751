"""The name that an engine gives to a select item without an alias."""

import re

from sqlglot import ErrorLevel, exp

from lineal.sql.query.context import Context
from lineal.sql.query.structs import extracted_keys

_POSTGRES_TYPES = {
    "INT": "int4",
    "BIGINT": "int8",
    "SMALLINT": "int2",
    "DECIMAL": "numeric",
    "DOUBLE": "float8",
    "FLOAT": "float4",
    "BOOLEAN": "bool",
    "CHAR": "bpchar",
    "VARBINARY": "bytea",
}
_POSTGRES_KEYWORDS: dict[type[exp.Expr], str] = {
    exp.Array: "array",
    exp.Exists: "exists",
    exp.Tuple: "row",
    exp.AtTimeZone: "timezone",
    exp.Overlaps: "overlaps",
    exp.Explode: "unnest",
    exp.Unnest: "unnest",
    exp.OpenJSON: "openjson",
    exp.ExplodingGenerateSeries: "generate_series",
}
# Functions with a grammar of their own, to which sqlglot gives no position.
_SPELLINGS: dict[type[exp.Expr], str] = {
    exp.Extract: "extract|date_part",
    exp.GroupConcat: "string_agg|listagg|group_concat",
    exp.StrPosition: "position|strpos",
    exp.Ceil: "ceil|ceiling",
    exp.Chr: "chr|char",
    exp.ApproxDistinct: "count",
    exp.JSONArrayAgg: "json_agg|json_arrayagg",
}
_LOOK_BACK = 200
_MAX_REPRINTED = 200
_SIGNS: dict[type[exp.Expr], str] = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/"}
_SIMPLE_CALLS = (exp.Count, exp.Sum, exp.Avg, exp.Min, exp.Max, exp.Round, exp.Upper, exp.Lower)
_OPERATORS = (exp.Binary, exp.Sqrt, exp.Cbrt, exp.MatchAgainst, exp.StartsWith)
_WRAPPERS = (exp.Paren, exp.Window, exp.Filter, exp.WithinGroup, exp.Bracket, exp.Collate)


def column_name(ctx: Context, node: exp.Expr) -> tuple[str, str] | None:
    """The key and the name of an item that is only a column or a field."""
    while type(node) is exp.Paren:
        node = node.this
    last = node.expression if type(node) is exp.Dot else None
    if type(node) is exp.Column:
        last = node.this
    return (ctx.key(last), last.name) if isinstance(last, exp.Identifier) else None


def default_name(ctx: Context, node: exp.Expr, position: int) -> tuple[str, str]:
    """The key and the name. Call it once the item is resolved."""
    named = _passed_name(ctx, node) if ctx.rules.names_pass_through else column_name(ctx, node)
    if named:
        return named
    style = ctx.rules.unnamed_columns
    if style == "postgres":
        name = postgres_name(ctx, node)[0]
        return ctx.fold(name, True), name
    name = _text(ctx, node) if style == "text" else style.format(position)
    if style == "text" and ctx.rules.reprinted_count and len(name) < _MAX_REPRINTED:
        name = _reprinted(ctx, node) or name
    return ctx.fold(name, False), name


def _reprinted(ctx: Context, node: exp.Expr) -> str:
    """Nothing for an item with more than names, literals, arithmetic and simple calls."""
    if isinstance(node, exp.Paren):
        return _reprinted(ctx, node.this)
    if isinstance(node, exp.Column | exp.Literal):
        return node.sql(comments=False) if node.is_string else _dotted_name(node)
    if isinstance(node, exp.Count) and (node.this is None or node.this.is_star):
        return ctx.rules.reprinted_count
    operands = [_reprinted(ctx, child) for child in node.iter_expressions()]
    if not operands or not all(operands):
        return ""
    if sign := _SIGNS.get(type(node)):
        return f"({operands[0]} {sign} {operands[1]})"
    if isinstance(node, exp.Distinct):
        return f"DISTINCT {', '.join(operands)}"
    is_call = isinstance(node, _SIMPLE_CALLS)
    return f"{function_name(ctx, node)}({', '.join(operands)})" if is_call else ""


def _dotted_name(node: exp.Expr) -> str:
    return ".".join(part.name for part in node.parts) if type(node) is exp.Column else node.name


def _text(ctx: Context, node: exp.Expr) -> str:
    """As written, where a position shows which item it is."""
    at = ctx.at(node)
    written = (
        "" if at == ctx.start or node.find(exp.Query) else ctx.session.evidence.place(at).expression
    )
    return written or node.sql(
        ctx.rules.parser or None, comments=False, unsupported_level=ErrorLevel.IGNORE
    )


def _passed_name(ctx: Context, node: exp.Expr) -> tuple[str, str] | None:
    while isinstance(node, exp.Cast):
        node = node.this
    if node.args.get("variant_extract") and (keys := extracted_keys(node)):
        return ctx.fold(keys[-1][1:], False), keys[-1][1:]
    return column_name(ctx, node)


def postgres_name(ctx: Context, node: exp.Expr) -> tuple[str, bool]:
    """The name, and whether it is firm enough to outlast a cast or a CASE around it."""
    while isinstance(node, _WRAPPERS):
        node = node.this
    if named := column_name(ctx, node):
        return named[0], True
    if isinstance(node, exp.Column) and node.table:
        return ctx.key(node.args["table"]), True
    if isinstance(node, exp.Dot):
        return postgres_name(ctx, node.expression)
    if isinstance(node, exp.Cast) and function_name(ctx, node) == "cast":
        name, firm = postgres_name(ctx, node.this)
        return (name, True) if firm else (_type_name(node.to), False)
    if isinstance(node, exp.Case):
        name, firm = postgres_name(ctx, node.args.get("default") or exp.Null())
        return (name, True) if firm else ("case", False)
    if isinstance(node, exp.Query | exp.Values):
        first = ctx.subquery_outputs.get(id(node.unnest()))
        return (first.key, True) if first else ("?column?", False)
    if isinstance(node, exp.Interval):
        return "interval", False
    return (_postgres_function(ctx, node), True) if _is_call(node) else ("?column?", False)


def _is_call(node: exp.Expr) -> bool:
    if type(node) in _POSTGRES_KEYWORDS:
        return True
    if isinstance(node, _OPERATORS):
        return node.meta_get("start") is not None
    return isinstance(node, exp.Func)


def _postgres_function(ctx: Context, node: exp.Expr) -> str:
    written = function_name(ctx, node)
    if written != "trim":
        return written
    return {"LEADING": "ltrim", "TRAILING": "rtrim"}.get(str(node.args.get("position")), "btrim")


def function_name(ctx: Context, node: exp.Expr) -> str:
    """As written, since sqlglot gives synonyms one class."""
    if isinstance(node, exp.Anonymous):
        return node.name.strip().lower()
    start, end = node.meta_get("start"), node.meta_get("end")
    if start is not None and (written := ctx.passage.text[start : end + 1]).isidentifier():
        return written.lower()
    if spellings := _SPELLINGS.get(type(node)):
        end = ctx.at(node) - ctx.base
        before = ctx.passage.text[max(end - _LOOK_BACK, 0) : end].lower()
        return str([spellings.partition("|")[0], *re.findall(rf"\b({spellings})\s*\(", before)][-1])
    if type(node) in _POSTGRES_KEYWORDS:
        return _POSTGRES_KEYWORDS[type(node)]
    return node.sql_name().lower() if isinstance(node, exp.Func) else node.key


def _type_name(kind: exp.Expr) -> str:
    while isinstance(kind, exp.DataType) and kind.is_type("array") and kind.expressions:
        kind = kind.expressions[0]
    if user_type := kind.args.get("kind"):
        return str(getattr(user_type, "name", user_type)).lower()
    name = str(getattr(kind.this, "name", kind.this))
    return _POSTGRES_TYPES.get(name, name.lower())
