"""Expands `*`, `t.*` and `struct.*`, with their modifiers."""

from sqlglot import exp

from lineal.sql.failures import ParseFailure
from lineal.sql.flow import BY_STAR, NAMED, SAME, Field
from lineal.sql.nested_types import member_names
from lineal.sql.query import column_patterns, columns
from lineal.sql.query.context import Context
from lineal.sql.query.expressions import feed
from lineal.sql.query.functions import OUTPUTS, applied_role
from lineal.sql.query.scopes import Scope
from lineal.sql.relations import Opening, Relation, Uniform, side_by_side

_NAME_TESTS = (exp.Like, exp.ILike, exp.SimilarTo)


def is_star(node: exp.Expr) -> bool:
    if isinstance(node, exp.Apply):
        return is_star(node.this) or isinstance(node.this, exp.Columns)
    if isinstance(node, _NAME_TESTS):
        return is_star(node.this)
    last = node.expression if isinstance(node, exp.Dot) else node.args.get("this")
    return isinstance(node, exp.Star) or (
        isinstance(node, exp.Column | exp.Dot) and isinstance(last, exp.Star)
    )


def expand(ctx: Context, scope: Scope, node: exp.Expr, owner: str) -> Relation:
    at = ctx.at(node)
    if isinstance(node, exp.Columns):
        return Relation(column_patterns.matching_columns(ctx, scope, node), Field())
    if isinstance(node, exp.Apply):
        return _applied(ctx, expand(ctx, scope, node.this, owner), node.expression.name, at)
    if isinstance(node, _NAME_TESTS):
        every = expand(ctx, scope, node.this, owner)
        return _picked(every, column_patterns.passing(ctx, every.columns, node))
    if isinstance(node, exp.Star):
        star = node
        relation = scope.items[0] if len(scope.items) == 1 else side_by_side(scope.items)
    elif isinstance(node, exp.Dot):
        star, relation = node.expression, _of_expression(ctx, scope, node.this.unnest())
    else:
        star, relation = node.this, _qualified(ctx, scope, node, at)
    for table in (*relation.closed_tables, *relation.open_tables()):
        ctx.residue.starred.setdefault(table, at)
    return _modified(ctx, scope, relation, star, owner) if any(star.args.values()) else relation


def fields_of(ctx: Context, value: Field) -> Relation:
    """A struct as a row; where its fields are not known, any name is taken for one."""
    names = member_names(value)
    if names is None:
        anything = Uniform(value, by_path=ctx.rules.dots_reach_fields, weak=False)
        return Relation([], Field(), [Opening(anything)], certain=0)
    names = [name.lstrip("$") for name in names]
    members = [Field(ctx.fold(n, False), n).link(value, SAME, -1, (n.lower(),)) for n in names]
    return Relation(members, Field())


def _of_expression(ctx: Context, scope: Scope, node: exp.Expr) -> Relation:
    is_name = isinstance(node, exp.Column) and not node.table
    if is_name and not columns.known_column(scope, ctx.key(node.this)):
        relation = scope.relation(ctx.key(node.this))
        if relation is not None and relation.value is None:
            return relation
    value = feed(ctx, Field(), node, SAME, scope)
    if isinstance(node, exp.Anonymous) and (names := OUTPUTS.get(node.name.lower())):
        return Relation([Field(name, name).link(value) for name in names.split()], Field())
    return fields_of(ctx, value)


def without(ctx: Context, relation: Relation, left_out: list[exp.Expr]) -> Relation:
    keys = set()
    for column in left_out:
        identifier, at = column.this if isinstance(column, exp.Column) else column, ctx.at(column)
        found = columns.column_of(ctx, relation, ctx.key(identifier), identifier.name, at)
        ctx.note_named(found.field, at)
        keys.add(found.field.key)
    return relation.without(keys)


def _excepted(ctx: Context, scope: Scope, relation: Relation, column: exp.Column) -> Relation:
    """`EXCLUDE (t.id)` spares the other tables' `id`, and `EXCEPT (s.field)` spares all of `s`."""
    at = ctx.at(column)
    found = columns.reference(ctx, scope, column.parts, at)
    if found is None or found.path:
        return relation
    ctx.note_named(found.field, at)
    if found.field not in relation.columns:
        return relation.without({found.field.key})
    kept = list(relation.columns)
    kept.remove(found.field)
    return Relation(kept, relation.rows, relation.openings, relation.closed_tables, 0)


def _qualified(ctx: Context, scope: Scope, node: exp.Expr, at: int) -> Relation:
    parts = [part for name in ("catalog", "db", "table") if (part := node.args.get(name))]
    keys = [ctx.table_key(part) for part in parts]
    reaches_field = len(keys) > 1 and scope.relation(keys[0]) is not None
    if not reaches_field and (relation := scope.relation(keys[-1], tuple(keys[:-1]))):
        element = relation.value if ctx.rules.aliases_name_elements else None
        return fields_of(ctx, element) if element else relation
    if (variable := ctx.variable(keys[0])) and variable.row is not None:
        return variable.row
    value = Field()
    if found := columns.reference(ctx, scope, parts, at):
        value.link(found.field, NAMED | found.role, at, found.path)
    return fields_of(ctx, value)


def _modified(
    ctx: Context, scope: Scope, relation: Relation, star: exp.Expr, owner: str
) -> Relation:
    if pattern := star.args.get("ilike"):
        matches = column_patterns.like(pattern.name).match
        relation = _picked(relation, [c for c in relation.columns if matches(c.name)])
    if left_out := star.args.get("except_"):
        relation = without(ctx, relation, [c for c in left_out if not c.args.get("table")])
        for column in left_out:
            if column.args.get("table"):
                relation = _excepted(ctx, scope, relation, column)
    for alias in star.args.get("replace") or ():
        name = alias.args.get("alias") or alias
        key = ctx.key(name)
        if key in relation.by_key or len(relation.providers(key)) == 1:
            ctx.note_named(relation.assume(key, name.name, True), ctx.at(name))
        field = feed(ctx, Field(key, name.name, owner), alias.unalias(), SAME, scope)
        relation = _swapped(relation, key, field)
    for alias in star.args.get("rename") or ():
        if not alias.alias:
            raise ParseFailure("Expected AS after the column to rename", ctx.at(alias))
        old, at = alias.this.this, ctx.at(alias)
        found = columns.column_of(ctx, relation, ctx.key(old), old.name, at).field
        field = Field(ctx.key(alias.args["alias"]), alias.alias, owner).link(found, NAMED, at)
        ctx.note_named(found, at)
        relation = _swapped(relation, found.key, field)
    return relation


def _swapped(relation: Relation, key: str, field: Field) -> Relation:
    fields = [field if column.key == key else column for column in relation.columns]
    if key not in relation.by_key:
        fields.append(field)
    openings = [Opening(provider, hidden | {key}) for provider, hidden in relation.openings]
    return Relation(fields, relation.rows, openings, relation.closed_tables, relation.certain)


def _picked(relation: Relation, kept: list[Field]) -> Relation:
    return Relation(kept, relation.rows, relation.openings, certain=0)


def _applied(ctx: Context, relation: Relation, function: str, at: int) -> Relation:
    names = [f"{function}({column.name})" for column in relation.columns]
    fields = [
        Field(ctx.fold(name, True), name).link(column, applied_role(function) | BY_STAR, at)
        for name, column in zip(names, relation.columns, strict=True)
    ]
    return Relation(fields, relation.rows, relation.openings, certain=0)
