"""Any query, with its WITH clause."""

from functools import partial

from sqlglot import exp

from lineal.sql.cursor import Cursor
from lineal.sql.failures import unsupported
from lineal.sql.flow import SAME, Field
from lineal.sql.logic.notes import Query
from lineal.sql.query.context import Context
from lineal.sql.query.expressions import feed
from lineal.sql.query.from_clause import add_item, reshape
from lineal.sql.query.item_names import renamed
from lineal.sql.query.scopes import Scope
from lineal.sql.query.select_lists import outputs
from lineal.sql.query.selects import order_and_limit, select
from lineal.sql.query.set_operations import set_operation
from lineal.sql.relations import Relation, side_by_side
from lineal.sql.repairs.clauses import ADDED_COLUMNS
from lineal.sql.session import Session


def new_context(session: Session, cursor: Cursor) -> Context:
    return Context(session, cursor, query)


def query(ctx: Context, node: exp.Expr, scope: Scope | None, owner: str) -> Relation:
    if with_clause := node.args.get("with_"):
        scope = with_scope(ctx, with_clause, scope)
    if isinstance(node, exp.Select):
        return select(ctx, node, scope, owner)
    if isinstance(node, exp.Subquery) and not (node.args.get("joins") or node.args.get("pivots")):
        return _ordered(ctx, query(ctx, node.this, scope, owner), node, scope)
    if isinstance(node, exp.SetOperation):
        return _ordered(ctx, set_operation(ctx, node, scope, owner), node, scope)
    if isinstance(node, exp.Values):
        return _ordered(ctx, _values(ctx, node, Scope(scope), owner), node, scope)
    if not isinstance(node, exp.Table | exp.Subquery | exp.Pivot):
        raise unsupported(f"{node.key.upper()} inside a query", ctx.at(node))
    inner = Scope(scope, owner)
    add_item(ctx, inner, node.this if isinstance(node, exp.Pivot) else node)
    if isinstance(node, exp.Pivot):
        reshape(ctx, inner, 0, node)
    relation = side_by_side(inner.items).with_rows(inner.rows)
    if ctx.notes:
        ctx.notes.selects[inner.rows] = Query(node, inner, relation)
    return relation


def with_scope(ctx: Context, clause: exp.Expr, outer: Scope | None) -> Scope:
    scope = Scope(outer)
    recursive = bool(clause.args.get("recursive"))
    passed_over = {ADDED_COLUMNS, *ctx.session.external_ctes}
    ctes = [cte for cte in clause.expressions if cte.alias.lower() not in passed_over]
    keys = [ctx.table_key(cte.args["alias"].this) for cte in ctes]
    if recursive:
        for key, cte in zip(keys, ctes, strict=True):
            scope.ctes[key] = partial(_define, ctx, scope, key, cte, True)
    for key, cte in zip(keys, ctes, strict=True):
        if cte.args.get("scalar"):
            scope.macros[key] = partial(_expand, ctx, scope, key, cte)
        elif not (recursive and isinstance(scope.ctes.get(key), Relation)):
            _define(ctx, scope, key, cte, recursive or not ctx.rules.recursion_needs_keyword)
    return scope


def _expand(ctx: Context, home: Scope, key: str, cte: exp.Expr, user: Scope) -> Field:
    """`WITH a * 2 AS twice`. Inside its own expression the name means a column."""
    macro = home.macros.pop(key)
    field = user.locals[key] = feed(ctx, Field(key, cte.alias), cte.this, SAME, user)
    home.macros[key] = macro
    return field


def _define(ctx: Context, scope: Scope, key: str, cte: exp.Expr, may_recurse: bool) -> Relation:
    scope.ctes.pop(key, None)
    body = cte.this
    while isinstance(body, exp.Subquery) and sum(map(bool, body.args.values())) == 1:
        body = body.this

    def publish(relation: Relation) -> Relation:
        relation = renamed(ctx, relation, cte.args["alias"].columns)
        scope.ctes[key] = relation = _with_added_columns(ctx, relation, cte)
        return relation

    if may_recurse and isinstance(body, exp.Union):
        inner = with_scope(ctx, body.args["with_"], scope) if body.args.get("with_") else scope
        union = set_operation(ctx, body, inner, cte.alias, publish)
        return publish(_ordered(ctx, union, body, inner))
    return publish(query(ctx, body, scope, cte.alias))


def _with_added_columns(ctx: Context, relation: Relation, cte: exp.Expr) -> Relation:
    """Those of SEARCH and CYCLE, which a repair has made into the next CTE."""
    after = (cte.index or 0) + 1
    following = cte.parent.expressions[after : after + 1] if cte.parent else []
    if not following or following[0].alias != ADDED_COLUMNS:
        return relation
    own = Scope()
    own.items.append(relation)
    added = outputs(ctx, own, following[0].this.expressions, cte.alias)
    return relation.with_columns([*relation.columns, *added.columns])


def _ordered(ctx: Context, relation: Relation, node: exp.Expr, outer: Scope | None) -> Relation:
    """The ORDER BY and LIMIT of something that is not a SELECT itself."""
    if not any(map(node.args.get, ("order", "limit", "offset"))):
        return relation
    scope = Scope(outer)
    scope.items.append(relation)
    result = relation.with_rows(scope.rows.link(relation.rows))
    result.order = None if node.args.get("order") else relation.order
    order_and_limit(ctx, scope, result, node)
    return result


def _values(ctx: Context, node: exp.Expr, scope: Scope, owner: str) -> Relation:
    fields: list[Field] = []
    for row in node.expressions:
        for index, value in enumerate(_cells(row)):
            if index == len(fields):
                name = ctx.rules.values_columns.format(index, index + 1)
                fields.append(Field(name, name, owner))
            if ctx.notes or not isinstance(value, exp.Literal):
                feed(ctx, fields[index], value, SAME, scope)
    rows = Field()
    if ctx.notes:
        feed(ctx, rows, exp.Literal.number(len(node.expressions)), SAME, scope)
    return Relation(fields, rows)


def _cells(row: exp.Expr) -> list[exp.Expr]:
    """Of `(a, b)`, `ROW(a, b)` or a lone value."""
    cells = row.expressions if isinstance(row, exp.Tuple) else [row]
    only = cells[0] if len(cells) == 1 else None
    if isinstance(only, exp.Anonymous) and only.name.lower() == "row":
        return only.expressions
    unnamed = isinstance(only, exp.Struct) and not only.find(exp.PropertyEQ, exp.Alias)
    return only.expressions if only and unnamed else cells
