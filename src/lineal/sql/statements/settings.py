"""USE, SET and DECLARE."""

from dataclasses import replace

from lineal.sql.cursor import Cursor, Part
from lineal.sql.failures import ParseFailure
from lineal.sql.flow import COMPUTED, Field
from lineal.sql.naming import UNKNOWN_MARK
from lineal.sql.query.context import Context
from lineal.sql.query.queries import new_context
from lineal.sql.query.structs import split_name
from lineal.sql.relations import Relation, Uniform
from lineal.sql.state import Variable
from lineal.sql.statements.create import create_temporary_table, is_query
from lineal.sql.statements.targets import table_name
from lineal.sql.statements.variables import (
    VariableKey,
    assign,
    assign_row,
    evaluate,
    variable_key,
    variable_keys,
)

_SEARCH_PATHS = ("SEARCH_PATH", "SCHEMA", "CURRENT SCHEMA", "CURRENT_SCHEMA", "@ @ DATASET_ID")
_DATABASES = ("CATALOG", "@ @ DATASET_PROJECT_ID")
_COMPOUND_OPERATORS = ("+", "-", "*", "/", "%", "|", "&", "^")


def use(ctx: Context, cursor: Cursor) -> None:
    naming = ctx.session.naming
    if (
        cursor.sees("ROLE", "WAREHOUSE", "SECONDARY", "BRANCH", "TAG", "COMMIT", "REF")
        and len(cursor) > 1
    ):
        return
    level = cursor.take("DATABASE", "CATALOG", "SCHEMA", "NAMESPACE") if len(cursor) > 1 else ""
    parts = table_name(ctx, cursor)
    says_database = level == "CATALOG" or (
        level in ("", "DATABASE") and ctx.rules.use_names == "database"
    )
    if len(parts) > 1:
        naming.database = Part(".".join(part.text for part in parts[:-1]), parts[0].quoted)
        naming.search_path = parts[-1:]
    elif says_database and ctx.rules.levels == 3:
        naming.database, naming.search_path = parts[0], []
    else:
        naming.search_path = parts


def set_statement(ctx: Context, cursor: Cursor) -> None:
    naming, variables = ctx.session.naming, ctx.session.state.variables
    cursor.take("LOCAL", "SESSION")
    if cursor.word.lower() not in variables and (
        setting := cursor.take(*_SEARCH_PATHS, *_DATABASES)
    ):
        cursor.take("TO", "=")
        paths = [_setting(item) for item in cursor.items()]
        names = [
            part for path in paths for part in path if part.text not in ("$user", "", "default")
        ]
        if setting in _DATABASES:
            naming.database = names[0] if names else None
        else:
            naming.search_path = [name for name in names if name.text != "pg_catalog"]
        return
    explicit = bool(cursor.take("VARIABLE", "VAR")) or ctx.rules.structs_are_json
    for item in cursor.items():
        if item.word == "(":
            keys = variable_keys(item.group())
            item.expect("=")
            _assign_several(new_context(ctx.session, item), keys, item)
        elif explicit or _is_variable(ctx, item):
            assignment(new_context(ctx.session, item), item)


def _setting(item: Cursor) -> list[Part]:
    text = item.string()
    return item.name() if text is None else [Part(each.strip(' "')) for each in text.split(",")]


def _is_variable(ctx: Context, item: Cursor) -> bool:
    if item.word == "@":
        return item.peek() != "@"
    return item.token.text.lower() in ctx.session.state.variables and item.has("=", ":=")


def _assign_several(ctx: Context, keys: list[VariableKey], cursor: Cursor) -> None:
    if not is_query(cursor):
        for key, item in zip(keys, cursor.group().items(), strict=False):
            assign_expression(new_context(ctx.session, item), key, item)
        return
    assign_row(ctx, keys, ctx.query(ctx.session.parser.query(cursor), None))


def assignment(ctx: Context, cursor: Cursor) -> None:
    """`v := x`, `v = x` or `@v += x`."""
    key = variable_key(cursor)
    adds = bool(cursor.take(*_COMPOUND_OPERATORS))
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
    try:
        if cursor.has("FROM") and not cursor.has("DISTINCT", "SELECT"):
            node = ctx.session.parser.query("SELECT", cursor)
        else:
            node = ctx.session.parser.expression(cursor)
    except ParseFailure:
        # Procedural languages have expressions of their own; without a query they read no table.
        if "SELECT" in cursor.words[cursor.index : cursor.end]:
            raise
        assign(ctx, key, _from_variables(ctx, cursor))
        return
    new = evaluate(ctx, node, key[-1])
    if adds:
        texts = tuple(
            a + b for a in old.texts[:1] or (UNKNOWN_MARK,) for b in new.texts or (UNKNOWN_MARK,)
        )
        new = replace(old.merged(new), texts=texts)
    assign(ctx, key, new)


def _from_variables(ctx: Context, cursor: Cursor) -> Variable:
    value = Field()
    for token in cursor.tokens:
        if variable := ctx.variable(token.text, f"@{token.text}"):
            value.link(variable.value, COMPUTED, ctx.base + token.start)
    return Variable(value, ctx.finish())


def declare(ctx: Context, cursor: Cursor) -> None:
    """One declaration, with or without DECLARE before it."""
    if (
        cursor.sees("TYPE", "SUBTYPE", "PRAGMA")
        and cursor.peek(2) != ";"
        and cursor.has("IS", "(", "PRAGMA")
    ):
        return
    cursor.take("OR REPLACE")
    if len(cursor) > 2:
        cursor.take("VARIABLE")
    if cursor.has("CURSOR") and cursor.has("FOR", "IS"):
        _declare_cursor(ctx, cursor)
        return
    items = cursor.items()
    last = items[-1] if items else cursor
    for item in items:
        parts = item.name()
        rest = item if item or item is last else last.copy()
        if rest is not item and rest.at_name and len(rest) > 1 and not rest.sees("DEFAULT"):
            rest.name()
        _declare_one(new_context(ctx.session, cursor), parts, rest.copy())


def _declare_one(ctx: Context, parts: list[Part], item: Cursor) -> None:
    key = (parts[-1].text.lower(),)
    item.take("AS")
    if item.take("TABLE") and item.word == "(":
        create_temporary_table(ctx, parts, item)
        return
    if item.take("ALIAS FOR"):
        assign(ctx, key, ctx.variable(item.text.replace(" ", "")) or Variable())
        return
    kind = item.until("DEFAULT", ":=", "=")
    row = None
    if kind.has("ROWTYPE") and kind.token.text.lower() not in ctx.session.state.variables:
        shape = ctx.session.tables.declared(split_name(kind.copy().until("%").text), ctx.owner)
        row = Relation([Field(c.key, c.name) for c in shape.columns] if shape else [], Field())
    elif kind.has("RECORD", "ROWTYPE"):
        row = Relation([], Field())
    if row is not None:
        row.extras = Uniform(Field())
    assign(ctx, key, Variable(row=row, is_result_set=kind.has("RESULTSET")))
    if item.skip():
        assign_expression(ctx, key, item)


def _declare_cursor(ctx: Context, cursor: Cursor) -> None:
    cursor.take("CURSOR")
    key = variable_key(cursor.copy().cut(cursor.index + (2 if cursor.word == "@" else 1)))
    header = cursor.until("FOR", "IS")
    header.until("(")
    parameters = tuple(item.token.text.lower() for item in header.group().items()) if header else ()
    cursor.skip()
    assign(ctx, key, Variable(query=cursor.rest(), parameters=parameters))
