"""PIVOT, UNPIVOT and MATCH_RECOGNIZE, which each make a new relation of the one before."""

from itertools import product

from sqlglot import exp

from lineal.model.names import Folding
from lineal.model.problems import Code
from lineal.sql.flow import CONDITION, FILTER, GROUP_BY, SAME, Field
from lineal.sql.query.column_patterns import matching_columns
from lineal.sql.query.context import Context
from lineal.sql.query.expressions import feed
from lineal.sql.query.output_names import default_name
from lineal.sql.query.scopes import Scope
from lineal.sql.relations import Opening, Relation, Uniform, side_by_side


def pivoted(ctx: Context, scope: Scope, node: exp.Expr) -> Relation:
    """`scope` holds the input."""
    return (_unpivot if node.args.get("unpivot") else _pivot)(ctx, scope, node)


def _pivot(ctx: Context, scope: Scope, node: exp.Expr) -> Relation:
    is_statement = node.this is not None
    aggregates = node.args.get("using") or [] if is_statement else node.expressions
    keys = node.expressions if is_statement else node.args.get("fields") or []
    source, at = side_by_side(scope.items), ctx.at(node)
    key_columns = [key.this if isinstance(key, exp.In) else key for key in keys]
    values = [feed(ctx, Field(), aggregate.unalias(), SAME, scope) for aggregate in aggregates]
    values = values or [Field()]
    for value, column in product(values, key_columns):
        feed(ctx, value, column, CONDITION, scope)
    if group := node.args.get("group"):
        kept = Relation([_item(ctx, scope, key, 0) for key in group.expressions], source.rows)
    else:
        kept = _others(ctx, source, [*aggregates, *key_columns])
    rows = Field().link(source.rows)
    for column in kept.columns:
        rows.link(column, GROUP_BY, at)
    names = _pivot_names(ctx, node, keys, aggregates)
    if names is None:
        return _open_pivot(ctx, kept.with_rows(rows), values, at)
    made = [
        Field(ctx.fold(name, quoted), name).link(values[index % len(values)])
        for index, (name, quoted) in enumerate(names)
    ]
    hidden = {field.key for field in made}
    openings = [Opening(provider, keys | hidden) for provider, keys in kept.openings]
    return Relation([*kept.columns, *made], rows, openings, certain=kept.certain)


def _open_pivot(ctx: Context, kept: Relation, values: list[Field], at: int) -> Relation:
    anything = Field()
    for value in values:
        anything.link(value)
    message = "This PIVOT's columns depend on the data, so only those named later are known."
    ctx.report(Code.UNSUPPORTED, message, "List the values in its IN clause.", at)
    openings = [*kept.openings, Opening(Uniform(anything, weak=False))]
    return Relation(kept.columns, kept.rows, openings, certain=kept.certain)


def _pivot_names(
    ctx: Context, node: exp.Expr, keys: list[exp.Expr], aggregates: list[exp.Expr]
) -> list[tuple[str, bool]] | None:
    """Each new column's name and whether its case is exact, value by value."""
    lists = [key.expressions if isinstance(key, exp.In) else [] for key in keys]
    dynamic = (exp.PivotAny, exp.Query)
    if not all(lists) or any(isinstance(value, dynamic) for values in lists for value in values):
        return None
    labels = [[_label(ctx, value) for value in values] for values in lists]
    suffixes = [aggregate.alias for aggregate in aggregates] or [""]
    if len(suffixes) > 1:
        suffixes = [aggregate.alias or _written(aggregate) for aggregate in aggregates]
    elif not ctx.rules.pivots_name_lone_aggregate:
        suffixes = [""]
    names = []
    for combination, suffix in product(product(*labels), suffixes):
        pieces = [text for text, _ in combination]
        pieces = [suffix, *pieces] if node.args.get("prefixed_pivot_columns") else [*pieces, suffix]
        name = "_".join(filter(None, pieces))
        if ctx.rules.pivot_labels == "identifier" and name[:1].isdigit():
            name = f"_{name}"
        exact = any(exact for _, exact in combination)
        if exact and suffix and ctx.rules.columns is Folding.UPPER:
            name = name.removesuffix(suffix) + suffix.upper()
        names.append((name, exact))
    return names


