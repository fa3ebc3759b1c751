"""DECLARE: variables, records, table variables and cursors."""

from lineal.sql.cursor import Cursor, Part
from lineal.sql.flow import Field
from lineal.sql.query.context import Context
from lineal.sql.query.queries import new_context
from lineal.sql.query.spelling import split_name
from lineal.sql.relations import Relation, Uniform
from lineal.sql.state import Variable
from lineal.sql.statements.create import create_temporary_table
from lineal.sql.statements.names import column_names
from lineal.sql.statements.settings import assign_expression
from lineal.sql.statements.variables import variable_key


def declare(ctx: Context, cursor: Cursor) -> None:
    """One declaration, without the DECLARE before it."""
    if cursor.sees("PRAGMA"):
        return
    if cursor.sees("TYPE", "SUBTYPE") and cursor.peek(2) in ("IS", "AS"):
        _declare_type(ctx, cursor)
        return
    cursor.take("OR REPLACE")
    if len(cursor) > 2:
        cursor.take("VARIABLE")
    if cursor.has("CURSOR") and cursor.has("FOR", "IS"):
        _declare_cursor(ctx, cursor)
        return
    # In `a, b INT DEFAULT 0` the names share what follows the last.
    names = []
    for item in cursor.items():
        names.append(item.name())
        while item and names:
            _declare_one(new_context(ctx.session, item), names.pop(), item.copy())


def _declare_type(ctx: Context, cursor: Cursor) -> None:
    """A record's type, or that of a collection of records, is kept as an empty variable."""
    key = _type_key(cursor.peek())
    if (listed := cursor.after("RECORD")).word == "(":
        variable = _record(tuple(name.key for name in column_names(ctx, listed.group())))
    else:
        variable = _empty(ctx, cursor.after("OF") or cursor.after("IS"))
    ctx.session.state.variables[key] = variable


def create_type(ctx: Context, cursor: Cursor) -> None:
    """T-SQL's table types are kept, as variables of them are filled by position."""
    name = cursor.name()[-1].text
    if cursor.take("AS TABLE") and cursor.word == "(":
        ctx.session.table_types[name.lower()] = cursor


def _table_type(ctx: Context, kind: Cursor) -> Cursor | None:
    types = ctx.session.table_types
    columns = types.get(kind.copy().name()[-1].text.lower()) if types and kind.at_name else None
    return columns.copy() if columns else None


def _type_key(name: str) -> str:
    return f"type {name.lower()}"


def _declare_one(ctx: Context, parts: list[Part], item: Cursor) -> None:
    name, variables = parts[-1].text.lower(), ctx.session.state.variables
    item.take("AS", "CONSTANT")
    if item.take("TABLE") and item.word == "(":
        create_temporary_table(ctx, parts, item)
    elif columns := _table_type(ctx, item):
        create_temporary_table(ctx, parts, columns)
    elif item.take("ALIAS FOR"):
        variables[name] = ctx.variable(item.text.replace(" ", "")) or Variable()
    else:
        variables[name] = _empty(ctx, item.until("DEFAULT", ":=", "="))
        if item.skip():
            assign_expression(ctx, (name,), item)


def _empty(ctx: Context, kind: Cursor) -> Variable:
    """A variable of this type, before it is given a value."""
    variables = ctx.session.state.variables
    if kind.has("ROWTYPE") and kind.token.text.lower() not in variables:
        table = ctx.session.tables.declared(split_name(kind.copy().until("%").text), ctx.owner)
        return _record(tuple(column.key for column in table.columns) if table else ())
    if kind.has("RECORD", "ROWTYPE"):
        return _record(())
    return variables.get(_type_key(kind.word)) or Variable(is_result_set=kind.has("RESULTSET"))


def _record(fields: tuple[str, ...]) -> Variable:
    row = Relation([Field(name, name) for name in fields], Field())
    row.extras = Uniform(Field())
    return Variable(row=row, fields=fields)


def _declare_cursor(ctx: Context, cursor: Cursor) -> None:
    cursor.take("CURSOR")
    key = variable_key(cursor.copy().cut(cursor.index + (2 if cursor.word == "@" else 1)))
    header = cursor.until("FOR", "IS")
    header.until("(")
    parameters = tuple(item.token.text.lower() for item in header.group().items()) if header else ()
    cursor.skip()
    query = cursor.before("FOR UPDATE", "FOR READ ONLY")
    ctx.session.state.variables[key[0]] = Variable(query=query, parameters=parameters)
