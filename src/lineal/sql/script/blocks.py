"""Cuts tokens into statements and procedural structure, for all dialects at once.

No parser reads these languages whole. Their keywords hardly clash, so one grammar serves.
"""

from collections.abc import Collection

from lineal.model.problems import Code
from lineal.sql.cursor import Cursor
from lineal.sql.dialects import Rules
from lineal.sql.failures import ParseFailure, StatementError
from lineal.sql.limits import MAX_NESTING
from lineal.sql.script import headers
from lineal.sql.script.boundaries import statement_end
from lineal.sql.script.nodes import Block, Branch, Broken, Declaration, Loop, Node, Simple

_TRANSACTION_WORDS = frozenset(
    [
        ";",
        "TRANSACTION",
        "TRAN",
        "WORK",
        "ISOLATION",
        "DEFERRED",
        "IMMEDIATE",
        "EXCLUSIVE",
        "READ",
        "DISTRIBUTED",
        "DIALOG",
    ]
) | {""}
_LABELLED = frozenset(("BEGIN", "LOOP", "WHILE", "REPEAT", "FOR"))
_END = frozenset(("END",))
_MEMBER_WORDS = ("MEMBER", "STATIC", "CONSTRUCTOR", "OVERRIDING", "MAP", "ORDER", "FINAL")


