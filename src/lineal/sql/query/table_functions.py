"""Built-in functions in FROM, and those in a select list that give several columns."""

from sqlglot import exp

from lineal.model.problems import Code
from lineal.sql.cursor import Part
from lineal.sql.flow import COMPUTED, JOIN, Field
from lineal.sql.nested_types import schema_names
from lineal.sql.query import columns, generators, spelling
from lineal.sql.query.context import Context, part_of, unknown_relation
from lineal.sql.query.expressions import feed
from lineal.sql.query.functions import OUTPUTS, SET_RETURNING
from lineal.sql.query.item_names import ItemName
from lineal.sql.query.output_names import function_name
from lineal.sql.query.scopes import Scope
from lineal.sql.relations import Opening, Relation, Stacked, Uniform, side_by_side
from lineal.sql.word_sets import word_set

_ONE_VALUE = SET_RETURNING | {"generate_series"}
_FILE_READERS = word_set(
    "read_csv read_csv_auto read_parquet parquet_scan read_json read_json_auto read_ndjson "
    "read_ndjson_auto read_xlsx read_text read_files cloud_files delta_scan iceberg_scan st_read "
    "s3 file url hdfs gcs s3cluster urlcluster hdfscluster"
)
_OTHER_SERVERS = word_set(
    "openquery openrowset opendatasource dblink external_query result_scan mysql postgresql "
    "postgres_scan sqlite_scan postgres_query mysql_query remote crosstab query"
)
_TABLE_BY_NAME = word_set("identifier query_table table_changes")
_CLUSTERS = word_set("cluster clusterallreplicas")
# Their first argument is a table of the same query.
_SEARCHES = word_set("containstable freetexttable")
_KNOWN = _ONE_VALUE | _FILE_READERS | _OTHER_SERVERS | _TABLE_BY_NAME | _CLUSTERS
_KNOWN |= {"table", "json_tuple"}
_BUILT_IN_PREFIXES = tuple(
    word_set("pg_ acl json st_ regexp_ ts_ xml generate_ duckdb_ pragma_ parse_ string_ numbers")
)


def function_relation(ctx: Context, scope: Scope, call: exp.Expr, name: ItemName) -> Relation:
    """The caller applies the column aliases; where nothing else does, they give the width."""
    function = function_name(ctx, call)
    if function in _FILE_READERS and (files := _files(ctx, call)):
        return files
    if function in _OTHER_SERVERS:
        message = f"What {function}(...) reads is outside this SQL and is not followed."
        hint = "Record it with `lineal link`."
        return unknown_relation(ctx.gap(Code.TABLE_FUNCTION, message, hint, ctx.at(call), []))
    if function in _TABLE_BY_NAME and call.expressions:
        return ctx.relation(spelling.spelt_name(ctx, call.expressions[0]), ctx.at(call))
    if function in _CLUSTERS and call.expressions[1:]:
        return _on_cluster(ctx, call)
    if function in ("unnest", "table"):
        fixed = ctx.rules.function_columns.get(function, "")
        return generators.unnest(ctx, scope, call, name, fixed)
    if isinstance(call, exp.Explode) and function == "flatten":
        return generators.flattened(ctx, scope, call)
    if isinstance(call, exp.Explode | exp.Inline):
        return generators.exploded(ctx, scope, call, len(name.columns))
    if isinstance(call, exp.Stack):
        return generators.stacked(ctx, scope, call, len(name.columns))
    if isinstance(call, exp.Predict | exp.GapFill | exp.GenerateEmbedding):
        return _extended(ctx, scope, call)
    return _from_arguments(ctx, scope, call, function, name)


def arguments_of(ctx: Context, scope: Scope, call: exp.Expr) -> Field:
    value = Field()
    names_table = isinstance(call, exp.Anonymous) and call.name.lower() in _SEARCHES
    for argument in list(call.iter_expressions())[names_table:]:
        feed(ctx, value, argument, COMPUTED, scope)
    return value


def is_user_function(ctx: Context, call: exp.Expr) -> bool:
    """Not one of those known here."""
    name = call.name.lower()
    known = name in _KNOWN or name in OUTPUTS or name in ctx.rules.function_columns
    return isinstance(call, exp.Anonymous) and not known


def sounds_built_in(name: str) -> bool:
    return name.lower().startswith(_BUILT_IN_PREFIXES)


