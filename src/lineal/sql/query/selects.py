"""One SELECT: its outputs, and what decides its rows."""

from sqlglot import exp

from lineal.sql.flow import BY_POSITION, FILTER, GROUP_BY, JOIN, NAMED, SAME, SORT, Field
from lineal.sql.logic.notes import Query
from lineal.sql.logic.trees import operands, own_nodes
from lineal.sql.query import stars
from lineal.sql.query.context import Context
from lineal.sql.query.expressions import feed
from lineal.sql.query.from_clause import add_item, add_joins, reshape
from lineal.sql.query.functions import is_aggregate
from lineal.sql.query.generators import element_relation
from lineal.sql.query.scopes import Aliases, Scope
from lineal.sql.query.select_lists import foresee_aliases, outputs
from lineal.sql.relations import Relation

_SORTING = ("order", "sort", "cluster", "distribute")
_REORDERING = (*_SORTING, "group", "distinct")
_GROUPINGS = (exp.Rollup, exp.Cube, exp.GroupingSets, exp.Tuple)


def select(ctx: Context, node: exp.Expr, outer: Scope | None, owner: str) -> Relation:
    args, scope = node.args, Scope(outer, owner)
    if ctx.rules.conditions_see_aliases:
        foresee_aliases(ctx, scope, node.expressions)
    _add_sources(ctx, scope, node)
    _add_implied_columns(ctx, scope, node)
    scope.windows = {ctx.key(window.this): window for window in args.get("windows") or ()}
    relation = outputs(ctx, scope, node.expressions, owner)
    if left_out := args.get("exclude"):
        relation = stars.without(ctx, relation, left_out)
    _filter(ctx, scope, node)
    first = ctx.rules.groups_by_alias_first
    scope.alias_mode = Aliases.BEFORE_COLUMNS if first else Aliases.AFTER_COLUMNS
    if args.get("group"):
        _group_by(ctx, scope, relation, node)
    for clause in filter(None, (args.get("having"), args.get("qualify"))):
        feed(ctx, scope.rows, clause.this, FILTER, scope)
    if distinct := args.get("distinct"):
        _distinct(ctx, scope, relation, distinct.args.get("on"))
    for window in scope.windows.values():
        feed(ctx, Field(), window, SAME, scope)
    if len(scope.items) == 1 and not any(map(args.get, _REORDERING)):
        relation.order = scope.items[0].order
    order_and_limit(ctx, scope, relation, node)
    ctx.last_select = scope
    if ctx.notes:
        ctx.notes.selects[scope.rows] = Query(node, scope, relation)
    is_value = args.get("kind") == "VALUE" and len(relation.columns) == 1
    return _value_table(ctx, relation) if is_value else relation


def _value_table(ctx: Context, relation: Relation) -> Relation:
    """SELECT AS VALUE: a struct's fields are the columns."""
    (value,) = relation.columns
    table = element_relation(ctx, value, value.name)
    table.rows, table.order = relation.rows, relation.order
    return table


def _add_sources(ctx: Context, scope: Scope, node: exp.Expr) -> None:
    """sqlglot keeps LATERAL VIEWs apart from joins; each sees what is written before it."""
    args = node.args
    if args.get("from_"):
        add_item(ctx, scope, args["from_"].this)
    joins = args.get("joins") or []
    for lateral in args.get("laterals") or ():
        earlier = sum(ctx.at(join) < ctx.at(lateral) for join in joins)
        add_joins(ctx, scope, 0, joins[:earlier])
        add_item(ctx, scope, lateral)
        joins = joins[earlier:]
    add_joins(ctx, scope, 0, joins)
    for reshaping in filter(None, (args.get("match"), *(args.get("pivots") or ()))):
        reshape(ctx, scope, 0, reshaping)


def _add_implied_columns(ctx: Context, scope: Scope, node: exp.Expr) -> None:
    """The `level` of CONNECT BY, and the `window` of GROUP BY window(...)."""
    if node.args.get("connect") and not any("level" in item.by_key for item in scope.items):
        scope.locals["level"] = Field()
    group = node.args.get("group") if ctx.rules.grouping_functions else None
    for key in group.expressions if group else ():
        if isinstance(key, exp.Anonymous) and key.name.lower() in ctx.rules.grouping_functions:
            scope.locals[key.name.lower()] = feed(ctx, Field(), key, SAME, scope)


def _filter(ctx: Context, scope: Scope, node: exp.Expr) -> None:
    args = node.args
    if ctx.rules.conditions_see_aliases:
        scope.alias_mode = max(scope.alias_mode, Aliases.LATERAL)
    for clause in filter(None, (args.get("prewhere"), args.get("where"))):
        where(ctx, scope, clause.this)
    if connect := args.get("connect"):
        feed(ctx, scope.rows, connect.args["connect"], JOIN, scope)
        if start := connect.args.get("start"):
            feed(ctx, scope.rows, start, FILTER, scope)


