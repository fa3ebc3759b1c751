"""MERGE, and Databricks' APPLY CHANGES."""

from lineal.sql.cursor import Cursor, phrases
from lineal.sql.flow import FILTER, JOIN, NAMED, Field
from lineal.sql.query.context import Context
from lineal.sql.query.scopes import Scope
from lineal.sql.relations import Relation, side_by_side
from lineal.sql.statements.assignments import condition, output_clauses, row_item, set_list
from lineal.sql.statements.inserts import skip_hints
from lineal.sql.statements.names import column_names
from lineal.sql.statements.targets import Result, Value, matching_names
from lineal.sql.statements.written_tables import WrittenTables

_BY_NAME = phrases(
    "UPDATE SET *, INSERT *, UPDATE ALL BY NAME, INSERT ALL BY NAME, INSERT BY NAME, UPDATE BY NAME"
)
_NO_VALUES = phrases("DO NOTHING, INSERT DEFAULT VALUES, ERROR")
_TAILS = phrases("OUTPUT, RETURNING, OPTION (, LOG ERRORS, REMOVE DUPLICATES")
_CHANGE_CLAUSES = phrases("IGNORE NULL, APPLY AS, SEQUENCE BY, COLUMNS, STORED AS, TRACK HISTORY")


def merge(ctx: Context, cursor: Cursor, ctes: Scope | None) -> Result | None:
    skip_hints(cursor)
    cursor.take("WITH SCHEMA EVOLUTION")
    cursor.take("INTO")
    tables = WrittenTables(ctx, ctes)
    name = tables.add(tables.parse_target(cursor.until("USING")))
    cursor.expect("USING")
    clauses = cursor.before(*_TAILS)
    source = _join(tables, clauses.until("WHEN"))
    if cursor.take("REMOVE DUPLICATES"):
        values = tables.target(name).insert(source, None, ctx.start)
    elif not clauses:
        raise clauses.failure("Expected WHEN")
    else:
        values = []
    while clauses.take("WHEN"):
        values += _clause(tables, name, clauses.until("WHEN"), source)
    tables.write({name: values})
    return tables.returned(name, [*output_clauses(cursor, ("OPTION",)), cursor.after("RETURNING")])


def _join(tables: WrittenTables, cursor: Cursor) -> Relation:
    """Adds the source, with the condition on which it meets the target."""
    ctx, scope = tables.ctx, tables.scope
    keywords = [index for index in cursor.positions() if cursor.words[index] in ("ON", "USING")]
    if not keywords:
        raise cursor.failure("Expected ON")
    tables.add(tables.parse(cursor.cut(keywords[-1])))
    source = side_by_side(scope.items[1:])
    if cursor.skip() == "ON":
        condition(ctx, scope, cursor, JOIN)
        return source
    for key, text, at in column_names(ctx, cursor.group()):
        for side in (scope.items[0], source):
            scope.rows.link(side.assume(key, text, True), JOIN | NAMED, at)
    return source


def _clause(tables: WrittenTables, name: str, clause: Cursor, source: Relation) -> list[Value]:
    ctx, scope = tables.ctx, tables.scope
    if clause.sees("NOT MATCHED") and not clause.sees("NOT MATCHED BY SOURCE"):
        # With no row of the target, a bare name is the source's.
        scope = Scope(scope.parent)
        scope.items, scope.named = tables.scope.items[1:], tables.scope.named
        scope.rows = tables.scope.rows
    condition(ctx, scope, clause.until("THEN").after("AND"))
    clause.expect("THEN")
    action = clause.until("WHERE", "DELETE")
    while clause:
        clause.take("DELETE")
        if clause:
            clause.expect("WHERE")
            condition(ctx, scope, clause.until("DELETE"), FILTER)
    if not action or action.take(*_NO_VALUES):
        return []
    return _action(tables, name, scope, action, source)


def _action(
    tables: WrittenTables, name: str, scope: Scope, action: Cursor, source: Relation
) -> list[Value]:
    ctx, at, target = tables.ctx, action.at, tables.relation(name)
    if action.take(*_BY_NAME):
        return _all_except(ctx, matching_names(ctx, target, source, at), action)
    if action.take("UPDATE SET"):
        return [value for _, value in set_list(ctx, scope, action, target)]
    action.expect("INSERT", "UPDATE")
    names = column_names(ctx, action.group()) if action.word == "(" else None
    action.take("OVERRIDING SYSTEM VALUE", "OVERRIDING USER VALUE", "ROW", "BY POSITION")
    if action:
        action.expect("VALUES")
        fields = [field for item in action.group().items() for field in row_item(ctx, scope, item)]
        source = Relation(fields, Field())
    return tables.target(name).insert(source, names, at)


def _all_except(ctx: Context, values: list[Value], cursor: Cursor) -> list[Value]:
    left_out = {n.key for n in column_names(ctx, cursor.group())} if cursor.take("EXCEPT") else ()
    return [value for value in values if value.column.key not in left_out]


def apply_changes(ctx: Context, cursor: Cursor) -> None:
    """`target FROM source KEYS (...) ... [COLUMNS ...]`: an upsert by name."""
    tables = WrittenTables(ctx, None)
    target = tables.target(tables.add(tables.parse(cursor.until("FROM"))))
    cursor.expect("FROM")
    source = ctx.query(tables.parse(cursor.until("KEYS")), None)
    cursor.expect("KEYS")
    scope = Scope()
    scope.items.append(source)
    scope.rows.link(source.rows)
    for key in cursor.group().items():
        condition(ctx, scope, key, JOIN)
    for phrase in ("APPLY AS DELETE WHEN", "APPLY AS TRUNCATE WHEN", "SEQUENCE BY"):
        condition(ctx, scope, cursor.after(phrase).before(*_CHANGE_CLAUSES))
    columns = cursor.after("COLUMNS").before(*_CHANGE_CLAUSES)
    if columns and not columns.take("*"):
        listed = column_names(ctx, columns.group() if columns.word == "(" else columns)
        values = [Value(n, source.assume(n.key, n.text, True), NAMED) for n in listed]
    else:
        values = _all_except(ctx, matching_names(ctx, target.relation, source, ctx.start), columns)
    target.write(values, scope.rows)
