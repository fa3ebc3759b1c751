"""A SELECT as a statement: a result, or a write through INTO."""

from sqlglot import exp

from lineal.sql.cursor import Cursor
from lineal.sql.flow import Field
from lineal.sql.naming import has_unknown, is_temporary_name
from lineal.sql.query.context import Context
from lineal.sql.query.scopes import Scope
from lineal.sql.relations import Relation
from lineal.sql.state import Variable
from lineal.sql.statements import files
from lineal.sql.statements.constants import possible_texts
from lineal.sql.statements.create import define, make_temporary
from lineal.sql.statements.inserts import Result
from lineal.sql.statements.targets import fill, note_reads, table_name
from lineal.sql.statements.variables import assign, assign_row, variable_keys

_INTO = ("INTO", "BULK COLLECT INTO")
_AFTER_INTO = (
    "FROM",
    "WHERE",
    "GROUP BY",
    "ORDER BY",
    "LIMIT",
    "UNION",
    "FOR",
    "EXCEPT",
    "INTERSECT",
)


def select(
    ctx: Context, cursor: Cursor, in_block: bool, ctes: Scope | None = None
) -> Result | None:
    before = cursor.until(*_INTO)
    if not cursor.take(*_INTO):
        return _result(ctx, ctx.session.parser.query(before), ctes)
    into = cursor.until(*_AFTER_INTO)
    relation = ctx.query(ctx.session.parser.query(before, cursor), ctes)
    temporary = bool(into.take("TEMPORARY", "TEMP", "LOCAL TEMPORARY", "LOCAL TEMP"))
    if into.take("OUTFILE", "DUMPFILE"):
        into.take("S3")
        files.export(ctx, relation, into.string(), ctx.start)
    elif not temporary and _names_variables(ctx, into, in_block):
        into.take("STRICT")
        assign_row(ctx, variable_keys(into), relation)
    else:
        into.take("UNLOGGED")
        into.take("TABLE")
        _create(ctx, into, relation, temporary)
    return None


def _names_variables(ctx: Context, into: Cursor, in_block: bool) -> bool:
    if into.word in ("@", ":", "STRICT") or into.has(","):
        return True
    if not ctx.rules.needs_semicolons or into.word in ("#", "TABLE"):
        return False
    known = into.token.text.lower() in ctx.session.state.variables
    return known or (in_block and ctx.rules.name != "redshift") or ctx.rules.levels == 2


def _create(ctx: Context, into: Cursor, relation: Relation, temporary: bool) -> None:
    at = into.at
    parts = table_name(ctx, into)
    if has_unknown(parts):
        ctx.unknown_name(".".join(part.text for part in parts), at)
        note_reads(ctx)
    elif temporary or is_temporary_name(parts):
        make_temporary(ctx, ctx.session.naming.temporary_key(parts), relation)
    else:
        fill(ctx, define(ctx, parts, "table", at), relation, at)


def _result(ctx: Context, tree: exp.Expr, ctes: Scope | None) -> Result | None:
    """`SELECT @a = x` and `SELECT @a := x` return nothing, and set variables."""
    kind = exp.PropertyEQ if ctx.rules.needs_semicolons else exp.EQ
    items = tree.expressions if isinstance(tree, exp.Select) else []
    if not items or not all(type(i) is kind and isinstance(i.this, exp.Parameter) for i in items):
        return ctx, ctx.query(tree, ctes)
    keys = [(f"@{item.this.name.lower()}",) for item in items]
    texts = [possible_texts(ctx, item.expression) for item in items]
    tree.set("expressions", [item.expression for item in items])
    assign_row(ctx, keys, ctx.query(tree, ctes))
    for key, known in zip(keys, texts, strict=True):
        variable = ctx.session.state.variables.get(key[0], Variable(Field()))
        assign(ctx, key, Variable(variable.value, variable.residue, known))
    return None
