"""Fills a scope with the items of a FROM clause and their joins."""

from collections.abc import Sequence

from sqlglot import exp

from lineal.sql.flow import JOIN, NAMED, RESHAPED, SAME, Field
from lineal.sql.nested_types import may_be_wider
from lineal.sql.query import columns, pivots
from lineal.sql.query.context import Context
from lineal.sql.query.expressions import feed
from lineal.sql.query.from_items import (
    is_table_name,
    is_table_or_query,
    item_relation,
    named_relation,
    table_parts,
)
from lineal.sql.query.item_names import item_name, renamed
from lineal.sql.query.scopes import Mark, Scope
from lineal.sql.relations import Relation, side_by_side

_JOIN_WORDS = ("kind", "on", "side", "using", "method", "match_condition", "pivots")
# Where a subquery has two columns of one name, that name means the first.
_PICKING_A_TWIN = ("", "duckdb", "sqlite")


def add_item(ctx: Context, scope: Scope, node: exp.Expr) -> None:
    start = scope.mark()
    while isinstance(node, exp.Final | exp.Stream) and not node.args.get("alias"):
        node = node.this
    if isinstance(node, exp.TableAlias):
        # What sqlglot makes of `|> AS name`.
        node = exp.Table(this=node.this)
    if not _is_nested_join(node):
        _add_single(ctx, scope, node)
    elif node.args.get("alias"):
        _add_aliased_join(ctx, scope, node)
    else:
        add_item(ctx, scope, node.this)
    args = node.args
    for pivot in args.get("pivots") or ():
        reshape(ctx, scope, start.items, pivot)
    for lateral in args.get("laterals") or ():
        add_item(ctx, scope, lateral)
    if args.get("joins"):
        _join(ctx, scope, start, args["joins"])


def add_joins(ctx: Context, scope: Scope, group: int, joins: Sequence[exp.Expr]) -> None:
    """`group` is where the items begin that the first join has on its left."""
    _join(ctx, scope, Mark(group, 0), joins)


def reshape(ctx: Context, scope: Scope, group: int, node: exp.Expr) -> None:
    """Replaces the items from `group` on with their PIVOT, UNPIVOT or MATCH_RECOGNIZE."""
    source = Scope(scope)
    source.items = scope.items[group:]
    make = pivots.matched if isinstance(node, exp.MatchRecognize) else pivots.pivoted
    name = item_name(node)
    relation = renamed(ctx, make(ctx, source, node), name.columns)
    if ctx.notes:
        relation = ctx.notes.seat(scope, node, relation, True)
    del scope.items[group:]
    scope.rows.link(relation.rows)
    for entries in scope.named.values():
        entries[:] = [(own, relation if old in source.items else old) for own, old in entries]
    scope.add(name.key(ctx), relation)


def _add_single(ctx: Context, scope: Scope, node: exp.Expr) -> None:
    name = item_name(node)
    qualifiers: list[str] = []
    key = name.key(ctx)
    if is_table_name(node):
        parts = table_parts(ctx, node)
        relation = renamed(ctx, named_relation(ctx, scope, node, parts, name.text), name.columns)
        if name.alias is None:
            *qualifiers, key = [ctx.fold(*part) for part in parts]
    else:
        relation = item_relation(ctx, scope, node, name)
    if ctx.notes:
        relation = ctx.notes.seat(scope, node, relation, not is_table_or_query(node))
        if ctx.rules.name not in _PICKING_A_TWIN:
            ctx.notes.note_twins(relation, within_an_item=True)
    scope.rows.link(relation.rows)
    scope.add(key, relation, tuple(qualifiers))


def _add_aliased_join(ctx: Context, scope: Scope, node: exp.Expr) -> None:
    inner, name = Scope(scope), item_name(node)
    inner.enclosing = scope.enclosing
    add_item(ctx, inner, node.this)
    scope.rows.link(inner.rows)
    scope.add(name.key(ctx), renamed(ctx, side_by_side(inner.items), name.columns))


def _is_nested_join(node: exp.Expr) -> bool:
    """Parentheses around FROM items, and not around a query."""
    inner = node.this if isinstance(node, exp.Subquery) else None
    if isinstance(inner, exp.Subquery | exp.Values):
        return bool(inner.args.get("joins") or inner.args.get("alias")) or _is_nested_join(inner)
    return isinstance(inner, exp.Table | exp.Unnest | exp.Lateral | exp.TableFromRows)


