"""Cuts tokens into statements and procedural structure, for all dialects at once.

No parser reads these languages whole. Their keywords hardly clash, so one grammar serves.
"""

from collections import Counter
from collections.abc import Collection

from lineal.model.problems import Code
from lineal.sql.cursor import Cursor
from lineal.sql.failures import ParseFailure, StatementError, unknown_text
from lineal.sql.languages import language_of
from lineal.sql.limits import MAX_NESTING
from lineal.sql.naming import UNKNOWN_MARK
from lineal.sql.rules import Rules
from lineal.sql.script import headers
from lineal.sql.script.boundaries import missing_semicolon, statement_end
from lineal.sql.script.nodes import Block, Branch, Broken, Declaration, InSchema, Loop, Node, Simple
from lineal.sql.word_sets import word_set

_AFTER_TRANSACTION_BEGIN = {""} | word_set(
    "; TRANSACTION TRAN WORK ISOLATION DEFERRED IMMEDIATE EXCLUSIVE READ DISTRIBUTED DIALOG "
    "CONVERSATION"
)
_LOOPS = word_set("LOOP WHILE REPEAT FOR FOREACH FORALL")
_CLOSERS = word_set("IF CASE LOOP WHILE REPEAT FOR")
_MEMBER_WORDS = word_set("MEMBER STATIC CONSTRUCTOR OVERRIDING MAP ORDER FINAL INSTANTIABLE NOT")
_ROUTINE_WORDS = word_set("PROCEDURE FUNCTION")
_TIMING_POINTS = word_set("BEFORE AFTER INSTEAD")
# Each routine inside another has its text read once more, so these may not nest as deep as blocks.
_DEPTH_OF_A_ROUTINE = 50
_UNKNOWN_WORD = UNKNOWN_MARK.upper()


