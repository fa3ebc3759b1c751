"""The statements of procedural languages, which steer others or hand rows on."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lineal.sql.cursor import Cursor
from lineal.sql.failures import ParseFailure, unsupported
from lineal.sql.passages import STRING
from lineal.sql.query.context import Context
from lineal.sql.script import calls, cursors, data_statements, dynamic
from lineal.sql.script.inert import is_inert
from lineal.sql.script.known_routines import SQL_LANGUAGES
from lineal.sql.script.reading import read_string
from lineal.sql.statements import settings
from lineal.sql.statements.declarations import declare
from lineal.sql.statements.queries import WRITES, is_query
from lineal.sql.statements.recording import note_reads
from lineal.sql.statements.targets import Result
from lineal.sql.statements.variables import assign_row
from lineal.sql.word_sets import word_set

if TYPE_CHECKING:
    from lineal.sql.script.runner import Runner

_ROUTINE_KINDS = ("PROCEDURE", "PROC", "FUNCTION", "ROUTINE", "TRIGGER", "RULE", "EVENT", "TASK")
_DROPS = tuple(f"DROP {kind}" for kind in _ROUTINE_KINDS)
_ALTERS = tuple(f"ALTER {kind}" for kind in _ROUTINE_KINDS)
_CALLING_SELECTS = ("SELECT * FROM", "SELECT", "PERFORM")
_VERBS = WRITES | word_set(
    "SET SELECT WITH LET RAISE RETURN GET ASSERT PERFORM CREATE DROP ALTER TRUNCATE COPY CALL EXEC "
    "EXECUTE DO"
)
_STEPS_OF_A_NAME = word_set(". ( [ :")


def run_statement(runner: Runner, ctx: Context, cursor: Cursor) -> None:
    runner.results += _results(runner, ctx, cursor)


def _results(runner: Runner, ctx: Context, cursor: Cursor) -> list[Result]:
    if ctx.session.frame.in_block and _is_assignment(cursor):
        settings.assignment(ctx, cursor)
        return []
    if "\\" in cursor.words[max(cursor.index, cursor.end - 3) : cursor.end] and cursor.has("GSET"):
        _capture_row(runner, ctx, cursor)
        return []
    if cursor.word in ("SELECT", "PERFORM"):
        settings.follow_set_config(ctx, cursor)
    if cursor.take("EXEC", "EXECUTE"):
        return calls.execute(runner, ctx, cursor)
    if cursor.take("CALL") or _takes_call(runner, cursor):
        return calls.call(runner, ctx, cursor)
    if cursor.word == "EXPLAIN" and (explained := _run_by_explain(cursor)):
        cursor = explained
    if cursor.take("RETURN", "PIPE ROW"):
        return _returned(runner, ctx, cursor)
    if _steers(runner, ctx, cursor):
        return []
    result = data_statements.run(runner, ctx, cursor)
    return [result] if result else []


def _capture_row(runner: Runner, ctx: Context, cursor: Cursor) -> None:
    """psql's `\\gset prefix` makes a variable of each column."""
    statement = cursor.until("\\")
    cursor.take("\\ GSET")
    prefix = cursor.token.text if cursor else ""
    if result := data_statements.run(runner, ctx, statement):
        keys = [((prefix + column.name).lower(),) for column in result[1].columns]
        assign_row(result[0], keys, result[1])


def _run_by_explain(cursor: Cursor) -> Cursor | None:
    """EXPLAIN ANALYZE really runs its statement."""
    statement = cursor.copy()
    options = statement.until(*WRITES, "CREATE", "WITH", "SELECT")
    analyzes = "ANALYZE" in options.words[options.index : options.end]
    return statement if analyzes and statement.has(*WRITES, "CREATE") else None


