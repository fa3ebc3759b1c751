"""INSERT in all its forms, REPLACE, and upserts."""

from collections.abc import Callable

from lineal.sql.cursor import Cursor, phrases
from lineal.sql.failures import unsupported
from lineal.sql.flow import Field
from lineal.sql.passages import NUMBER, STRING
from lineal.sql.query.context import Context
from lineal.sql.query.item_names import named_by_position
from lineal.sql.query.queries import new_context
from lineal.sql.query.scopes import Scope
from lineal.sql.relations import Relation
from lineal.sql.statements import files
from lineal.sql.statements.assignments import (
    condition,
    output_clauses,
    returning,
    row_item,
    set_list,
)
from lineal.sql.statements.names import Name, column_name, column_names, table_name
from lineal.sql.statements.new_tables import make_temporary
from lineal.sql.statements.queries import WRITES, is_query
from lineal.sql.statements.targets import Result, Target, Value, matching_names
from lineal.sql.statements.upserts import upsert
from lineal.sql.word_sets import word_set

# Runs EXEC or a nested write, and gives its result sets.
RunNested = Callable[[Cursor], list[Result]]

_MODIFIERS = phrases(
    "OR REPLACE, OR IGNORE, OR ABORT, OR FAIL, OR ROLLBACK, OR UPDATE, IGNORE, DELAYED, "
    "LOW_PRIORITY, HIGH_PRIORITY, WITH SCHEMA EVOLUTION"
)
_SOURCE_STARTS = ("SELECT", "VALUES", "EXEC", "EXECUTE", "DEFAULT", "WITH")
_NOT_ALIASES = word_set(
    "PARTITION SUBPARTITION BY FROM TABLE SET OUTPUT VALUE OVERRIDING REPLACE FORMAT SETTINGS IF "
    "PIVOT UNPIVOT AT"
).union(_SOURCE_STARTS)
_NO_EFFECT = phrases("OVERRIDING SYSTEM VALUE, OVERRIDING USER VALUE, BY POSITION, IF NOT EXISTS")
_TAILS = phrases(
    "ON CONFLICT, ON DUPLICATE KEY UPDATE, RETURNING, LOG ERRORS, THEN RETURN, OPTION ("
)
_AFTER_SELECT_LIST = phrases(
    "WHERE, GROUP BY, ORDER BY, LATERAL, LIMIT, HAVING, DISTRIBUTE BY, CLUSTER BY, SORT BY"
)
_FILE_FUNCTIONS = word_set("FILE S3 S3CLUSTER GCS HDFS URL")
_MOST_NOTED_TOKENS = 20_000
_LITERAL_WORDS = frozenset((STRING, NUMBER, *"(),-", "NULL", "TRUE", "FALSE", "VALUES"))


def skip_hints(cursor: Cursor) -> None:
    while cursor.word.startswith("/*") or cursor.sees("TOP (", "WITH ("):
        if cursor.take("TOP", "WITH"):
            cursor.skip()
            cursor.take("PERCENT")
        else:
            cursor.skip()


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
    cursor.take("INTO")
    if cursor.peek() not in ("(", ".", "SELECT", "VALUES"):
        cursor.take("TABLE", "ONCE")
    if cursor.sees("DIRECTORY", "LOCAL DIRECTORY", "FUNCTION") and cursor.peek() not in ("(", "."):
        at, path = cursor.at, _path(cursor.until("SELECT", "WITH"))
        files.export(ctx, _query(ctx, cursor, ctes, shared_from), path, at)
        return None
    return _Insert(ctx, cursor, ctes).run(cursor, overwrite, nested, shared_from)


