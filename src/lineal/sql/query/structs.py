"""Reads the syntax of structs and JSON paths."""

import re
from collections.abc import Sequence

from sqlglot import exp

from lineal.sql.flow import COMPUTED, Field, Path
from lineal.sql.query.context import Context

EXTRACTIONS = (
    exp.JSONExtract,
    exp.JSONExtractScalar,
    exp.JSONBExtract,
    exp.JSONBExtractScalar,
    exp.StructExtract,
    exp.GetExtract,
)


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
    mark = (
        ""
        if isinstance(node, exp.Struct | exp.ArraysZip) and not ctx.rules.structs_are_json
        else "$"
    )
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


def rows_in(array: exp.Expr) -> list[list[exp.Expr]]:
    """The values in each element of an array of rows; none if it is anything else."""
    rows = array.expressions if isinstance(array, exp.Array) else []
    if not all(isinstance(row, exp.Struct | exp.Tuple) and not row.is_star for row in rows):
        return []
    values = [[_pair(item)[1] for item in row.expressions] for row in rows]
    return values if len(set(map(len, values))) == 1 else []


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
        return json_keys(path.name)
    if not isinstance(path, exp.JSONPath):
        return None
    keys = []
    for step in path.expressions:
        if isinstance(step, exp.JSONPathKey | exp.JSONPathSubscript) and isinstance(step.this, str):
            keys.append(f"${step.this}")
        elif not isinstance(step, exp.JSONPathRoot | exp.JSONPathSubscript):
            return None
    return tuple(keys)


def json_keys(path: str) -> Path:
    return tuple(f"${key}" for key in re.findall(r"[^\W\d][\w-]*", path))
