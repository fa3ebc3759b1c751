"""Runs a script's structure in order, keeping the state that its statements share."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace

from lineal.model.problems import Code
from lineal.sql.cursor import Cursor
from lineal.sql.failures import ParseFailure, StatementError
from lineal.sql.inputs import Text
from lineal.sql.limits import MAX_CALL_DEPTH, MAX_NESTING
from lineal.sql.passages import STRING
from lineal.sql.positions import Lines
from lineal.sql.query.context import Context
from lineal.sql.query.queries import new_context
from lineal.sql.script import calls, cursors
from lineal.sql.script.blocks import Blocks
from lineal.sql.script.data_statements import DataStatements, is_inert
from lineal.sql.script.nodes import (
    Block,
    Branch,
    Broken,
    Declaration,
    Loop,
    Node,
    RoutineNode,
    Simple,
)
from lineal.sql.script.routines import Routines
from lineal.sql.session import Session
from lineal.sql.statements import settings
from lineal.sql.statements.create import is_query
from lineal.sql.statements.inserts import Result
from lineal.sql.statements.recovery import recover
from lineal.sql.statements.targets import note_reads

# A loop runs twice, so that what it writes late reaches what it reads early; deep ones run once.
_REPEATED_LOOP_DEPTH = 2
_MAX_TOKENIZER_RESTARTS = 20


class Runner:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.routines = Routines(self)
        self.results: list[Result] = []
        # Queries that could not be resolved, which may be all that the file was meant to define.
        self.failed_queries: list[Cursor] = []
        self.wants_rows = False
        self._data = DataStatements(self._rows_for_insert, self._embedded)
        self._block_depth = self._loop_depth = self._dynamic_depth = 0

    def read(
        self, text: str, lines: Lines, start: int, procedural: bool = False, pinned: bool = False
    ) -> list[Node]:
        """After a string that never ends, it goes on at the next line that ends a statement."""
        nodes: list[Node] = []
        for _ in range(_MAX_TOKENIZER_RESTARTS):
            passage, failed_at = self.session.passage(text, lines, start, pinned)
            cursor = Cursor(passage)
            if failed_at is not None:
                cursor.end = max((i for i, w in enumerate(passage.words) if w == ";"), default=0)
            nodes += Blocks(cursor, self.session.rules, procedural).script()
            if failed_at is None:
                break
            message = "A string, quoted name or comment starts here and never ends"
            nodes.append(Broken(ParseFailure(message, passage.base + failed_at)))
            resume = text.find(";\n", failed_at) + 1
            if not resume:
                break
            text, start = text[resume:], start if pinned else start + resume
        return nodes

    def read_string(self, cursor: Cursor) -> list[Node]:
        text, lines, start, pinned = self._locate_string(cursor)
        return self.read(text, lines, start, procedural=True, pinned=pinned)

    def _locate_string(self, cursor: Cursor) -> tuple[str, Lines, int, bool]:
        passage, token = cursor.passage, cursor.token
        offset = passage.text.find(token.text, token.start, token.end + 1)
        if offset >= 0 or passage.pinned:
            return (
                token.text,
                passage.lines,
                passage.file_offset(passage.base + offset),
                passage.pinned,
            )
        line, column = passage.lines.locate(passage.file_offset(cursor.at))
        padded = Text(passage.lines.file, " " * column + token.text, first_line=line)
        return token.text, Lines(padded), column, False

    def _embedded(self, cursor: Cursor) -> Cursor:
        passage, _ = self.session.passage(*self._locate_string(cursor))
        passage.mark_statement(0, len(passage.words))
        if not passage.words:
            raise cursor.failure("Expected a query")
        return Cursor(passage).until(";")

    def capture(self, nodes: Sequence[Node]) -> list[Result]:
        """Runs the nodes, and gives the result sets that they return."""
        outer, self.results = self.results, []
        self._block_depth += 1
        try:
            self.run(nodes)
            return self.results
        finally:
            self._block_depth -= 1
            self.results = outer

    def capture_dynamic(self, text: str, at: int) -> list[Result]:
        if self._dynamic_depth >= MAX_CALL_DEPTH:
            return []
        passage = self.session.evidence.passage(at)
        self._dynamic_depth += 1
        try:
            return self.capture(self.read(text, passage.lines, passage.file_offset(at), True, True))
        finally:
            self._dynamic_depth -= 1

    def results_of(self, cursor: Cursor) -> list[Result]:
        return self.capture([Simple(cursor)])

    def _rows_for_insert(self, cursor: Cursor) -> list[Result]:
        outer, self.wants_rows = self.wants_rows, True
        try:
            return self.results_of(cursor)
        finally:
            self.wants_rows = outer

    def run(self, nodes: Sequence[Node]) -> None:
        for node in nodes:
            match node:
                case Simple(tokens):
                    self._guarded(tokens, self._statement, recovers=True)
                case Declaration(tokens):
                    self._guarded(tokens, settings.declare)
                case Block():
                    self._block(node)
                case Branch():
                    self._branch(node)
                case Loop():
                    self._loop(node)
                case RoutineNode():
                    self._guarded(
                        node.whole, lambda *_, routine=node: self.routines.define(routine)
                    )  # type: ignore[misc]
                case Broken(error):
                    self.session.fail(error)

    def _guarded(
        self, tokens: Cursor, handler: Callable[[Context, Cursor], None], recovers: bool = False
    ) -> None:
        if not tokens:
            return
        ctx = new_context(self.session, tokens)
        findings = self.session.ledger.findings
        try:
            _check_nesting(tokens)
            handler(ctx, tokens.copy())
        except StatementError as error:
            del findings[ctx.first_finding :]
            self.session.fail(error, tokens)
            if not recovers or error.code is Code.TOO_LARGE:
                return
            if (
                is_query(tokens)
                and not tokens.has("INTO", "INSERT", "UPDATE", "DELETE", "MERGE")
                and not self._block_depth
            ):
                self.failed_queries.append(tokens)
            else:
                recover(ctx, tokens.copy())

    def _block(self, block: Block) -> None:
        self._block_depth += bool(self.session.rules.needs_semicolons)
        self.run(block.body)
        if block.handlers:
            self._branch(Branch([], block.handlers))
        self._block_depth -= bool(self.session.rules.needs_semicolons)

    def _branch(self, branch: Branch) -> None:
        session = self.session
        for condition in branch.conditions:
            self._guarded(condition, _test)
        before = session.state
        after = None if branch.exhaustive else before.copy()
        with session.within(replace(session.frame, conditional=True)):
            for arm in branch.arms:
                session.state = before.copy()
                self.run(arm)
                if after is None:
                    after = session.state
                else:
                    after.absorb(session.state)
        session.state = before
        if after is not None:
            before.temporaries, before.variables = after.temporaries, after.variables

    def _loop(self, loop: Loop) -> None:
        source, variables = loop.source, loop.variables
        if source is not None and variables is not None:
            self._guarded(
                source, lambda ctx, rows: cursors.bind_loop(self, ctx, variables.copy(), rows)
            )
        elif source is not None:
            self._guarded(source, _test)
        self._loop_depth += 1
        for _ in range(2 if self._loop_depth <= _REPEATED_LOOP_DEPTH else 1):
            self._branch(Branch([], [loop.body]))
        self._loop_depth -= 1

    def _statement(self, ctx: Context, cursor: Cursor) -> None:
        if cursor.take("EXEC", "EXECUTE"):
            self.results += calls.execute(self, ctx, cursor)
        elif cursor.take("CALL") or self._is_call(cursor):
            self.results += calls.call(self, ctx, cursor)
        elif self._block_depth and _is_assignment(cursor):
            settings.assignment(ctx, cursor)
        elif not self._procedural(ctx, cursor):
            result = self._data.run(ctx, cursor, self._block_depth > 0)
            self.results += [result] if result else []

    def _is_call(self, cursor: Cursor) -> bool:
        """PL/SQL's bare `procedure(...)`, and PostgreSQL's SELECT or PERFORM of a known function."""
        probe = cursor.copy()
        selects = bool(probe.take("SELECT * FROM", "SELECT", "PERFORM"))
        if not selects and not (self._block_depth and self.session.rules.client == "sqlplus"):
            return False
        if (
            not probe.at_name
            or is_inert(probe)
            or probe.word in ("RETURN", "VALUES")
            or len(probe.copy().until("(")) > 5
        ):
            return False
        try:
            parts = probe.name()
        except ParseFailure:
            return False
        has_arguments = probe.word == "(" and bool(probe.skip())
        if probe or (selects and not (has_arguments and self.routines.find(parts, 0))):
            return False
        cursor.take("SELECT * FROM", "SELECT", "PERFORM")
        return True

    def _procedural(self, ctx: Context, cursor: Cursor) -> bool:
        """Runs the statement if it is one that steers, and says whether it was."""
        if cursor.take("DO"):
            cursor.until(STRING)
            self.capture(self.read_string(cursor) if cursor else [])
        elif cursor.take("LET"):
            settings.declare(ctx, cursor)
        elif cursor.take("OPEN"):
            cursors.open_cursor(self, ctx, cursor)
        elif cursor.take("FETCH"):
            cursors.fetch(self, ctx, cursor)
        elif cursor.take("PREPARE"):
            calls.prepare(ctx, cursor)
        elif cursor.take("PERFORM"):
            ctx.query(self.session.parser.query("SELECT", cursor), None)
            note_reads(ctx)
        elif cursor.take("RETURN", "PIPE ROW"):
            self._return(ctx, cursor)
        elif kind := cursor.take("DROP PROCEDURE", "DROP PROC", "DROP FUNCTION", "DROP TRIGGER"):
            cursor.take("IF EXISTS")
            if not self.session.frame.job:
                self.routines.drop(kind.removeprefix("DROP "), cursor.name())
        elif self.session.frame.owner and self._is_function_body(cursor):
            _test(ctx, cursor)
        else:
            return False
        return True

    def _is_function_body(self, cursor: Cursor) -> bool:
        """A function whose whole body is an expression."""
        job = self.session.frame.job
        plain = job is not None and job.kind == "function" and self._block_depth == 1
        return (
            plain
            and not is_query(cursor)
            and cursor.word
            not in (
                "INSERT",
                "UPDATE",
                "DELETE",
                "MERGE",
                "CREATE",
                "DROP",
                "ALTER",
                "SET",
                "TRUNCATE",
            )
            and self.session.rules.needs_semicolons
        )

    def _return(self, ctx: Context, cursor: Cursor) -> None:
        cursor.take("QUERY", "NEXT")
        if cursor.sees("TABLE ("):
            cursor.skip()
            named = cursor.group()
            self.results += (
                self.results_of(named) if is_query(named) else [cursors.rows_of(self, ctx, named)]
            )
        elif is_query(cursor) or cursor.word in ("EXECUTE", "INSERT", "UPDATE", "DELETE"):
            self._statement(ctx, cursor)
        else:
            _test(ctx, cursor)


def _test(ctx: Context, cursor: Cursor) -> None:
    """A condition moves no data, but its job depends on what its subqueries read."""
    words = cursor.words
    index = cursor.index
    while index < cursor.end - 1:
        if words[index] == "(" and words[index + 1] in ("SELECT", "WITH"):
            subquery = Cursor(cursor.passage, index, cursor.end)
            ctx.query(ctx.session.parser.query(subquery.group()), None)
            index = subquery.index
        else:
            index += 1
    for token in cursor.tokens:
        ctx.variable(token.text, f"@{token.text}")
    note_reads(ctx)


def _is_assignment(cursor: Cursor) -> bool:
    if cursor.word in (
        "SET",
        "UPDATE",
        "SELECT",
        "LET",
        "RAISE",
        "RETURN",
        "GET",
        "ASSERT",
        "PERFORM",
        "IF",
        "DELETE",
    ):
        return False
    target = cursor.copy().until(":=", "=")
    if target.end == cursor.end or not target:
        return False
    steps = [target.words[index] for index in target.positions()]
    names = [i for i, word in enumerate(steps) if word not in (".", "(", "[", ":")]
    return all(steps[i - 1] == "." for i in names[1:])


def _check_nesting(tokens: Cursor) -> None:
    too_deep = tokens.passage.too_deep
    index = bisect_left(too_deep, tokens.index)
    if index < len(too_deep) and too_deep[index] < tokens.end:
        message = f"This statement is nested more than {MAX_NESTING:,} levels deep."
        raise StatementError(Code.TOO_LARGE, message, "Split it into several.", tokens.at)
