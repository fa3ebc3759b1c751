"""Makes rows of an array or a map: UNNEST, EXPLODE, INLINE, STACK and FLATTEN."""

from sqlglot import exp

from lineal.sql.flow import COMPUTED, GUESSED, JOIN, RESHAPED, SAME, Field
from lineal.sql.nested_types import declared_type, is_map
from lineal.sql.query.context import Context
from lineal.sql.query.expressions import feed
from lineal.sql.query.item_names import ItemName
from lineal.sql.query.scopes import Scope
from lineal.sql.query.stars import fields_of
from lineal.sql.query.structs import json_keys
from lineal.sql.relations import Relation, Uniform


def unnest(ctx: Context, scope: Scope, call: exp.Expr, name: ItemName, fixed: str) -> Relation:
    """`fixed` is the element's name in a dialect that does not spread its fields."""
    arrays = call.expressions if isinstance(call, exp.Unnest) else list(call.iter_expressions())
    arrays = [part for array in arrays for part in _keys_and_values(array) or [array]]
    elements = [feed(ctx, Field(), array, RESHAPED, scope) for array in arrays]
    rows = _rows_of(elements)
    if len(name.columns) > len(elements):
        return Relation(_spread(ctx, elements, len(name.columns)), rows)
    if len(elements) != 1:
        return Relation([Field("unnest", "unnest").link(element) for element in elements], rows)
    if name.columns or fixed:
        return _unspread(ctx, elements[0], fixed, name if isinstance(call, exp.Unnest) else None)
    is_path = isinstance(arrays[0], exp.Column) and ctx.rules.unnests_paths
    return element_relation(ctx, elements[0], name.text, arrays[0].name if is_path else "unnest")


def _keys_and_values(node: exp.Expr) -> list[exp.Expr]:
    """The two arrays of a map that is built in place."""
    parts = [node.args.get("keys"), node.args.get("values")]
    return (
        list(filter(None, parts)) if isinstance(node, exp.Map | exp.VarMap) and all(parts) else []
    )


def _unspread(ctx: Context, element: Field, fixed: str, name: ItemName | None) -> Relation:
    """One column, which answers to its fixed name also where an alias has replaced that."""
    value = Field(fixed, fixed).link(element)
    if name is not None and name.alias is not None:
        value.key, value.name = name.key(ctx), name.text
    relation = Relation([value], _rows_of([element]))
    relation.value = relation.by_key[fixed] = value
    if name is None or not name.columns:
        relation.extras = Uniform(element, ctx.rules.dots_reach_fields)
    return relation


def element_relation(ctx: Context, element: Field, alias: str, default: str = "") -> Relation:
    """An array's element under one name, with its fields as columns where it may be a struct."""
    name, has_fields = alias or default, ctx.rules.dots_reach_fields
    value = Field(ctx.fold(name, False), name).link(element)
    fields = fields_of(ctx, value).columns if has_fields else []
    relation = Relation(fields or [value], _rows_of([element]))
    relation.value = value
    if not fields:
        # Without an alias, only its fields can be what the query is after.
        relation.extras = Uniform(value, by_path=has_fields, weak=bool(alias) or not has_fields)
    return relation


def exploded(ctx: Context, scope: Scope, node: exp.Expr, width: int) -> Relation:
    """`width` is the number of column aliases, which tells a map from an array."""
    if arrays := _keys_and_values(node.this):
        named = zip(("key", "value"), arrays, strict=True)
        both = [feed(ctx, Field(name, name), array, RESHAPED, scope) for name, array in named]
        counter = [Field("pos", "pos")] * isinstance(node, exp.Posexplode)
        return Relation([*counter, *both], _rows_of(both))
    element = feed(ctx, Field(), node.this, RESHAPED, scope)
    rows = _rows_of([element])
    if isinstance(node, exp.Inline):
        fields = fields_of(ctx, element)
        if not width or len(fields.columns) == width:
            return fields.with_rows(rows)
        return Relation([Field().link(element, COMPUTED) for _ in range(width)], rows)
    counter = [Field("pos", "pos").link(element, COMPUTED)] * isinstance(node, exp.Posexplode)
    pairs = width - len(counter) > 1 or (not width and is_map(element))
    names = ["key", "value"] if pairs else ["col"]
    relation = Relation([*counter, *(Field(name, name).link(element) for name in names)], rows)
    if not width and not declared_type(element):
        relation.extras = Uniform(element)
    return relation


def stacked(ctx: Context, scope: Scope, node: exp.Expr, width: int) -> Relation:
    values = node.expressions
    height = max(int(node.this.name), 1) if node.this.name.isdecimal() else 1
    width = width or -(-len(values) // height)
    fields = [Field(f"col{index}", f"col{index}") for index in range(width)]
    for index, value in enumerate(values):
        feed(ctx, fields[index % width], value, SAME, scope)
    return Relation(fields, Field())


def flattened(ctx: Context, scope: Scope, node: exp.Expr) -> Relation:
    """VALUE and THIS keep the input's shape, so paths go through them."""
    arguments = list(node.iter_expressions())
    named = {a.this.name.lower(): a.expression for a in arguments if isinstance(a, exp.Kwarg)}
    document = feed(ctx, Field(), named.get("input", node.this), RESHAPED, scope)
    path = json_keys(named["path"].name) if "path" in named else ()
    element = Field().link(document, SAME, -1, path)
    fields = [
        Field(name, name.upper()).link(element, SAME if name in ("value", "this") else COMPUTED)
        for name in ("seq", "key", "path", "index", "value", "this")
    ]
    return Relation(fields, _rows_of([element]))


def _rows_of(elements: list[Field]) -> Field:
    rows = Field()
    for element in elements:
        rows.link(element, JOIN)
    return rows


def _spread(ctx: Context, elements: list[Field], width: int) -> list[Field]:
    """More columns than arrays: a map gives two, and a struct one for each field."""
    groups = [_columns_of(ctx, element) for element in elements]
    unsure = [
        index
        for index, (element, group) in enumerate(zip(elements, groups, strict=True))
        if len(group) == 1 and (len(elements) == 1 or not declared_type(element))
    ]
    missing = width - sum(map(len, groups))
    if missing > 0 and len(unsure) == 1:
        groups[unsure[0]] = [Field().link(elements[unsure[0]], COMPUTED)] * (missing + 1)
    elif missing:
        anything = Field()
        for element in elements:
            anything.link(element, COMPUTED | GUESSED)
        return [anything] * width
    return [column for group in groups for column in group]


def _columns_of(ctx: Context, element: Field) -> list[Field]:
    if is_map(element):
        return [Field().link(element, COMPUTED), Field().link(element)]
    return fields_of(ctx, element).columns or [Field().link(element)]
