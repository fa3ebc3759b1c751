"""The parts of an expression that name something: columns, rows, variables and subqueries."""

import re

from sqlglot import exp

from lineal.sql.flow import COLLECTED, COMPUTED, NAMED, OPAQUE, SAME, SORT, Field, Path, compose
from lineal.sql.limits import MAX_EXPRESSION_CHARS
from lineal.sql.passages import ENCLOSING
from lineal.sql.query import columns, spelling, structs
from lineal.sql.query.column_patterns import matching_columns, unexcluded
from lineal.sql.query.context import Context, part_of
from lineal.sql.query.scopes import Aliases
from lineal.sql.query.walk import Walk
from lineal.sql.relations import Relation, side_by_side

# The key under which COLUMNS(...) finds the column that it stands for just now.
CURRENT_COLUMN = "*"


def column(walk: Walk, node: exp.Column, role: int, path: Path) -> None:
    ctx, args = walk.ctx, node.args
    last, table = args["this"], args.get("table")
    if type(last) is exp.Star:
        _qualified_star(walk, node, role, path)
        return
    qualifiers = (args.get("catalog"), args.get("db"), table) if table is not None else ()
    parts = [*filter(None, qualifiers), last] if qualifiers else [last]
    start = parts[0].meta_get("start")
    at = ctx.at(node) if start is None else ctx.base + start
    field = None if path else columns.own_column(ctx, walk.scope, parts)
    if field is None:
        walk.link(columns.reference(ctx, walk.scope, parts, at), role, at, path)
        return
    walk.target.inputs.append((field, role | NAMED, at, ()))
    if field.relay:
        ctx.named.setdefault(field, at)


def _qualified_star(walk: Walk, node: exp.Column, role: int, path: Path) -> None:
    ctx, at = walk.ctx, walk.ctx.at(node)
    relation = walk.scope.relation(ctx.table_key(node.args["table"]))
    if relation is None:
        walk.link(columns.reference(ctx, walk.scope, node.parts[:-1], at), role, at, path)
    elif not isinstance(node.parent, exp.Count):
        row = columns.whole_row(ctx, unexcluded(ctx, relation, node.this), at)
        walk.target.link(row, role, at, path)


def star(walk: Walk, node: exp.Star, role: int, path: Path) -> None:
    call = node.parent
    if isinstance(call, exp.Count) or (call is not None and "count" in call.name.lower()):
        return
    relation, at = unexcluded(walk.ctx, side_by_side(walk.scope.items), node), walk.ctx.at(node)
    walk.target.link(columns.whole_row(walk.ctx, relation, at), role, at, path)


def column_pattern(walk: Walk, node: exp.Expr, role: int, path: Path) -> None:
    current, at = walk.scope.locals.get(CURRENT_COLUMN), walk.ctx.at(node)
    for field in [current] if current else matching_columns(walk.ctx, walk.scope, node):
        walk.target.link(field, role, at, path)


def variable(walk: Walk, node: exp.Expr, role: int, path: Path) -> None:
    """A variable, a column by its position, or else a bind parameter, which reads nothing."""
    ctx, name, at = walk.ctx, node.name, walk.ctx.at(node)
    numbered = name.isdecimal() and not isinstance(node, exp.Placeholder)
    by_position = isinstance(node, exp.PositionalColumn) or ctx.rules.dollars_number_columns
    if isinstance(node, exp.Parameter):
        walk.target.link(ctx.assigned_in_query(name), role, at, path)
    if known := ctx.variable(f"@{name}", f"${name}" if numbered else name):
        if isinstance(node, exp.Placeholder):
            at = _place_of(ctx, node)
        if known.row is not None and path:
            field = path[0].lstrip("$")
            walk.link(columns.column_of(ctx, known.row, field, field, at), role, at, path[1:])
        else:
            walk.target.link(known.value, role, at, path)
    elif numbered and by_position and walk.scope.items:
        relation = side_by_side(walk.scope.items)
        walk.link(columns.positional(ctx, relation, name, at), role, at, path)


def _place_of(ctx: Context, placeholder: exp.Placeholder) -> int:
    """sqlglot gives `:name` no position, so this is the use nearest to its neighbours."""
    around: exp.Expr = placeholder
    while around.parent and ctx.at(around) == ctx.start:
        around = around.parent
    near = ctx.at(around) - ctx.base
    first = max(near - MAX_EXPRESSION_CHARS, ctx.start - ctx.base)
    pattern = re.compile(rf"(?<!:):{re.escape(placeholder.name)}\b")
    uses = pattern.finditer(ctx.passage.text, first, near + MAX_EXPRESSION_CHARS)
    starts = [use.start() for use in uses]
    return ctx.base + min(starts, key=lambda start: abs(start - near), default=near)