def _from_arguments(
    ctx: Context, scope: Scope, call: exp.Expr, function: str, name: ItemName
) -> Relation:
    value = arguments_of(ctx, scope, call)
    rows = Field().link(value, JOIN)
    outputs = _outputs(ctx, call, function, name)
    if outputs is None:
        relation = Relation([], rows, [Opening(Uniform(value))], certain=0)
        label = name.text or function
        relation.value = Field(ctx.fold(label, False), label).link(value)
        return relation
    relation = Relation([Field(key, text).link(value) for key, text in outputs], rows)
    if len(outputs) == 1:
        relation.value = relation.columns[0]
    return relation


def _outputs(
    ctx: Context, call: exp.Expr, function: str, name: ItemName
) -> list[tuple[str, str]] | None:
    """The key and name of each column."""
    if declared := _declared_columns(call):
        return [(ctx.key(column), column.name) for column in declared]
    listed = ctx.rules.function_columns.get(function, OUTPUTS.get(function))
    if listed is not None:
        return [(output, output) for output in listed.split()]
    if function in _ONE_VALUE:
        return [(name.key(ctx) or function, name.text or function)]
    if function == "json_tuple":
        return [(f"c{index}", f"c{index}") for index in range(len(call.expressions) - 1)]
    return [("", "")] * len(name.columns) or None


def _declared_columns(call: exp.Expr) -> list[exp.Expr]:
    """Those of JSON_TABLE, XMLTABLE and OPENJSON ... WITH."""
    if not isinstance(call, exp.JSONTable | exp.XMLTable | exp.OpenJSON):
        return []
    kinds = (exp.JSONColumnDef, exp.OpenJSONColumnDef, exp.ColumnDef)
    return [column.this for column in call.find_all(*kinds, bfs=False) if column.this]


def _extended(ctx: Context, scope: Scope, call: exp.Expr) -> Relation:
    """ML.PREDICT and its like hand on the columns of their last table, and add others."""
    tables = [a for a in call.iter_expressions() if isinstance(a, exp.Table | exp.Query)]
    inputs = [ctx.query(table, scope) for table in tables] or [Relation([], Field())]
    source, rows = inputs[-1], side_by_side(inputs).rows
    added = Uniform(Field().link(columns.whole_row(ctx, source, ctx.at(call)), COMPUTED))
    openings = [*source.openings, Opening(added)]
    return Relation(source.columns, rows, openings, source.closed_tables, certain=0)


def _on_cluster(ctx: Context, call: exp.Expr) -> Relation:
    """`cluster('name', db.t)` and `cluster('name', db, t)`."""
    parts: list[Part] = []
    for argument in call.expressions[1:3]:
        if len(parts) < 2 and isinstance(argument, exp.Column):
            parts += map(part_of, argument.parts)
        elif len(parts) < 2:
            parts += spelling.spelt_name(ctx, argument)
    return ctx.relation(parts, ctx.at(call))


def _files(ctx: Context, call: exp.Expr) -> Relation | None:
    after_cluster = function_name(ctx, call).endswith("cluster")
    first = list(call.iter_expressions())[after_cluster:][:1]
    paths = first[0].expressions if first and isinstance(first[0], exp.Array) else first
    if not paths or not all(isinstance(path, exp.Literal) for path in paths):
        return None
    files = [ctx.location(path.name, ctx.at(path)) for path in paths]
    if len(files) > 1:
        return Relation([], side_by_side(files).rows, [Opening(Stacked(files, False))], certain=0)
    names = _structure(call)
    if not names:
        return files[0]
    return Relation([files[0].assume(ctx.fold(n, True), n, True) for n in names], files[0].rows)


def _structure(call: exp.Expr) -> list[str]:
    """The columns that a reader is told of: `'id Int32, ...'` or `columns = {'id': 'INT'}`."""
    for argument in list(call.iter_expressions())[1:]:
        if argument.is_string and " " in argument.name.strip():
            return schema_names(argument.name)
        if isinstance(argument, exp.Binary) and argument.this.name.lower() in ("columns", "schema"):
            given = argument.expression
            if given.is_string:
                return schema_names(given.name)
            return [pair.this.name for pair in given.expressions if isinstance(pair, exp.Binary)]
    return []
