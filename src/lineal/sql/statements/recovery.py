"""The tables of a statement that could not be resolved, read off its tokens."""

from collections.abc import Iterator

from lineal.sql.cursor import Cursor, Part, phrases
from lineal.sql.failures import StatementError
from lineal.sql.flow import Field, Gap
from lineal.sql.naming import has_unknown
from lineal.sql.query.context import Context, unknown_relation
from lineal.sql.state import Temporary, Variable
from lineal.sql.statements.names import Name
from lineal.sql.statements.queries import WRITES, is_query
from lineal.sql.statements.recording import begin_write, note_reads
from lineal.sql.statements.selects import into_variables, names_variables
from lineal.sql.statements.targets import Result, Target, Value
from lineal.sql.statements.variables import INTO, assign, variable_key
from lineal.sql.tables import Table
from lineal.sql.word_sets import word_set

_FILLERS = phrases(
    "IF NOT EXISTS, INTO, OVERWRITE, TABLE, FROM, ONLY, IGNORE, ALL, FIRST, OR REPLACE, OR IGNORE, "
    "TEMPORARY, TEMP"
)
_NOT_TABLES = word_set(
    "SELECT LATERAL UNNEST TABLE VALUES SET WHERE AS ON WITH WHEN DIRECTORY LOCAL"
)
_FUNCTIONS_WITH_FROM = word_set("EXTRACT SUBSTRING TRIM OVERLAY POSITION CONVERT TRANSLATE")
_AFTER_FROM = phrases(
    "WHERE, GROUP BY, ORDER BY, HAVING, QUALIFY, WINDOW, LIMIT, SELECT, ON, JOIN, WHEN, LATERAL, "
    "SET, INTO, RETURNING, USING, )"
)
_MAX_FROM_TOKENS = 400


def is_plain_query(cursor: Cursor) -> bool:
    return is_query(cursor) and not cursor.has(*INTO) and _verb(cursor) is None


def _verb(cursor: Cursor) -> Cursor | None:
    """Where the statement's write starts, if it is one."""
    if cursor.word in WRITES or cursor.peek() == "INTO":
        return cursor.copy()
    if cursor.word not in ("WITH", "FROM"):
        return None
    found = (cursor.from_(index) for index in cursor.positions() if cursor.words[index] in WRITES)
    return next((here for here in found if here.peek(-1) != "FOR" and here.peek() != "("), None)


def recover(ctx: Context, cursor: Cursor) -> list[Result]:
    """Links them at table level, marked inferred. Text that is no SQL at all gives nothing."""
    if is_plain_query(cursor):
        return [(ctx, unknown_relation(Gap(_sources(ctx, cursor))))]
    if verb := _verb(cursor):
        verb.skip()
        _write(ctx, verb, cursor)
    elif cursor.word == "CREATE":
        named = cursor.copy()
        head = named.until("TABLE", "VIEW", "AS")
        if (kind := named.take("TABLE", "VIEW")) and not named.sees("AS"):
            _write(ctx, named, cursor, kind.lower(), head.has("TEMP", "TEMPORARY"))
    elif is_query(cursor):
        _select_into(ctx, cursor)
    elif cursor.has(":=") or cursor.sees("SET @"):
        cursor.take("SET")
        assign(ctx, variable_key(cursor), Variable(Gap(_sources(ctx, cursor)), ctx.finish()))
    return []


def recover_query(ctx: Context, cursor: Cursor, target: Table | None) -> None:
    """A bare query, which may be what defines `target`."""
    sources = _sources(ctx, cursor)
    if target is None:
        note_reads(ctx)
    else:
        _link(ctx, target, sources, "view")


def _select_into(ctx: Context, cursor: Cursor) -> None:
    into = cursor.after(*INTO)
    if not names_variables(ctx, into):
        _write(ctx, into, cursor, "table", bool(into.sees("TEMP", "TEMPORARY")))
        return
    value = Variable(Gap(_sources(ctx, cursor)), ctx.finish())
    for key in into_variables(into):
        assign(ctx, key, value)
    note_reads(ctx)


