"""The parts of an expression that build a struct or a document, or take a field from one."""

from sqlglot import exp

from lineal.sql.flow import COMPUTED, RESHAPED, SAME, Field, Path, compose, step_key
from lineal.sql.nested_types import schema_names
from lineal.sql.query import columns, functions, methods, structs
from lineal.sql.query.walk import Walk

_WIDE_TYPES = (exp.DType.BIGINT, exp.DType.DECIMAL, exp.DType.DOUBLE)


def dot(walk: Walk, node: exp.Dot, role: int, path: Path) -> None:
    ctx, left, right = walk.ctx, node.this, node.expression
    if isinstance(right, exp.Identifier):
        walk.push(left, role, (*columns.steps(ctx, [right]), *path))
        return
    role = compose(role, functions.method_role(left, right))
    if not isinstance(right, exp.Func):
        walk.push(left, role)
    elif not methods.is_name(left):
        walk.push([methods.with_columns_restored(left), right], role)
    else:
        walk.push(right, role)
        if receiver := methods.receiver(ctx, walk.scope, node):
            at = ctx.at(left)
            walk.link(columns.reference(ctx, walk.scope, receiver, at), role, at, ())


def subscript(walk: Walk, node: exp.Bracket, role: int, path: Path) -> None:
    walk.push(node.this, compose(role, RESHAPED), (*structs.subscript_key(node), *path))
    walk.push(node.expressions, compose(role, COMPUTED))


def extraction(walk: Walk, node: exp.Expr, role: int, path: Path) -> None:
    keys = structs.extracted_keys(node)
    if keys is None:
        walk.arguments(node, role, ())
    else:
        walk.push(node.this, compose(role, RESHAPED), (*keys, *path))


def struct(walk: Walk, node: exp.Expr, role: int, path: Path) -> None:
    members = structs.members_of(walk.ctx, node)
    if members:
        fields = [walk.feed(_member(walk, name), value, SAME) for name, value in members]
        is_json = members[0][0].startswith("$")
        own = compose(role, RESHAPED) if is_json else role
        walk.target.link(structs.packed(fields), own, -1, path)
    elif len(node.expressions) == 1 and node.expressions[0].is_star:
        walk.push(node.expressions, compose(role, RESHAPED), path)
    else:
        walk.arguments(node, role, ())


def array(walk: Walk, node: exp.Expr, role: int, path: Path) -> None:
    """The rows in an array take the first one's names, by position."""
    rows = structs.rows_in(node) if walk.ctx.rules.dots_reach_fields else []
    names = [
        [name for name, _ in structs.members_of(walk.ctx, row)] if type(row) is exp.Struct else []
        for row in node.expressions[: len(rows)]
    ]
    if not rows or (names[0] and all(set(each) == set(names[0]) for each in names)):
        walk.arguments(node, role, path)
    else:
        _link_rows(walk, rows, names[0], role, path)


def _link_rows(
    walk: Walk, rows: list[list[exp.Expr]], names: list[str], role: int, path: Path
) -> None:
    positions = [str(number) for number, _ in enumerate(rows[0], 1)]
    fields = [_member(walk, name) for name in names or positions]
    for row in rows:
        for field, value in zip(fields, row, strict=True):
            walk.feed(field, value, SAME)
    element = structs.packed(fields)
    # Fields without names are not listed as those of an output.
    element.relay = not names
    walk.target.link(element, compose(role, RESHAPED), -1, path)


def zipped(walk: Walk, node: exp.Expr, role: int, path: Path) -> None:
    if walk.ctx.rules.dots_reach_fields:
        struct(walk, node, compose(role, RESHAPED), path)
    else:
        walk.arguments(node, role, path)


def parsed_document(walk: Walk, node: exp.Expr, role: int, path: Path) -> None:
    """FROM_JSON makes a struct of the keys that its schema lists."""
    names = schema_names(node.expression.name) if node.expression.is_string else []
    if not names:
        walk.arguments(node, role, ())
        return
    document = walk.feed(Field(), node.this, RESHAPED)
    fields = [_member(walk, name).link(document, SAME, -1, (f"${name}",)) for name in names]
    walk.target.link(structs.packed(fields), role, -1, path)


def cast(walk: Walk, node: exp.Cast, role: int, path: Path) -> None:
    if isinstance(node.this, exp.Struct) and structs.members_of(walk.ctx, node):
        struct(walk, node, role, path)
        return
    if rows := structs.rows_in(node.this):
        names = [column.name for column in node.to.find_all(exp.ColumnDef)]
        if len(names) == len(rows[0]):
            _link_rows(walk, rows, names, role, path)
            return
    walk.push(node.this, compose(role, RESHAPED), path)
    if node.to.this in _WIDE_TYPES:
        walk.ctx.widened.add(walk.target)


def _member(walk: Walk, name: str) -> Field:
    return Field(step_key(name), name, walk.target.name or walk.target.owner)
