"""Calls written after a dot: `doc.value(...)`, `name.lower()` and `schema.function()`."""

from sqlglot import Parser, exp

from lineal.sql.query.columns import known_column
from lineal.sql.query.context import Context
from lineal.sql.query.scopes import Scope

_HOLD_NO_COLUMNS = (exp.Column, exp.TableAlias, exp.DataType, exp.Lambda, exp.Parameter)
_NAME_SLOTS = frozenset(("alias", "using", "db", "catalog"))
_BUILT_IN_SCHEMAS = frozenset(("main", "system", "pg_catalog"))


def is_name(node: exp.Expr) -> bool:
    return all(isinstance(part, exp.Identifier) for part in name_parts(node))


def name_parts(node: exp.Expr) -> list[exp.Expr]:
    return list(node.flatten(unnest=False)) if isinstance(node, exp.Dot) else [node]


def receiver(ctx: Context, scope: Scope, call: exp.Dot) -> list[exp.Expr]:
    """The column that a method is called on; nothing where the name is a function's schema."""
    parts = name_parts(call.this)
    first = ctx.table_key(parts[0])
    if known_column(scope, first) or (len(parts) > 1 and scope.relation(first)):
        return parts
    method = call.expression.name
    if ctx.rules.chains_calls and first not in _BUILT_IN_SCHEMAS:
        is_built_in = method.upper() in Parser.FUNCTIONS
        return parts if is_built_in and not ctx.session.knows_routine(method) else []
    return parts if method.lower() in ctx.rules.column_methods else []


def with_columns_restored(root: exp.Expr) -> exp.Expr:
    """sqlglot turns every column in front of `.method()` into a bare name, at any depth."""
    stack = [root]
    while stack:
        node = stack.pop()
        if _is_label(node) or isinstance(node, _HOLD_NO_COLUMNS):
            continue
        if not is_name(node):
            stack += node.iter_expressions()
            continue
        *qualifiers, last = name_parts(node)
        slots = dict(zip(("table", "db", "catalog"), reversed(qualifiers), strict=False))
        column = node.replace(exp.Column())
        for slot, part in {"this": last, **slots}.items():
            column.set(slot, part)
    return root


def _is_label(node: exp.Expr) -> bool:
    parent, slot = node.parent, node.arg_key
    if not is_name(node):
        return False
    if isinstance(parent, exp.Table | exp.Dot | exp.ColumnDef | exp.Placeholder):
        return True
    takes_name = isinstance(parent, exp.PropertyEQ | exp.Kwarg | exp.Anonymous | exp.XMLElement)
    return slot in _NAME_SLOTS or (takes_name and slot == "this")
