"""Picks the handler for a statement that is not about control flow."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from sqlglot import exp

from lineal.sql.cursor import Cursor, phrases
from lineal.sql.failures import unsupported
from lineal.sql.passages import STRING
from lineal.sql.query.context import Context
from lineal.sql.query.item_names import named_by_position
from lineal.sql.query.queries import new_context, with_scope
from lineal.sql.query.scopes import Scope
from lineal.sql.script.inert import is_inert, is_inert_object
from lineal.sql.script.reading import embedded_query
from lineal.sql.statements import (
    alter,
    create,
    declarations,
    files,
    inserts,
    lifecycle,
    mentions,
    merges,
    settings,
    updates,
)
from lineal.sql.statements.names import column_names, table_name
from lineal.sql.statements.new_tables import make_temporary
from lineal.sql.statements.queries import QUERY_STARTS, WRITES, split_off_query
from lineal.sql.statements.selects import select
from lineal.sql.statements.targets import Result
from lineal.sql.word_sets import word_set

if TYPE_CHECKING:
    from lineal.sql.script.runner import Runner

_HANDLERS: dict[str, Callable[[Context, Cursor], None]] = {
    "USE": settings.use,
    "SET": settings.set_statement,
    "ALTER SESSION SET": settings.set_statement,
    "COPY": files.copy,
    "LOAD DATA": files.load_data,
    "LOAD XML": files.load_data,
    "BULK INSERT": files.load_data,
    "EXPORT DATA": files.export_data,
    "EXPORT TABLE": files.export_table,
    "TRUNCATE": lifecycle.truncate,
    "COMMENT": alter.comment,
    "RENAME": lifecycle.rename_tables,
    "EXCHANGE TABLES": lifecycle.exchange_tables,
    "APPLY CHANGES INTO": merges.apply_changes,
    "AUTO CDC INTO": merges.apply_changes,
}
_UNRESOLVED = phrases(
    "EXPORT DATABASE, EXPORT MODEL, IMPORT DATABASE, IMPORT FOREIGN, IMPORT TABLE, "
    "IMPORT EXTERNAL, IMPORT FROM, FLASHBACK TABLE, CONVERT TO, CREATE SEMANTIC VIEW, "
    "CREATE OR REPLACE SEMANTIC VIEW"
)
_REDEFINITIONS = phrases("REPLACE TABLE, REPLACE VIEW, CACHE TABLE, CACHE LAZY TABLE")
_ENDS_OF_MODIFIERS = word_set("AS ( SELECT FROM")
_LEADING_WORDS = word_set("CREATE ALTER DROP REPLACE")


def run(runner: Runner, ctx: Context, cursor: Cursor) -> Result | None:
    word = cursor.word
    if word == "WITH":
        return _with(runner, ctx, cursor)
    if word == "FROM" and cursor.has("INSERT"):
        _from_first(runner, ctx, cursor, None)
    elif word in QUERY_STARTS or word == "(":
        return select(ctx, cursor)
    elif phrase := cursor.sees(*_UNRESOLVED):
        raise unsupported(phrase, cursor.at)
    elif cursor.sees(*_REDEFINITIONS) and cursor.has("AS", "SELECT", "("):
        cursor.until("TABLE", "VIEW")
        create.create(ctx, cursor, ["TEMP"] if word == "CACHE" else [])
    elif phrase := cursor.take(*_HANDLERS):
        _HANDLERS[phrase](ctx, cursor)
    elif word in ("CREATE", "ALTER", "DROP"):
        _definition(runner, ctx, cursor)
    elif cursor.take("UNLOAD"):
        _unload(ctx, cursor)
    elif is_inert(cursor):
        pass
    elif word in WRITES:
        return _write(runner, ctx, cursor, None)
    else:
        raise cursor.failure("Expected a statement")
    return None


def _write(runner: Runner, ctx: Context, cursor: Cursor, ctes: Scope | None) -> Result | None:
    match cursor.skip():
        case "UPDATE":
            return updates.update(ctx, cursor, ctes)
        case "DELETE":
            return updates.delete(ctx, cursor, ctes)
        case "MERGE":
            return merges.merge(ctx, cursor, ctes)
    return inserts.insert(ctx, cursor, ctes, runner.results_of)


def _with(runner: Runner, ctx: Context, cursor: Cursor) -> Result | None:
    whole, words = cursor.copy(), cursor.words
    verbs = (*WRITES, "SELECT", "FROM")
    starts = (i for i in cursor.positions() if words[i] in verbs and words[i - 1] == ")")
    clause = cursor.cut(next(starts, cursor.end))
    if any(_opens_write(clause.from_(index)) for index in clause.positions()):
        return _with_writes(runner, ctx, clause, cursor)
    from_first = cursor.word == "FROM" and cursor.has("INSERT")
    if cursor.word not in WRITES and not from_first:
        return select(ctx, whole)
    clause.take("WITH")
    if clause.take("XMLNAMESPACES"):
        clause.skip()
        if not clause.take(","):
            return _write(runner, ctx, cursor, None)
    ctes = ctx.session.parser.query("WITH", clause, "SELECT", "*").args.get("with_")
    if ctes is None:
        raise clause.failure("Expected a name and a query")
    if from_first:
        _from_first(runner, ctx, cursor, ctes)
        return None
    return _write(runner, ctx, cursor, with_scope(ctx, ctes, None))


def _opens_write(cursor: Cursor) -> bool:
    return cursor.word == "(" and cursor.peek() in WRITES and cursor.peek(2) not in ("(", ",", ")")


def _with_writes(runner: Runner, ctx: Context, clause: Cursor, main: Cursor) -> Result | None:
    """CTEs that write are statements of their own, so each CTE becomes a temporary table."""
    session = ctx.session
    keywords = clause.cut(clause.index + (2 if clause.peek() == "RECURSIVE" else 1))
    ctes = clause.items()
    keys = [session.naming.temporary_key(cte.copy().name()) for cte in ctes]
    with session.state.borrowing(keys):
        for key, cte in zip(keys, ctes, strict=True):
            own, whole = new_context(session, cte), cte.copy()
            name = cte.cut(cte.index + 1)
            names = column_names(own, cte.group()) if cte.word == "(" else []
            cte.until("(")
            if not _opens_write(cte):
                tree = session.parser.query(keywords, whole, "SELECT", "*", "FROM", name)
                make_temporary(own, key, own.query(tree, None))
            elif result := _write(runner, own, cte.group(), None):
                make_temporary(result[0], key, named_by_position(*result, names))
        return run(runner, new_context(session, main), main)


def _from_first(runner: Runner, ctx: Context, cursor: Cursor, ctes: exp.Expr | None) -> None:
    shared = cursor.until("INSERT")
    while cursor.take("INSERT"):
        own = new_context(ctx.session, cursor)
        scope = with_scope(own, ctes, None) if ctes else None
        inserts.insert(own, cursor.until("INSERT"), scope, runner.results_of, shared)


def _unload(ctx: Context, cursor: Cursor) -> None:
    inside = cursor.group()
    query = embedded_query(ctx.session, inside) if inside.word == STRING else inside
    source = ctx.query(ctx.session.parser.query(query), None)
    cursor.expect("TO")
    files.export(ctx, source, cursor.string(), ctx.start)


def _definition(runner: Runner, ctx: Context, cursor: Cursor) -> None:
    """CREATE, ALTER or DROP of any kind of object."""
    verb = cursor.word
    modifiers = cursor.cut(_object_position(cursor))
    words = cursor.words[modifiers.index : modifiers.end]
    if cursor.word not in create.KINDS or "SEARCH" in words or cursor.sees("VIEW LOG ON"):
        _other_object(runner, ctx, verb, cursor)
    elif verb == "CREATE" or (cursor.word == "VIEW" and split_off_query(cursor.copy())[1]):
        create.create(ctx, cursor, words)
    else:
        cursor.skip()
        (alter.alter_table if verb == "ALTER" else lifecycle.drop)(ctx, cursor)


def _object_position(cursor: Cursor) -> int:
    """Vendors have too many modifiers to list, so any words may stand before the kind."""
    for index in cursor.positions():
        here = cursor.from_(index)
        if here.word in _ENDS_OF_MODIFIERS:
            break
        if here.peek(-1) in ("=", "@") and index > cursor.index:
            continue
        # In `CREATE TABEL log (...)` it is a name that looks like a kind.
        is_kind = here.peek(-1) in _LEADING_WORDS or here.peek() not in ("AS", "(", ".", "")
        if here.word in create.KINDS or (is_kind and is_inert_object(here.word)):
            return index
    cursor.skip()
    cursor.take("OR REPLACE")
    raise cursor.failure("Expected TABLE, VIEW or another kind of object")


def _other_object(runner: Runner, ctx: Context, verb: str, cursor: Cursor) -> None:
    at, kind = cursor.at, cursor.skip()
    if kind == "TYPE" and verb == "CREATE":
        declarations.create_type(ctx, cursor)
    if ctx.notes and verb == "CREATE" and kind.endswith("INDEX"):
        mentions.note_index(ctx, cursor)
    if kind not in ("SCHEMA", "DATABASE"):
        return
    if verb == "DROP":
        cursor.take("IF EXISTS")
        if ctx.session.frame.job is None and cursor.at_name:
            schema = cursor.name()[-1]
            lifecycle.drop_schema(ctx, schema)
            runner.routines.known.drop_schema(schema)
    elif moved := cursor.after("TRANSFER"):
        if moved.take("OBJECT ::") or moved.peek() != "::":
            parts = table_name(ctx, moved)
            lifecycle.rename(ctx, [(parts, [*cursor.name(), parts[-1]])], at)
    elif cursor.after("CLONE", "SWAP WITH", "RENAME TO"):
        raise unsupported(f"Cloning, swapping or renaming a whole {kind.lower()}", at)