class Blocks:
    """`procedural` says that the text is a routine's body, where DECLARE opens a section."""

    def __init__(self, cursor: Cursor, rules: Rules, procedural: bool = False) -> None:
        self.cursor = cursor
        self.rules = rules
        self.procedural = procedural
        self._depth = 0

    def script(self) -> list[Node]:
        return self.statements(())

    def statements(self, enders: Collection[str]) -> list[Node]:
        cursor = self.cursor
        nodes: list[Node] = []
        while cursor and cursor.word not in enders:
            if not cursor.take(";"):
                nodes.append(self.statement())
        return nodes

    def statement(self) -> Node:
        """Always moves on, whatever it meets."""
        cursor, start = self.cursor, self.cursor.index
        if self._depth >= MAX_NESTING:
            at = cursor.at
            cursor.rest()
            message = f"Blocks are nested more than {MAX_NESTING:,} deep; the rest is not read."
            return Broken(StatementError(Code.TOO_LARGE, message, "Flatten the script.", at))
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
        cursor = self.cursor
        if self.rules.needs_semicolons:
            try:
                end = cursor.words.index(";", cursor.index, cursor.end)
            except ValueError:
                end = cursor.end
        else:
            end = statement_end(cursor)
        tokens = self._marked(cursor.cut(end))
        cursor.take(";")
        return tokens

    def _marked(self, tokens: Cursor) -> Cursor:
        tokens.passage.mark_statement(tokens.index, tokens.end)
        return tokens

    def _statement(self) -> Node:
        cursor = self.cursor
        if self.skip_label():
            return Block([])
        word = cursor.word
        if (
            word == "BEGIN"
            and cursor.peek() not in _TRANSACTION_WORDS
            and not cursor.sees("BEGIN NAME")
        ):
            return self.block([])
        if word == "DECLARE":
            return self._declare()
        if word == "IF":
            return self._if() if self.rules.needs_semicolons else self._bare_if()
        if word == "CASE":
            return self._case()
        if word in ("LOOP", "WHILE", "REPEAT", "FOR", "FOREACH", "FORALL"):
            return self._loop()
        if word in ("CREATE", "ALTER", "PROCEDURE", "FUNCTION") and (node := headers.routine(self)):
            return node
        return Simple(self.simple())

    def skip_label(self) -> bool:
        cursor = self.cursor
        if cursor.sees("< <") and cursor.peek(3) == ">":
            cursor.index += 5
            return True
        named = cursor.at_name and cursor.peek() == ":"
        if named and (cursor.peek(2) in _LABELLED or not self.rules.needs_semicolons):
            cursor.index += 2
            return True
        return False

    def block(self, declarations: list[Node]) -> Node:
        cursor, at = self.cursor, self.cursor.at
        cursor.expect("BEGIN")
        catches = cursor.take("TRY", "CATCH", "NOT ATOMIC", "ATOMIC") == "CATCH"
        if not self.rules.needs_semicolons and cursor.take("WITH ("):
            cursor.index -= 1
            cursor.skip()
        outer, self.procedural = self.procedural, True
        body = self.statements(("END", "EXCEPTION"))
        handlers = []
        if cursor.take("EXCEPTION"):
            while cursor.take("WHEN"):
                self._condition("THEN")
                handlers.append(self.statements(("END", "WHEN")))
        self.procedural = outer
        body += self._end("BEGIN", at)
        block = Block([*declarations, *body], handlers)
        return Block([], [[block]]) if catches else block

    def _end(self, opener: str, at: int) -> list[Node]:
        cursor = self.cursor
        if not cursor.take("END"):
            return [Broken(ParseFailure(f"This {opener} has no END", at))]
        if not self.rules.needs_semicolons:
            cursor.take("TRY", "CATCH")
            return []
        for _ in range(3):
            if cursor.word not in ("", ";", "CREATE", "END", "BEGIN", "ELSE", "DROP", "INSERT"):
                cursor.index += 1
        return []

    def _condition(self, *enders: str) -> Cursor:
        condition = self._marked(self.cursor.until(";", *enders))
        self.cursor.expect(*enders)
        return condition

    def _declare(self) -> Node:
        cursor = self.cursor
        is_cursor = cursor.copy().until(";").has("CURSOR") and cursor.peek() != "CURSOR"
        top_level_cursor = is_cursor and not self.procedural and self.rules.client == "psql"
        cursor.skip()
        if self.rules.declares_in_sections and not top_level_cursor:
            return self.block(self.section())
        if cursor.peek() == "HANDLER":
            return self._handler()
        if not cursor or cursor.word == ";":
            raise cursor.failure("Expected a name")
        return Declaration(self.simple())

    def _handler(self) -> Node:
        cursor = self.cursor
        self._condition("FOR")
        while cursor.take("SQLSTATE VALUE '", "SQLSTATE '", "NOT FOUND") or cursor.skip():
            if not cursor.take(","):
                break
        return Block([], [[self.statement()]])

    def section(self) -> list[Node]:
        """Declarations up to BEGIN, or up to the END of a package."""
        cursor = self.cursor
        nodes: list[Node] = []
        while cursor and cursor.word not in ("BEGIN", "END"):
            if cursor.take(";", "DECLARE") or self.skip_label():
                continue
            while cursor.peek() in ("PROCEDURE", "FUNCTION", *_MEMBER_WORDS) and cursor.take(
                *_MEMBER_WORDS
            ):
                pass
            if cursor.word in ("PROCEDURE", "FUNCTION"):
                nodes.append(self.statement())
            elif cursor.word in ("BEFORE", "AFTER", "INSTEAD") and cursor.copy().until(";").has(
                "IS"
            ):
                self._condition("IS")
                nodes.append(self.block(self.section()))
            else:
                nodes.append(Declaration(self.simple()))
        return nodes

    def _if(self) -> Node:
        cursor, at = self.cursor, self.cursor.at
        branch = Branch([], [])
        while cursor.take("IF") if not branch.arms else cursor.take("ELSIF", "ELSEIF"):
            branch.conditions.append(self._condition("THEN"))
            branch.arms.append(self.statements(("ELSIF", "ELSEIF", "ELSE", "END")))
        return self._last_arm(branch, "IF", at)

    def _case(self) -> Node:
        cursor, at = self.cursor, self.cursor.at
        cursor.index += 1
        branch = Branch([self._marked(cursor.until("WHEN", ";"))], [])
        while cursor.take("WHEN"):
            branch.conditions.append(self._condition("THEN"))
            branch.arms.append(self.statements(("WHEN", "ELSE", "END")))
        return self._last_arm(branch, "CASE", at)

    def _last_arm(self, branch: Branch, opener: str, at: int) -> Node:
        if self.cursor.take("ELSE"):
            branch.arms.append(self.statements(_END))
            branch.exhaustive = True
        return Block([branch, *self._end(opener, at)])

    def _bare_if(self) -> Node:
        """T-SQL's IF, whose arms are one statement each."""
        cursor = self.cursor
        branch = Branch([], [])
        while cursor.take("IF"):
            branch.conditions.append(self._bare_condition())
            branch.arms.append([self.statement()] if cursor else [])
            cursor.take(";")
            if not cursor.take("ELSE"):
                return branch
        branch.arms.append([self.statement()] if cursor else [])
        branch.exhaustive = True
        return branch

    def _bare_condition(self) -> Cursor:
        return self._marked(self.cursor.cut(statement_end(self.cursor, is_condition=True)))

    def _loop(self) -> Node:
        cursor, at = self.cursor, self.cursor.at
        word = cursor.skip()
        loop = Loop([])
        if word == "WHILE" and not self.rules.needs_semicolons:
            loop.source = self._bare_condition()
            loop.body = [self.statement()] if cursor else []
            return loop
        if word == "FORALL":
            cursor.until("INSERT", "UPDATE", "DELETE", "MERGE", "EXECUTE", ";")
            return self.statement()
        if word in ("FOR", "FOREACH"):
            loop.variables = cursor.until("IN", "AS", ";")
            cursor.expect("IN", "AS")
        if word not in ("LOOP", "REPEAT"):
            loop.source = self._condition("LOOP", "DO")
        loop.body = self.statements(("END", "UNTIL"))
        if cursor.take("UNTIL"):
            loop.source = self._marked(cursor.until("END", ";"))
        return Block([loop, *self._end(word, at)])
