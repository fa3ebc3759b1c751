"""ON CONFLICT DO UPDATE and ON DUPLICATE KEY UPDATE, in which the refused row has a name."""

from lineal.sql.cursor import Cursor
from lineal.sql.flow import JOIN, Field
from lineal.sql.passages import QUOTED
from lineal.sql.query.context import Context
from lineal.sql.query.scopes import Scope
from lineal.sql.relations import Relation, Uniform
from lineal.sql.statements.assignments import condition, set_list
from lineal.sql.statements.names import column_names
from lineal.sql.statements.targets import Value


def upsert(
    ctx: Context,
    cursor: Cursor,
    scope: Scope,
    target: Relation,
    inserted: list[Value],
    alias: Cursor,
) -> list[Value]:
    """`scope` holds the target. `alias` is MySQL's name for the new row, with its columns."""
    refused = _refused_row(target, inserted)
    scope.name("excluded", refused)
    if alias:
        scope.name(ctx.fold(*alias.name()[-1]), refused)
    if alias.word == "(":
        names = zip(column_names(ctx, alias.group()), inserted, strict=False)
        scope.locals.update((name.key, value.field) for name, value in names)
    if cursor.take("ON DUPLICATE KEY UPDATE"):
        scope.parent = ctx.last_select or scope.parent
        return [value for _, value in set_list(ctx, scope, cursor.until("RETURNING"), target)]
    values: list[Value] = []
    while cursor.take("ON CONFLICT"):
        _match_keys(ctx, scope, cursor.until("DO"), refused)
        if cursor.expect("DO UPDATE SET", "DO NOTHING") == "DO UPDATE SET":
            assignments = cursor.until("WHERE", "RETURNING", "ON")
            values += [value for _, value in set_list(ctx, scope, assignments, target)]
            if cursor.take("WHERE"):
                condition(ctx, scope, cursor.until("RETURNING", "ON"))
    return values


def _refused_row(target: Relation, inserted: list[Value]) -> Relation:
    fields = {column.key: Field(column.key, column.name) for column in target.columns}
    for name, field, role in inserted:
        fields.setdefault(name.key, Field(name.key, name.text)).link(field, role)
    refused = Relation(list(fields.values()), Field())
    refused.extras = Uniform(Field())
    return refused


def _match_keys(ctx: Context, scope: Scope, keys: Cursor, refused: Relation) -> None:
    for item in keys.group().items() if keys.word == "(" else ():
        key = ctx.fold(item.token.text, item.word == QUOTED)
        if len(item) == 1 and key in refused.by_key:
            scope.rows.link(refused.by_key[key], JOIN, item.at)
