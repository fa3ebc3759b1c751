"""Links a field to the columns that an expression reads, each in its role."""

from sqlglot import exp

from lineal.sql.flow import (
    AGGREGATED,
    COMPUTED,
    CONDITION,
    JOIN,
    RESHAPED,
    WINDOW_KEY,
    Field,
    Path,
    compose,
)
from lineal.sql.query import columns, functions, lambdas, nested_values, references, structs
from lineal.sql.query.context import Context
from lineal.sql.query.scopes import Scope
from lineal.sql.query.user_functions import report_hidden_tables
from lineal.sql.query.walk import Handler, Walk


def feed(ctx: Context, target: Field, node: exp.Expr, role: int, scope: Scope) -> Field:
    return Walk(_HANDLERS, ctx, target, scope).run(node, role)


def _case(walk: Walk, node: exp.Case, role: int, path: Path) -> None:
    walk.push(node.this, compose(role, CONDITION))
    walk.push(node.args.get("ifs"), role, path)
    walk.push(node.args.get("default"), compose(role, RESHAPED), path)


def _choice(walk: Walk, node: exp.Expr, role: int, path: Path) -> None:
    walk.push(node.this, compose(role, CONDITION))
    walk.push([node.args.get("true"), node.args.get("false")], compose(role, RESHAPED), path)


def _decode(walk: Walk, node: exp.Expr, role: int, path: Path) -> None:
    walk.push(node.expressions[0], compose(role, CONDITION))
    _pairs(walk, node.expressions[1:], role, path)


def _pairs(walk: Walk, arguments: list[exp.Expr], role: int, path: Path) -> None:
    """Tests and results in turn, and then perhaps a default."""
    paired = len(arguments) - len(arguments) % 2
    walk.push(arguments[:paired:2], compose(role, CONDITION))
    walk.push([*arguments[1::2], *arguments[paired:]], compose(role, RESHAPED), path)


def _filtered(walk: Walk, node: exp.Expr, role: int, path: Path) -> None:
    walk.push(node.this, role, path)
    walk.push(node.expression, compose(role, CONDITION))


def _ordered(walk: Walk, node: exp.Expr, role: int, path: Path) -> None:
    """An aggregate's ORDER BY, LIMIT or HAVING MAX."""
    walk.push(node.this, role, path)
    walk.push([node.args.get("expression"), *node.expressions], compose(role, WINDOW_KEY))


def _picked_by(walk: Walk, node: exp.Expr, role: int, path: Path) -> None:
    """MAX_BY and its kin, whose second argument only orders the first."""
    role = compose(role, functions.node_role(node))
    walk.push(node.this, role, path)
    walk.push([node.expression, node.args.get("count")], compose(role, WINDOW_KEY))


def _within_group(walk: Walk, node: exp.WithinGroup, role: int, path: Path) -> None:
    if isinstance(node.this, exp.PercentileCont | exp.PercentileDisc | exp.Mode):
        walk.push([node.this, *node.expression.expressions], compose(role, AGGREGATED))
    else:
        walk.push([node.this, node.expression], role, path)


def _window(walk: Walk, node: exp.Window, role: int, path: Path) -> None:
    walk.push(node.this, role, path)
    role = compose(role, WINDOW_KEY)
    spec: exp.Expr | None = node
    unused = dict(walk.scope.windows)
    while spec is not None:
        walk.push([*(spec.args.get("partition_by") or ()), spec.args.get("order")], role)
        base = spec.args.get("alias")
        spec = unused.pop(walk.ctx.key(base), None) if isinstance(base, exp.Expr) else None


def _call(walk: Walk, node: exp.Expr, role: int, path: Path) -> None:
    """A function that sqlglot knows by name only."""
    name = node.name.lower()
    if collection := walk.ctx.variable(name):
        walk.target.link(collection.value, role, walk.ctx.at(node), path)
    elif node.expressions and name in _CALLS:
        _CALLS[name](walk, node, role, path)
    else:
        report_hidden_tables(walk.ctx, node)
        _plain_call(walk, node, role)


def _plain_call(walk: Walk, node: exp.Expr, role: int) -> None:
    name, arguments = node.name.lower(), list(node.expressions)
    if name in functions.SET_RETURNING:
        _multiply_rows(walk, arguments)
    if isinstance(node, exp.CombinedAggFunc) and name.endswith("if") and arguments:
        walk.push(arguments.pop(), compose(role, CONDITION))
    own = functions.name_role(name) or functions.node_role(node)
    walk.push([*arguments, *(node.args.get("params") or ())], compose(role, own))


