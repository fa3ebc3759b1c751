"""INSERT in all its forms, REPLACE, and upserts."""

from collections.abc import Callable

from lineal.sql.cursor import Cursor
from lineal.sql.flow import JOIN, Field
from lineal.sql.passages import NUMBER, STRING
from lineal.sql.query.context import Context
from lineal.sql.query.queries import new_context
from lineal.sql.query.scopes import Scope
from lineal.sql.relations import Relation, Uniform
from lineal.sql.statements import files
from lineal.sql.statements.assignments import (
    condition,
    output_clauses,
    returning,
    set_list,
    value_of,
)
from lineal.sql.statements.create import is_query
from lineal.sql.statements.targets import (
    Name,
    Target,
    Value,
    column_name,
    column_names,
    matching_names,
    table_name,
)

Result = tuple[Context, Relation]
# Runs EXEC or a nested write, and gives its result sets.
RunNested = Callable[[Cursor], list[Result]]

_MODIFIERS = (
    *("OR REPLACE", "OR IGNORE", "OR ABORT", "OR FAIL", "OR ROLLBACK", "IGNORE", "DELAYED"),
    *("LOW_PRIORITY", "HIGH_PRIORITY", "INTO", "TABLE", "LOCAL"),
)
_SOURCE_STARTS = ("SELECT", "VALUES", "EXEC", "EXECUTE", "DEFAULT", "WITH")
_TAILS = (
    "ON CONFLICT",
    "ON DUPLICATE KEY UPDATE",
    "RETURNING",
    "LOG ERRORS",
    "THEN RETURN",
    "OPTION (",
)
_LITERAL_WORDS = frozenset((STRING, NUMBER, *"(),-", "NULL", "TRUE", "FALSE", "VALUES"))


def skip_hints(cursor: Cursor) -> None:
    while cursor.word.startswith("/*") or cursor.sees("TOP (", "WITH ("):
        if cursor.take("TOP", "WITH"):
            cursor.skip()
            cursor.take("PERCENT")
        else:
            cursor.skip()


def alias(cursor: Cursor, ctx: Context, keywords: tuple[str, ...]) -> str:
    if cursor.take("AS") or (cursor.at_name and cursor.word not in keywords):
        return ctx.fold(*cursor.name()[-1])
    return ""


def insert(
    ctx: Context,
    cursor: Cursor,
    ctes: Scope | None,
    nested: RunNested,
    shared_from: Cursor | None = None,
) -> Result | None:
    """The cursor is past INSERT. `shared_from` is the FROM that Hive puts before the INSERTs."""
    skip_hints(cursor)
    overwrite = bool(cursor.take("OVERWRITE"))
    if cursor.sees("ALL", "FIRST") and cursor.peek() in ("INTO", "WHEN"):
        _insert_all(ctx, cursor, ctes)
        return None
    while cursor.take(*_MODIFIERS):
        skip_hints(cursor)
    at = cursor.at
    if cursor.take("DIRECTORY", "FUNCTION"):
        path = cursor.string() or next(iter(_paths(cursor)), None)
        cursor.until("SELECT", "WITH")
        files.export(ctx, _query(ctx, cursor, ctes, shared_from), path, at)
        return None
    parts = table_name(ctx, cursor)
    target = Target.named(ctx, parts, at)
    header = _Header(ctx, cursor)
    outputs = output_clauses(cursor, _SOURCE_STARTS)
    body = cursor.cut(_tail_start(cursor))
    scope = Scope(ctes)
    source, values, new_row = _source(ctx, body, scope, target, header, nested, shared_from)
    scope.rows.link(source.rows)
    own_name = header.alias or ctx.fold(*parts[-1])
    values += _upsert(ctx, cursor, scope, target, own_name, values, new_row)
    target.write(values, scope.rows, replace=overwrite and not header.partitioned)
    outputs.append(cursor.after("RETURNING", "THEN RETURN"))
    returned = Scope(ctes)
    returned.name(own_name, target.relation)
    return returning(ctx, returned, target, outputs)


