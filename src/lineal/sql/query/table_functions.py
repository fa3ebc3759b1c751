"""Functions in FROM, and generators in a select list."""

from sqlglot import exp

from lineal.model.problems import Code
from lineal.sql.flow import COMPUTED, JOIN, RESHAPED, SAME, Field
from lineal.sql.query.context import Context, unknown_relation
from lineal.sql.query.expressions import feed
from lineal.sql.query.functions import SET_RETURNING
from lineal.sql.query.output_names import function_name
from lineal.sql.query.scopes import Scope
from lineal.sql.query.stars import fields_of
from lineal.sql.relations import Opening, Relation, Stacked, Uniform, side_by_side

_PAIR = "key value"
_OUTPUTS = {
    "flatten": "seq key path index value this",
    "split_to_table": "seq index value",
    "strtok_split_to_table": "seq index value",
    "string_split": "value ordinal",
    "openjson": "key value type",
    "numbers": "number",
    "generator": "",
    "json_tree": "key value type atom id parent fullkey path",
    "variant_explode": "pos key value",
    **dict.fromkeys(("json_each_text", "jsonb_each", "jsonb_each_text", "each"), _PAIR),
    **dict.fromkeys(("json_array_elements", "json_array_elements_text"), "value"),
    **dict.fromkeys(("jsonb_array_elements", "jsonb_array_elements_text"), "value"),
}
_OUTPUTS_BY_DIALECT = {
    ("postgres", "json_each"): _PAIR,
    ("sqlite", "json_each"): _OUTPUTS["json_tree"],
    ("duckdb", "json_each"): _OUTPUTS["json_tree"],
    ("sqlite", "generate_series"): "value",
    ("tsql", "generate_series"): "value",
    ("duckdb", "generate_series"): "generate_series",
    ("duckdb", "range"): "range",
    ("spark", "range"): "id",
    ("databricks", "range"): "id",
}
_ONE_VALUE = (SET_RETURNING | {"generate_series", "nodes", "table"}) - {"json_each", *_OUTPUTS}
_FILE_READERS = frozenset(
    [
        "read_csv",
        "read_csv_auto",
        "read_parquet",
        "parquet_scan",
        "read_json",
        "read_json_auto",
        "read_ndjson",
        "read_xlsx",
        "read_text",
        "read_files",
        "cloud_files",
        "delta_scan",
        "iceberg_scan",
        "st_read",
        "s3",
        "file",
        "url",
        "hdfs",
        "gcs",
    ]
)
_OTHER_SERVERS = frozenset(
    [
        "openquery",
        "openrowset",
        "opendatasource",
        "dblink",
        "external_query",
        "result_scan",
        "mysql",
        "postgresql",
        "postgres_scan",
        "sqlite_scan",
        "postgres_query",
        "mysql_query",
        "remote",
        "crosstab",
    ]
)


def function_relation(
    ctx: Context, scope: Scope, node: exp.Expr, names: list[exp.Expr], alias: str
) -> Relation:
    """`names` are the column aliases, of which only the number matters here."""
    name = _name(ctx, node)
    if name == "table" and len(node.expressions) == 1:
        inner = node.expressions[0]
        if isinstance(inner, exp.Func) and not isinstance(inner, exp.Cast):
            return function_relation(ctx, scope, inner, names, alias)
    if name in _FILE_READERS and (files := _files(ctx, node)):
        return files
    if name in _OTHER_SERVERS:
        message = f"What {name}(...) reads is outside this SQL and is not followed."
        hint = "Record it with `lineal link`."
        return unknown_relation(ctx.gap(Code.TABLE_FUNCTION, message, hint, ctx.at(node), []))
    if isinstance(node, exp.Unnest):
        return unnest(ctx, scope, node.expressions, names, alias)
    if isinstance(node, exp.Explode | exp.Inline) and name != "flatten":
        return _exploded(ctx, scope, node, names, alias)
    if isinstance(node, exp.Stack):
        return _stacked(ctx, scope, node, names)
    value = arguments_of(ctx, scope, node)
    rows = Field().link(value, JOIN)
    outputs = _OUTPUTS_BY_DIALECT.get((ctx.rules.name, name), _OUTPUTS.get(name))
    if declared := _declared_columns(node):
        outputs_named = [(ctx.key(column), column.name) for column in declared]
    elif outputs is not None:
        outputs_named = [(output, output) for output in outputs.split()]
    elif names:
        outputs_named = [(ctx.key(column), column.name) for column in names]
    else:
        return _one_or_unknown(ctx, node, value, rows, alias or name, name in _ONE_VALUE)
    relation = Relation([Field(key, text).link(value) for key, text in outputs_named], rows)
    if len(relation.columns) == 1:
        relation.value = relation.columns[0]
    return relation


