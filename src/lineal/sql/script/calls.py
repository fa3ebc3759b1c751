"""CALL, EXEC and dynamic SQL."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from lineal.model.problems import Code
from lineal.sql.cursor import Cursor, Part
from lineal.sql.failures import ParseFailure
from lineal.sql.naming import UNKNOWN_MARK
from lineal.sql.passages import STRING
from lineal.sql.query.context import Context
from lineal.sql.query.queries import new_context
from lineal.sql.query.structs import split_name
from lineal.sql.script.routines import Argument
from lineal.sql.state import Variable
from lineal.sql.statements import alter
from lineal.sql.statements.inserts import Result
from lineal.sql.statements.targets import Name, Target
from lineal.sql.statements.variables import assign_row, evaluate, variable_key, variable_keys

if TYPE_CHECKING:
    from lineal.sql.script.runner import Runner

_BUILT_IN_PREFIXES = (
    "sp_",
    "xp_",
    "sys.",
    "dbms_",
    "utl_",
    "system.",
    "system$",
    "bq.",
    "msdb.",
    "master.",
    "raise_application_error",
    "htp.",
    "apex_",
    "pg_",
)
_INTO = ("INTO", "BULK COLLECT INTO")


def execute(runner: Runner, ctx: Context, cursor: Cursor) -> list[Result]:
    """The cursor is past EXEC or EXECUTE, which means something else in each language."""
    rules, variables = ctx.rules, ctx.session.state.variables
    if cursor.sees("AS", "TASK"):
        return []
    if cursor.take("FUNCTION", "PROCEDURE") or (
        rules.client == "sqlplus" and not cursor.sees("IMMEDIATE")
    ):
        return call(runner, ctx, cursor)
    if not rules.needs_semicolons:
        return (
            dynamic(runner, ctx, cursor.group())
            if cursor.word == "("
            else _exec(runner, ctx, cursor)
        )
    prepared = variables.get(f"prepared {cursor.word.lower()}")
    if prepared is None:
        cursor.take("IMMEDIATE")
        return dynamic(runner, ctx, cursor)
    cursor.skip()
    arguments = _arguments(ctx, cursor.group() if cursor.word == "(" else cursor.after("USING"))
    if prepared.query is not None:
        return runner.results_of(prepared.query.copy())
    return _run_texts(runner, ctx, prepared.texts, arguments)


def prepare(ctx: Context, cursor: Cursor) -> None:
    key = f"prepared {cursor.skip().lower()}"
    cursor.until("AS", "FROM")
    cursor.skip()
    is_text = cursor.word in (STRING, "@") or len(cursor) == 1
    ctx.session.state.variables[key] = (
        _value(ctx, cursor) if is_text else Variable(query=cursor.rest())
    )


def dynamic(runner: Runner, ctx: Context, cursor: Cursor) -> list[Result]:
    """`text [INTO variables] [USING values]`."""
    text = cursor.until(*_INTO, "USING", "RETURNING")
    into, using = (
        cursor.after(*_INTO).until("USING"),
        cursor.after("USING").until(*_INTO, "RETURNING"),
    )
    if using.word == "(" and ctx.passage.closers.get(using.index) == using.end - 1:
        using = using.group()
    arguments = _arguments(ctx, using)
    if len(text) == 1 and text.word == STRING and not arguments:
        results = runner.capture(runner.read_string(text))
    else:
        results = _run_texts(runner, ctx, _value(ctx, text).texts, arguments)
    if not into:
        return results
    into.take("STRICT")
    keys = variable_keys(into)
    for result_ctx, relation in results:
        assign_row(result_ctx, keys, relation)
    return []


def _run_texts(
    runner: Runner, ctx: Context, texts: Sequence[str], arguments: Sequence[Argument]
) -> list[Result]:
    session = ctx.session
    if not texts or any(UNKNOWN_MARK in text for text in texts):
        message = (
            "This statement's SQL is put together at run time, so it may move more than is shown."
        )
        ctx.report(Code.DYNAMIC_SQL, message, "Record what it moves with `lineal link`.", ctx.start)
    results: list[Result] = []
    outer = session.state.variables
    for text in texts:
        session.state.variables = dict(outer)
        for position, argument in enumerate(arguments, 1):
            for key in filter(None, (argument.name, f"${position}", str(position))):
                session.state.variables[key] = argument.value
        guessed = UNKNOWN_MARK in text
        frame = session.frame
        frame = replace(frame, guessed=True, quiet=True) if guessed else frame
        with session.within(replace(frame, conditional=frame.conditional or len(texts) > 1)):
            results += runner.capture_dynamic(text, ctx.start)
        for argument in arguments:
            if argument.variable and argument.name in session.state.variables:
                outer[argument.variable[0]] = session.state.variables[argument.name]
    session.state.variables = outer
    return results


def _exec(runner: Runner, ctx: Context, cursor: Cursor) -> list[Result]:
    """T-SQL's `EXEC [@status =] procedure arguments`."""
    if cursor.word == "@" and cursor.peek(2) == "=":
        cursor.index += 3
    parts = cursor.name()
    if parts[0].text.startswith("@"):
        texts = (ctx.variable(parts[0].text) or Variable()).texts
        if len(texts) != 1 or UNKNOWN_MARK in texts[0]:
            return _run_texts(runner, ctx, (), ())
        parts = split_name(texts[0])
    arguments = _arguments(ctx, cursor.until("WITH"))
    name = parts[-1].text.lower()
    if name == "sp_executesql" and arguments:
        declared = (
            "".join(arguments[1].value.texts[:1]).lower().split() if len(arguments) > 1 else []
        )
        names = [word.lstrip(",") for word in declared if word.lstrip(",").startswith("@")]
        for argument, declared_name in zip(arguments[2:], names, strict=False):
            argument.name = argument.name or declared_name
        return _run_texts(runner, ctx, arguments[0].value.texts, arguments[2:])
    if name == "sp_rename":
        _sp_rename(ctx, [argument.value.texts[0] for argument in arguments if argument.value.texts])
        return []
    return _call(runner, ctx, parts, arguments)