def _steers(runner: Runner, ctx: Context, cursor: Cursor) -> bool:
    """Runs the statement if it is one of those that give no rows, and says whether it was."""
    if cursor.take("DO"):
        _do(runner, ctx, cursor)
    elif cursor.take("LET"):
        declare(ctx, cursor)
    elif cursor.take("OPEN"):
        cursors.open_cursor(runner, ctx, cursor)
    elif cursor.take("FETCH"):
        cursors.fetch(runner, ctx, cursor)
    elif cursor.take("PREPARE"):
        dynamic.prepare(ctx, cursor)
    elif cursor.take("PERFORM"):
        ctx.query(ctx.session.parser.query("SELECT", cursor), None)
        note_reads(ctx)
    elif cursor.take("ASSERT", "EXIT", "CONTINUE") or _is_function_body(ctx, cursor):
        read_condition(ctx, cursor)
    elif phrase := cursor.take(*_DROPS):
        runner.routines.known.drop(phrase.removeprefix("DROP "), cursor)
    elif cursor.take(*_ALTERS):
        if cursor.after("MODIFY AS", "DO"):
            raise unsupported("A new body for a task", cursor.at)
        runner.routines.known.alter(cursor)
    else:
        return False
    return True


def _do(runner: Runner, ctx: Context, cursor: Cursor) -> None:
    """PostgreSQL's anonymous block, or MySQL's expression whose value is thrown away."""
    language = cursor.after("LANGUAGE")
    if language and language.token.text.upper() not in SQL_LANGUAGES:
        raise unsupported(f"A block in {language.token.text}", cursor.at)
    if cursor.word in (STRING, "LANGUAGE") and cursor.has(STRING):
        runner.capture(read_string(ctx.session, cursor.from_(cursor.find((STRING,)))))
    elif cursor.has("(", "@"):
        read_condition(ctx, cursor)
    else:
        raise cursor.failure("Expected a block in a string")


def _takes_call(runner: Runner, cursor: Cursor) -> bool:
    """PL/SQL's bare `procedure(...)`, and PostgreSQL's SELECT or PERFORM of a known function."""
    session, probe = runner.session, cursor.copy()
    selects = bool(probe.take(*_CALLING_SELECTS))
    if selects and probe.peek(len(probe) - 1) != ")":
        return False
    if not selects and not (session.frame.in_block and session.language.bare_calls):
        return False
    if not probe.at_name or probe.word in ("RETURN", "EXIT", "CONTINUE") or is_inert(probe):
        return False
    try:
        parts = session.naming.split(probe.name())
    except ParseFailure:
        return False
    if probe.word == "(":
        probe.skip()
    if not selects:
        return probe.word in ("", ".")
    return not probe and bool(
        runner.routines.known.find(parts, 0) and cursor.take(*_CALLING_SELECTS)
    )


def _is_function_body(ctx: Context, cursor: Cursor) -> bool:
    """Whether it is the expression that is a function's whole body."""
    frame = ctx.session.frame
    if frame.job is None or frame.job.kind != "function" or frame.in_block:
        return False
    return (cursor.word not in _VERBS or cursor.peek() == "(") and not is_query(cursor)


def _returned(runner: Runner, ctx: Context, cursor: Cursor) -> list[Result]:
    cursor.take("QUERY", "NEXT")
    if cursor.sees("TABLE ("):
        cursor.skip()
        rows = cursor.group()
        return runner.results_of(rows) if is_query(rows) else [cursors.rows_of(runner, ctx, rows)]
    is_statement = cursor.word in ("EXECUTE", *WRITES) and cursor.peek() != "("
    if is_statement or (is_query(cursor) and (cursor.word != "(" or cursor.is_group)):
        return runner.results_of(cursor)
    read_condition(ctx, cursor)
    return []


def read_condition(ctx: Context, cursor: Cursor) -> None:
    """A condition moves no data, but its job depends on what its subqueries read."""
    for token in cursor.tokens:
        ctx.variable(token.text, f"@{token.text}")
    while cursor:
        if cursor.sees("( SELECT", "( WITH"):
            ctx.query(ctx.session.parser.query(cursor.group()), None)
        else:
            cursor.index += 1
    note_reads(ctx)


def _is_assignment(cursor: Cursor) -> bool:
    if cursor.word in _VERBS and cursor.peek() not in (":=", "="):
        return False
    previous = "."
    for index in cursor.positions():
        word = cursor.words[index]
        if word in (":=", "="):
            return index > cursor.index
        if word not in _STEPS_OF_A_NAME and previous not in (".", ":"):
            return False
        previous = word
    return False
