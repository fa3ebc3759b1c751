"""Cursors, and loops over their rows."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from lineal.sql.cursor import Cursor
from lineal.sql.query.context import Context
from lineal.sql.script.dynamic import execute
from lineal.sql.state import Variable
from lineal.sql.statements.queries import WRITES, is_query
from lineal.sql.statements.recording import note_reads
from lineal.sql.statements.settings import assign_expression
from lineal.sql.statements.targets import Result, empty_relation
from lineal.sql.statements.variables import INTO, assign, assign_row, record_of, variable_keys

if TYPE_CHECKING:
    from lineal.sql.script.runner import Runner


def open_cursor(runner: Runner, ctx: Context, cursor: Cursor) -> None:
    if cursor.sees("SYMMETRIC KEY", "MASTER KEY"):
        return
    cursor.take("GLOBAL", ":")
    named = cursor.copy()
    key = named.name()[-1].text.lower()
    if named and not named.sees("(", "FOR", "SCROLL", "NO", "USING"):
        raise named.failure("Expected FOR")
    if query := cursor.after("FOR"):
        is_statement = is_query(query) or query.word == "EXECUTE"
        result = _last(
            ctx, runner.results_of(query) if is_statement else execute(runner, ctx, query)
        )
    else:
        result = rows_of(runner, ctx, cursor, reopen=True)
    old = ctx.session.state.variables.get(key, Variable())
    opened = replace(record_of(*result), query=old.query, parameters=old.parameters)
    ctx.session.state.variables[key] = opened
    note_reads(result[0])


def _last(ctx: Context, results: list[Result]) -> Result:
    return results[-1] if results else (ctx, empty_relation())


def rows_of(runner: Runner, ctx: Context, cursor: Cursor, reopen: bool = False) -> Result:
    """The rows of the named cursor, whose query is resolved when it is opened."""
    variables = ctx.session.state.variables
    cursor.take(":")
    variable = ctx.variable(cursor.name()[-1].text) or Variable()
    if variable.query is None or (variable.row is not None and not reopen):
        return ctx, variable.row or empty_relation()
    given = cursor.group().items() if cursor.word == "(" else []
    for name in variable.parameters:
        variables.setdefault(name, Variable())
    for name, value in zip(variable.parameters, given, strict=False):
        assign_expression(ctx, (name,), value.after("=>", ":=") or value)
    query = variable.query.copy()
    if len(query) == 1:
        # Snowflake declares a cursor for a result set.
        query = (variables.get(query.word.lower(), Variable()).query or query).copy()
    return _last(ctx, runner.results_of(query))


def fetch(runner: Runner, ctx: Context, cursor: Cursor) -> None:
    named = cursor.until(*INTO)
    if cursor.take(*INTO) and named:
        named = named.after("FROM", "IN") or named
        if len(named) > 1:
            named.take("NEXT", "GLOBAL")
        result_ctx, relation = rows_of(runner, ctx, named)
        assign_row(result_ctx, variable_keys(cursor.until("LIMIT")), relation)


def bind_loop(runner: Runner, variables: Cursor, ctx: Context, source: Cursor) -> None:
    """FOR record IN a query, a cursor, an array or a range."""
    keys = variable_keys(variables.until("SLICE"))
    source = source.after("CURSOR FOR") or source
    if not keys:
        raise source.failure("Expected a variable before IN")
    if is_query(source) or source.word in ("EXECUTE", *WRITES):
        results = runner.results_of(source)
    elif source.token.text.lower() in ctx.session.state.variables and not source.has("."):
        results = [rows_of(runner, ctx, source, reopen=True)]
    elif source.take("ARRAY"):
        assign_expression(ctx, keys[0], source)
        return
    else:
        assign(ctx, keys[0], Variable())
        return
    result_ctx, relation = _last(ctx, results)
    if len(keys) == 1:
        assign(result_ctx, keys[0], record_of(result_ctx, relation))
    else:
        assign_row(result_ctx, keys, relation)
    note_reads(result_ctx)
