"""UPDATE and DELETE."""

from lineal.sql.cursor import Cursor, phrases
from lineal.sql.query.context import Context
from lineal.sql.query.scopes import Scope
from lineal.sql.query.selects import where
from lineal.sql.statements.assignments import condition, output_clauses, set_list
from lineal.sql.statements.inserts import skip_hints
from lineal.sql.statements.targets import Result, Value
from lineal.sql.statements.written_tables import WrittenTables

_MODIFIERS = phrases(
    "ONLY, LOW_PRIORITY, QUICK, IGNORE, OR REPLACE, OR IGNORE, OR ROLLBACK, OR ABORT, OR FAIL"
)
_ENDS = phrases("RETURNING, ORDER BY, LIMIT, OPTION (, THEN RETURN, LOG ERRORS")
_BEFORE_NAMES = (".", "DISTINCT", "SET", ",", "=")


def _filter(tables: WrittenTables, cursor: Cursor) -> None:
    ctx = tables.ctx
    if cursor.take("WHERE") and not (test := cursor.before(*_ENDS)).sees("CURRENT OF"):
        where(ctx, tables.scope, ctx.session.parser.expression(test))
    if cursor.take("ORDER BY"):
        for key in cursor.before(*_ENDS).items():
            condition(ctx, tables.scope, key.until("ASC", "DESC"))
    if cursor and not cursor.sees(*_ENDS):
        raise cursor.failure("Expected WHERE")


def _sources(cursor: Cursor) -> Cursor:
    return (
        cursor.before("WHERE", *_ENDS) if cursor.take("FROM", "USING") else cursor.cut(cursor.index)
    )


def _skip_modifiers(cursor: Cursor) -> None:
    skip_hints(cursor)
    while cursor.take(*_MODIFIERS):
        pass


def update(ctx: Context, cursor: Cursor, ctes: Scope | None) -> Result | None:
    _skip_modifiers(cursor)
    tables = WrittenTables(ctx, ctes)
    named = tables.parse(cursor.until("SET"))
    cursor.expect("SET")
    if not cursor:
        raise cursor.failure("Expected a column")
    assignments = cursor.cut(_end_of_set_list(cursor))
    outputs = output_clauses(cursor, ("FROM", "WHERE", *_ENDS))
    first = tables.add_with_target(named, _sources(cursor))
    values: dict[str, list[Value]] = {}
    several = bool(named.args.get("joins"))
    for qualifiers, value in set_list(ctx, tables.scope, assignments, tables.relation(first)):
        values.setdefault(tables.owner(qualifiers, value.column, first, several), []).append(value)
    _filter(tables, cursor)
    tables.write(values or {first: []})
    return tables.returned(first, [*outputs, cursor.after("RETURNING", "THEN RETURN")])


def _end_of_set_list(cursor: Cursor) -> int:
    for index in cursor.positions():
        here = cursor.from_(index)
        is_name = here.peek(-1) in _BEFORE_NAMES or here.peek() == "="
        if not is_name and here.sees("FROM", "WHERE", "OUTPUT", *_ENDS):
            return index
    return cursor.end


def delete(ctx: Context, cursor: Cursor, ctes: Scope | None) -> Result | None:
    _skip_modifiers(cursor)
    if not cursor.take("FROM") and len(cursor) == 2 and cursor.word not in ("@", "#"):
        raise cursor.failure("Expected FROM")
    cursor.take("ONLY")
    tables = WrittenTables(ctx, ctes)
    named = cursor.before("FROM", "USING", "WHERE", "OUTPUT", *_ENDS).items()
    if not named:
        raise cursor.failure("Expected a table")
    outputs = output_clauses(cursor, ("FROM", "WHERE", *_ENDS))
    sources = _sources(cursor)
    for item in named:
        item.end -= 2 if item.peek(len(item) - 1) == "*" and len(item) > 2 else 0
    names = [tables.add_with_target(tables.parse(named[0]), sources)]
    names += [name for item in named[1:] if (name := ctx.fold(*item.name()[-1])) in tables.nodes]
    everything = not sources and not cursor.sees("WHERE", "LIMIT")
    _filter(tables, cursor)
    result = tables.returned(names[0], [*outputs, cursor.after("RETURNING", "THEN RETURN")])
    if everything:
        tables.target(names[0]).clear()
    else:
        tables.write({name: [] for name in names})
    return result
