"""Fills a scope with the items of a FROM clause and their joins."""

from collections.abc import Sequence

from sqlglot import exp

from lineal.model.problems import Code
from lineal.sql.cursor import Part
from lineal.sql.failures import unsupported
from lineal.sql.flow import COMPUTED, JOIN, NAMED, RESHAPED, SAME, Field
from lineal.sql.query import columns, pivots, structs
from lineal.sql.query.context import Context, part_of
from lineal.sql.query.expressions import feed
from lineal.sql.query.scopes import Scope
from lineal.sql.query.table_functions import (
    arguments_of,
    element_relation,
    function_relation,
    is_user_function,
)
from lineal.sql.relations import Opening, Relation, side_by_side


def add_item(ctx: Context, scope: Scope, node: exp.Expr) -> None:
    group = len(scope.items)
    if isinstance(node, exp.Final):
        node = node.this
    if _is_nested_join(node) and not node.args.get("alias"):
        add_item(ctx, scope, node.this)
    else:
        alias = _alias(node)
        relation = _relation(ctx, scope, node)
        scope.rows.link(relation.rows)
        if alias is not None or not _is_table_name(node):
            _add_aliased(ctx, scope, relation, node)
        else:
            *qualifiers, leaf = (ctx.fold(*part) for part in table_parts(ctx, node))
            scope.add(leaf, relation, tuple(qualifiers))
    for pivot in node.args.get("pivots") or ():
        reshape(ctx, scope, group, pivot)
    for lateral in node.args.get("laterals") or ():
        add_item(ctx, scope, lateral)
    add_joins(ctx, scope, group, node.args.get("joins") or ())


def reshape(ctx: Context, scope: Scope, group: int, node: exp.Expr) -> None:
    """Replaces the items from `group` on with their PIVOT, UNPIVOT or MATCH_RECOGNIZE."""
    source = Scope(scope)
    source.items = scope.items[group:]
    make = pivots.matched if isinstance(node, exp.MatchRecognize) else pivots.pivoted
    relation = make(ctx, source, node)
    del scope.items[group:]
    scope.rows.link(relation.rows)
    for entries in scope.named.values():
        entries[:] = [(own, relation if old in source.items else old) for own, old in entries]
    _add_aliased(ctx, scope, relation, node)


def renamed(ctx: Context, relation: Relation, names: Sequence[exp.Expr]) -> Relation:
    identifiers = [node.this if isinstance(node, exp.ColumnDef) else node for node in names]
    return named_by_position(ctx, relation, [(ctx.key(i), i.name, ctx.at(i)) for i in identifiers])


def named_by_position(
    ctx: Context, relation: Relation, names: Sequence[tuple[str, str, int]]
) -> Relation:
    """The relation under a list of column names, which may be shorter than it."""
    fields = []
    gap = None
    for position, (key, name, at) in enumerate(names):
        if position < relation.certain:
            fields.append(relation.columns[position].renamed(key, name))
            continue
        if gap is None and relation.openings:
            gap = ctx.unknown_columns(relation, "they cannot be named by position", at)
        elif gap is None:
            message = f"{len(names)} column names are given to {len(relation.columns)} columns."
            gap = ctx.gap(Code.COLUMN_COUNT, message, "Correct the list.", at, [])
        fields.append(Field(key, name).link(gap))
    if gap is not None:
        return Relation(fields, relation.rows)
    result = relation.with_columns([*fields, *relation.columns[len(names) :]])
    result.order = relation.order
    return result


def table_parts(ctx: Context, node: exp.Expr) -> list[Part]:
    last, database = node.this, node.args.get("db")
    if isinstance(last, exp.DynamicIdentifier):
        return structs.spelt_name(ctx, last.this)
    names = [node.args.get("catalog"), database]
    names += last.flatten() if isinstance(last, exp.Dot) else [last]
    parts = [part_of(name) if name else Part("") for name in names if name is not None]
    return ctx.session.naming.split(parts)


def _alias(node: exp.Expr) -> exp.Expr | None:
    alias = node.args.get("alias")
    if alias is None and isinstance(node, exp.Lateral):
        return node.this.args.get("alias") if isinstance(node.this, exp.Expr) else None
    return alias if isinstance(alias, exp.Expr) else None


def _column_names(node: exp.Expr) -> list[exp.Expr]:
    alias = _alias(node)
    return list(alias.columns) if isinstance(alias, exp.TableAlias) else []


def _add_aliased(ctx: Context, scope: Scope, relation: Relation, node: exp.Expr) -> None:
    alias, names = _alias(node), _column_names(node)
    name = alias.this if isinstance(alias, exp.TableAlias) else alias
    if name is None and len(names) == 1 and relation.value is not None:
        name, names = names[0], []
    function = node.this if isinstance(node, exp.Lateral) else node
    ordinal = function.args.get("offset") if isinstance(function, exp.Unnest) else None
    if ordinal or node.args.get("ordinality"):
        label = ordinal.name if isinstance(ordinal, exp.Expr) else "ordinality"
        position = Field(ctx.key(ordinal) if isinstance(ordinal, exp.Expr) else label, label)
        counted = (
            renamed(ctx, relation, names) if isinstance(ordinal, exp.Expr) and names else relation
        )
        names = [] if isinstance(ordinal, exp.Expr) else names
        value, extras = relation.value, relation.extras
        relation = counted.with_columns([*counted.columns[: len(names) - 1 or None], position])
        relation.value, relation.extras = value, extras
    if names:
        relation = renamed(ctx, relation, names)
    scope.add(ctx.table_key(name) if name else "", relation)


