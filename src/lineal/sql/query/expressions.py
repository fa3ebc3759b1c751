"""Links a field to the columns that an expression reads, each in its role."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

from sqlglot import exp

from lineal.sql.dialects import DATE_PARTS
from lineal.sql.flow import (
    COLLECTED,
    COMPUTED,
    CONDITION,
    JOIN,
    NAMED,
    OPAQUE,
    RESHAPED,
    SORT,
    WINDOW_KEY,
    Field,
    Path,
    compose,
)
from lineal.sql.passages import ENCLOSING
from lineal.sql.query import columns, functions, structs
from lineal.sql.query.context import Context
from lineal.sql.query.scopes import Aliases, Scope
from lineal.sql.relations import side_by_side

# The key under which COLUMNS(...) finds the column that it stands for just now.
CURRENT_COLUMN = "*"

_INERT = (
    *(exp.Literal, exp.Identifier, exp.Var, exp.Null, exp.Boolean, exp.DataType, exp.JSONPath),
    *(exp.NextValueFor, exp.WindowSpec, exp.ColumnDef, exp.JSONSchema, exp.OpenJSONColumnDef),
)


def feed(ctx: Context, target: Field, node: exp.Expr, role: int, scope: Scope) -> Field:
    walk = Walk(ctx, target, scope)
    queue = walk.queue
    queue.append((node, role, ()))
    for each, each_role, path in queue:
        handler = _handler(type(each))
        if handler is not None:
            handler(walk, each, each_role, path)
    return target


class Walk:
    """A queue and not recursion, since `a + b + ...` is as deep as it is long.

    A path is the fields that the expression's user takes from the node's value.
    """

    __slots__ = ("ctx", "queue", "scope", "target")

    def __init__(self, ctx: Context, target: Field, scope: Scope) -> None:
        self.ctx = ctx
        self.target = target
        self.scope = scope
        self.queue: list[tuple[exp.Expr, int, Path]] = []

    def push(self, value: Any, role: int, path: Path = ()) -> None:
        if isinstance(value, list):
            self.queue += [(item, role, path) for item in value if isinstance(item, exp.Expr)]
        elif isinstance(value, exp.Expr):
            self.queue.append((value, role, path))

    def arguments(self, node: exp.Expr, role: int, path: Path) -> None:
        own = _class_role(type(node))
        role = compose(role, own)
        for value in node.args.values():
            if value is not None:
                self.push(value, role, () if own & OPAQUE else path)

    def link(self, found: columns.Reference | None, role: int, at: int, path: Path) -> None:
        if found is not None:
            field, own_path, doubt = found
            self.target.inputs.append((field, role | NAMED | doubt, at, own_path + path))
            if field.relay:
                self.ctx.named.setdefault(field, at)

    def column(self, node: exp.Column, role: int, path: Path) -> None:
        args = node.args
        last, table = args["this"], args.get("table")
        if type(last) is exp.Star:
            self.qualified_star(node, role, path)
            return
        if table is None:
            parts = [last]
        else:
            parts = [part for part in (args.get("catalog"), args.get("db"), table, last) if part]
        start = parts[0].meta_get("start")
        at = self.ctx.at(node) if start is None else self.ctx.base + start
        self.link(columns.reference(self.ctx, self.scope, parts, at), role, at, path)

    def qualified_star(self, node: exp.Column, role: int, path: Path) -> None:
        at = self.ctx.at(node)
        relation = self.scope.relation(self.ctx.table_key(node.args["table"]))
        if relation is None:
            self.link(columns.reference(self.ctx, self.scope, node.parts[:-1], at), role, at, path)
        elif not isinstance(node.parent, exp.Count):
            self.target.link(columns.whole_row(self.ctx, relation, at), role, at, path)

    def star(self, node: exp.Star, role: int, path: Path) -> None:
        if isinstance(node.parent, exp.Count) or (
            node.parent and "count" in node.parent.name.lower()
        ):
            return
        left_out = {self.ctx.key(column.this) for column in node.args.get("except_") or ()}
        relation, at = side_by_side(self.scope.items), self.ctx.at(node)
        relation = relation.with_columns([c for c in relation.columns if c.key not in left_out])
        self.target.link(columns.whole_row(self.ctx, relation, at), role, at, path)

    def current_column(self, node: exp.Expr, role: int, path: Path) -> None:
        if CURRENT_COLUMN in self.scope.locals:
            self.target.link(self.scope.locals[CURRENT_COLUMN], role, self.ctx.at(node), path)
            return
        for column in structs.matching_columns(self.ctx, self.scope, node):
            self.target.link(column, role, self.ctx.at(node), path)

    def variable(self, node: exp.Expr, role: int, path: Path) -> None:
        name, at = node.name, self.ctx.at(node)
        numbered = name.isdecimal() and not isinstance(node, exp.Placeholder)
        if variable := self.ctx.variable(f"@{name}", f"${name}" if numbered else name):
            if variable.row is not None and path:
                found = columns.column_of(self.ctx, variable.row, path[0], path[0], at)
                self.link(found, role, at, path[1:])
            else:
                self.target.link(variable.value, role, at, path)
        elif numbered and self.scope.items and structs.is_positional(self.ctx, node):
            relation = side_by_side(self.scope.items)
            self.link(columns.positional(self.ctx, relation, name, at), role, at, path)

    def named_by_string(self, node: exp.Expr, role: int, path: Path) -> None:
        at = self.ctx.at(node)
        parts = [
            exp.to_identifier(p.text, p.quoted) for p in structs.spelt_name(self.ctx, node.this)
        ]
        self.link(columns.reference(self.ctx, self.scope, parts, at), role, at, path)

    def alias(self, node: exp.Alias, role: int, path: Path) -> None:
        """An alias inside an expression, which ClickHouse makes visible to the whole query."""
        if self.scope.alias_mode is not Aliases.BEFORE_COLUMNS:
            self.push(node.this, role, path)
            return
        field = Field(self.ctx.key(node.args["alias"]), node.alias)
        self.target.link(feed(self.ctx, field, node.this, 0, self.scope), role, -1, path)
        self.scope.aliases[field.key] = field

    def dot(self, node: exp.Dot, role: int, path: Path) -> None:
        left, right = node.this, node.expression
        if isinstance(right, exp.Identifier):
            mark = (
                "" if self.ctx.rules.dots_reach_fields or not isinstance(left, exp.Paren) else "$"
            )
            self.push(left, role, (mark + right.name.lower(), *path))
            return
        role = compose(role, COMPUTED)
        self.push(right if isinstance(right, exp.Func) else None, role)
        receiver = structs.method_receiver(self.ctx, self.scope, left)
        if receiver:
            at = self.ctx.at(left)
            self.link(columns.reference(self.ctx, self.scope, receiver, at), role, at, ())
        else:
            self.push(left, role)

    def subscript(self, node: exp.Bracket, role: int, path: Path) -> None:
        key = structs.subscript_key(node)
        self.push(node.this, compose(role, RESHAPED), (*key, *path))
        self.push(node.expressions, compose(role, COMPUTED))

    def extraction(self, node: exp.Expr, role: int, path: Path) -> None:
        keys = structs.extracted_keys(node)
        if keys is None:
            self.arguments(node, role, ())
        else:
            self.push(node.this, compose(role, RESHAPED), (*keys, *path))

    def struct(self, node: exp.Expr, role: int, path: Path) -> None:
        members = structs.members_of(self.ctx, node)
        if not members:
            self.arguments(node, role, ())
            return
        built = Field()
        built.members = {}
        for name, value in members:
            member = Field(name.lower(), name, self.target.name or self.target.owner)
            built.members[name.lstrip("$").lower()] = feed(self.ctx, member, value, 0, self.scope)
            built.link(member, COMPUTED)
        is_json = members[0][0].startswith("$")
        self.target.link(built, compose(role, RESHAPED) if is_json else role, -1, path)

    def cast(self, node: exp.Cast, role: int, path: Path) -> None:
        if isinstance(node.this, exp.Struct) and structs.members_of(self.ctx, node):
            self.struct(node, role, path)
        else:
            self.push(node.this, compose(role, RESHAPED), path)

    def case(self, node: exp.Case, role: int, path: Path) -> None:
        self.push(node.this, compose(role, CONDITION))
        self.push(node.args.get("ifs"), role, path)
        self.push(node.args.get("default"), compose(role, RESHAPED), path)

    def choice(self, node: exp.Expr, role: int, path: Path) -> None:
        self.push(node.this, compose(role, CONDITION))
        self.push([node.args.get("true"), node.args.get("false")], compose(role, RESHAPED), path)

    def decode(self, node: exp.Expr, role: int, path: Path) -> None:
        subject, *rest = node.expressions
        default = rest[-1:] if len(rest) % 2 else []
        self.push([subject, *rest[: len(rest) - len(default) : 2]], compose(role, CONDITION))
        self.push([*rest[1::2], *default], compose(role, RESHAPED), path)

    def filtered(self, node: exp.Expr, role: int, path: Path) -> None:
        self.push(node.this, role, path)
        self.push(node.expression, compose(role, CONDITION))

    def ordered(self, node: exp.Expr, role: int, path: Path) -> None:
        """An aggregate's ORDER BY, LIMIT or HAVING MAX."""
        self.push(node.this, role, path)
        self.push([node.args.get("expression"), *node.expressions], compose(role, WINDOW_KEY))

    def within_group(self, node: exp.WithinGroup, role: int, path: Path) -> None:
        if isinstance(node.this, exp.PercentileCont | exp.PercentileDisc | exp.Mode):
            self.push([node.this, *node.expression.expressions], compose(role, COLLECTED | OPAQUE))
        else:
            self.push([node.this, node.expression], role, path)

    def window(self, node: exp.Window, role: int, path: Path) -> None:
        self.push(node.this, role, path)
        role = compose(role, WINDOW_KEY)
        spec: exp.Expr | None = node
        unused = dict(self.scope.windows)
        while spec is not None:
            self.push([*(spec.args.get("partition_by") or ()), spec.args.get("order")], role)
            base = spec.args.get("alias")
            spec = unused.pop(self.ctx.key(base), None) if base else None

    def function(self, node: exp.Expr, role: int, path: Path) -> None:
        """A function that sqlglot knows by name only."""
        name, arguments = node.name.lower(), list(node.expressions)
        if name in functions.OBJECT_BUILDERS:
            self.struct(node, role, path)
            return
        if collection := self.ctx.variable(name):
            self.target.link(collection.value, role, self.ctx.at(node), path)
            return
        if name == "values" and len(arguments) == 1 and (new := self.scope.relation("excluded")):
            at = self.ctx.at(node)
            key = self.ctx.key(arguments[0])
            self.link(columns.column_of(self.ctx, new, key, arguments[0].name, at), role, at, path)
            return
        keyword = self.ctx.rules.keyword_arguments.get(name, len(arguments))
        if keyword < len(arguments) and arguments[keyword].name.lower() in DATE_PARTS:
            del arguments[keyword]
        if name in functions.SET_RETURNING:
            self.multiplies_rows(arguments)
        own = functions.name_role(name) or _class_role(type(node))
        if isinstance(node, exp.CombinedAggFunc) and name.endswith("if") and arguments:
            self.push(arguments.pop(), compose(role, CONDITION))
        self.push([*arguments, *(node.args.get("params") or ())], compose(role, own))

    def exploded(self, node: exp.Expr, role: int, path: Path) -> None:
        arguments = list(node.iter_expressions())
        self.multiplies_rows(arguments)
        self.push(arguments, compose(role, RESHAPED), path)

    def multiplies_rows(self, arguments: list[exp.Expr]) -> None:
        if self.scope.in_select_list and self.target is not self.scope.rows:
            for argument in arguments:
                feed(self.ctx, self.scope.rows, argument, JOIN, self.scope)

    def first_only(self, node: exp.Expr, role: int, path: Path) -> None:
        self.push(node.this, compose(role, COMPUTED))

    def value_only(self, node: exp.Expr, role: int, path: Path) -> None:
        self.push(node.expression, role, path)

    def comprehension(self, node: exp.Comprehension, role: int, path: Path) -> None:
        inner = Scope(self.scope)
        for variable in filter(None, (node.expression, node.args.get("position"))):
            inner.locals[self.ctx.key(variable)] = Field()
        self.push(node.args["iterator"], compose(role, COMPUTED))
        feed(self.ctx, self.target, node.this, compose(role, COMPUTED), inner)
        if condition := node.args.get("condition"):
            feed(self.ctx, self.target, condition, compose(role, CONDITION), inner)

    def subquery(self, node: exp.Expr, role: int, path: Path) -> None:
        relation = self.ctx.query(node, self.scope)
        at = self.ctx.at(node) + ENCLOSING
        self.target.link(relation.rows, role | OPAQUE)
        parent = node.parent
        if isinstance(parent, exp.Exists):
            return
        if isinstance(parent, exp.Array) or structs.is_document(node):
            role = compose(role, COLLECTED)
            if relation.order is not None:
                self.target.link(relation.order, SORT)
        if relation.openings:
            consequence = "the value of a subquery on it cannot be followed"
            self.target.link(self.ctx.unknown_columns(relation, consequence, at), role)
        values = relation.columns
        if structs.is_struct_query(node):
            values = [structs.packed(values)]
        for value in values:
            self.target.link(value, role, at, path)