def _join(ctx: Context, scope: Scope, start: Mark, joins: Sequence[exp.Expr]) -> None:
    postponed = []
    for join in joins:
        args, right = join.args, scope.mark()
        if args.get("kind") == "ARRAY":
            for array in (join.this, *join.expressions):
                _array_join(ctx, scope, array)
            continue
        add_item(ctx, scope, join.this)
        if _is_comma(join):
            start = right
            continue
        for condition in filter(None, (args.get("on"), args.get("match_condition"))):
            if ctx.rules.joins_see_later_tables:
                postponed.append(condition)
            else:
                feed(ctx, scope.rows, condition, JOIN, scope.since(start))
        _keep_columns(ctx, scope, join, start.items, right.items)
        for pivot in args.get("pivots") or ():
            reshape(ctx, scope, start.items, pivot)
    for condition in postponed:
        feed(ctx, scope.rows, condition, JOIN, scope.since(Mark(0, 0)))


def _is_comma(join: exp.Expr) -> bool:
    applies = join.this.args.get("cross_apply") is not None
    return not applies and not any(map(join.args.get, _JOIN_WORDS))


def _keep_columns(ctx: Context, scope: Scope, join: exp.Expr, left: int, right: int) -> None:
    """Leaves in the scope the columns that the join gives."""
    args, items = join.args, scope.items
    merges = args.get("using") or args.get("method") == "NATURAL"
    sides = (side_by_side(items[left:right]), side_by_side(items[right:])) if merges else None
    merged = sides and _merged(ctx, scope, join, *sides)
    if args.get("kind") in ("SEMI", "ANTI"):
        del items[slice(left, right) if args.get("side") == "RIGHT" else slice(right, None)]
    elif merged:
        items[left:] = [merged]
        if ctx.notes:
            ctx.notes.note_twins(merged, within_an_item=False)


def _merged(
    ctx: Context, scope: Scope, join: exp.Expr, left: Relation, right: Relation
) -> Relation:
    """The join of USING or NATURAL: shared columns once and first."""
    both, side, fields = side_by_side([left, right]), join.args.get("side") or "", []
    shared = _shared_columns(ctx, join, left, right)
    via = NAMED if join.args.get("using") else SAME
    if via == SAME and both.openings:
        consequence = "nor are the keys of a NATURAL JOIN"
        scope.rows.link(ctx.unknown_columns(both, consequence, ctx.at(join.this)), JOIN)
    for key, name, at in shared:
        one, other = (columns.column_of(ctx, each, key, name, at).field for each in (left, right))
        scope.rows.link(one, JOIN | via, at).link(other, JOIN | via, at)
        if ctx.notes:
            ctx.notes.stand_for(join, one, other)
        for field in (one, other) if via == NAMED else ():
            ctx.note_named(field, at)
        fields.append(_shared_field(ctx, side, one, other, via, at))
    rest = both.without({key for key, _, _ in shared})
    certain = len(fields) + rest.certain
    return Relation([*fields, *rest.columns], both.rows, rest.openings, both.closed_tables, certain)


def _shared_field(ctx: Context, side: str, one: Field, other: Field, via: int, at: int) -> Field:
    if side in ("LEFT", "RIGHT"):
        return one if side == "LEFT" else other
    if not side and not (
        ctx.rules.using_takes_wider_side and may_be_wider(other, one, ctx.widened)
    ):
        return one
    role = via | (RESHAPED if side else SAME)
    return Field(one.key, one.name).link(one, role, at).link(other, role, at)


def _shared_columns(
    ctx: Context, join: exp.Expr, left: Relation, right: Relation
) -> list[tuple[str, str, int]]:
    if using := join.args.get("using"):
        names = [name.this if isinstance(name, exp.Column) else name for name in using]
        return [(ctx.key(name), name.name, ctx.at(name)) for name in names]
    at = ctx.at(join.this)
    return [(column.key, column.name, at) for column in left.columns if column.key in right.by_key]


def _array_join(ctx: Context, scope: Scope, array: exp.Expr) -> None:
    """Without an alias, the element takes the array's name. `n` covers the columns `n.a`, `n.b`."""
    name, value = array.alias_or_name, array.unalias()
    key, prefix = ctx.fold(name, True), f"{value.name}."
    nested = [c for item in scope.items for c in item.columns if c.key.startswith(prefix)]
    elements = [
        Field(member := f"{key}.{column.key.removeprefix(prefix)}", member).link(
            column, RESHAPED | NAMED, ctx.at(array)
        )
        for column in nested
    ]
    if not nested:
        dotted = isinstance(array, exp.Column) and array.table and not scope.relation(array.table)
        key = f"{array.text('table')}.{key}" if dotted else key
        elements.append(feed(ctx, Field(key, name), value, RESHAPED, scope))
    for element in elements:
        scope.rows.link(element, JOIN)
        scope.locals[element.key] = element