def _is_nested_join(node: exp.Expr) -> bool:
    inner = node.this if isinstance(node, exp.Subquery) else None
    if isinstance(inner, exp.Subquery):
        return bool(inner.args.get("joins") or inner.args.get("alias")) or _is_nested_join(inner)
    return isinstance(inner, exp.Table | exp.Unnest | exp.Lateral) or bool(
        isinstance(inner, exp.Values) and (inner.args.get("joins") or inner.args.get("alias"))
    )


def _is_table_name(node: exp.Expr) -> bool:
    name = node.this if isinstance(node, exp.Table) else None
    while isinstance(name, exp.Dot):
        name = name.expression
    return isinstance(name, exp.Identifier | exp.Parameter | exp.DynamicIdentifier)


def _relation(ctx: Context, scope: Scope, node: exp.Expr) -> Relation:
    alias = _alias(node)
    label = alias.name if alias is not None else ""
    if _is_table_name(node):
        return _named_relation(ctx, scope, node, label)
    if _is_nested_join(node):
        inner = Scope(scope)
        add_item(ctx, inner, node.this)
        return side_by_side(inner.items).with_rows(inner.rows)
    if isinstance(node, exp.Subquery):
        return ctx.query(node.this, scope.parent, label)
    if isinstance(node, exp.Values):
        return ctx.query(node, scope, label)
    if isinstance(node, exp.AtIndex | exp.Pivot | exp.Alias | exp.Column):
        return _navigated(ctx, scope, node)
    if rows_from := node.args.get("rows_from"):
        return side_by_side([_renamed_function(ctx, scope, each) for each in rows_from])
    inner_node = node if isinstance(node, exp.Unnest) else node.this
    if isinstance(inner_node, exp.Subquery):
        return ctx.query(inner_node.this, scope, label)
    if isinstance(inner_node, exp.Literal | exp.Var | exp.DirectoryStage):
        return _literal_source(ctx, inner_node)
    if not isinstance(inner_node, exp.Func | exp.Dot | exp.Window):
        raise unsupported("This kind of FROM item", ctx.at(node))
    return _function(ctx, scope, node, inner_node, label)


def _renamed_function(ctx: Context, scope: Scope, node: exp.Expr) -> Relation:
    relation = _relation(ctx, scope, node)
    if relation.openings and relation.value is not None and not _column_names(node):
        return Relation([relation.value], relation.rows)
    return renamed(ctx, relation, _column_names(node))


def _function(ctx: Context, scope: Scope, item: exp.Expr, call: exp.Expr, label: str) -> Relation:
    names = _column_names(item)
    if item.args.get("ordinality") and len(names) > 1:
        names = names[:-1]
    alias = _alias(item)
    if isinstance(call, exp.Unnest) and alias is not None and not alias.this and len(names) == 1:
        return function_relation(ctx, scope, call, [], names[0].name)
    function = call.expression if isinstance(call, exp.Dot) else call
    if function.name.lower() == "table" and function.expressions:
        call = function = function.expressions[0]
    if not is_user_function(ctx, function):
        return function_relation(ctx, scope, item.this if call is not item else item, names, label)
    qualifiers = list(call.flatten())[:-1] if isinstance(call, exp.Dot) else []
    qualifiers += filter(None, (item.args.get("catalog"), item.args.get("db")))
    parts = ctx.session.naming.split([*map(part_of, qualifiers), Part(function.name)])
    at = ctx.at(function)
    table = ctx.session.tables.declared(parts, ctx.owner)
    if table is not None:
        relation = ctx.read(table, at)
        arguments = arguments_of(ctx, scope, function)
        return relation.with_rows(Field().link(relation.rows).link(arguments, JOIN))
    if ctx.session.knows_routine(function.name) or qualifiers:
        message = f"Table function {function.name} is not opened; only its arguments are followed."
        hint = "Scan its definition, or record the tables that it reads with `lineal link`."
        ctx.report(Code.TABLE_FUNCTION, message, hint, at)
    return function_relation(ctx, scope, function, names, label)


def _named_relation(ctx: Context, scope: Scope, node: exp.Expr, label: str) -> Relation:
    parts, at = (
        table_parts(ctx, node),
        ctx.at(node.args.get("catalog") or node.args.get("db") or node),
    )
    first = ctx.fold(*parts[0])
    if len(parts) == 1:
        if external := ctx.session.external_ctes.get(parts[0].text.lower()):
            return ctx.read(ctx.session.tables.named(external), at)
        if relation := scope.cte(first):
            return relation
    if path := ctx.session.naming.file_path(parts):
        return ctx.location(path, at)
    owner = scope.relation(first) if len(parts) > 1 and ctx.rules.dots_reach_fields else None
    if owner is not None and ctx.rules.unnests_paths and ctx.session.tables.declared(parts) is None:
        names = [exp.to_identifier(*part) for part in parts]
        element = Field()
        if found := columns.reference(ctx, scope, names, at):
            element.link(found.field, RESHAPED | NAMED | found.role, at, found.path)
        return element_relation(ctx, element, label or parts[-1].text)
    return ctx.relation(parts, at)


