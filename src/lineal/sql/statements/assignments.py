"""SET lists and RETURNING clauses, which UPDATE, MERGE and upserts share."""

from collections.abc import Sequence

from sqlglot import exp

from lineal.sql.cursor import Cursor, Part
from lineal.sql.flow import BY_POSITION, COMPUTED, FILTER, NAMED, SAME, Field
from lineal.sql.query import columns
from lineal.sql.query.context import Context
from lineal.sql.query.expressions import feed
from lineal.sql.query.queries import new_context
from lineal.sql.query.scopes import Scope
from lineal.sql.query.select_lists import outputs
from lineal.sql.relations import Relation
from lineal.sql.state import Variable
from lineal.sql.statements.names import Name, column_names, table_name
from lineal.sql.statements.targets import Result, Target, Value
from lineal.sql.statements.variables import (
    COMPOUND_OPERATORS,
    INTO,
    assign,
    assign_row,
    variable_key,
    variable_keys,
)


def value_of(ctx: Context, scope: Scope, cursor: Cursor, name: Name, role: int = SAME) -> Field:
    field = Field(name.key, name.text)
    if len(cursor) == 1 and cursor.word == "DEFAULT":
        return field
    parser = ctx.session.parser
    # In the parentheses of `expression`, MySQL's VALUES(column) would be taken for a query.
    node = parser.expressions(cursor)[0] if cursor.word == "VALUES" else parser.expression(cursor)
    return feed(ctx, field, node, role, scope)


def condition(ctx: Context, scope: Scope, cursor: Cursor, role: int = FILTER) -> None:
    if cursor and not cursor.sees("CURRENT OF"):
        feed(ctx, scope.rows, ctx.session.parser.expression(cursor), role, scope)


def set_list(
    ctx: Context, scope: Scope, cursor: Cursor, target: Relation
) -> list[tuple[Sequence[Part], Value]]:
    """Each assignment, with the qualifiers that its column was given."""
    found: list[tuple[Sequence[Part], Value]] = []
    for item in cursor.items():
        if item.word == "(":
            names = column_names(ctx, item.group())
            item.expect("=")
            found += [((), value) for value in _row_values(ctx, scope, item, names)]
            continue
        if item.sees("ROW =") and (record := ctx.variable(item.peek(2))) and record.row:
            pairs = zip(target.columns, record.row.columns, strict=False)
            found += [((), Value(Name(c.key, c.name), field, BY_POSITION)) for c, field in pairs]
        elif item.word == "@":
            found += _through_variable(ctx, scope, item, target)
        else:
            found.append(_assignment(ctx, scope, item, target))
    return found


def _through_variable(
    ctx: Context, scope: Scope, item: Cursor, target: Relation
) -> list[tuple[Sequence[Part], Value]]:
    """T-SQL's `@v = x`, and `@v = column = x`."""
    key, rest = variable_key(item.copy()), item.after("=")
    found = [_assignment(ctx, scope, rest, target)] if rest.has("=") else []
    value = found[0][1].field if found else value_of(ctx, scope, rest, Name(key[0], key[0]))
    assign(ctx, key, Variable(Field().link(value).link(scope.rows, COMPUTED), ctx.residue))
    return found


def _assignment(
    ctx: Context, scope: Scope, item: Cursor, target: Relation
) -> tuple[Sequence[Part], Value]:
    at = item.at
    *qualifiers, column = item.name()
    if qualifiers and scope.relation(ctx.fold(*qualifiers[-1])) is None:
        # `address.city = ...` writes to a struct.
        column = next((part for part in qualifiers if ctx.fold(*part) in target.by_key), column)
    name = Name(ctx.fold(*column), column.text, at)
    operator = item.until("=", ":=")
    # T-SQL's `column.WRITE(...)` has no sign.
    if not item.take("=", ":=") and operator.word != "(":
        raise item.failure("Expected =")
    field = value_of(ctx, scope, item or operator, name, COMPUTED if operator else SAME)
    if operator.word in COMPOUND_OPERATORS:
        own = columns.column_of(ctx, target, name.key, name.text, at).field
        field.link(own, COMPUTED | NAMED, at)
    return qualifiers, Value(name, field)


def row_item(ctx: Context, scope: Scope, item: Cursor) -> list[Field]:
    """One item of VALUES, where `record.*` stands for several."""
    if item.peek(len(item) - 1) == "*" and (record := ctx.variable(item.word)) and record.row:
        return record.row.columns
    return [value_of(ctx, scope, item, Name("", ""))]


def _row_values(ctx: Context, scope: Scope, cursor: Cursor, names: list[Name]) -> list[Value]:
    cursor.take("ROW")
    if cursor.peek() not in ("SELECT", "WITH", "("):
        items = cursor.group().items()
        return [
            Value(n, value_of(ctx, scope, item, n)) for n, item in zip(names, items, strict=False)
        ]
    node = ctx.session.parser.expression(cursor)
    if isinstance(node, exp.Tuple):
        pairs = zip(names, node.expressions, strict=False)
        return [Value(n, feed(ctx, Field(n.key, n.text), each, SAME, scope)) for n, each in pairs]
    source = ctx.query(node, scope)
    values = Target(ctx).insert(source, names, cursor.at)
    return [
        Value(name, Field().link(field, BY_POSITION).link(source.rows, COMPUTED))
        for name, field, _ in values
    ]


def returning(
    ctx: Context, scope: Scope, target: Target, clauses: Sequence[Cursor]
) -> Result | None:
    """RETURNING or OUTPUT. With INTO it writes a table or variables; without, it is the result."""
    result = None
    for clause in filter(None, clauses):
        own = new_context(ctx.session, clause)
        inner = Scope(scope)
        inner.items = scope.items
        written = target.read(own, clause.at)
        if not inner.items:
            inner.items = [written]
        for alias in ("inserted", "deleted", "new", "old"):
            inner.name(alias, written)
        inner.rows.link(scope.rows if scope.items else written.rows)
        items = own.session.parser.expressions(clause.until(*INTO))
        relation = outputs(own, inner, list(items), "")
        if not clause.take(*INTO):
            result = own, relation
        elif not ctx.session.language.returns_into_tables:
            clause.take("STRICT")
            assign_row(own, variable_keys(clause), relation)
        else:
            at = clause.at
            destination = Target.named(own, table_name(own, clause), at)
            names = column_names(own, clause.group()) if clause.word == "(" else None
            destination.write(destination.insert(relation, names, at), relation.rows)
    return result


def output_clauses(cursor: Cursor, ends: Sequence[str]) -> list[Cursor]:
    """T-SQL's OUTPUT clauses that come next, each up to one of these words."""
    clauses = []
    while cursor.take("OUTPUT"):
        clauses.append(cursor.before("OUTPUT", *ends))
    return clauses