def where(ctx: Context, scope: Scope, condition: exp.Expr) -> None:
    """An equality between columns of two FROM items is a join, wherever it is written."""
    if len(scope.items) < 2:
        feed(ctx, scope.rows, condition, FILTER, scope)
        return
    for conjunct in operands(condition, exp.And):
        owners = set()
        if type(conjunct) is exp.EQ:
            owners = {_owner(ctx, scope, conjunct.this), _owner(ctx, scope, conjunct.expression)}
        joins = len(owners) == 2 and None not in owners
        feed(ctx, scope.rows, conjunct, JOIN if joins else FILTER, scope)


def _owner(ctx: Context, scope: Scope, node: exp.Expr) -> Relation | None:
    if type(node) is not exp.Column:
        return None
    if table := node.args.get("table"):
        entries = scope.named.get(ctx.table_key(table))
        return entries[0][1] if entries else None
    key = ctx.key(node.this)
    return next((item for item in scope.items if key in item.by_key), None)


def _group_by(ctx: Context, scope: Scope, relation: Relation, node: exp.Expr) -> None:
    group = node.args["group"]
    keys = list(group.iter_expressions())
    if group.args.get("all") and not keys:
        _group_by_all(ctx, scope, relation, node.expressions)
    for key in keys:
        if isinstance(key, _GROUPINGS):
            keys += key.expressions
        else:
            _add_key(ctx, scope, relation, scope.rows, key, GROUP_BY, outputs_first=False)


def _group_by_all(ctx: Context, scope: Scope, relation: Relation, items: list[exp.Expr]) -> None:
    aggregated: set[str] = set()
    for item in sorted(items, key=stars.is_star):
        nodes = list(own_nodes(item))
        names = {n.name.lower() for n in nodes if type(n) is exp.Column and not n.table}
        unowned = {n for n in names if not any(n in each.by_key for each in scope.items)}
        if any(map(is_aggregate, nodes)) or unowned & aggregated:
            aggregated.add(item.alias.lower())
        elif not stars.is_star(item):
            feed(ctx, scope.rows, item.unalias(), GROUP_BY, scope)
        else:
            for column in relation.columns:
                if column.name.lower() not in aggregated:
                    scope.rows.link(column, GROUP_BY, ctx.at(item))


def _distinct(ctx: Context, scope: Scope, relation: Relation, on: exp.Expr | None) -> None:
    if on is None:
        for column in relation.columns:
            scope.rows.link(column, GROUP_BY)
        return
    for key in on.expressions if isinstance(on, exp.Tuple) else [on]:
        _add_key(ctx, scope, relation, scope.rows, key, GROUP_BY, outputs_first=True)


def order_and_limit(ctx: Context, scope: Scope, relation: Relation, node: exp.Expr) -> None:
    args = node.args
    for clause in filter(None, map(args.get, _SORTING)):
        relation.order = relation.order or Field(owner=scope.rows.owner)
        for ordered in clause.expressions:
            key = ordered.this if isinstance(ordered, exp.Ordered) else ordered
            if _is_all(key):
                for column in relation.columns:
                    relation.order.link(column, SORT, ctx.at(ordered))
            else:
                _add_key(ctx, scope, relation, relation.order, key, SORT, outputs_first=True)
        if ctx.notes:
            ctx.notes.orderings[relation.order] = Query(node, scope, relation)
    if ctx.notes:
        ctx.notes.orderings[scope.rows] = Query(node, scope, relation)
    limits = [limit for limit in (args.get("limit"), args.get("offset")) if limit]
    for limit in limits:
        for key in limit.expressions:
            _add_key(ctx, scope, relation, scope.rows, key, GROUP_BY, outputs_first=True)
        if count := limit.args.get("expression") or limit.args.get("count"):
            feed(ctx, scope.rows, count, FILTER, scope)
    distinct = args.get("distinct")
    keeps_first = isinstance(distinct, exp.Distinct) and distinct.args.get("on")
    if relation.order is not None and (limits or keeps_first):
        scope.rows.link(relation.order)


def _is_all(key: exp.Expr) -> bool:
    """Not every dialect's parser knows ORDER BY ALL."""
    if type(key) is exp.Column:
        return key.name.upper() == "ALL" and not key.table and not key.this.args.get("quoted")
    return isinstance(key, exp.Var)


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
            if ctx.notes:
                ctx.notes.stand_for(key, relation.columns[index])
        elif relation.openings:
            target.link(ctx.unknown_columns(relation, f"key {key.name} cannot be found", at), role)
        return
    if type(key) is exp.Column and not key.args.get("table"):
        name = ctx.key(key.this)
        output = relation.by_key.get(name)
        unclaimed = not any(name in item.by_key or item.openings for item in scope.items)
        if output is not None and (outputs_first or unclaimed):
            target.link(output, role | NAMED, ctx.at(key))
            ctx.note_named(output, ctx.at(key))
            if ctx.notes:
                ctx.notes.stand_for(key, output)
            return
    feed(ctx, target, key, role, scope)