def _write(
    ctx: Context, named: Cursor, statement: Cursor, kind: str = "", temporary: bool = False
) -> None:
    sources = _sources(ctx, statement)
    if named.sees("TOP ("):
        named.skip()
        named.skip()
    while named.take(*_FILLERS):
        pass
    parts = _name(ctx, named)
    # Without sources or a definition, this may be prose that starts like a statement.
    if parts is None or not (sources or named.sees("(", "AS", "VALUES", "SET", "SELECT")):
        note_reads(ctx)
        return
    key, existing = ctx.temporary(parts)
    target = (
        Target(ctx)
        if temporary
        else Target.named(ctx, _unaliased(ctx, parts, statement), ctx.start)
    )
    if target.table is not None:
        _link(ctx, target.table, sources, kind)
    elif kind or (existing is None and not target.relation.columns):
        ctx.session.state.temporaries[key] = Temporary(unknown_relation(Gap(sources)), ctx.finish())
    else:
        gap = Gap(sources)
        values = [Value(Name(column.key, column.name), gap) for column in target.relation.columns]
        target.write(values, Field().link(gap))


def _unaliased(ctx: Context, parts: list[Part], statement: Cursor) -> list[Part]:
    """The target of UPDATE or DELETE may be the alias of a table in FROM."""
    for item in _from_items(statement) if len(parts) == 1 else ():
        table = _name(ctx, item)
        item.take("AS")
        if table and item and item.token.text.lower() == parts[0].text.lower():
            return table
    return parts


def _link(ctx: Context, table: Table, sources: list[Table], kind: str) -> None:
    table.partial = True
    table.kind = table.kind or kind
    write = begin_write(ctx, table)
    write.guessed = True
    ctx.session.ledger.record_tables(write, sources, ctx.start)


def _sources(ctx: Context, cursor: Cursor) -> list[Table]:
    ctes = _cte_names(cursor)
    for item in _from_items(cursor):
        at, parts = item.at, _name(ctx, item)
        if not parts or item.word == "(" or (len(parts) == 1 and parts[0].text.lower() in ctes):
            continue
        if not parts[0].text.startswith(("#", "@")) or ctx.temporary(parts)[1]:
            ctx.relation(parts, at)
    return list(ctx.residue.tables)


def _cte_names(cursor: Cursor) -> set[str]:
    names = set()
    for index in range(cursor.index, cursor.end):
        if cursor.words[index] in ("WITH", "RECURSIVE", ",", ")"):
            here = cursor.from_(index + 1)
            name = here.token.text.lower()
            here.skip()
            if here.word == "(":
                here.skip()
            if here.sees("AS (", "AS MATERIALIZED", "AS NOT"):
                names.add(name)
    return names


def _from_items(cursor: Cursor) -> Iterator[Cursor]:
    words = cursor.words
    enclosing = [""]
    for index in range(cursor.index, cursor.end):
        word, before = words[index], words[index - 1] if index > cursor.index else ""
        if word == "(":
            enclosing.append(before)
        elif word == ")" and len(enclosing) > 1:
            enclosing.pop()
        elif _lists_tables(cursor, word, before) and enclosing[-1] not in _FUNCTIONS_WITH_FROM:
            rest = Cursor(cursor.passage, index + 1, min(cursor.end, index + _MAX_FROM_TOKENS))
            yield from rest.until(*_AFTER_FROM).items()[: None if word == "FROM" else 1]


def _lists_tables(statement: Cursor, word: str, before: str) -> bool:
    if word == "USING":
        return statement.word != "CREATE"
    return word in ("FROM", "JOIN") and before not in ("DISTINCT", "DELETE", "ARRAY", "SYSTEM_TIME")


def _name(ctx: Context, cursor: Cursor) -> list[Part] | None:
    if not cursor.at_name or cursor.word in _NOT_TABLES:
        return None
    try:
        parts = ctx.session.naming.split(cursor.name())
    except StatementError:
        return None
    return None if has_unknown(parts) else parts