class _Insert:
    """One target, with what stands between its name and its source."""

    def __init__(self, ctx: Context, cursor: Cursor, ctes: Scope | None) -> None:
        self._ctx = ctx
        self._scope = Scope(ctes)
        self._names: list[Name] | None = None
        named = self._inline_view(cursor.group()) if cursor.word == "(" else cursor
        at, parts = named.at, table_name(ctx, named)
        self._target = Target.named(ctx, parts, at)
        self._alias = ctx.fold(*parts[-1])
        self._dynamic: list[Name] = []
        self._static: set[str] = set()
        self._by_name = self._partial = False
        self._read_alias(cursor)
        while self._read_clause(cursor):
            pass

    def _inline_view(self, query: Cursor) -> Cursor:
        """Oracle writes through `(SELECT columns FROM table)`; this gives the table's name."""
        query.expect("SELECT")
        columns = query.until("FROM")
        self._names = None if columns.has("*") else column_names(self._ctx, columns)
        query.expect("FROM")
        return query

    def _read_alias(self, cursor: Cursor) -> None:
        is_alias = cursor.at_name and cursor.word not in _NOT_ALIASES and " " not in cursor.word
        if cursor.take("AS") or (is_alias and cursor.peek() not in (".", ",", "*")):
            self._alias = self._ctx.fold(*cursor.name()[-1])

    def _read_clause(self, cursor: Cursor) -> bool:
        skip_hints(cursor)
        if cursor.word == "(" and not is_query(cursor):
            self._names = column_names(self._ctx, cursor.group()) or None
        elif cursor.take("PARTITION FOR", "PARTITION", "SUBPARTITION"):
            self._read_partition(cursor.group())
            self._read_alias(cursor)
        elif cursor.take("BY NAME"):
            self._by_name = True
        elif cursor.take("AT BRANCH", "AT REFERENCE", "AT REF"):
            cursor.skip()
        elif cursor.take("REPLACE WHERE", "REPLACE USING", "SETTINGS"):
            self._partial = True
            cursor.until("SELECT", "VALUES", "WITH", "FORMAT", "TABLE")
        else:
            return bool(cursor.take(*_NO_EFFECT))
        return True

    def _read_partition(self, listed: Cursor) -> None:
        self._partial = True
        for item in listed.items():
            if item.has("="):
                self._static.add(column_name(self._ctx, item).key)
            elif self._ctx.session.language.partitions_are_columns:
                self._dynamic.append(column_name(self._ctx, item))

    def run(
        self, cursor: Cursor, overwrite: bool, nested: RunNested, shared_from: Cursor | None
    ) -> Result | None:
        ctx, scope, target = self._ctx, self._scope, self._target
        outputs = output_clauses(cursor, _SOURCE_STARTS)
        body = cursor.before(*_TAILS)
        new_row = body.from_(body.end)
        if body.word in ("VALUES", "VALUE", "SET") and cursor.word == "ON":
            body, new_row = body.until("AS"), body.after("AS")
        values = self._values(body, nested, shared_from)
        if cursor.word == "ON":
            scope.add(self._alias, target.read(ctx, cursor.at))
            values += upsert(ctx, cursor, scope, target.relation, values, new_row)
        target.write(values, scope.rows, replace=overwrite and not self._partial)
        returned = Scope(scope.parent)
        returned.name(self._alias, target.relation)
        return returning(
            ctx, returned, target, [*outputs, cursor.after("RETURNING", "THEN RETURN")]
        )

    def _values(self, body: Cursor, nested: RunNested, shared_from: Cursor | None) -> list[Value]:
        ctx, scope, at = self._ctx, self._scope, body.at
        if body.take("FROM INFILE"):
            files.load(ctx, self._target, [body.string() or ""], self._names)
            return []
        is_noted = ctx.notes is not None and len(body) < _MOST_NOTED_TOKENS
        if body.sees("DEFAULT VALUES", "FORMAT") or (_is_literal_rows(body) and not is_noted):
            self._target.note_named(self._names or ())
            return []
        if body.take("SET"):
            return [value for _, value in set_list(ctx, scope, body, self._target.relation)]
        if body.word in ("EXEC", "EXECUTE"):
            sources = _absorbed(ctx, nested(body))
        elif body.word in ("VALUES", "VALUE"):
            sources = [_rows(ctx, body, scope)]
        elif (source := body.after("FROM")).word == "(" and source.peek() in WRITES:
            sources = [_query_over_write(ctx, body, scope.parent, nested)]
        else:
            sources = [_query(ctx, body, scope.parent, shared_from)]
        return [value for source in sources for value in self._matched(source, at)]

    def _matched(self, source: Relation, at: int) -> list[Value]:
        self._scope.rows.link(source.rows)
        if self._by_name:
            return matching_names(self._ctx, self._target.relation, source, at)
        names = self._names
        if names is not None:
            listed = {name.key for name in names}
            names = [*names, *(name for name in self._dynamic if name.key not in listed)]
        return self._target.insert(source, names, at, frozenset(self._static))


