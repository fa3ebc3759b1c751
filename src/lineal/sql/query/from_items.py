"""What one item of a FROM clause yields: a table, a subquery, a file or a function."""

from sqlglot import exp

from lineal.model.problems import Code
from lineal.sql.cursor import Part
from lineal.sql.failures import unsupported
from lineal.sql.flow import COMPUTED, JOIN, NAMED, RESHAPED, Field
from lineal.sql.query import columns, generators, spelling, table_functions
from lineal.sql.query.context import Context, part_of
from lineal.sql.query.expressions import feed
from lineal.sql.query.item_names import ItemName, renamed
from lineal.sql.query.methods import name_parts
from lineal.sql.query.output_names import function_name
from lineal.sql.query.scopes import Scope
from lineal.sql.relations import Relation, side_by_side

_SYSTEM_SCHEMAS = frozenset(("pg_catalog", "information_schema", "sys"))


def item_relation(ctx: Context, scope: Scope, node: exp.Expr, name: ItemName) -> Relation:
    """Of any item but a table's name."""
    if isinstance(node, exp.AtIndex | exp.Pivot | exp.Alias | exp.Column):
        return _navigated(ctx, scope, node)
    inner = node if isinstance(node, exp.Unnest | exp.Values) else node.this
    if isinstance(node, exp.Subquery) or isinstance(inner, exp.Query | exp.Values | exp.Table):
        visible = scope if isinstance(node, exp.Lateral) else scope.since(scope.mark())
        relation = ctx.query(inner, visible, name.text)
    elif isinstance(inner, exp.Literal | exp.RawString | exp.Var | exp.DirectoryStage):
        relation = _literal_source(ctx, inner)
    elif isinstance(inner, exp.Parameter | exp.Placeholder):
        relation = ctx.relation(spelling.spelt_name(ctx, inner), ctx.at(inner))
    else:
        return _function_item(ctx, scope, node, name)
    return renamed(ctx, relation, name.columns)


def is_table_name(node: exp.Expr) -> bool:
    name = node.this if isinstance(node, exp.Table) else None
    while isinstance(name, exp.Dot):
        name = name.expression
    return isinstance(name, exp.Identifier | exp.Parameter | exp.DynamicIdentifier)


def is_table_or_query(node: exp.Expr) -> bool:
    return is_table_name(node) or isinstance(node, exp.Values) or isinstance(node.this, exp.Query)


def table_parts(ctx: Context, node: exp.Expr) -> list[Part]:
    last = node.this
    if isinstance(last, exp.DynamicIdentifier):
        return spelling.spelt_name(ctx, last.this)
    names = [node.args.get("catalog"), node.args.get("db"), *name_parts(last)]
    parts = [part_of(name) if name else Part("") for name in names if name is not None]
    return ctx.session.naming.split(parts)


def named_relation(
    ctx: Context, scope: Scope, node: exp.Expr, parts: list[Part], label: str
) -> Relation:
    at = ctx.at(node.args.get("catalog") or node.args.get("db") or node.this)
    if len(parts) == 1:
        if external := ctx.session.external_ctes.get(parts[0].text.lower()):
            return ctx.read(ctx.session.tables.named(external), at)
        if relation := scope.cte(ctx.fold(*parts[0])):
            return relation
    if path := ctx.session.naming.file_path(parts):
        return ctx.location(path, at)
    if not _is_array_path(ctx, scope, parts):
        return ctx.relation(parts, at)
    element = Field()
    if found := columns.reference(ctx, scope, [exp.to_identifier(*part) for part in parts], at):
        element.link(found.field, RESHAPED | NAMED | found.role, at, found.path)
    return generators.element_relation(ctx, element, label, parts[-1].text)


def _is_array_path(ctx: Context, scope: Scope, parts: list[Part]) -> bool:
    """`FROM orders o, o.items`."""
    if len(parts) == 1 or not ctx.rules.unnests_paths:
        return False
    owner = scope.relation(ctx.fold(*parts[0]))
    return owner is not None and ctx.session.tables.declared(parts) is None


def _literal_source(ctx: Context, node: exp.Expr) -> Relation:
    """A stage, or TABLE('name')."""
    text = node.this.name if isinstance(node, exp.DirectoryStage) else node.name
    if text.startswith("@") or "/" in text or ctx.rules.tables_can_be_files:
        return ctx.location(text, ctx.at(node))
    return ctx.relation(spelling.split_name(text), ctx.at(node))


