"""The outputs of a select list."""

import re

from sqlglot import exp

from lineal.model.problems import Code
from lineal.sql.flow import COMPUTED, JOIN, SAME, Field
from lineal.sql.logic.trees import own_nodes
from lineal.sql.nested_types import is_array
from lineal.sql.query import stars
from lineal.sql.query.column_patterns import matching_columns, named_by_pattern
from lineal.sql.query.context import Context, unknown_relation
from lineal.sql.query.expressions import feed
from lineal.sql.query.item_names import ItemName, renamed
from lineal.sql.query.output_names import column_name, default_name, function_name
from lineal.sql.query.references import CURRENT_COLUMN
from lineal.sql.query.scopes import Aliases, Scope
from lineal.sql.query.table_functions import function_relation
from lineal.sql.relations import Relation, side_by_side

# Stars over self-joins double a query's width at each step, which no engine would accept.
MAX_COLUMNS = 100_000

_ALIAS_MODES = {
    "hidden": Aliases.HIDDEN,
    "after-columns": Aliases.LATERAL,
    "before-columns": Aliases.BEFORE_COLUMNS,
}


def foresee_aliases(ctx: Context, scope: Scope, items: list[exp.Expr]) -> None:
    """Makes the fields of the aliases early, for the clauses that are resolved before them."""
    for item in items:
        if type(item) is exp.Alias and item.alias:
            key = ctx.key(item.args["alias"])
            scope.coming.setdefault(key, Field(key, item.alias, scope.rows.owner))


def outputs(ctx: Context, scope: Scope, items: list[exp.Expr], owner: str) -> Relation:
    scope.alias_mode = _ALIAS_MODES[ctx.rules.select_aliases]
    scope.in_select_list = True
    if scope.alias_mode is Aliases.BEFORE_COLUMNS:
        scope.aliases.update(scope.coming)
    pieces: list[Relation] = []
    fields: list[Field] = []
    unnamed = 0
    for position, item in enumerate(items):
        if several := _several(ctx, scope, item, owner):
            pieces += [Relation(fields, scope.rows), several] if fields else [several]
            fields = []
        elif alias := _alias_of(ctx, item):
            fields.append(_aliased(ctx, scope, *alias, owner))
        elif name := column_name(ctx, item):
            fields.append(feed(ctx, Field(*name, owner), item, SAME, scope))
        else:
            field = feed(ctx, Field(owner=owner), item, SAME, scope)
            number = unnamed if ctx.rules.numbers_only_unnamed else position
            field.key, field.name = default_name(ctx, item, number)
            fields.append(field)
            unnamed += 1
    scope.in_select_list = False
    return _joined(ctx, [*pieces, Relation(fields, scope.rows)], scope.rows)


def _joined(ctx: Context, pieces: list[Relation], rows: Field) -> Relation:
    if len(pieces) == 1:
        return pieces[0]
    if sum(len(piece.columns) for piece in pieces) > MAX_COLUMNS:
        message = f"A query has more than {MAX_COLUMNS:,} columns."
        hint, tables = "Name the columns that it needs.", list(ctx.residue.tables)
        return unknown_relation(ctx.gap(Code.TOO_LARGE, message, hint, ctx.start, tables))
    return side_by_side(pieces).with_rows(rows)


def _alias_of(ctx: Context, item: exp.Expr) -> tuple[exp.Expr, exp.Expr] | None:
    """The alias and its value."""
    if type(item) is exp.Alias and item.alias:
        return item.args["alias"], item.this
    if type(item) is exp.Subquery and item.alias:
        alias = item.args["alias"]
        return (alias.this if isinstance(alias, exp.TableAlias) else alias), item
    if type(item) is exp.EQ and ctx.rules.aliases_by_equals and item.this.is_string:
        return item.this, item.expression
    return None


def _aliased(ctx: Context, scope: Scope, alias: exp.Expr, value: exp.Expr, owner: str) -> Field:
    key = ctx.key(alias)
    field = scope.coming.pop(key, None) or Field(key, alias.name, owner)
    # Inside its own expression an alias means the column.
    if scope.aliases.get(key) is field:
        del scope.aliases[key]
    feed(ctx, field, value, SAME, scope)
    scope.aliases.setdefault(key, field)
    return field