def _path(target: Cursor) -> str:
    """Of Hive's DIRECTORY or ClickHouse's FUNCTION."""
    if target.take("FUNCTION"):
        if target.skip() not in _FILE_FUNCTIONS:
            raise unsupported("A write to this table function", target.at)
        target = target.group()
    target.take("LOCAL DIRECTORY", "DIRECTORY")
    path = target.string() or next(iter(files.external_locations(target)), "")
    if not path:
        raise target.failure("Expected a path")
    return path


def _query_over_write(
    ctx: Context, body: Cursor, scope: Scope | None, nested: RunNested
) -> Relation:
    """T-SQL's `SELECT ... FROM (MERGE ... OUTPUT ...) AS changes (columns)`."""
    select_list = body.cut(body.find(("FROM",)) + 1)
    write = body.group()
    body.take("AS")
    alias = body.copy().cut(body.index + 1)
    key = ctx.session.naming.temporary_key(body.name())
    names = column_names(ctx, body.group()) if body.word == "(" else []
    with ctx.session.state.borrowing([key]):
        for inner, relation in nested(write):
            make_temporary(inner, key, named_by_position(inner, relation, names))
        return ctx.query(ctx.session.parser.query(select_list, alias, body), scope)


def _query(ctx: Context, body: Cursor, scope: Scope | None, shared_from: Cursor | None) -> Relation:
    parser = ctx.session.parser
    if body.take("TABLE"):
        return ctx.query(parser.query("SELECT", "*", "FROM", body), scope)
    if shared_from is None:
        return ctx.query(parser.query(body), scope)
    select_list = body.until(*_AFTER_SELECT_LIST)
    return ctx.query(parser.query(select_list, shared_from, body), scope)


def _is_literal_rows(body: Cursor) -> bool:
    """A dump's rows hold no lineage, and are most of its bulk."""
    closed = body.word == "VALUES" and body.peek() == "(" and body.index + 1 in body.passage.closers
    return (
        closed
        and body.peek(len(body) - 1) == ")"
        and _LITERAL_WORDS.issuperset(body.words[body.index : body.end])
    )


def _absorbed(ctx: Context, results: list[Result]) -> list[Relation]:
    for inner, _ in results:
        ctx.residue.absorb(inner.finish())
    return [relation for _, relation in results]


def _rows(ctx: Context, body: Cursor, scope: Scope) -> Relation:
    """Rows of expressions, or a record as Oracle allows."""
    rows = body.from_(body.index + 1)
    if rows.word not in ("(", "ROW") and (record := ctx.variable(rows.word)) and record.row:
        return record.row
    if not rows or rows.has("UNION", "ORDER BY", "LIMIT"):
        return ctx.query(ctx.session.parser.query(body), scope)
    fields: list[Field] = []
    for row in rows.items():
        row.take("ROW")
        items = row.group().items() if row.word == "(" else [row.rest()]
        if row and not row.sees("AS"):
            raise row.failure("Expected a comma")
        for position, value in enumerate(v for item in items for v in row_item(ctx, scope, item)):
            if position == len(fields):
                fields.append(Field(f"column{position + 1}", f"column{position + 1}"))
            fields[position].link(value)
    return Relation(fields, Field())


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
        own, scope = new_context(ctx.session, branch), Scope(ctes)
        own.residue.absorb(shared)
        scope.items.append(source)
        scope.rows.link(source.rows)
        for test in active:
            condition(own, scope, test)
        _insert_branch(own, scope, branch, source)


def _insert_branch(ctx: Context, scope: Scope, branch: Cursor, source: Relation) -> None:
    target = Target.named(ctx, table_name(ctx, branch), ctx.start)
    branch.until("(", "VALUES")
    names = column_names(ctx, branch.group()) if branch.word == "(" else None
    if branch.word == "VALUES":
        source = _rows(ctx, branch.before("LOG ERRORS"), scope)
    target.write(target.insert(source, names, ctx.start), scope.rows)


def _starts_source(cursor: Cursor, index: int) -> bool:
    here = cursor.from_(index)
    if here.word == "(":
        return here.peek(-1) not in ("IN", "EXISTS", "=", "VALUES") and is_query(here)
    return here.word in ("SELECT", "WITH")