class _Header:
    """What stands between the target's name and its source."""

    def __init__(self, ctx: Context, cursor: Cursor) -> None:
        self.names: list[Name] | None = None
        self.dynamic: list[Name] = []
        self.static: set[str] = set()
        self.by_name = self.partitioned = False
        keywords = (*_SOURCE_STARTS, "PARTITION", "BY", "FROM", "TABLE", "SET", "OUTPUT", "VALUE")
        others = ("OVERRIDING", "REPLACE", "FORMAT", "SETTINGS", "IF", "PIVOT", "UNPIVOT")
        self.alias = alias(cursor, ctx, (*keywords, *others))
        while self._read_clause(ctx, cursor):
            pass

    def _read_clause(self, ctx: Context, cursor: Cursor) -> bool:
        skip_hints(cursor)
        if cursor.word == "(" and not is_query(cursor):
            self.names = column_names(ctx, cursor.group()) or None
        elif cursor.take("PARTITION"):
            self.partitioned = True
            for item in cursor.group().items():
                name = column_name(ctx, item)
                if item:
                    self.static.add(name.key)
                elif ctx.rules.tables_can_be_files:
                    self.dynamic.append(name)
        elif cursor.take("BY NAME"):
            self.by_name = True
        elif cursor.take("REPLACE WHERE", "REPLACE USING", "SETTINGS"):
            self.partitioned = True
            cursor.until("SELECT", "VALUES", "WITH", "FORMAT", "TABLE")
        else:
            overriding = ("OVERRIDING SYSTEM VALUE", "OVERRIDING USER VALUE")
            return bool(cursor.take(*overriding, "BY POSITION", "IF NOT EXISTS"))
        return True


def _paths(cursor: Cursor) -> list[str]:
    options = cursor.copy().until("SELECT", "WITH")
    strings = [token.text for token in options.tokens if token.token_type.name == "STRING"]
    return files.external_locations(options) or strings


def _tail_start(cursor: Cursor) -> int:
    for index in cursor.positions():
        if cursor.words[index] in ("ON", "RETURNING", "LOG", "THEN", "OPTION"):
            if Cursor(cursor.passage, index, cursor.end).sees(*_TAILS):
                return index
    return cursor.end


def _query(ctx: Context, body: Cursor, scope: Scope | None, shared_from: Cursor | None) -> Relation:
    parser = ctx.session.parser
    if shared_from is None:
        return ctx.query(parser.query(body), scope)
    select_list = body.until(
        "WHERE",
        "GROUP BY",
        "ORDER BY",
        "LATERAL",
        "LIMIT",
        "HAVING",
        "DISTRIBUTE BY",
        "CLUSTER BY",
        "SORT BY",
    )
    return ctx.query(parser.query(select_list, shared_from, body), scope)


def _source(
    ctx: Context,
    body: Cursor,
    scope: Scope,
    target: Target,
    header: _Header,
    nested: RunNested,
    shared_from: Cursor | None,
) -> tuple[Relation, list[Value], Cursor]:
    """The source, its values, and MySQL's alias for the new row."""
    at, nothing = body.at, Relation([], Field())
    new_row = body.cut(body.index)
    if body.word in ("VALUES", "VALUE", "SET") and body.has("AS"):
        body, new_row = body.until("AS"), body.after("AS")
    if body.take("FROM INFILE"):
        files.load(ctx, target, [body.string() or ""], header.names)
        return nothing, [], new_row
    if body.sees("DEFAULT VALUES", "FORMAT") or _is_literal_rows(body):
        return nothing, [], new_row
    if body.take("SET"):
        return nothing, [value for _, value in set_list(ctx, scope, body, target.relation)], new_row
    if body.word in ("EXEC", "EXECUTE"):
        sources = _absorbed(ctx, nested(body))
    elif body.word in ("VALUES", "VALUE"):
        sources = [_values(ctx, body, scope)]
    else:
        sources = [_query(ctx, body, scope.parent, shared_from)]
    values: list[Value] = []
    for source in sources:
        if header.by_name:
            values += matching_names(ctx, target.relation, source, at)
        else:
            names = header.names and [
                *header.names,
                *(n for n in header.dynamic if n.key not in {m.key for m in header.names}),
            ]
            values += target.insert(source, names, at, frozenset(header.static))
        scope.rows.link(source.rows)
    return sources[0] if sources else nothing, values, new_row


def _is_literal_rows(body: Cursor) -> bool:
    """A dump's rows hold no lineage, and are most of its bulk."""
    return body.word == "VALUES" and _LITERAL_WORDS.issuperset(body.words[body.index : body.end])


def _absorbed(ctx: Context, results: list[Result]) -> list[Relation]:
    for inner, _ in results:
        ctx.residue.absorb(inner.finish())
    return [relation for _, relation in results]


