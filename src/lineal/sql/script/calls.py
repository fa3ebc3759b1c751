"""CALL and EXEC."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from lineal.model.problems import Code
from lineal.sql.cursor import Cursor, Part
from lineal.sql.failures import LINK_HINT
from lineal.sql.flow import Gap
from lineal.sql.naming import UNKNOWN_MARK, dotted
from lineal.sql.query.context import Context, unknown_relation
from lineal.sql.query.spelling import split_name
from lineal.sql.script import dynamic
from lineal.sql.script.parameters import Argument, arguments_in
from lineal.sql.state import Variable
from lineal.sql.statements import alter, lifecycle, settings
from lineal.sql.statements.names import Name
from lineal.sql.statements.targets import Result, Target

if TYPE_CHECKING:
    from lineal.sql.script.runner import Runner

# Many users' procedures start with `sp_` too, so SQL Server's own are told by what follows.
_BUILT_IN = re.compile(
    r"(?:^|\.)(?:(?:sys|system|bq|msdb|ht[pf])\.|system\$|xp_|dbms_|utl_|apex_|owa_|ctx_|pg_"
    r"|(?:raise_application_error|moddatetime)$"
    r"|sp_(?:\w+extendedproperty|help|add(?:role|type|user|login|message"
    r"|linked|srv|_job|_sched)|drop(?:role|type|user|login|message|server)|(?:un)?bind|configure"
    r"|dboption|updatestats|recompile|refresh(?:view|sql)|(?:get|release)applock|set_session"
    r"|spaceused|xml_|fulltext|send_dbmail|settrigger|tableoption|changedbowner|who|cdc_|oa))"
)
# Built-in procedures that run SQL, with the position of the argument that holds it.
_RUNS_SQL = {
    "sp_sqlexec": 0,
    "dbms_utility.exec_ddl_statement": 0,
    "dbms_sql.parse": 1,
    "sp_msforeachtable": None,
    "sp_msforeachdb": None,
}


def execute(runner: Runner, ctx: Context, cursor: Cursor) -> list[Result]:
    """The cursor is past EXEC or EXECUTE, which means something else in each language."""
    if cursor.sees("AS", "ALERT", "NOTEBOOK"):
        return []
    if cursor.take("FUNCTION", "PROCEDURE", "TASK"):
        return call(runner, ctx, cursor)
    if cursor.take("IMMEDIATE") or ctx.session.language.execute_runs == "text":
        return dynamic.execute(runner, ctx, cursor)
    if cursor.word == "(":
        text = cursor.group()
        if cursor.has("AT"):
            message = "This SQL runs on another server, so what it moves is not shown."
            ctx.report(Code.DYNAMIC_SQL, message, LINK_HINT, ctx.start)
            return _unknown_rows(ctx)
        return dynamic.execute(runner, ctx, text)
    if cursor.word == ":" and cursor.has(":="):
        settings.assignment(ctx, cursor)
        return []
    if cursor.word == "@" and cursor.peek(2) == "=":
        cursor.until("=")
        cursor.skip()
    return call(runner, ctx, cursor)


def call(runner: Runner, ctx: Context, cursor: Cursor) -> list[Result]:
    parts = ctx.session.naming.split(cursor.name())
    if parts[0].text.startswith("@"):
        texts = (ctx.variable(parts[0].text) or Variable()).texts
        if len(texts) != 1 or UNKNOWN_MARK in texts[0]:
            return dynamic.run_texts(runner, ctx, (), ())
        parts = split_name(texts[0])
    listed = cursor.group() if cursor.word == "(" else cursor.until("WITH", "INTO")
    arguments = arguments_in(ctx, listed)
    known = runner.routines.known.find(parts, len(arguments))
    if known is not None:
        return runner.routines.call(known, arguments, ctx.start)
    return _call_unknown(runner, ctx, parts, arguments)


def _call_unknown(
    runner: Runner, ctx: Context, parts: Sequence[Part], arguments: list[Argument]
) -> list[Result]:
    name, leaf = dotted(parts), parts[-1].text.lower()
    if leaf == "sp_executesql" and arguments:
        return _sp_executesql(runner, ctx, arguments)
    if (spelling := leaf if leaf in _RUNS_SQL else name.lower()) in _RUNS_SQL:
        position = _RUNS_SQL[spelling]
        held = [] if position is None else arguments[position : position + 1]
        return dynamic.run_texts(runner, ctx, held[0].value.texts if held else (), ())
    if leaf == "sp_rename":
        return _sp_rename(runner, ctx, arguments)
    is_method = len(parts) > 1 and parts[0].text.lower() in ctx.session.state.variables
    if not is_method and not _BUILT_IN.search(name.lower()):
        ctx.session.current_job(ctx.start).calls[name] = None
        message = f"Procedure {name} is called, but its definition is not known."
        ctx.report(Code.UNKNOWN_PROCEDURE, message, "Scan the file that defines it.", ctx.start)
    return _unknown_rows(ctx)


def _unknown_rows(ctx: Context) -> list[Result]:
    return [(ctx, unknown_relation(Gap()))] if ctx.session.frame.wants_rows else []


def _sp_executesql(runner: Runner, ctx: Context, arguments: list[Argument]) -> list[Result]:
    text, declarations, values = arguments[0], arguments[1:2], arguments[2:]
    names = re.findall(r"@\w+", "".join(t for d in declarations for t in d.value.texts[:1]))
    for argument, name in zip(values, names, strict=False):
        argument.name = argument.name or name.lower()
    return dynamic.run_texts(runner, ctx, text.value.texts, values)


def _sp_rename(runner: Runner, ctx: Context, arguments: list[Argument]) -> list[Result]:
    given = {
        argument.name or default: argument.value.texts
        for argument, default in zip(arguments, ("@objname", "@newname", "@objtype"), strict=False)
    }
    names = [*given.get("@objname", ()), *given.get("@newname", ())]
    if len(names) != 2 or any(UNKNOWN_MARK in name for name in names):
        return dynamic.run_texts(runner, ctx, (), ())
    old, new = split_name(names[0]), split_name(names[1])[-1]
    kind = "".join(given.get("@objtype", ())).upper()
    owner = ctx.session.tables.declared(old[:-1]) if len(old) > 1 else None
    is_column = owner is not None and ctx.fold(*old[-1]) in owner.relation.by_key
    if len(old) > 1 and (kind == "COLUMN" or (not kind and is_column)):
        target = Target.named(ctx, old[:-1], ctx.start)
        alter.rename_column(target, ctx.fold(*old[-1]), Name(ctx.fold(*new), new.text))
    elif kind in ("", "OBJECT"):
        lifecycle.rename(ctx, [(old, [*old[:-1], new])], ctx.start)
    return []
