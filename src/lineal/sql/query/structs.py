"""Reads the syntax of structs, JSON paths and computed names."""

import re
from collections.abc import Sequence

from sqlglot import exp

from lineal.sql.cursor import Part
from lineal.sql.failures import unsupported
from lineal.sql.flow import COMPUTED, Field, Path
from lineal.sql.naming import UNKNOWN_MARK
from lineal.sql.query.columns import known_column
from lineal.sql.query.context import Context
from lineal.sql.query.scopes import Scope
from lineal.sql.relations import side_by_side

EXTRACTIONS = (
    exp.JSONExtract,
    exp.JSONExtractScalar,
    exp.JSONBExtract,
    exp.JSONBExtractScalar,
    exp.StructExtract,
)
_XML_METHODS = frozenset(("value", "query", "exist", "nodes"))
_NAME_PART = re.compile(r'"((?:[^"]|"")+)"|`([^`]+)`|\[([^\]]+)\]|([^."`\[\s]+)')


def members_of(ctx: Context, node: exp.Expr) -> list[tuple[str, exp.Expr]]:
    """A constructor's values under their names, `$` before a JSON key; none if one is unnamed."""
    if isinstance(node, exp.Cast):
        names = [column.name for column in node.to.expressions if isinstance(column, exp.ColumnDef)]
        values = node.this.expressions
        return list(zip(names, values, strict=True)) if len(names) == len(values) else []
    items = node.expressions
    if isinstance(node, exp.Anonymous):
        pairs = list(zip(items[::2], items[1::2], strict=False))
    else:
        pairs = [_pair(item) for item in items]
    mark = "" if isinstance(node, exp.Struct) and not ctx.rules.structs_are_json else "$"
    if not all(isinstance(name, exp.Identifier | exp.Literal) and name.name for name, _ in pairs):
        return []
    members = [(mark + name.name, value) for name, value in pairs]
    return members if len({name.lower() for name, _ in members}) == len(members) else []


def _pair(item: exp.Expr) -> tuple[exp.Expr, exp.Expr]:
    if isinstance(item, exp.PropertyEQ | exp.JSONKeyValue):
        return item.this, item.expression
    if isinstance(item, exp.Alias):
        return item.args["alias"], item.this
    return (item.this if isinstance(item, exp.Column) else item), item


def packed(columns: Sequence[Field]) -> Field:
    struct = Field()
    struct.members = {column.key.lower(): column for column in columns}
    for column in columns:
        struct.link(column, COMPUTED)
    return struct


def is_struct_query(node: exp.Expr) -> bool:
    return node.unnest().args.get("kind") == "STRUCT"


def is_document(node: exp.Expr) -> bool:
    """FOR XML and FOR JSON gather a subquery's rows into one value."""
    return bool(node.unnest().args.get("for_"))


def subscript_key(node: exp.Bracket) -> Path:
    index = node.expressions[0] if len(node.expressions) == 1 else None
    return (f"${index.name}",) if isinstance(index, exp.Literal) and index.is_string else ()


def extracted_keys(node: exp.Expr) -> Path | None:
    """The keys of a constant path; array positions are passed over."""
    path = node.args.get("expression")
    if node.expressions:
        return None
    if isinstance(node, exp.StructExtract):
        return (path.name.lower(),) if isinstance(path, exp.Literal | exp.Identifier) else None
    if isinstance(path, exp.Literal):
        return tuple(f"${key}" for key in re.findall(r"[^\W\d][\w-]*", path.name))
    if not isinstance(path, exp.JSONPath):
        return None
    keys = []
    for step in path.expressions:
        if isinstance(step, exp.JSONPathKey | exp.JSONPathSubscript) and isinstance(step.this, str):
            keys.append(f"${step.this}")
        elif not isinstance(step, exp.JSONPathRoot | exp.JSONPathSubscript):
            return None
    return tuple(keys)


def method_receiver(ctx: Context, scope: Scope, node: exp.Expr) -> list[exp.Expr]:
    """The column in `doc.value(...)` or `name.lower()`; nothing for `schema.function()`."""
    parts = list(node.flatten()) if isinstance(node, exp.Dot) else [node]
    if not all(isinstance(part, exp.Identifier) for part in parts):
        return []
    first = ctx.table_key(parts[0])
    method = node.parent.expression.name.lower() if node.parent else ""
    if known_column(scope, first) or (len(parts) > 1 and scope.relation(first)):
        return parts
    return parts if method in _XML_METHODS and not ctx.rules.needs_semicolons else []


def is_positional(ctx: Context, node: exp.Expr) -> bool:
    """Elsewhere `$1` is a bind parameter."""
    return isinstance(node, exp.PositionalColumn) or ctx.rules.structs_are_json


def spelt_name(ctx: Context, node: exp.Expr | str) -> list[Part]:
    """The name in IDENTIFIER('a.b') or IDENTIFIER($variable)."""
    if isinstance(node, str) or isinstance(node, exp.Literal):
        return split_name(node if isinstance(node, str) else node.name)
    variable = ctx.variable(node.name, f"@{node.name}")
    if variable is not None and len(variable.texts) == 1:
        return split_name(variable.texts[0])
    return [Part(UNKNOWN_MARK + node.name)]


def split_name(text: str) -> list[Part]:
    parts = [Part(m[m.lastindex or 0], m.lastindex != 4) for m in _NAME_PART.finditer(text)]
    return parts or [Part(UNKNOWN_MARK)]


def like(pattern: str) -> re.Pattern[str]:
    pieces = (".".join(map(re.escape, piece.split("_"))) for piece in re.split("%+", pattern))
    return re.compile("^" + ".*".join(pieces) + "$", re.IGNORECASE)


def matching_columns(ctx: Context, scope: Scope, node: exp.Expr) -> list[Field]:
    """The columns that COLUMNS(...) picks."""
    relation, chooser = side_by_side(scope.items), node.this
    if isinstance(chooser, exp.Star):
        left_out = {ctx.key(column.this) for column in chooser.args.get("except_") or ()}
        picked = [column for column in relation.columns if column.key not in left_out]
    elif isinstance(chooser, exp.Array):
        names = [item.name for item in chooser.expressions]
        return [relation.assume(ctx.fold(name, True), name, True) for name in names]
    else:
        picked = _matching_names(ctx, chooser, relation.columns)
    if relation.openings:
        gap = ctx.unknown_columns(relation, "COLUMNS(...) cannot be expanded", ctx.at(node))
        return [*picked, Field("*", "*").link(gap)]
    return picked


def _matching_names(ctx: Context, chooser: exp.Expr, columns: list[Field]) -> list[Field]:
    body = chooser.this if isinstance(chooser, exp.Lambda) else chooser
    try:
        if isinstance(body, exp.Literal):
            pattern = re.compile(body.name)
        elif isinstance(body, exp.Like | exp.ILike) and body.expression.is_string:
            pattern = like(body.expression.name)
        else:
            raise unsupported("This choice of COLUMNS(...)", ctx.at(chooser))
    except re.error:
        raise unsupported("This pattern of COLUMNS(...)", ctx.at(chooser)) from None
    return [column for column in columns if pattern.search(column.name)]
