"""One SELECT: its outputs, and what decides its rows."""

from collections.abc import Iterator

from sqlglot import exp

from lineal.sql.flow import BY_POSITION, COMPUTED, FILTER, GROUP_BY, JOIN, NAMED, SAME, SORT, Field
from lineal.sql.query import stars, structs
from lineal.sql.query.context import Context
from lineal.sql.query.expressions import CURRENT_COLUMN, feed
from lineal.sql.query.from_clause import add_item, add_joins, renamed, reshape
from lineal.sql.query.output_names import default_name
from lineal.sql.query.scopes import Aliases, Scope
from lineal.sql.query.table_functions import function_relation
from lineal.sql.relations import Relation, side_by_side

_SELECT_LIST_ALIASES = {
    "hidden": Aliases.HIDDEN,
    "after-columns": Aliases.LATERAL,
    "before-columns": Aliases.BEFORE_COLUMNS,
}
_GROUPINGS = (exp.Rollup, exp.Cube, exp.GroupingSets, exp.Tuple)
_GENERATORS = (exp.Inline, exp.Stack, exp.Posexplode)


def select(ctx: Context, node: exp.Expr, outer: Scope | None, owner: str) -> Relation:
    args = node.args
    scope = from_scope(ctx, node, outer, owner)
    relation = outputs(ctx, scope, node.expressions, owner)
    if left_out := args.get("exclude"):
        relation = stars.without(ctx, relation, left_out)
    for clause in ("prewhere", "where"):
        if args.get(clause):
            where(ctx, scope, args[clause].this)
    if connect := args.get("connect"):
        feed(ctx, scope.rows, connect.args["connect"], JOIN, scope)
        if start := connect.args.get("start"):
            feed(ctx, scope.rows, start, FILTER, scope)
    first = ctx.rules.groups_by_alias_first
    scope.alias_mode = Aliases.BEFORE_COLUMNS if first else Aliases.AFTER_COLUMNS
    if args.get("group"):
        _group_by(ctx, scope, relation, node)
    for clause in ("having", "qualify"):
        if args.get(clause):
            feed(ctx, scope.rows, args[clause].this, FILTER, scope)
    if distinct := args.get("distinct"):
        _distinct(ctx, scope, relation, distinct.args.get("on"))
    for window in scope.windows.values():
        feed(ctx, Field(), window, SAME, scope)
    order_and_limit(ctx, scope, relation, node)
    ctx.last_select = scope
    return relation


def from_scope(ctx: Context, node: exp.Expr, outer: Scope | None, owner: str) -> Scope:
    args, scope = node.args, Scope(outer, owner)
    if args.get("from_"):
        add_item(ctx, scope, args["from_"].this)
    for lateral in args.get("laterals") or ():
        if not args.get("joins") or ctx.at(lateral) < ctx.at(args["joins"][0]):
            add_item(ctx, scope, lateral)
    if args.get("joins"):
        add_joins(ctx, scope, 0, args["joins"])
        for lateral in args.get("laterals") or ():
            if ctx.at(lateral) >= ctx.at(args["joins"][0]):
                add_item(ctx, scope, lateral)
    for reshaping in filter(None, (args.get("match"), *(args.get("pivots") or ()))):
        reshape(ctx, scope, 0, reshaping)
    scope.windows = {ctx.key(window.this): window for window in args.get("windows") or ()}
    return scope


