"""Procedures, functions and triggers: each is a job, and a call is followed into it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from lineal.model.problems import Code
from lineal.sql.cursor import Cursor, Part
from lineal.sql.failures import LINK_HINT
from lineal.sql.ledger import JobRecord
from lineal.sql.limits import MAX_CALL_DEPTH, MAX_CALLS
from lineal.sql.naming import has_unknown
from lineal.sql.query.context import Context
from lineal.sql.query.item_names import named_by_position
from lineal.sql.query.queries import new_context
from lineal.sql.script.known_routines import SQL_LANGUAGES, Known, KnownRoutines
from lineal.sql.script.nodes import Block, Node, RoutineNode
from lineal.sql.script.parameters import Argument, bind, bind_trigger, parameter_name
from lineal.sql.script.reading import read_string
from lineal.sql.session import Frame
from lineal.sql.state import State, Variable
from lineal.sql.statements.create import create_temporary_table
from lineal.sql.statements.names import column_name, report_unknown, table_name
from lineal.sql.statements.new_tables import define, fill
from lineal.sql.statements.recording import note_reads
from lineal.sql.statements.settings import follow_routine_settings
from lineal.sql.statements.targets import Result
from lineal.sql.tables import Table

if TYPE_CHECKING:
    from lineal.sql.script.runner import Runner

_MAKES_TEMPORARIES = re.compile(r"\btemp(?:orary)?\s+table\b|##", re.IGNORECASE)
# Only through these can a constant argument, or a temporary table not named, matter.
_HANDS_ON = re.compile(r"\b(?:exec|execute|call|perform|prepare|open|identifier)\b", re.IGNORECASE)
_WORD = re.compile(r"\w+")


class _Package(NamedTuple):
    name: list[Part]
    variables: dict[str, Variable]


class Routines:
    """Bodies run when they are called, or else once the script has ended and tables are final."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._session = runner.session
        self.known = KnownRoutines(runner.session)
        self._running: list[Known] = []
        self._depth = self._calls = 0

    def define(self, ctx: Context, node: RoutineNode, package: _Package | None = None) -> None:
        session, naming = self._session, self._session.naming
        parts = naming.split([*(package.name if package else ()), *node.name])
        if node.kind == "package":
            self._define_package(ctx, node, parts)
            return
        if not (node.body or node.text or node.language):
            return
        known = Known(naming.default(parts).text, parts, node, naming.database, naming.search_path)
        if package is not None:
            known.variables = package.variables
        elif node.whole.word in ("PROCEDURE", "FUNCTION"):
            known.variables, known.is_nested = dict(session.state.variables), True
        if node.kind == "trigger":
            known.table = _trigger_table(ctx, node)
        if session.rules.table_functions_are_views and _returns_table(node):
            self._define_table_function(ctx, known)
        else:
            self.known.add(known)

    def _define_package(self, ctx: Context, node: RoutineNode, parts: list[Part]) -> None:
        # With code of its own to run, a package's body is one block.
        members = [
            m for part in node.body for m in (part.body if isinstance(part, Block) else [part])
        ]
        package = _Package(parts, {})
        with self._session.within(replace(self._session.frame, owner=parts, in_block=True)):
            for member in members:
                if isinstance(member, RoutineNode):
                    self.define(ctx, member, package)
                else:
                    self._runner.run([member])
        package.variables.update(self._session.state.variables)

    def _define_table_function(self, ctx: Context, known: Known) -> None:
        """It is read like a view with parameters, so it is a dataset."""
        at, returns = known.node.whole.at, known.node.header.after("RETURNS")
        if returns.word == "@":
            name = returns.name()
            returns.take("TABLE")
            with self._session.state.borrowing([self._session.naming.temporary_key(name)]):
                create_temporary_table(ctx, name, returns)
                self._invoke(known, [], None)
                results = [(ctx, ctx.relation(name, at))]
        else:
            results = self._invoke(known, [], None)
        if not results or has_unknown(known.parts):
            return
        ctx, relation = results[-1]
        if returns.take("TABLE") and returns.word == "(":
            names = [column_name(ctx, item) for item in returns.group().items()]
            relation = named_by_position(ctx, relation, names)
        fill(ctx, define(ctx, known.parts, "function", at), relation, at)

    def call(self, known: Known, arguments: Sequence[Argument], at: int) -> list[Result]:
        self._session.current_job(at).calls[known.name] = None
        is_told = known.has_run and not (known.foreign and self._session.is_logged)
        if known in self._running or (is_told and not self._can_differ(known, arguments)):
            return []
        with self.deeper(f"The call of {known.name}", at) as allowed:
            return self._run_as_job(known, arguments) if allowed else []

    def _can_differ(self, known: Known, arguments: Sequence[Argument]) -> bool:
        """Whether this call can show more than the routine's earlier run did."""
        session = self._session
        source = known.source
        if session.frame.wants_rows or session.frame.trigger_table or known.variables:
            return True
        if any(argument.value.residue.tables for argument in arguments):
            return True
        if any(each.has("OUT", "OUTPUT", "INOUT", "READONLY") for each in known.node.parameters):
            return True
        if (session.language.session_variables and "@" in source) or _MAKES_TEMPORARIES.search(
            source
        ):
            return True
        hands_on = session.language.bare_calls or _HANDS_ON.search(source) is not None
        if hands_on and any(argument.value.texts for argument in arguments):
            return True
        lower = source.lower()
        return any(hands_on or key.rpartition(".")[2] in lower for key in session.state.temporaries)

    @contextmanager
    def deeper(self, what: str, at: int) -> Iterator[bool]:
        """Says whether one more call or dynamic statement may be followed, and reports if not."""
        self._calls = self._calls + 1 if self._depth else 0
        allowed = self._depth < MAX_CALL_DEPTH and self._calls < MAX_CALLS
        if not allowed:
            message = f"{what} is not followed: calls are too deep or too many."
            self._session.report(Code.UNSUPPORTED, message, LINK_HINT, at)
        self._depth += 1
        try:
            yield allowed
        finally:
            self._depth -= 1

    def _run_as_job(self, known: Known, arguments: Sequence[Argument]) -> list[Result]:
        """The job of another file's routine is that file's to record."""
        identity = known.name, known.node.kind, known.node.whole.at
        is_others = known.foreign and not self._session.is_logged
        job = JobRecord(*identity) if is_others else self._session.job(*identity)
        return self._invoke(known, arguments, job)

    def _invoke(
        self, known: Known, arguments: Sequence[Argument], job: JobRecord | None
    ) -> list[Result]:
        session, node = self._session, known.node
        inherited = None if node.parameters else session.frame.trigger_table
        frame = Frame(job, known.parts, known.table or inherited, quiet=known.foreign)
        known.has_run = True
        with self._entered(known, arguments), session.within(frame):
            follow_routine_settings(new_context(session, node.whole), node.header)
            if known.table is not None:
                bind_trigger(session, known.table, node.header)
            if known.function is not None and known.function.leaf not in known.source.lower():
                # The trigger's text has the name that its function had before it was renamed.
                return self.call(known.function, [], node.whole.at)
            results = self._runner.capture(self._body(node))
            for ctx, _ in results if job else ():
                note_reads(ctx)
        return results

    @contextmanager
    def _entered(self, known: Known, arguments: Sequence[Argument]) -> Iterator[None]:
        """Within it, the variables and the default schema are the routine's own."""
        state, naming = self._session.state, self._session.naming
        callers, defaults = state.variables, (naming.database, naming.search_path)
        row = {key: callers[key] for key in ("new", "old") if key in callers}
        common = self._in_common(known, callers)
        known.variables.update((key, callers[key]) for key in common)
        state.variables = known.variables | self._shared(callers) | row
        outs = bind(state, known.node.parameters, arguments)
        naming.database, naming.search_path = known.database, known.search_path
        self._running.append(known)
        try:
            yield
        finally:
            self._running.pop()
            naming.database, naming.search_path = defaults
            own, state.variables = state.variables, callers
        settable = known.variables.keys() - set(map(parameter_name, known.node.parameters))
        known.variables.update((key, own[key]) for key in settable)
        callers.update((key, own[key]) for key in common & settable)
        callers.update(self._shared(own))
        callers.update((variable, own[name]) for name, variable in outs)

    def _in_common(self, known: Known, callers: dict[str, Variable]) -> set[str]:
        """The variables of a package or block that both the routine and its caller are in."""
        is_beside = bool(self._running) and self._running[-1].variables is known.variables
        return known.variables.keys() & callers.keys() if known.is_nested or is_beside else set()

    def _shared(self, variables: dict[str, Variable]) -> dict[str, Variable]:
        if not self._session.language.session_variables:
            return {}
        return {key: variable for key, variable in variables.items() if key.startswith("@")}

    def _body(self, node: RoutineNode) -> list[Node]:
        if node.language not in SQL_LANGUAGES:
            # A function in another language is taken to compute its result and nothing else.
            if node.kind == "procedure":
                message = f"The body of this procedure is {node.language.title()}, not SQL."
                self._session.report(Code.UNSUPPORTED, message, LINK_HINT, node.whole.at)
            return []
        if node.text is not None:
            node.body, node.text = read_string(self._session, node.text), None
        return node.body

    def finish(self) -> None:
        """Runs what nothing has called, callers before those that they may call."""
        while pending := [known for known in self.known if not known.has_run]:
            mentioned: set[str] = set()
            for known in pending:
                mentioned |= set(_WORD.findall(known.source.lower())) - {known.leaf}
            for known in sorted(pending, key=lambda each: each.leaf in mentioned):
                if not known.has_run and not (known.table and known.table.dropped):
                    self._runner.guarded(known.node.whole, partial(self._run_alone, known))
                known.has_run = True

    def _run_alone(self, known: Known, _: Context, __: Cursor) -> None:
        session = self._session
        outer, session.state = session.state, State(dict(session.state.temporaries))
        try:
            self._run_as_job(known, [])
        finally:
            session.state = outer


def _trigger_table(ctx: Context, node: RoutineNode) -> Table | None:
    named = node.header.after("TO" if node.keyword == "RULE" else "ON")
    if named.sees("NESTED TABLE"):
        named = named.after("OF")
    if not named.at_name or named.sees("DATABASE", "ALL SERVER", "SCHEMA"):
        return None
    at, parts = named.at, table_name(ctx, named)
    if has_unknown(parts):
        report_unknown(ctx, parts, at)
        return None
    return ctx.session.tables.find(parts, at, node.name)


def _returns_table(node: RoutineNode) -> bool:
    if node.kind != "function":
        return False
    declared = node.whole.copy().until("FUNCTION", "MACRO").has("TABLE")
    return declared or node.gives_table or node.header.after("RETURNS").word in ("TABLE", "@")