def _written(aggregate: exp.Expr) -> str:
    return aggregate.sql(normalize_functions="lower").replace("count(*)", "count_star()")


def _label(ctx: Context, value: exp.Expr) -> tuple[str, bool]:
    if isinstance(value, exp.Alias | exp.Column):
        name = value.args.get("alias") or value.this
        return name.name, bool(name.args.get("quoted"))
    if isinstance(value, exp.Tuple):
        return "_".join(_label(ctx, item)[0] for item in value.expressions), True
    text = value.name if isinstance(value, exp.Literal) else value.sql()
    style = ctx.rules.pivot_labels
    if style == "literal" and value.is_string:
        return f"'{text}'", True
    if style == "identifier" and isinstance(value, exp.Cast):
        text = value.this.name.replace("-", "_")
    return (text.replace("-", "minus_") if style == "identifier" else text), True


def _unpivot(ctx: Context, scope: Scope, node: exp.Expr) -> Relation:
    source = side_by_side(scope.items)
    if node.this is None:
        (field, *_) = node.args["fields"]
        name_column, value_columns, entries = field.this, node.expressions, field.expressions
    else:
        into = node.args.get("into")
        name_column = into.this if into else exp.to_identifier("name")
        value_columns = into.expressions if into else [exp.to_identifier("value")]
        entries = node.expressions
    values = [_named(ctx, column) for each in value_columns for column in _untupled(each)]
    taken: set[str] = set()
    for entry in entries:
        for value, column in zip(values, _untupled(entry.unalias()), strict=False):
            feed(ctx, value, column, SAME, scope)
            if isinstance(column, exp.Columns):
                taken |= {field.key for field in matching_columns(ctx, scope, column)}
    kept = _others(ctx, source, entries, taken)
    rows = Field().link(source.rows)
    if not node.args.get("include_nulls"):
        for value in values:
            rows.link(value, FILTER)
    labels = [_named(ctx, column) for column in _untupled(name_column)]
    values_first = ctx.rules.unpivots_values_first
    made = [*values, *labels] if values_first else [*labels, *values]
    return Relation([*kept.columns, *made], rows, kept.openings, certain=kept.certain)


def _named(ctx: Context, node: exp.Expr) -> Field:
    identifier = node.this if isinstance(node, exp.Column) else node
    return Field(ctx.key(identifier), identifier.name)


def _untupled(node: exp.Expr) -> list[exp.Expr]:
    return list(node.expressions) if isinstance(node, exp.Tuple) else [node.unnest()]


def _others(
    ctx: Context, source: Relation, nodes: list[exp.Expr], also: set[str] | None = None
) -> Relation:
    """The input's columns that these expressions do not name."""
    plain = (node for node in nodes if not isinstance(node, exp.Columns))
    used = {ctx.key(c.this) for node in plain for c in node.find_all(exp.Column)} | (also or set())
    return source.without(used)


def _item(ctx: Context, scope: Scope, node: exp.Expr, position: int) -> Field:
    alias = node.args.get("alias")
    key, name = (ctx.key(alias), alias.name) if alias else default_name(ctx, node, position)
    return feed(ctx, Field(key, name), node.unalias(), SAME, scope)


def matched(ctx: Context, scope: Scope, node: exp.Expr) -> Relation:
    source = side_by_side(scope.items)
    inner = Scope(scope)
    qualifiers = (column.args.get("table") for column in node.find_all(exp.Column))
    for variable in filter(None, qualifiers):
        inner.name(ctx.table_key(variable), source)
    rows = Field().link(source.rows)
    keys = [_item(ctx, scope, key, 0) for key in node.args.get("partition_by") or ()]
    for key in keys:
        rows.link(key, GROUP_BY)
    if order := node.args.get("order"):
        feed(ctx, rows, order, FILTER, scope)
    for definition in node.args.get("define") or ():
        feed(ctx, rows, definition.this, FILTER, inner)
    measures = [_item(ctx, inner, measure.this, 0) for measure in node.args.get("measures") or ()]
    per_match = node.args.get("rows")
    if per_match and per_match.name.startswith("ALL"):
        return source.with_columns([*source.columns, *measures]).with_rows(rows)
    return Relation([*keys, *measures], rows)