def outputs(ctx: Context, scope: Scope, items: list[exp.Expr], owner: str) -> Relation:
    scope.alias_mode = _SELECT_LIST_ALIASES[ctx.rules.select_aliases]
    scope.in_select_list = True
    ahead = _aliases_ahead(ctx, scope, items, owner)
    pieces: list[Relation] = []
    fields: list[Field] = []
    unnamed = 0
    for position, item in enumerate(items):
        alias = item.args["alias"] if type(item) is exp.Alias else None
        several = (
            None
            if type(item) is exp.Column and type(item.this) is not exp.Star
            else _several(ctx, scope, item, owner)
        )
        if several is not None:
            pieces += [Relation(fields, scope.rows), several] if fields else [several]
            fields = []
            continue
        if alias is not None:
            field = ahead.get(position) or Field(ctx.key(alias), alias.name, owner)
        else:
            number = unnamed if ctx.rules.unnamed_columns == "f{}_" else position
            field = Field(*default_name(ctx, item, number), owner)
            unnamed += field.name == f"f{unnamed}_"
        # Inside its own expression an alias means the column.
        earlier = scope.aliases.pop(field.key, None) if position in ahead else None
        fields.append(feed(ctx, field, item.this if alias is not None else item, SAME, scope))
        if alias is not None or earlier is not None:
            scope.aliases.setdefault(field.key, field)
    scope.in_select_list = False
    if not pieces:
        return Relation(fields, scope.rows)
    return side_by_side([*pieces, Relation(fields, scope.rows)]).with_rows(scope.rows)


def _aliases_ahead(
    ctx: Context, scope: Scope, items: list[exp.Expr], owner: str
) -> dict[int, Field]:
    """Where aliases come before columns, an item also sees those to its right."""
    if scope.alias_mode is not Aliases.BEFORE_COLUMNS:
        return {}
    ahead = {
        position: Field(ctx.key(item.args["alias"]), item.alias, owner)
        for position, item in enumerate(items)
        if type(item) is exp.Alias
    }
    scope.aliases.update((field.key, field) for field in ahead.values())
    return ahead


def _several(ctx: Context, scope: Scope, item: exp.Expr, owner: str) -> Relation | None:
    """The columns of an item that can give more than one."""
    if stars.is_star(item):
        return stars.expand(ctx, scope, item, owner)
    if isinstance(item, exp.QueryTransform):
        value = feed(ctx, Field(), exp.Tuple(expressions=item.expressions), COMPUTED, scope)
        names = item.args["schema"].expressions if item.args.get("schema") else []
        made = [
            Field(name, name).link(value)
            for name in ["key", "value", *names[2:]][: len(names) or 2]
        ]
        return renamed(ctx, Relation(made, scope.rows), names)
    if isinstance(item, (exp.Aliases, *_GENERATORS)):
        names = item.expressions if isinstance(item, exp.Aliases) else []
        generated = function_relation(ctx, scope, item.this if names else item, names, "")
        scope.rows.link(generated.rows)
        return renamed(ctx, generated, names)
    if not ctx.rules.expands_columns:
        return None
    if isinstance(item, exp.Explode):
        members = stars.fields_of(feed(ctx, Field(), item.this, SAME, scope))
        return (
            members if members.columns and isinstance(item.this, exp.Column | exp.Struct) else None
        )
    chooser = next(item.find_all(exp.Columns), None)
    if chooser is None or chooser.args.get("unpack") or chooser.parent_select is not item.parent:
        return None
    fields = []
    for column in structs.matching_columns(ctx, scope, chooser):
        scope.locals[CURRENT_COLUMN] = column
        fields.append(feed(ctx, Field(column.key, column.name, owner), item.unalias(), SAME, scope))
    scope.locals.pop(CURRENT_COLUMN, None)
    return Relation(fields, scope.rows)


def where(ctx: Context, scope: Scope, condition: exp.Expr) -> None:
    """An equality between columns of two FROM items is a join, wherever it is written."""
    if len(scope.items) < 2:
        feed(ctx, scope.rows, condition, FILTER, scope)
        return
    for conjunct in _conjuncts(condition):
        owners = set()
        if type(conjunct) is exp.EQ:
            owners = {_owner(ctx, scope, conjunct.this), _owner(ctx, scope, conjunct.expression)}
        joins = len(owners) == 2 and None not in owners
        feed(ctx, scope.rows, conjunct, JOIN if joins else FILTER, scope)


def _conjuncts(condition: exp.Expr) -> Iterator[exp.Expr]:
    stack = [condition]
    while stack:
        node = stack.pop()
        if type(node) is exp.And:
            stack += (node.expression, node.this)
        elif type(node) is exp.Paren:
            stack.append(node.this)
        else:
            yield node