def _inserted_value(walk: Walk, node: exp.Expr, role: int, path: Path) -> None:
    """`VALUES(column)` in ON DUPLICATE KEY UPDATE."""
    ctx, new = walk.ctx, walk.scope.relation("excluded")
    if new is None:
        _plain_call(walk, node, role)
        return
    name, at = node.expressions[0], ctx.at(node)
    walk.link(columns.column_of(ctx, new, ctx.key(name), name.name, at), role, at, path)


def _variable_by_name(walk: Walk, node: exp.Expr, role: int, path: Path) -> None:
    name = node.expressions[0].name
    if variable := walk.ctx.variable(name, f"@{name}"):
        walk.target.link(variable.value, role, walk.ctx.at(node), path)


def _tuple_element(walk: Walk, node: exp.Expr, role: int, path: Path) -> None:
    value, *rest = node.expressions
    step = (rest[0].name.lower(),) if rest and rest[0].is_string else ()
    walk.push(value, compose(role, RESHAPED), (*step, *path) if step else ())
    walk.push(rest, compose(role, COMPUTED))


def _multi_if(walk: Walk, node: exp.Expr, role: int, path: Path) -> None:
    _pairs(walk, node.expressions, role, path)


def _exploded(walk: Walk, node: exp.Expr, role: int, path: Path) -> None:
    arguments = list(node.iter_expressions())
    _multiply_rows(walk, arguments)
    walk.push(arguments, compose(role, RESHAPED), path)


def _multiply_rows(walk: Walk, arguments: list[exp.Expr]) -> None:
    if walk.scope.in_select_list and walk.target is not walk.scope.rows:
        for argument in arguments:
            walk.feed(walk.scope.rows, argument, JOIN)


def _collated(walk: Walk, node: exp.Expr, role: int, path: Path) -> None:
    walk.push(node.this, compose(role, COMPUTED))


_CALLS: dict[str, Handler] = {
    "values": _inserted_value,
    "getvariable": _variable_by_name,
    "identifier": references.named_by_string,
    "tupleelement": _tuple_element,
    "table": references.table_argument,
    "multiif": _multi_if,
    **dict.fromkeys(functions.OBJECT_BUILDERS, nested_values.struct),
}
_INERT = (
    *(exp.Literal, exp.Var, exp.Null, exp.Boolean, exp.DataType, exp.JSONPath),
    *(exp.NextValueFor, exp.WindowSpec, exp.ColumnDef, exp.JSONSchema, exp.OpenJSONColumnDef),
    exp.Pseudocolumn,
)
_BY_CLASS: tuple[tuple[tuple[type[exp.Expr], ...], Handler | None], ...] = (
    (_INERT, None),
    ((exp.Column,), references.column),
    ((exp.Star,), references.star),
    ((exp.Columns,), references.column_pattern),
    ((exp.Parameter, exp.Placeholder, exp.PositionalColumn), references.variable),
    ((exp.Kwarg, exp.PropertyEQ), references.named_value),
    ((exp.DynamicIdentifier,), references.named_by_string),
    ((exp.Alias,), references.alias),
    ((exp.In,), references.membership),
    ((exp.Query, exp.Values, exp.Table), references.subquery),
    ((exp.TableFromRows,), references.table_argument),
    ((exp.Dot,), nested_values.dot),
    ((exp.Bracket,), nested_values.subscript),
    (structs.EXTRACTIONS, nested_values.extraction),
    ((exp.Struct, exp.JSONObject), nested_values.struct),
    ((exp.Array,), nested_values.array),
    ((exp.ArraysZip,), nested_values.zipped),
    ((exp.FromJson,), nested_values.parsed_document),
    ((exp.Cast,), nested_values.cast),
    ((exp.Comprehension,), lambdas.comprehension),
    ((exp.Identifier,), lambdas.parameter),
    ((exp.Lambda,), lambdas.unbound),
    ((exp.Transform,), lambdas.mapped),
    ((exp.ArrayFilter,), lambdas.filtered),
    ((exp.Case,), _case),
    ((exp.If, exp.Nvl2), _choice),
    ((exp.DecodeCase,), _decode),
    ((exp.Filter,), _filtered),
    ((exp.Order, exp.Limit, exp.HavingMax), _ordered),
    ((exp.ArgMax, exp.ArgMin), _picked_by),
    ((exp.WithinGroup,), _within_group),
    ((exp.Window,), _window),
    ((exp.Anonymous, exp.AnonymousAggFunc, exp.ParameterizedAgg), _call),
    ((exp.Explode, exp.ExplodingGenerateSeries, exp.Inline), _exploded),
    ((exp.Collate,), _collated),
)


class _Handlers(dict[type[exp.Expr], Handler | None]):
    def __missing__(self, kind: type[exp.Expr]) -> Handler | None:
        found = (handler for kinds, handler in _BY_CLASS if issubclass(kind, kinds))
        self[kind] = next(found, Walk.arguments)
        return self[kind]


_HANDLERS = _Handlers()
