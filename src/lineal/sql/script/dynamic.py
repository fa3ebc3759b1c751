"""SQL that is held in strings: followed where its text is known, and a problem where it is not."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING

from lineal.model.problems import Code
from lineal.sql.cursor import Cursor
from lineal.sql.failures import LINK_HINT
from lineal.sql.flow import Gap
from lineal.sql.naming import UNKNOWN_MARK
from lineal.sql.passages import STRING
from lineal.sql.query.context import Context, unknown_relation
from lineal.sql.script.parameters import Argument, arguments_in
from lineal.sql.script.reading import Stretch, read, read_string
from lineal.sql.state import Variable
from lineal.sql.statements.targets import Result
from lineal.sql.statements.variables import INTO, assign_row, value_in, variable_keys

if TYPE_CHECKING:
    from lineal.sql.script.runner import Runner


def _prepared_key(name: Cursor) -> str:
    return f"prepared {name.token.text.lower()}"


def prepare(ctx: Context, cursor: Cursor) -> None:
    key = _prepared_key(cursor)
    if cursor.sees("TRANSACTION"):
        return
    cursor.until("AS", "FROM")
    cursor.expect("AS", "FROM")
    is_text = cursor.word in (STRING, "@", "CONCAT") or len(cursor) == 1
    ctx.session.state.variables[key] = value_in(ctx, cursor) if is_text else Variable(query=cursor)


def execute(runner: Runner, ctx: Context, cursor: Cursor) -> list[Result]:
    """A prepared statement's name, or `text [INTO variables] [USING values]`."""
    prepared = ctx.session.state.variables.get(_prepared_key(cursor))
    if prepared is None:
        return _immediate(runner, ctx, cursor)
    cursor.skip()
    if prepared.query is not None:
        return runner.results_of(prepared.query.copy())
    return run_texts(runner, ctx, prepared.texts, arguments_in(ctx, cursor.after("USING")))


def _immediate(runner: Runner, ctx: Context, cursor: Cursor) -> list[Result]:
    text = cursor.until(*INTO, "USING", "RETURNING")
    into = cursor.after(*INTO).until("USING")
    using = cursor.after("USING").until(*INTO, "RETURNING")
    arguments = arguments_in(ctx, using.group() if using.is_group else using)
    if len(text) == 1 and text.word == STRING and not (arguments and "?" in text.token.text):
        with runner.routines.deeper("This dynamic SQL", ctx.start) as allowed:
            nodes = read_string(ctx.session, text) if allowed else []
            with _bound(ctx, arguments):
                results = runner.capture(nodes)
    else:
        results = run_texts(runner, ctx, value_in(ctx, text).texts, arguments)
    if not into:
        return results
    into.take("STRICT")
    keys = variable_keys(into)
    for result_ctx, relation in results:
        assign_row(result_ctx, keys, relation)
    return []


def run_texts(
    runner: Runner, ctx: Context, texts: Sequence[str], arguments: Sequence[Argument]
) -> list[Result]:
    """Runs each text that the statement can have; one with unknown pieces only as a guess."""
    session = ctx.session
    is_known = bool(texts) and not any(UNKNOWN_MARK in text for text in texts)
    if not is_known:
        message = "This SQL is put together at run time, so it may move more than is shown."
        ctx.report(Code.DYNAMIC_SQL, message, LINK_HINT, ctx.start)
    results: list[Result] = []
    start = ctx.passage.file_offset(ctx.start)
    for text in texts:
        frame = replace(session.frame, conditional=session.frame.conditional or len(texts) > 1)
        if UNKNOWN_MARK in text:
            frame = replace(frame, guessed=True, quiet=True)
        with runner.routines.deeper("This dynamic SQL", ctx.start) as allowed:
            stretch = Stretch(
                _numbered(text) if arguments else text, ctx.passage.lines, start, pinned=True
            )
            nodes = read(session, stretch, procedural=True) if allowed else []
            with session.within(frame), _bound(ctx, arguments):
                results += runner.capture(nodes)
    if results or is_known or not session.frame.wants_rows:
        return results
    return [(ctx, unknown_relation(Gap()))]


def _numbered(text: str) -> str:
    """`?` becomes `:_1`, `:_2` and so on, unless the text numbers its placeholders itself."""
    if "$1" in text:
        return text
    numbers = count(1)
    return re.sub(r"'[^']*'|\?", lambda m: f":_{next(numbers)}" if m[0] == "?" else m[0], text)


@contextmanager
def _bound(ctx: Context, arguments: Sequence[Argument]) -> Iterator[None]:
    """Within it, placeholders stand for the arguments. `@variables` of the session stay set."""
    state = ctx.session.state
    outer, state.variables = state.variables, dict(state.variables)
    for position, argument in enumerate(arguments, 1):
        for key in filter(None, (argument.name, f"${position}", str(position), f"_{position}")):
            state.variables[key] = argument.value
    try:
        yield
    finally:
        own, state.variables = state.variables, outer
    if ctx.session.language.session_variables:
        named = {argument.name for argument in arguments}
        outer.update((k, v) for k, v in own.items() if k.startswith("@") and k not in named)
    outer.update((a.variable[0], own[a.name]) for a in arguments if a.variable and a.name)
