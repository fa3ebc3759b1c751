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
from lineal.sql.failures import ParseFailure
from lineal.sql.repairs.apply import Repairer
from lineal.sql.repairs.draft import token
from lineal.sql.rules import Rules

logging.getLogger("sqlglot").addHandler(logging.NullHandler())

# The parser backtracks; past this many nodes for each token it is not going to finish.
_NODES_PER_TOKEN = 400
_QUERIES = (exp.Query, exp.Values, exp.Pivot, exp.Table)
# The parser's function builders fail in their own ways on arguments that they do not expect.
_PARSER_FAULTS = (SqlglotError, AttributeError, IndexError, KeyError, TypeError, ValueError)
_MAX_REPAIR_ROUNDS = 12


@cache
def _tokenizer_class(dialect: str, more_quotes: tuple[str, ...]) -> type[Tokenizer]:
    base = Dialect.get_or_raise(dialect or None).tokenizer_class
    settings: dict[str, object] = {
        # A command would turn the rest of its statement into one string.
        "COMMANDS": set(),
        "IDENTIFIERS": [*base.IDENTIFIERS, *more_quotes],
    }
    if not dialect:
        # Otherwise `id(+)` is a call, and the column is lost.
        settings["KEYWORDS"] = {**base.KEYWORDS, "(+)": TokenType.JOIN_MARKER}
    if base.HEREDOC_STRINGS:
        # Otherwise `$1` opens a string that never ends.
        settings |= {"HEREDOC_TAG_IS_IDENTIFIER": True}
        settings |= {"HEREDOC_STRING_ALTERNATIVE": TokenType.PARAMETER}
    return type("ScriptTokenizer", (base,), settings)


class Parser:
    def __init__(self, rules: Rules, parsed: set[int] | None = None) -> None:
        """It adds the id of each token that it is given to `parsed`."""
        self._parsed = parsed
        self._repairer = Repairer(rules)
        dialect = Dialect.get_or_raise(rules.parser or None)
        self._tokenizer = _tokenizer_class(rules.parser, rules.more_quotes)(dialect)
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
        words: list[str] = []
        for piece in pieces:
            if isinstance(piece, Cursor):
                tokens += piece.tokens
                words += piece.words[piece.index : piece.end]
            else:
                tokens.append(token(piece, cursor.token))
                words.append(piece)
        if not tokens:
            raise cursor.failure("Expected a query")
        tree = self._parse(tokens, words, cursor)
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
        tokens = cursor.tokens
        if cursor.word == "VALUES":
            # MySQL's function, which the parentheses would make a query.
            tokens[0] = token("values", tokens[0])
        tokens = [token("(", tokens[0]), *tokens, token(")", tokens[-1])]
        tree = self._parse(tokens, ["(", *cursor.words[cursor.index : cursor.end], ")"], cursor)
        return tree.this if isinstance(tree, exp.Paren) else tree

    def _parse(self, tokens: list[Token], words: list[str], cursor: Cursor) -> exp.Expr:
        """A statement that stays broken is reported where its repairs stopped."""
        if self._parsed is not None:
            self._parsed.update(map(id, tokens))
        tokens = self._repairer.disambiguated(tokens, words)
        for _ in range(_MAX_REPAIR_ROUNDS):
            self._parser.max_nodes = _NODES_PER_TOKEN * len(tokens)
            try:
                tree = self._parser.parse(tokens, cursor.passage.text)[0]
            except _PARSER_FAULTS as error:
                failed = _failed_index(error, tokens)
                failure = _failure(error, tokens[failed], cursor)
                mended = self._repairer.repaired(tokens, failed)
                if mended is None:
                    break
                tokens = mended
            else:
                if tree is None:
                    raise cursor.failure("Expected a query")
                return tree
        raise failure


def _failed_index(error: Exception, tokens: list[Token]) -> int:
    if not isinstance(error, ParseError) or not error.errors:
        return 0
    place = error.errors[0]["line"], error.errors[0]["col"]
    matches = [index for index, each in enumerate(tokens) if (each.line, each.col) == place]
    return max(matches, key=lambda index: tokens[index].end, default=len(tokens) - 1)


def _failure(error: Exception, failed: Token, cursor: Cursor) -> ParseFailure:
    if not isinstance(error, ParseError) or not error.errors:
        return ParseFailure(f"The parser failed here ({str(error)[:80]})", cursor.at)
    description = str(error.errors[0]["description"])
    if description.startswith(("Required keyword", "Invalid expression")):
        description = "Unexpected or missing syntax"
    description = re.sub(r",? (but )?got .*", "", description, flags=re.DOTALL)
    at = cursor.passage.base + failed.start
    return ParseFailure(f"{description} at {failed.text[:40]!r}", at)
