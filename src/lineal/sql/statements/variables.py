"""Gives variables their values."""

from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from lineal.sql.cursor import Cursor
from lineal.sql.failures import ParseFailure
from lineal.sql.flow import BY_POSITION, COMPUTED, GUESSED, SAME, Field
from lineal.sql.naming import UNKNOWN_MARK
from lineal.sql.query.context import Context
from lineal.sql.query.expressions import feed
from lineal.sql.query.item_names import named_by_position
from lineal.sql.query.queries import new_context
from lineal.sql.query.scopes import Scope
from lineal.sql.relations import Relation, Uniform
from lineal.sql.state import Variable, bounded_texts
from lineal.sql.statements.constants import possible_texts
from lineal.sql.statements.names import Name
from lineal.sql.statements.targets import Target, Value
from lineal.sql.word_sets import word_set

INTO = ("INTO", "BULK COLLECT INTO")
COMPOUND_OPERATORS = word_set("+ - * / % | & ^")

# A record's own key, then that of the field.
VariableKey = tuple[str, ...]


def variable_key(cursor: Cursor) -> VariableKey:
    """`v`, `@v`, `:v`, `record.field` or `list(i).field`."""
    cursor.take(":")
    key = [part.text.lower() for part in cursor.name()]
    while cursor.word in ("(", "["):
        cursor.skip()
        key += ["()"]
        if cursor.take("."):
            key += [part.text.lower() for part in cursor.name()]
    return tuple(key)


def variable_keys(cursor: Cursor) -> list[VariableKey]:
    return [variable_key(item) for item in cursor.items()]


def evaluate(ctx: Context, node: exp.Expr, name: str = "") -> Variable:
    """An expression outside any query."""
    if isinstance(node, exp.Column) and not node.table and (whole := ctx.variable(node.name)):
        return whole
    scope = Scope()
    scope.outside_query = True
    value = feed(ctx, Field(name, name), node, SAME, scope)
    value.link(ctx.ambient_rows, COMPUTED)
    return Variable(value, ctx.finish(), possible_texts(ctx, node))


def value_in(ctx: Context, cursor: Cursor, name: str = "") -> Variable:
    """Procedural languages have expressions of their own; without a query they read no table."""
    own, parser = new_context(ctx.session, cursor), ctx.session.parser
    try:
        # PL/pgSQL allows `total := sum(x) FROM t`.
        has_from = cursor.has("FROM") and not cursor.has("DISTINCT", "SELECT")
        node = parser.query("SELECT", cursor) if has_from else parser.expression(cursor)
    except ParseFailure:
        if "SELECT" in cursor.words[cursor.index : cursor.end]:
            raise
        return _from_variables(own, cursor)
    return evaluate(own, node, name)


def _from_variables(ctx: Context, cursor: Cursor) -> Variable:
    value = Field()
    for token in cursor.tokens:
        if variable := ctx.variable(token.text, f"@{token.text}"):
            value.link(variable.value, COMPUTED, ctx.base + token.start)
    return Variable(value, ctx.finish())


def combined(old: Variable, new: Variable) -> Variable:
    """The value after `+=`."""
    starts, ends = old.texts or (UNKNOWN_MARK,), new.texts or (UNKNOWN_MARK,)
    texts = bounded_texts([start + end for start in starts for end in ends])
    return replace(old.merged(new), texts=texts if old.texts or new.texts else ())


def assign(ctx: Context, key: VariableKey, new: Variable) -> None:
    variables = ctx.session.state.variables
    name, *rest = key
    old = variables.get(name, Variable())
    member = next((step for step in rest if step != "()"), "")
    if not rest:
        variables[name] = replace(new, fields=old.fields) if old.fields and not new.fields else new
    elif not member:
        variables[name] = old.merged(new)
    elif old.table is not None:
        column = Name(ctx.fold(member, False), member, ctx.start)
        ctx.residue.absorb(new.residue)
        Target(ctx, old.table).write([Value(column, new.value)], Field())
    else:
        row = old.row or Relation([Field(each, each) for each in old.fields], Field())
        extras = row.extras or Uniform(Field())
        field = Field(member, member, name).link(new.value)
        fields = [field if column.key == member else column for column in row.columns]
        row = row.with_columns(fields if member in row.by_key else [*fields, field])
        row.extras = extras
        residue = old.residue.merged(new.residue)
        variables[name] = replace(old, value=row.whole_row(-1), row=row, residue=residue)


def record_of(ctx: Context, relation: Relation) -> Variable:
    only = relation.columns[0] if len(relation.columns) == 1 else None
    value = Field().link(only or relation.whole_row(-1)).link(relation.rows, COMPUTED)
    if only is not None:
        value.members = {only.key.lower(): Field().link(only).link(relation.rows, COMPUTED)}
        value.relay = True
    return Variable(value, ctx.finish(), row=relation)


def assign_row(ctx: Context, keys: Sequence[VariableKey], relation: Relation) -> None:
    """SELECT ... INTO and FETCH: one variable takes the row, several take a column each."""
    if len(keys) == 1 and (
        len(relation.columns) != 1 or relation.openings or _is_record(ctx, keys[0])
    ):
        assign(ctx, keys[0], record_of(ctx, _as_declared(ctx, keys[0], relation)))
        return
    names = [Name(key[-1], key[-1]) for key in keys]
    values = Target(ctx).insert(relation, names, ctx.start)
    residue = ctx.finish()
    for key, name in zip(keys, names, strict=True):
        value = Field(name.key, name.text).link(relation.rows, COMPUTED)
        for column, field, _ in values:
            if column is name:
                value.link(field, BY_POSITION)
        assign(ctx, key, Variable(value, residue))


def _as_declared(ctx: Context, key: VariableKey, relation: Relation) -> Relation:
    """A record with a declared type takes a row by position."""
    fields = ctx.session.state.variables.get(key[0], Variable()).fields
    if relation.openings:
        return relation
    if len(fields) != len(relation.columns):
        # Its type is not known, so a field of another name may hold any of the columns.
        anything = Field()
        for column in relation.columns:
            anything.link(column, GUESSED)
        row = relation.with_columns(relation.columns)
        row.extras = Uniform(anything)
        return row
    return named_by_position(ctx, relation, [Name(field, field) for field in fields])


def _is_record(ctx: Context, key: VariableKey) -> bool:
    variable = ctx.session.state.variables.get(key[0])
    return len(key) == 1 and variable is not None and variable.row is not None