class Blocks:
    """`procedural` says that the text is a routine's body, where DECLARE opens a section."""

    def __init__(self, cursor: Cursor, rules: Rules, procedural: bool = False) -> None:
        self.cursor = cursor
        self.rules = rules
        self.language = language_of(rules)
        self.procedural = procedural
        self._depth = 0
        self._open: Counter[str] = Counter()
        self._gave_up = False
        # The stretch that the last search found to have no semicolon.
        self._unbroken = range(0)

    def script(self) -> list[Node]:
        return self.statements(())

    def statements(self, enders: Collection[str]) -> list[Node]:
        cursor = self.cursor
        nodes: list[Node] = []
        while cursor and (cursor.word not in enders or self._at_stray_end()):
            if not cursor.take(";"):
                nodes.append(self.statement())
        return nodes

    def _at_stray_end(self) -> bool:
        """The END of an IF or a loop whose head was broken must not close what is around it."""
        closer = self.cursor.peek()
        if self.cursor.word != "END" or closer not in _CLOSERS or self.language.bare_control_flow:
            return False
        return not self._open["LOOP" if closer in _LOOPS else closer]

    def _inside(self, opener: str, enders: Collection[str]) -> list[Node]:
        self._open[opener] += 1
        try:
            return self.statements(enders)
        finally:
            self._open[opener] -= 1

    def statement(self) -> Node:
        """Always moves on, whatever it meets."""
        cursor, start = self.cursor, self.cursor.index
        if self._depth >= MAX_NESTING:
            self._gave_up = True
            message = "Blocks or routines are nested too deep; the rest is not read."
            hint = "Flatten the script."
            return Broken(StatementError(Code.TOO_LARGE, message, hint, cursor.rest().at))
        self._depth += 1
        try:
            return self._statement()
        except ParseFailure as failure:
            cursor.index = max(cursor.index, start + 1)
            if cursor and cursor.peek(-1) != ";":
                self.simple()
            return Broken(failure)
        finally:
            self._depth -= 1

    def simple(self) -> Cursor:
        return self._statement_up_to(self._simple_end())

    def _simple_end(self) -> int:
        cursor = self.cursor
        if not self.rules.needs_semicolons:
            return statement_end(cursor)
        if cursor.index not in self._unbroken:
            self._unbroken = range(cursor.index, cursor.semicolon())
        return self._unbroken.stop

    def _statement_up_to(self, end: int) -> Cursor:
        tokens = _marked(self.cursor.cut(end))
        self.cursor.take(";")
        return tokens

    def _statement(self) -> Node:
        cursor = self.cursor
        if self.skip_label():
            return Block([])
        word = cursor.word
        if word == "BEGIN" and not self._begins_transaction():
            return self.block([])
        if word == "DECLARE":
            return self._declare()
        if word == "IF" and not self._at_if_function():
            return self._bare_if() if self.language.bare_control_flow else self._if()
        if word == "CASE" and cursor.index not in cursor.passage.closers:
            return self._case()
        if word in _LOOPS:
            return self._loop()
        if word == _UNKNOWN_WORD:
            return Broken(unknown_text(cursor.cut(cursor.index + 1).at))
        if cursor.sees("CREATE SCHEMA") and cursor.from_(cursor.index + 1).until(";").has("CREATE"):
            return self._schema()
        if word in ("CREATE", "ALTER", "WITH", *_ROUTINE_WORDS) and (node := self._routine()):
            return node
        return self._plain()

    def _begins_transaction(self) -> bool:
        return self.cursor.peek() in _AFTER_TRANSACTION_BEGIN or bool(
            self.cursor.sees("BEGIN NAME")
        )

    def _at_if_function(self) -> bool:
        """A macro's whole body can be `if(a, b, c)`."""
        call = self.cursor.from_(self.cursor.index + 1)
        return call.index in call.passage.closers and call.word == "(" and call.group().has(",")

    def _routine(self) -> Node | None:
        self._depth += _DEPTH_OF_A_ROUTINE
        try:
            return headers.routine(self)
        finally:
            self._depth -= _DEPTH_OF_A_ROUTINE

    def _schema(self) -> Node:
        whole = self.cursor.cut(self.cursor.semicolon())
        whole.take("CREATE SCHEMA IF NOT EXISTS", "CREATE SCHEMA")
        whole.take("AUTHORIZATION")
        node = InSchema(whole.name()[-1], [])
        whole.until("CREATE")
        while whole:
            end = whole.from_(whole.index + 1).find(("CREATE", "GRANT"))
            node.body.append(Simple(_marked(whole.cut(end))))
        return node

    def _plain(self) -> Node:
        cursor, end = self.cursor, self._simple_end()
        if self.rules.needs_semicolons:
            run_on = missing_semicolon(Cursor(cursor.passage, cursor.index, end))
            if run_on < end:
                return Simple(self._statement_up_to(run_on), cursor.failure("Expected ;"))
        return Simple(self._statement_up_to(end))

    def skip_label(self) -> bool:
        """Also passes over PL/pgSQL's options, such as `#variable_conflict use_column`."""
        cursor = self.cursor
        if cursor.take("< <", "<<"):
            cursor.skip()
            cursor.take("> >", ">>")
        elif cursor.take("# VARIABLE_CONFLICT", "# PRINT_STRICT_PARAMS"):
            cursor.skip()
        elif cursor.peek() == ":" and cursor.at_name and self._takes_label(cursor.peek(2)):
            cursor.index += 2
        else:
            return False
        return True

    def _takes_label(self, word: str) -> bool:
        if self.language.bare_control_flow:
            return True
        return (word == "BEGIN" or word in _LOOPS) and self.cursor.word != "BEGIN"

    def block(self, declarations: list[Node]) -> Node:
        cursor, at = self.cursor, self.cursor.at
        if not cursor.take("BEGIN"):
            return Block([*declarations, Broken(cursor.failure("Expected BEGIN"))])
        catches = cursor.take("TRY", "CATCH", "NOT ATOMIC", "ATOMIC") == "CATCH"
        if cursor.sees("WITH ("):
            cursor.skip()
            cursor.skip()
        outer, self.procedural = self.procedural, True
        body = self.statements(("END", "EXCEPTION"))
        handlers = self._handlers() if cursor.take("EXCEPTION") else ([], [])
        self.procedural = outer
        block = Block([*declarations, *body, *self._end("BEGIN", at)], *handlers)
        return Block([], [[block]]) if catches else block

    def _handlers(self) -> tuple[list[list[Node]], list[Cursor]]:
        handlers, catches = [], []
        while self.cursor.take("WHEN"):
            errors, failures = self._condition("THEN")
            catches.append(errors)
            handlers.append([*failures, *self.statements(("END", "WHEN"))])
        return handlers, catches

    def _end(self, opener: str, at: int) -> list[Node]:
        """Passes over END and its keyword or label. Gives the failure if it is missing."""
        cursor = self.cursor
        if not cursor.take("END"):
            return [] if self._gave_up else [Broken(ParseFailure(f"This {opener} has no END", at))]
        if self.language.bare_control_flow:
            cursor.take("TRY", "CATCH")
        elif cursor.word in _TIMING_POINTS:
            cursor.until(";")
        else:
            cursor.take(*_CLOSERS)
            if cursor.at_name and cursor.peek() in (";", "") and cursor.word != "END":
                cursor.skip()
        return []

    def _condition(self, *enders: str) -> tuple[Cursor, list[Node]]:
        """With the failure if its end is missing, so that the structure around it is kept."""
        condition = _marked(self.cursor.until(";", *enders))
        if self.cursor.take(*enders):
            return condition, []
        return condition, [Broken(ParseFailure(f"Expected {enders[0]} after this", condition.at))]

    def _declare(self) -> Node:
        cursor = self.cursor
        cursor.skip()
        if self.rules.declares_in_sections and not self._declares_session_cursor():
            return self.block(self.section())
        if cursor.peek() == "HANDLER":
            return self._handler()
        if not cursor or cursor.word == ";":
            raise cursor.failure("Expected a name")
        return Declaration(self.simple())

    def _declares_session_cursor(self) -> bool:
        possible = self.language.declares_cursors_outside_blocks and not self.procedural
        return possible and self.cursor.copy().until(";").has("CURSOR")

    def _handler(self) -> Node:
        cursor = self.cursor
        cursor.until("FOR", ";")
        cursor.expect("FOR")
        while cursor.take("SQLSTATE VALUE '", "SQLSTATE '", "NOT FOUND") or cursor.skip():
            if not cursor.take(","):
                break
        return Block([], [self._one_statement()])

    def _one_statement(self) -> list[Node]:
        return [self.statement()] if self.cursor else []

    def section(self) -> list[Node]:
        """Declarations up to BEGIN, or up to the END of a package."""
        cursor = self.cursor
        nodes: list[Node] = []
        while cursor and cursor.word not in ("BEGIN", "END"):
            if cursor.take(";", "DECLARE") or self.skip_label():
                continue
            if cursor.word in _MEMBER_WORDS and cursor.peek() in _MEMBER_WORDS | _ROUTINE_WORDS:
                cursor.skip()
            elif cursor.word in _ROUTINE_WORDS:
                nodes.append(self.statement())
            elif cursor.word in _TIMING_POINTS and cursor.peek() in ("EACH", "STATEMENT", "OF"):
                nodes += self._timing_point()
            else:
                nodes.append(Declaration(self.simple()))
        return nodes

    def _timing_point(self) -> list[Node]:
        """One part of a compound trigger."""
        nodes = self._condition("IS")[1]
        while self.cursor and self.cursor.word != "BEGIN":
            nodes.append(Declaration(self.simple()))
        return [self.block(nodes)]

    def _if(self) -> Node:
        cursor, at = self.cursor, self.cursor.at
        branch = Branch([], [])
        while cursor.take("ELSIF", "ELSEIF") if branch.arms else cursor.take("IF"):
            self._add_arm(branch, "IF", ("ELSIF", "ELSEIF", "ELSE", "END"))
        return self._last_arm(branch, "IF", at)

    def _case(self) -> Node:
        cursor, at = self.cursor, self.cursor.at
        cursor.index += 1
        branch = Branch([_marked(cursor.until("WHEN", ";"))], [])
        while cursor.take("WHEN"):
            self._add_arm(branch, "CASE", ("WHEN", "ELSE", "END"))
        return self._last_arm(branch, "CASE", at)

    def _add_arm(self, branch: Branch, opener: str, enders: Collection[str]) -> None:
        condition, failures = self._condition("THEN")
        branch.conditions.append(condition)
        branch.arms.append([*failures, *self._inside(opener, enders)])

    def _last_arm(self, branch: Branch, opener: str, at: int) -> Node:
        if self.cursor.take("ELSE"):
            branch.arms.append(self._inside(opener, ("END",)))
            branch.exhaustive = True
        return Block([branch, *self._end(opener, at)])

    def _bare_if(self) -> Node:
        cursor = self.cursor
        branch = Branch([], [])
        while cursor.take("IF"):
            branch.conditions.append(self._bare_condition())
            branch.arms.append(self._one_statement())
            cursor.take(";")
            if not cursor.take("ELSE"):
                return branch
        branch.arms.append(self._one_statement())
        branch.exhaustive = True
        return branch

    def _bare_condition(self) -> Cursor:
        return _marked(self.cursor.cut(statement_end(self.cursor, is_condition=True)))

    def _loop(self) -> Node:
        cursor, at = self.cursor, self.cursor.at
        word = cursor.skip()
        if word == "WHILE" and self.language.bare_control_flow:
            return Loop(source=self._bare_condition(), body=self._one_statement())
        if word == "FORALL":
            cursor.until("INSERT", "UPDATE", "DELETE", "MERGE", "EXECUTE", ";")
            return Block(self._one_statement())
        loop = Loop([])
        if word in ("FOR", "FOREACH"):
            loop.variables = cursor.until("IN", "AS", "DO", ";")
            cursor.expect("IN", "AS")
        if word not in ("LOOP", "REPEAT"):
            loop.source, loop.body = self._condition("LOOP", "DO")
        loop.body += self._inside("LOOP", ("END", "UNTIL"))
        if cursor.take("UNTIL"):
            loop.source = _marked(cursor.until("END", ";"))
        return Block([loop, *self._end(word, at)])


def _marked(tokens: Cursor) -> Cursor:
    tokens.passage.mark_statement(tokens.index, tokens.end)
    return tokens