def _literal_source(ctx: Context, node: exp.Expr) -> Relation:
    """A stage, or TABLE('name')."""
    text = node.this.name if isinstance(node, exp.DirectoryStage) else node.name
    if text.startswith("@") or "/" in text or ctx.rules.tables_can_be_files:
        return ctx.location(text, ctx.at(node))
    return ctx.relation(structs.split_name(text), ctx.at(node))


def _navigated(ctx: Context, scope: Scope, node: exp.Expr) -> Relation:
    """Redshift's `t.items AS item AT position`, also under UNPIVOT."""
    node = node.this if isinstance(node, exp.Pivot) else node
    index = node.expression if isinstance(node, exp.AtIndex) else None
    array = node.this if isinstance(node, exp.AtIndex) else node
    element = feed(ctx, Field(), array.unalias(), RESHAPED, scope)
    relation = element_relation(ctx, element, array.alias_or_name)
    scope.name(ctx.fold(array.alias_or_name, False), relation)
    if index is not None:
        scope.locals[ctx.key(index)] = Field().link(element, COMPUTED)
    return relation


def add_joins(ctx: Context, scope: Scope, group: int, joins: Sequence[exp.Expr]) -> None:
    """`group` is where the items begin that a USING sees on its left; a comma starts anew."""
    for join in joins:
        args, right = join.args, len(scope.items)
        kind = args.get("kind") or ""
        if kind == "ARRAY":
            _array_join(ctx, scope, [join.this, *join.expressions])
            continue
        add_item(ctx, scope, join.this)
        for condition in filter(None, (args.get("on"), args.get("match_condition"))):
            feed(ctx, scope.rows, condition, JOIN, scope)
        natural = args.get("method") == "NATURAL"
        if kind in ("SEMI", "ANTI") and not args.get("using"):
            del scope.items[
                slice(group, right) if args.get("side") == "RIGHT" else slice(right, None)
            ]
        elif args.get("using") or natural:
            left, other = side_by_side(scope.items[group:right]), side_by_side(scope.items[right:])
            merged = _merged(ctx, scope, join, left, other)
            scope.items[group:] = [left if kind in ("SEMI", "ANTI") else merged]
        elif not (kind or args.get("on") or args.get("side")) and not join.this.args.get(
            "cross_apply"
        ):
            group = right
        for pivot in args.get("pivots") or ():
            reshape(ctx, scope, group, pivot)


def _merged(
    ctx: Context, scope: Scope, join: exp.Expr, left: Relation, right: Relation
) -> Relation:
    """The join of USING or NATURAL: shared columns once and first."""
    using = [
        name.this if isinstance(name, exp.Column) else name for name in join.args.get("using") or ()
    ]
    shared = [(ctx.key(name), name.name, ctx.at(name), NAMED) for name in using]
    both = side_by_side([left, right])
    if not using:
        at = ctx.at(join.this)
        shared = [(c.key, c.name, at, SAME) for c in left.columns if c.key in right.by_key]
        if both.openings:
            scope.rows.link(ctx.unknown_columns(both, "a NATURAL JOIN's keys are not", at), JOIN)
    side, fields = join.args.get("side"), []
    for key, name, at, via in shared:
        sides = [columns.column_of(ctx, each, key, name, at).field for each in (left, right)]
        for field in sides:
            scope.rows.link(field, JOIN | via, at)
        if side == "FULL":
            fields.append(Field(key, sides[0].name).link(sides[0], RESHAPED | via, at))
            fields[-1].link(sides[1], RESHAPED | via, at)
        else:
            fields.append(sides[side == "RIGHT"])
    keys = frozenset(key for key, *_ in shared)
    rest = [column for column in both.columns if column.key not in keys]
    openings = [Opening(provider, hidden | keys) for provider, hidden in both.openings]
    return Relation([*fields, *rest], both.rows, openings, both.closed_tables, len(fields))


def _array_join(ctx: Context, scope: Scope, arrays: list[exp.Expr]) -> None:
    """Without an alias, the element takes the array's name."""
    for array in arrays:
        name = array.alias_or_name
        key = ctx.fold(name, True)
        nested = [
            c
            for item in scope.items
            for c in item.columns
            if c.key.startswith(f"{array.unalias().name}.")
        ]
        for column in nested:
            member = key + column.key[len(array.unalias().name) :]
            scope.locals[member] = Field(member, member).link(
                column, RESHAPED | NAMED, ctx.at(array)
            )
            scope.rows.link(scope.locals[member], JOIN)
        if not nested:
            element = feed(ctx, Field(key, name), array.unalias(), RESHAPED, scope)
            scope.rows.link(element, JOIN)
            scope.locals[key] = element