_Handler = Callable[[Walk, Any, int, Path], None]
_HANDLERS: tuple[tuple[tuple[type[exp.Expr], ...], _Handler | None], ...] = (
    (_INERT, None),
    ((exp.Pseudocolumn,), None),
    ((exp.Column,), Walk.column),
    ((exp.Star,), Walk.star),
    ((exp.Columns,), Walk.current_column),
    ((exp.Parameter, exp.Placeholder, exp.PositionalColumn), Walk.variable),
    ((exp.DynamicIdentifier,), Walk.named_by_string),
    ((exp.Alias,), Walk.alias),
    ((exp.Dot,), Walk.dot),
    ((exp.Bracket,), Walk.subscript),
    (structs.EXTRACTIONS, Walk.extraction),
    ((exp.Struct, exp.JSONObject), Walk.struct),
    ((exp.Cast,), Walk.cast),
    ((exp.Case,), Walk.case),
    ((exp.If, exp.Nvl2), Walk.choice),
    ((exp.DecodeCase,), Walk.decode),
    ((exp.Filter,), Walk.filtered),
    ((exp.Order, exp.Limit, exp.HavingMax), Walk.ordered),
    ((exp.WithinGroup,), Walk.within_group),
    ((exp.Window,), Walk.window),
    ((exp.Anonymous, exp.AnonymousAggFunc, exp.ParameterizedAgg), Walk.function),
    ((exp.Explode, exp.ExplodingGenerateSeries, exp.Inline), Walk.exploded),
    ((exp.Collate,), Walk.first_only),
    ((exp.Kwarg, exp.PropertyEQ), Walk.value_only),
    ((exp.Comprehension,), Walk.comprehension),
    ((exp.Query, exp.Values, exp.Table), Walk.subquery),
)

_class_role = cache(functions.class_role)


@cache
def _handler(kind: type[exp.Expr]) -> _Handler | None:
    found = (handler for kinds, handler in _HANDLERS if issubclass(kind, kinds))
    return next(found, Walk.arguments)