def named_value(walk: Walk, node: exp.Expr, role: int, path: Path) -> None:
    """A named argument, or `@v := x`, whose value the query's later rows can read."""
    if isinstance(node.this, exp.Parameter):
        value = walk.feed(Field(), node.expression, SAME)
        walk.ctx.assigned_in_query(node.this.name).link(value)
        walk.target.link(value, role, -1, path)
    else:
        walk.push(node.expression, role, path)


def named_by_string(walk: Walk, node: exp.Expr, role: int, path: Path) -> None:
    ctx, at = walk.ctx, walk.ctx.at(node)
    spelt = spelling.spelt_name(ctx, next(node.iter_expressions()))
    parts = [exp.to_identifier(*part) for part in spelt]
    walk.link(columns.reference(ctx, walk.scope, parts, at), role, at, path)


def alias(walk: Walk, node: exp.Alias, role: int, path: Path) -> None:
    """An alias inside an expression, which ClickHouse makes visible to the whole query."""
    if walk.scope.alias_mode is not Aliases.BEFORE_COLUMNS:
        walk.push(node.this, role, path)
        return
    field = walk.feed(Field(walk.ctx.key(node.args["alias"]), node.alias), node.this, SAME)
    walk.target.link(field, role, -1, path)
    walk.scope.aliases[field.key] = field


def membership(walk: Walk, node: exp.In, role: int, path: Path) -> None:
    """In `x IN name`, the name may be a table's."""
    right = node.args.get("field")
    relation = _table_named(walk, right) if isinstance(right, exp.Column) else None
    if right is None or relation is None:
        walk.arguments(node, role, path)
        return
    role = compose(role, COMPUTED)
    walk.push(node.this, role)
    walk.target.link(relation.rows, role)
    _link_values(walk, relation, role, walk.ctx.at(right), ())


def _table_named(walk: Walk, node: exp.Column) -> Relation | None:
    ctx, parts = walk.ctx, [part_of(part) for part in node.parts]
    if columns.known_column(walk.scope, ctx.key(node.this)):
        return None
    if len(parts) == 1 and (cte := walk.scope.cte(ctx.key(node.this))):
        return cte
    declared = ctx.temporary(parts)[1] or ctx.session.tables.declared(parts, ctx.owner)
    return ctx.relation(parts, ctx.at(node)) if declared else None


def table_argument(walk: Walk, node: exp.Expr, role: int, path: Path) -> None:
    """`TABLE(t)`, given to a function."""
    name = next(node.iter_expressions(), None)
    if not isinstance(name, exp.Column):
        walk.arguments(node, role, path)
        return
    ctx, at = walk.ctx, walk.ctx.at(name)
    cte = None if name.table else walk.scope.cte(ctx.key(name.this))
    relation = cte or ctx.relation([part_of(part) for part in name.parts], at)
    walk.target.link(relation.rows, role | OPAQUE)
    walk.target.link(columns.whole_row(ctx, relation, at), role, at)


def subquery(walk: Walk, node: exp.Expr, role: int, path: Path) -> None:
    ctx, parent = walk.ctx, node.parent
    relation = ctx.query(node, walk.scope)
    walk.target.link(relation.rows, role | OPAQUE)
    if isinstance(parent, exp.Exists):
        return
    if relation.columns:
        ctx.subquery_outputs[id(node.unnest())] = relation.columns[0]
    if isinstance(parent, exp.Array) or structs.is_document(node):
        role = compose(role, COLLECTED)
        if relation.order is not None:
            walk.target.link(relation.order, SORT)
    if structs.is_struct_query(node):
        relation = relation.with_columns([structs.packed(relation.columns)])
    elif relation.value is not None:
        relation = relation.with_columns([relation.value])
    _link_values(walk, relation, role, ctx.at(node) + ENCLOSING, path)


def _link_values(walk: Walk, relation: Relation, role: int, at: int, path: Path) -> None:
    if relation.openings:
        consequence = "the value of a subquery on it cannot be followed"
        walk.target.link(walk.ctx.unknown_columns(relation, consequence, at), role)
    for value in relation.columns:
        walk.target.link(value, role, at, path)
