"""sqlglot's tokenizer and parser, applied to pieces of a script."""

import logging
import re
from collections.abc import Sequence
from functools import cache

from sqlglot import Dialect, exp
from sqlglot.errors import ParseError, SqlglotError, TokenError
from sqlglot.tokenizer_core import Token, TokenType
from sqlglot.tokens import Tokenizer

from lineal.sql.cursor import Cursor
from lineal.sql.dialects import Rules
from lineal.sql.failures import ParseFailure
from lineal.sql.repairs import repaired

logging.getLogger("sqlglot").addHandler(logging.NullHandler())

# The parser backtracks; past this many nodes for each token it is not going to finish.
_NODES_PER_TOKEN = 400
_QUERIES = (exp.Query, exp.Values, exp.Pivot, exp.Table)
# The parser's function builders fail in their own ways on arguments that they do not expect.
_PARSER_FAULTS = (SqlglotError, AttributeError, IndexError, KeyError, TypeError, ValueError)
_KEYWORD_TOKENS = {"SELECT": TokenType.SELECT, "FROM": TokenType.FROM, "*": TokenType.STAR}


@cache
def _tokenizer_class(dialect: str) -> type[Tokenizer]:
    """Without COMMANDS, which turn the rest of a statement into one string."""
    base = Dialect.get_or_raise(dialect or None).tokenizer_class
    extra = {"IDENTIFIERS": ['"', "`"]} if dialect == "trino" else {}
    return type("ScriptTokenizer", (base,), {"COMMANDS": set(), **extra})


class Parser:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        dialect = Dialect.get_or_raise(rules.parser or None)
        self._tokenizer = _tokenizer_class(rules.parser)(dialect)
        self._parser = dialect.parser()

    def tokenize(self, text: str) -> tuple[list[Token], int | None]:
        """The tokens, and the offset at which the text stopped making sense if it did."""
        try:
            return self._tokenizer.tokenize(text), None
        except TokenError:
            tokens = list(self._tokenizer.tokens)
            rest = tokens[-1].end + 1 if tokens else 0
            return tokens, len(text) - len(text[rest:].lstrip())

    def query(self, *pieces: Cursor | str) -> exp.Expr:
        """Parses the pieces in a row; a string stands for one keyword."""
        cursors = [piece for piece in pieces if isinstance(piece, Cursor)]
        cursor = next((each for each in cursors if each), cursors[0])
        tokens: list[Token] = []
        for piece in pieces:
            if isinstance(piece, Cursor):
                tokens += piece.tokens
            else:
                tokens.append(Token(_KEYWORD_TOKENS[piece], piece))
        if not tokens:
            raise cursor.failure("Expected a query")
        try:
            tree = self._parse(tokens, cursor)
        except ParseFailure as failure:
            mended = repaired(tokens, self._rules)
            if mended is None:
                raise
            try:
                tree = self._parse(mended, cursor)
            except ParseFailure:
                raise failure from None
        if not isinstance(tree, _QUERIES):
            raise cursor.failure("Expected a query")
        return tree

    def expressions(self, cursor: Cursor) -> Sequence[exp.Expr]:
        tree = self.query("SELECT", cursor)
        if not isinstance(tree, exp.Select) or not tree.expressions:
            raise cursor.failure("Expected an expression")
        return tree.expressions

    def expression(self, cursor: Cursor) -> exp.Expr:
        """One expression. It is parsed in parentheses, where `a = b` is no alias."""
        if not cursor:
            raise cursor.failure("Expected an expression")
        tokens = [Token(TokenType.L_PAREN, "("), *cursor.tokens, Token(TokenType.R_PAREN, ")")]
        tree = self._parse(tokens, cursor)
        return tree.this if isinstance(tree, exp.Paren) else tree

    def _parse(self, tokens: list[Token], cursor: Cursor) -> exp.Expr:
        self._parser.max_nodes = _NODES_PER_TOKEN * len(tokens)
        try:
            tree = self._parser.parse(tokens, cursor.passage.text)[0]
        except _PARSER_FAULTS as error:
            raise _failure(error, tokens, cursor) from None
        if tree is None:
            raise cursor.failure("Expected a query")
        return tree


def _failure(error: Exception, tokens: list[Token], cursor: Cursor) -> ParseFailure:
    if not isinstance(error, ParseError) or not error.errors:
        return ParseFailure(f"The parser failed here ({str(error)[:80]})", cursor.at)
    detail = error.errors[0]
    place = detail["line"], detail["col"]
    token = next((t for t in tokens if (t.line, t.col) == place and t.end), None)
    token = token or next((t for t in reversed(tokens) if t.end), cursor.token)
    description = str(detail["description"])
    if description.startswith(("Required keyword", "Invalid expression")):
        description = "Unexpected or missing syntax"
    description = re.sub(r",? (but )?got .*", "", description, flags=re.DOTALL)
    return ParseFailure(f"{description} at {token.text[:40]!r}", cursor.passage.base + token.start)