def _sp_rename(ctx: Context, texts: list[str]) -> None:
    if len(texts) < 2:
        return
    old, new = split_name(texts[0]), split_name(texts[1])[-1]
    kind = texts[2].upper() if len(texts) > 2 else "OBJECT"
    if kind == "COLUMN" and len(old) > 1:
        target = Target.named(ctx, old[:-1], ctx.start)
        alter.rename_column(target, ctx.fold(*old[-1]), Name(ctx.fold(*new), new.text))
    elif kind == "OBJECT":
        alter.rename(ctx, [(old, [*old[:-1], new])], ctx.start)


def call(runner: Runner, ctx: Context, cursor: Cursor) -> list[Result]:
    parts = ctx.session.naming.split(cursor.name())
    arguments = _arguments(ctx, cursor.group()) if cursor.word == "(" else []
    return _call(runner, ctx, parts, arguments)


def _call(
    runner: Runner, ctx: Context, parts: Sequence[Part], arguments: list[Argument]
) -> list[Result]:
    known = runner.routines.find(parts, len(arguments))
    if known is not None:
        return runner.routines.call(known, arguments, ctx.start, runner.wants_rows)
    name = ".".join(part.text for part in parts)
    is_method = len(parts) > 1 and parts[0].text.lower() in ctx.session.state.variables
    spellings = (name.lower(), parts[-1].text.lower())
    if not is_method and not any(each.startswith(_BUILT_IN_PREFIXES) for each in spellings):
        ctx.session.current_job(ctx.start).calls[name] = None
        message = f"Procedure {name} is called, but its definition is not known."
        ctx.report(Code.UNKNOWN_PROCEDURE, message, "Scan the file that defines it.", ctx.start)
    return []


def _arguments(ctx: Context, cursor: Cursor) -> list[Argument]:
    arguments = []
    for item in cursor.items():
        item.take("IN OUT", "IN", "OUT")
        name = ""
        if item.peek() in ("=>", ":=") or (item.word == "@" and item.peek(2) == "="):
            name = item.name()[-1].text.lower()
            item.skip()
        elif item.has("AS") and item.peek(len(item) - 2) == "AS":
            name = "@" + item.peek(len(item) - 1).lower()
            item.end -= 2
        item = item.until("OUTPUT", "OUT") if len(item) > 1 else item
        is_variable = len(item) == (2 if item.word in ("@", ":") else 1) and (
            item.at_name or item.word == ":"
        )
        arguments.append(
            Argument(name, _value(ctx, item.copy()), variable_key(item) if is_variable else None)
        )
    return arguments


def _value(ctx: Context, cursor: Cursor) -> Variable:
    try:
        return evaluate(new_context(ctx.session, cursor), ctx.session.parser.expression(cursor))
    except ParseFailure:
        if "SELECT" in cursor.words[cursor.index : cursor.end]:
            raise
        return Variable()
