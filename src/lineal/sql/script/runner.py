"""Runs a script's structure in order, keeping the state that its statements share."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from lineal.model.problems import Code
from lineal.sql.cursor import Cursor
from lineal.sql.failures import StatementError, fault
from lineal.sql.limits import MAX_NESTING
from lineal.sql.query.context import Context
from lineal.sql.query.queries import new_context
from lineal.sql.script import cursors, steering
from lineal.sql.script.nodes import (
    Block,
    Branch,
    Broken,
    Declaration,
    InSchema,
    Loop,
    Node,
    RoutineNode,
    Simple,
)
from lineal.sql.script.routines import Routines
from lineal.sql.session import Session
from lineal.sql.state import State
from lineal.sql.statements.declarations import declare
from lineal.sql.statements.recovery import is_plain_query, recover
from lineal.sql.statements.targets import Result

# A loop runs twice, so that what it writes late reaches what it reads early; deep ones run once.
_REPEATED_LOOP_DEPTH = 2

Handler = Callable[[Context, Cursor], None]


class Runner:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.routines = Routines(self)
        self.results: list[Result] = []
        # Queries that could not be resolved, which may be all that the file was meant to define.
        self.failed_queries: list[Cursor] = []
        self._capturing = False
        self._loop_depth = 0

    def capture(self, nodes: Sequence[Node]) -> list[Result]:
        """Runs the nodes, and gives the result sets that they return."""
        outer = self.results, self._capturing
        self.results, self._capturing = [], True
        try:
            self.run(nodes)
            return self.results
        finally:
            self.results, self._capturing = outer

    def results_of(self, cursor: Cursor) -> list[Result]:
        """The rows that a query, a call or a write gives to the statement that it is part of."""
        with self.session.within(replace(self.session.frame, wants_rows=True)):
            return self.capture([Simple(cursor)])

    def run(self, nodes: Sequence[Node]) -> None:
        for node in nodes:
            match node:
                case Simple(tokens, flaw):
                    self._simple(tokens)
                    if flaw is not None:
                        self.session.fail(flaw)
                case Declaration(tokens):
                    self.guarded(tokens, declare)
                case Block():
                    self._block(node)
                case InSchema():
                    self._in_schema(node)
                case Branch():
                    self._branch(node)
                case Loop():
                    self._loop(node)
                case RoutineNode():
                    self.guarded(node.whole, partial(self._define, node))
                case Broken(error):
                    self.session.fail(error)

    def guarded(self, tokens: Cursor, handler: Handler) -> StatementError | None:
        """Runs the handler. Whatever goes wrong costs this one statement, and is reported."""
        if not tokens:
            return None
        ctx = new_context(self.session, tokens)
        if ctx.notes:
            ctx.notes.statements.append((ctx.statement, self.session.frame))
        try:
            _check_nesting(tokens)
            handler(ctx, tokens.copy())
        except StatementError as raised:
            error = raised
        except Exception as raised:  # noqa: BLE001 - one statement must not end a whole scan
            error = fault(raised)
        else:
            return None
        self.session.ledger.withdraw_findings(ctx.first_finding)
        self.session.fail(error, tokens)
        return error

    def _simple(self, tokens: Cursor) -> None:
        error = self.guarded(tokens, partial(steering.run_statement, self))
        if error is None or error.code is Code.TOO_LARGE:
            return
        if is_plain_query(tokens) and not self._capturing:
            self.failed_queries.append(tokens)
            return
        ctx = new_context(self.session, tokens)
        # The problem just reported belongs to the table that the statement writes.
        ctx.first_finding -= not self.session.frame.quiet
        with suppress(StatementError):
            self.results += recover(ctx, tokens.copy())

    def _define(self, node: RoutineNode, ctx: Context, _: Cursor) -> None:
        self.routines.define(ctx, node)

    def _block(self, block: Block) -> None:
        with self.session.within(replace(self.session.frame, in_block=True)):
            self.run(block.body)
            if block.handlers:
                self._branch(Branch([], block.handlers), block.catches)

    def _in_schema(self, node: InSchema) -> None:
        naming = self.session.naming
        outer, naming.search_path = naming.search_path, [node.schema, *naming.search_path]
        self.run(node.body)
        naming.search_path = outer

    def _branch(self, branch: Branch, header: Sequence[Cursor] = ()) -> None:
        session = self.session
        for condition in branch.conditions:
            self.guarded(condition, steering.read_condition)
        before = session.state
        outcomes: list[State] = [] if branch.exhaustive else [before]
        for number, arm in enumerate(branch.arms):
            guards = (*session.frame.guards, (header or branch.conditions, number))
            with session.within(replace(session.frame, conditional=True, guards=guards)):
                session.state = before.copy()
                self.run(arm)
                outcomes.append(session.state)
        session.state = before
        before.become_either(outcomes)

    def _loop(self, loop: Loop) -> None:
        if loop.source is not None and loop.variables is not None:
            self.guarded(loop.source, partial(cursors.bind_loop, self, loop.variables.copy()))
        elif loop.source is not None:
            self.guarded(loop.source, steering.read_condition)
        self._loop_depth += 1
        for _ in range(2 if self._loop_depth <= _REPEATED_LOOP_DEPTH else 1):
            self._branch(Branch([], [loop.body]), [loop.source] if loop.source else [])
        self._loop_depth -= 1


def _check_nesting(tokens: Cursor) -> None:
    too_deep = tokens.passage.too_deep
    index = bisect_left(too_deep, tokens.index)
    if index < len(too_deep) and too_deep[index] < tokens.end:
        message = f"This statement is nested more than {MAX_NESTING:,} levels deep."
        raise StatementError(Code.TOO_LARGE, message, "Split it into several.", tokens.at)