def _several(ctx: Context, scope: Scope, item: exp.Expr, owner: str) -> Relation | None:
    """The columns of an item that can give more than one."""
    kind = type(item)
    if kind is exp.Column and type(item.this) is not exp.Star:
        return named_by_pattern(ctx, scope, item) if ctx.rules.names_can_be_patterns else None
    if kind is not exp.Alias:
        if stars.is_star(item):
            return stars.expand(ctx, scope, item, owner)
        if kind is exp.QueryTransform:
            return _transformed(ctx, scope, item)
        if kind is exp.Aliases:
            return _generated(ctx, scope, item.this, item.expressions, owner)
        if _is_generator(ctx, item):
            return _generated(ctx, scope, item, [], owner)
    if not ctx.rules.expands_columns:
        return None
    if isinstance(item, exp.Explode) and function_name(ctx, item) == "unnest":
        return _unnested_struct(ctx, scope, item)
    return _for_each_column(ctx, scope, item, owner)


def _is_generator(ctx: Context, item: exp.Expr) -> bool:
    if isinstance(item, exp.Explode):
        return "explode" in function_name(ctx, item)
    splits_json = isinstance(item, exp.Anonymous) and item.name.lower() == "json_tuple"
    return splits_json or isinstance(item, exp.Inline | exp.Stack)


def _generated(
    ctx: Context, scope: Scope, node: exp.Expr, names: list[exp.Expr], owner: str
) -> Relation:
    if stars.is_star(node):
        return renamed(ctx, stars.expand(ctx, scope, node, owner), names)
    relation = function_relation(ctx, scope, node, ItemName(None, names))
    scope.rows.link(relation.rows)
    return renamed(ctx, relation, names)


def _transformed(ctx: Context, scope: Scope, item: exp.Expr) -> Relation:
    """Hive's TRANSFORM, whose script may make any output of any input."""
    value = Field()
    for argument in item.expressions:
        feed(ctx, value, argument, COMPUTED, scope)
    names = item.args["schema"].expressions if item.args.get("schema") else []
    defaults = [""] * len(names) or ["key", "value"]
    made = [Field(name, name).link(value) for name in defaults]
    return renamed(ctx, Relation(made, scope.rows), names)


def _unnested_struct(ctx: Context, scope: Scope, item: exp.Expr) -> Relation | None:
    """DuckDB's UNNEST spreads a struct, and the structs of a list only if it is recursive."""
    value = feed(ctx, Field(), item.this, SAME, scope)
    members = stars.fields_of(ctx, value)
    listed = is_array(value) or isinstance(item.this, exp.Array)
    if not members.columns or (listed and not item.expressions):
        return None
    if listed:
        scope.rows.link(value, JOIN)
    return members


def _for_each_column(ctx: Context, scope: Scope, item: exp.Expr, owner: str) -> Relation | None:
    """An item with COLUMNS(...) in it stands for one item a column."""
    chooser = next((node for node in own_nodes(item) if isinstance(node, exp.Columns)), None)
    if chooser is None or chooser.args.get("unpack"):
        return None
    fields = []
    for column in matching_columns(ctx, scope, chooser):
        scope.locals[CURRENT_COLUMN] = column
        name = _rewritten(column.name, chooser.this, item.alias) if item.alias else column.name
        field = Field(ctx.fold(name, True), name, owner)
        fields.append(feed(ctx, field, item.unalias(), SAME, scope))
    scope.locals.pop(CURRENT_COLUMN, None)
    return Relation(fields, scope.rows)


def _rewritten(name: str, pattern: exp.Expr, alias: str) -> str:
    r"""In the alias, `\0` is the column's name and `\1` the pattern's first group."""
    match = re.search(pattern.name, name) if pattern.is_string else None
    groups = dict(enumerate([name, *(match.groups("") if match else ())]))
    return re.sub(r"\\(\d)", lambda reference: groups.get(int(reference[1]), ""), alias)