def _navigated(ctx: Context, scope: Scope, node: exp.Expr) -> Relation:
    """Redshift's `t.items AS item AT position`, also under UNPIVOT."""
    node = node.this if isinstance(node, exp.Pivot) else node
    array = node.this if isinstance(node, exp.AtIndex) else node
    element = feed(ctx, Field(), array.unalias(), RESHAPED, scope)
    relation = generators.element_relation(ctx, element, array.alias_or_name)
    scope.name(ctx.fold(array.alias_or_name, False), relation)
    if isinstance(node, exp.AtIndex):
        scope.locals[ctx.key(node.expression)] = Field().link(element, COMPUTED)
    return relation


def _function_item(ctx: Context, scope: Scope, node: exp.Expr, name: ItemName) -> Relation:
    if members := node.args.get("rows_from"):
        plain = side_by_side([_rows_from_member(ctx, scope, each) for each in members])
    else:
        plain = _called(ctx, scope, node, name)
    relation = plain
    if name.counter is not None:
        counter = Field(ctx.key(name.counter), name.counter.name)
        relation = plain.with_columns([*plain.columns, counter])
    relation = renamed(ctx, relation, name.columns)
    if relation is not plain:
        relation.extras = plain.extras
        # With a counter beside it, the alias stands for the row unless it names the element.
        if name.counter is None or ctx.rules.aliases_name_elements:
            relation.value = plain.value
    return relation


def _rows_from_member(ctx: Context, scope: Scope, node: exp.Expr) -> Relation:
    written = node.args.get("alias")
    name = ItemName(None, written.columns if written else ())
    relation = _called(ctx, scope, node, name)
    if relation.openings and relation.value is not None:
        return Relation([relation.value], relation.rows)
    return renamed(ctx, relation, name.columns)


def _called(ctx: Context, scope: Scope, item: exp.Expr, name: ItemName) -> Relation:
    qualifiers, call = _qualified_call(item)
    if not isinstance(call, exp.Func):
        raise unsupported("This kind of FROM item", ctx.at(item))
    function = function_name(ctx, call)
    if name.alias is None:
        relation = _call_relation(ctx, scope, qualifiers, call, name)
        scope.name(ctx.fold(function, False), relation)
        return relation
    if function == "nodes" and qualifiers and function in ctx.rules.column_methods:
        return generators.element_relation(ctx, feed(ctx, Field(), item.this, 0, scope), name.text)
    return _call_relation(ctx, scope, qualifiers, call, name)


def _qualified_call(item: exp.Expr) -> tuple[list[exp.Expr], exp.Expr | None]:
    """The call inside TABLE(...) and OVER (...), and the names in front of it."""
    call = item if isinstance(item, exp.Unnest) else item.this
    if isinstance(call, exp.Anonymous) and call.name.lower() == "table" and call.expressions:
        inner = name_parts(call.expressions[0])[-1]
        if isinstance(inner, exp.Func) and not isinstance(inner, exp.Cast):
            call = call.expressions[0]
    *qualifiers, call = name_parts(call.this if isinstance(call, exp.Window) else call)
    return [*filter(None, (item.args.get("catalog"), item.args.get("db"))), *qualifiers], call


def _call_relation(
    ctx: Context, scope: Scope, qualifiers: list[exp.Expr], call: exp.Expr, name: ItemName
) -> Relation:
    if not table_functions.is_user_function(ctx, call):
        return table_functions.function_relation(ctx, scope, call, name)
    parts = ctx.session.naming.split([*map(part_of, qualifiers), Part(call.name)])
    at = ctx.at(call)
    is_known = ctx.session.knows_routine(call.name)
    may_be_view = is_known or ctx.rules.table_functions_are_views
    if may_be_view and (table := ctx.session.tables.declared(parts, ctx.owner)):
        relation = ctx.read(table, at)
        arguments = table_functions.arguments_of(ctx, scope, call)
        return relation.with_rows(Field().link(relation.rows).link(arguments, JOIN))
    built_in = len(parts) > 1 and parts[-2].text.lower() in _SYSTEM_SCHEMAS
    built_in = built_in or (len(parts) == 1 and table_functions.sounds_built_in(call.name))
    if is_known or not built_in:
        message = f"Table function {call.name} is not opened; only its arguments are followed."
        hint = "Scan its definition, or record the tables that it reads with `lineal link`."
        ctx.report(Code.TABLE_FUNCTION, message, hint, at)
    return table_functions.function_relation(ctx, scope, call, name)