def _values(ctx: Context, body: Cursor, scope: Scope) -> Relation:
    """Rows of expressions, or a record as Oracle allows."""
    rows = body.copy()
    rows.skip()
    if rows.word not in ("(", "ROW") and (record := ctx.variable(rows.word)) and record.row:
        return record.row
    fields: list[Field] = []
    if rows.has("UNION", "ORDER BY", "LIMIT"):
        return ctx.query(ctx.session.parser.query(body), scope)
    for row in rows.items():
        row.take("ROW")
        inside = row.group() if row.word == "(" else row
        if not inside:
            continue
        items = inside.items()
        columns = [column for item in items for column in row_item(ctx, scope, item)]
        fields += [
            Field(f"column{i + 1}", f"column{i + 1}") for i in range(len(fields), len(columns))
        ]
        for field, column in zip(fields, columns, strict=False):
            field.link(column)
    return Relation(fields, Field())


def row_item(ctx: Context, scope: Scope, item: Cursor) -> list[Field]:
    if item.peek(len(item) - 1) == "*" and (record := ctx.variable(item.word)) and record.row:
        return record.row.columns
    return [value_of(ctx, scope, item, Name("", ""))]


def _upsert(
    ctx: Context,
    cursor: Cursor,
    scope: Scope,
    target: Target,
    own_name: str,
    inserted: list[Value],
    new_row: Cursor,
) -> list[Value]:
    """ON CONFLICT DO UPDATE and ON DUPLICATE KEY UPDATE, where the refused row has a name."""
    if not cursor.sees("ON"):
        return []
    refused = {column.key: Field(column.key, column.name) for column in target.relation.columns}
    for name, field, role in inserted:
        refused.setdefault(name.key, Field(name.key, name.text)).link(field, role)
    excluded = Relation(list(refused.values()), Field())
    excluded.extras = Uniform(Field())
    scope.add(own_name, target.read(ctx, cursor.at))
    scope.name("excluded", excluded)
    if new_row:
        scope.name(ctx.fold(*new_row.name()[-1]), excluded)
        if new_row.word == "(":
            aliases = zip(column_names(ctx, new_row.group()), inserted, strict=False)
            scope.locals.update((name.key, value.field) for name, value in aliases)
    values: list[Value] = []
    if cursor.take("ON DUPLICATE KEY UPDATE"):
        scope.parent = ctx.last_select or scope.parent
        return [v for _, v in set_list(ctx, scope, cursor.until("RETURNING"), target.relation)]
    while cursor.take("ON CONFLICT"):
        keys = cursor.until("DO")
        for item in keys.group().items() if keys.word == "(" else ():
            key = ctx.fold(item.token.text, item.word == '"')
            if len(item) == 1 and key in refused:
                scope.rows.link(refused[key], JOIN, item.at)
        if cursor.take("DO UPDATE SET"):
            assignments = cursor.until("WHERE", "RETURNING", "ON")
            values += [v for _, v in set_list(ctx, scope, assignments, target.relation)]
            if cursor.take("WHERE"):
                condition(ctx, scope, cursor.until("RETURNING", "ON"))
        else:
            cursor.expect("DO NOTHING")
    return values


def _insert_all(ctx: Context, cursor: Cursor, ctes: Scope | None) -> None:
    """Several targets from one query, each under the conditions that lead to it."""
    first_only = cursor.skip() == "FIRST"
    start = next((i for i in cursor.positions() if _starts_source(cursor, i)), cursor.end)
    branches = cursor.cut(start)
    source = ctx.query(ctx.session.parser.query(cursor), ctes)
    shared = ctx.finish()
    tests: list[Cursor] = []
    active: list[Cursor] = []
    while branches:
        if branches.take("WHEN"):
            tests.append(branches.until("THEN"))
            branches.expect("THEN")
            active = list(tests) if first_only else tests[-1:]
        elif branches.take("ELSE"):
            active = list(tests)
        branches.expect("INTO")
        branch = branches.until("INTO", "WHEN", "ELSE")
        own = new_context(ctx.session, branch)
        own.residue.absorb(shared)
        scope = Scope(ctes)
        scope.items.append(source)
        scope.rows.link(source.rows)
        for test in active:
            condition(own, scope, test)
        target = Target.named(own, table_name(own, branch), own.start)
        names = column_names(own, branch.group()) if branch.word == "(" else None
        values = _values(own, branch.until("LOG"), scope) if branch.word == "VALUES" else source
        target.write(target.insert(values, names, own.start), scope.rows)


def _starts_source(cursor: Cursor, index: int) -> bool:
    words = cursor.words
    if words[index] == "(":
        return words[index - 1] not in ("IN", "EXISTS", "=", "VALUES") and is_query(
            Cursor(cursor.passage, index, cursor.end)
        )
    return words[index] in ("SELECT", "WITH")