def arguments_of(ctx: Context, scope: Scope, node: exp.Expr) -> Field:
    """All that a function is given. FLATTEN keeps its input's shape, so paths go through it."""
    flattens = isinstance(node, exp.Explode)
    arguments = list(node.iter_expressions()) if isinstance(node, exp.Func) else [node]
    value = Field()
    for argument in arguments:
        feed(
            ctx, value, argument, RESHAPED if flattens and not node.expressions else COMPUTED, scope
        )
    return value


def unnest(
    ctx: Context, scope: Scope, arrays: list[exp.Expr], names: list[exp.Expr], alias: str
) -> Relation:
    elements = [feed(ctx, Field(), array, RESHAPED, scope) for array in arrays]
    rows = Field()
    for element in elements:
        rows.link(element, JOIN)
    if len(names) > len(elements):
        spread = [column for element in elements for column in _spread(element)]
        if len(spread) != len(names):
            spread = [_from_all(elements) for _ in names]
        return Relation(spread, rows)
    if names or len(elements) > 1:
        return Relation([Field("unnest", "unnest").link(e) for e in elements], rows)
    return element_relation(ctx, elements[0] if elements else Field(), alias or "unnest")


def element_relation(ctx: Context, element: Field, name: str) -> Relation:
    """An array's element under one name, with its fields as columns where it may be a struct."""
    value = Field(ctx.fold(name, False), name).link(element)
    relation = Relation([value], Field().link(element, JOIN))
    if ctx.rules.dots_reach_fields:
        fields = fields_of(value).columns
        relation = Relation(fields or [value], relation.rows)
        relation.extras = None if fields else Uniform(value, by_path=True)
    relation.value = value
    return relation


def _spread(element: Field) -> list[Field]:
    return fields_of(element).columns or [Field().link(element)]


def _from_all(values: list[Field]) -> Field:
    field = Field()
    for value in values:
        field.link(value)
    return field


def _exploded(
    ctx: Context, scope: Scope, node: exp.Expr, names: list[exp.Expr], alias: str
) -> Relation:
    element = feed(ctx, Field(), node.this, RESHAPED, scope)
    rows = Field().link(element, JOIN)
    if isinstance(node, exp.Inline):
        fields = fields_of(element)
        if not names or len(fields.columns) == len(names):
            return fields.with_rows(rows)
    if names:
        return Relation([Field().link(element) for _ in names], rows)
    outputs = ["pos", "col"] if isinstance(node, exp.Posexplode) else ["col"]
    fields_by_name = [Field(output, output).link(element) for output in outputs]
    relation = Relation(fields_by_name, rows)
    relation.extras = Uniform(element)
    return relation


def _stacked(ctx: Context, scope: Scope, node: exp.Expr, names: list[exp.Expr]) -> Relation:
    values = node.expressions
    height = int(node.this.name) if node.this.is_int and int(node.this.name) > 0 else 1
    width = len(names) or -(-len(values) // height)
    fields = [Field(f"col{index}", f"col{index}") for index in range(width)]
    for index, value in enumerate(values):
        feed(ctx, fields[index % width], value, SAME, scope)
    return Relation(fields, Field())


def _one_or_unknown(
    ctx: Context, node: exp.Expr, value: Field, rows: Field, name: str, is_one: bool
) -> Relation:
    only = Field(ctx.fold(name, False), name).link(value)
    relation = Relation([only], rows)
    if not is_one and not isinstance(node, exp.GenerateSeries):
        relation = Relation([], rows, [Opening(Uniform(value))], certain=0)
    relation.value = only
    return relation


def is_user_function(ctx: Context, node: exp.Expr) -> bool:
    """Not one of those known to read nothing but their arguments."""
    name = _name(ctx, node)
    known = name in _OUTPUTS or name in SET_RETURNING or name in _ONE_VALUE
    known = known or name in _FILE_READERS or name in _OTHER_SERVERS
    return isinstance(node, exp.Anonymous) and not known


def _name(ctx: Context, node: exp.Expr) -> str:
    while isinstance(node, exp.Dot):
        node = node.expression
    if isinstance(node, exp.Explode) and ctx.rules.structs_are_json:
        return "flatten"
    return "openjson" if isinstance(node, exp.OpenJSON) else function_name(ctx, node)


def _declared_columns(node: exp.Expr) -> list[exp.Expr]:
    """Those of JSON_TABLE, XMLTABLE and OPENJSON ... WITH."""
    if not isinstance(node, exp.JSONTable | exp.XMLTable | exp.OpenJSON):
        return []
    kinds = (exp.JSONColumnDef, exp.OpenJSONColumnDef, exp.ColumnDef)
    return [column.this for column in node.find_all(*kinds, bfs=False) if column.this]


def _files(ctx: Context, node: exp.Expr) -> Relation | None:
    first = next(node.iter_expressions(), None)
    paths = first.expressions if isinstance(first, exp.Array) else [first]
    if not paths or not all(isinstance(path, exp.Literal) for path in paths):
        return None
    files = [ctx.location(path.name, ctx.at(path)) for path in paths]
    if len(files) == 1:
        return files[0]
    return Relation([], side_by_side(files).rows, [Opening(Stacked(files, False))], certain=0)