def _owner(ctx: Context, scope: Scope, node: exp.Expr) -> str | None:
    if type(node) is not exp.Column:
        return None
    if table := node.args.get("table"):
        return key if (key := ctx.table_key(table)) in scope.named else None
    key = ctx.key(node.this)
    return next(
        (alias for alias, [(_, item), *_] in scope.named.items() if key in item.by_key), None
    )


def _group_by(ctx: Context, scope: Scope, relation: Relation, node: exp.Expr) -> None:
    group = node.args["group"]
    keys = list(group.iter_expressions())
    if group.args.get("all") and not keys:
        aggregated = {
            item.alias_or_name.lower() for item in node.expressions if item.find(exp.AggFunc)
        }
        plain = [item for item in node.expressions if not item.find(exp.AggFunc, exp.Window)]
        for item in plain:
            if stars.is_star(item):
                for column in relation.columns:
                    if column.name.lower() not in aggregated:
                        scope.rows.link(column, GROUP_BY, ctx.at(item))
            else:
                feed(ctx, scope.rows, item.unalias(), GROUP_BY, scope)
    for key in keys:
        if isinstance(key, _GROUPINGS):
            keys += key.expressions
        else:
            _add_key(ctx, scope, relation, scope.rows, key, GROUP_BY, outputs_first=False)


def _distinct(ctx: Context, scope: Scope, relation: Relation, on: exp.Expr | None) -> None:
    if on is None:
        for column in relation.columns:
            scope.rows.link(column, GROUP_BY)
        return
    for key in on.expressions if isinstance(on, exp.Tuple) else [on]:
        _add_key(ctx, scope, relation, scope.rows, key, GROUP_BY, outputs_first=True)


def order_and_limit(ctx: Context, scope: Scope, relation: Relation, node: exp.Expr) -> None:
    args = node.args
    for clause in filter(None, map(args.get, ("order", "sort", "cluster", "distribute"))):
        relation.order = relation.order or Field(owner=scope.rows.owner)
        for ordered in clause.expressions:
            key = ordered.this if isinstance(ordered, exp.Ordered) else ordered
            if isinstance(key, exp.Var):
                for column in relation.columns:
                    relation.order.link(column, SORT, ctx.at(ordered))
            else:
                _add_key(ctx, scope, relation, relation.order, key, SORT, outputs_first=True)
    limits = [limit for limit in (args.get("limit"), args.get("offset")) if limit]
    for limit in limits:
        for part in limit.iter_expressions():
            feed(ctx, scope.rows, part, FILTER, scope)
    distinct_on = (
        args.get("distinct") and isinstance(node, exp.Select) and args["distinct"].args.get("on")
    )
    if relation.order is not None and (limits or distinct_on):
        scope.rows.link(relation.order)
    if "rownum" in ctx.rules.pseudo_columns and _uses_rownum(node):
        for item in scope.items:
            if item.order is not None:
                scope.rows.link(item.order)


def _uses_rownum(node: exp.Expr) -> bool:
    return any(column.name.lower() == "rownum" for column in node.find_all(exp.Column))


def _add_key(
    ctx: Context,
    scope: Scope,
    relation: Relation,
    target: Field,
    key: exp.Expr,
    role: int,
    outputs_first: bool,
) -> None:
    """A key of GROUP BY, DISTINCT ON or ORDER BY: an ordinal, an output's name or an expression."""
    while type(key) is exp.Paren:
        key = key.this
    if isinstance(key, exp.Literal) and key.name.isdecimal() and not key.is_string:
        index, at = int(key.name) - 1, ctx.at(key)
        if 0 <= index < relation.certain:
            target.link(relation.columns[index], role | BY_POSITION, at)
        elif relation.openings:
            target.link(ctx.unknown_columns(relation, f"key {key.name} cannot be found", at), role)
        return
    if type(key) is exp.Column and not key.args.get("table"):
        name = ctx.key(key.this)
        output = relation.by_key.get(name)
        unclaimed = not any(name in item.by_key or item.openings for item in scope.items)
        if output is not None and (outputs_first or unclaimed):
            at = ctx.at(key)
            target.link(output, role | NAMED, at)
            return
    feed(ctx, target, key, role, scope)
