"""USE, SET and assignments."""

from dataclasses import replace

from lineal.sql.cursor import Cursor, Part
from lineal.sql.naming import dotted
from lineal.sql.query.context import Context
from lineal.sql.query.queries import new_context
from lineal.sql.state import Variable
from lineal.sql.statements.names import table_name
from lineal.sql.statements.queries import is_query
from lineal.sql.statements.variables import (
    COMPOUND_OPERATORS,
    VariableKey,
    assign,
    assign_row,
    combined,
    value_in,
    variable_key,
    variable_keys,
)

_SEARCH_PATHS = ("SEARCH_PATH", "SCHEMA", "CURRENT SCHEMA", "CURRENT_SCHEMA", "@ @ DATASET_ID")
_DATABASES = ("CATALOG", "@ @ DATASET_PROJECT_ID")
_NOT_SCHEMAS = ("$user", "", "default", "pg_temp")
_NOT_PLACES = ("ROLE", "WAREHOUSE", "SECONDARY", "BRANCH", "TAG", "COMMIT", "REF")


def use(ctx: Context, cursor: Cursor) -> None:
    naming = ctx.session.naming
    if cursor.word in _NOT_PLACES and len(cursor) > 1:
        return
    level = cursor.take("DATABASE", "CATALOG", "SCHEMA", "NAMESPACE") if len(cursor) > 1 else ""
    parts = table_name(ctx, cursor)
    if len(cursor) > 1 and not cursor.sees("AT", "IN"):
        raise cursor.failure("Expected the end of the statement")
    says_database = level == "CATALOG" or (
        level in ("", "DATABASE") and ctx.rules.use_names == "database"
    )
    if len(parts) > 1:
        naming.database = Part(dotted(parts[:-1]), parts[0].quoted)
        naming.search_path = parts[-1:]
    elif says_database and ctx.rules.levels == 3:
        naming.database, naming.search_path = parts[0], []
    else:
        naming.search_path = parts


def set_statement(ctx: Context, cursor: Cursor) -> None:
    cursor.take("LOCAL", "SESSION")
    is_variable = cursor.word.lower() in ctx.session.state.variables
    if not is_variable and (setting := cursor.take(*_SEARCH_PATHS, *_DATABASES)):
        _set_defaults(ctx, setting, cursor)
        return
    explicit = bool(cursor.take("VARIABLE", "VAR")) or ctx.session.language.set_declares_variables
    for item in cursor.items():
        if item.word == "(":
            keys = variable_keys(item.group())
            item.expect("=")
            _assign_several(new_context(ctx.session, item), keys, item)
        elif explicit or _is_variable(ctx, item):
            assignment(new_context(ctx.session, item), item)


def _set_defaults(ctx: Context, setting: str, cursor: Cursor) -> None:
    naming = ctx.session.naming
    cursor.take("TO", "=")
    parts = [part for item in cursor.items() for part in _setting(item)]
    names = [part for part in parts if part.text.lower() not in _NOT_SCHEMAS]
    if setting in _DATABASES:
        naming.database = names[0] if names else None
    else:
        naming.search_path = _catalog_last(names)


def _catalog_last(schemas: list[Part]) -> list[Part]:
    """Older dumps put `pg_catalog` on the path, but make nothing in it."""
    return sorted(schemas, key=lambda schema: schema.text.lower() == "pg_catalog")


def follow_set_config(ctx: Context, query: Cursor) -> None:
    """`SELECT set_config('search_path', ...)`, which is SET by another name."""
    call = query.from_(query.index + 1)
    call.take("PG_CATALOG .")
    if call.take("SET_CONFIG") and call.sees("( ' , ' ,"):
        name, value, *_ = call.group().items()
        if name.token.text.lower() == "search_path":
            _set_defaults(ctx, "SEARCH_PATH", value)


def follow_routine_settings(ctx: Context, header: Cursor) -> None:
    """PostgreSQL's `SET search_path = ...` in the head of a function."""
    value = header.after("SET SEARCH_PATH")
    if value.take("TO", "="):
        start = value.index
        value.skip()
        while value.take(","):
            value.skip()
        _set_defaults(ctx, "SEARCH_PATH", Cursor(value.passage, start, value.index))


def _setting(item: Cursor) -> list[Part]:
    text = item.string()
    return item.name() if text is None else [Part(each.strip(' "')) for each in text.split(",")]


def _is_variable(ctx: Context, item: Cursor) -> bool:
    if item.word == "@":
        return item.peek() != "@"
    name = item.token.text.lower()
    return name in ctx.session.state.variables and item.has("=", ":=")


def _assign_several(ctx: Context, keys: list[VariableKey], cursor: Cursor) -> None:
    if not is_query(cursor):
        for key, item in zip(keys, cursor.group().items(), strict=False):
            assign_expression(new_context(ctx.session, item), key, item)
        return
    assign_row(ctx, keys, ctx.query(ctx.session.parser.query(cursor), None))


def assignment(ctx: Context, cursor: Cursor) -> None:
    """`v := x`, `v = x` or `@v += x`."""
    key = variable_key(cursor)
    adds = bool(cursor.take(*COMPOUND_OPERATORS))
    cursor.expect(":=", "=")
    if cursor.take("CURSOR"):
        assign(ctx, key, Variable(query=cursor.after("FOR")))
    else:
        assign_expression(ctx, key, cursor, adds)


def assign_expression(ctx: Context, key: VariableKey, cursor: Cursor, adds: bool = False) -> None:
    old = ctx.session.state.variables.get(key[0], Variable())
    if cursor.word == "(" and cursor.peek() in ("EXECUTE", "CALL"):
        assign(ctx, key, Variable(query=cursor.group()))
        return
    if old.is_result_set and is_query(cursor):
        assign(ctx, key, replace(old, query=cursor.rest(), row=None))
        return
    new = value_in(ctx, cursor, key[-1])
    assign(ctx, key, combined(old, new) if adds else new)
