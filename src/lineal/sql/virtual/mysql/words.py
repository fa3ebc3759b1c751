"""One statement in MySQL's dialect as words, with its parameters bound."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache

from sqlglot.dialects.mysql import MySQL
from sqlglot.errors import TokenError
from sqlglot.tokenizer_core import Token, TokenType
from sqlglot.tokens import Tokenizer

from lineal.model.errors import LinealError

VERSION_NUMBER = 80036
SYNTAX, NOT_SUPPORTED, READ_ONLY = 1064, 1235, 1290
MAX_WORDS = 300_000
_QUOTED = (TokenType.STRING, TokenType.IDENTIFIER)
_DEPTH = {
    **dict.fromkeys((TokenType.L_PAREN, TokenType.L_BRACKET, TokenType.L_BRACE), 1),
    **dict.fromkeys((TokenType.R_PAREN, TokenType.R_BRACKET, TokenType.R_BRACE), -1),
}


class StatementError(LinealError):
    """`code` is MySQL's number for the error."""

    def __init__(self, message: str, code: int = SYNTAX) -> None:
        super().__init__(message)
        self.code = code


@dataclass(slots=True)
class Words:
    """What is left of a statement. Taking words moves on."""

    text: str
    tokens: list[Token]

    def __bool__(self) -> bool:
        return bool(self.tokens)

    @property
    def parameters(self) -> int:
        return sum(token.token_type == TokenType.PLACEHOLDER for token in self.tokens)

    def peek(self) -> str:
        """The next keyword in capitals, or nothing if it is quoted."""
        return keyword(self.tokens[0]) if self else ""

    def take(self, *phrases: str) -> str:
        """Takes and gives the first of the phrases that comes next."""
        for phrase in phrases:
            for count in range(1, phrase.count(" ") + 2):
                if " ".join(map(keyword, self.tokens[:count])) == phrase:
                    del self.tokens[:count]
                    return phrase
        return ""

    def expect(self, *phrases: str) -> str:
        if found := self.take(*phrases):
            return found
        raise self.unexpected()

    def name(self) -> str:
        """Takes a name, a string or a number."""
        if not self or not re.match(r"\w|$", self.peek()):
            raise self.unexpected()
        return self.tokens.pop(0).text

    def lone_name(self) -> str | None:
        alone = len(self.tokens) == 1 and self.tokens[0].token_type != TokenType.HEX_STRING
        return self.tokens[0].text if alone and re.match(r"[^\W\d]|$", self.peek()) else None

    def end(self) -> None:
        if self:
            raise self.unexpected()

    def items(self) -> list["Words"]:
        """The parts between commas."""
        parts = [Words(self.text, [])]
        for depth, token in with_depths(self.tokens):
            if depth == 0 and token.token_type == TokenType.COMMA:
                parts.append(Words(self.text, []))
            else:
                parts[-1].tokens.append(token)
        return parts

    def after(self, start: str) -> "Words":
        """The statement that has these words after `start`."""
        lead = MySQL().tokenize(start)
        for token in lead:
            token.start = token.end = 0
        return Words(self.text, [*lead, *self.tokens])

    def bound(self, values: Sequence[object]) -> "Words":
        if len(values) != self.parameters:
            raise StatementError("A ? takes its value in a prepared statement only.")
        rest, tokens = iter(values), []
        for token in self.tokens:
            if token.token_type == TokenType.PLACEHOLDER:
                tokens += value_tokens(next(rest), token)
            else:
                tokens.append(token)
        return Words(self.text, tokens)

    def unexpected(self) -> StatementError:
        return syntax_error(self.text[self.tokens[0].start :] if self else "")


def words_of(sql: str, modes: frozenset[str] = frozenset()) -> Words:
    escapes = "NO_BACKSLASH_ESCAPES" not in modes
    text = _comments(escapes).sub(_opened, sql)
    try:
        tokens = _tokenizer("ANSI_QUOTES" in modes, escapes)(MySQL()).tokenize(text)
    except TokenError:
        raise StatementError("The SQL has a quote or a comment that is not closed.") from None
    if len(tokens) > MAX_WORDS:
        raise StatementError(f"A statement may have {MAX_WORDS:,} words and signs.", NOT_SUPPORTED)
    while tokens and tokens[-1].token_type == TokenType.SEMICOLON:
        tokens.pop()
    for token in tokens:
        token.comments = []
        if token.token_type == TokenType.SEMICOLON:
            raise StatementError("The gateway takes one statement at a time. Send each alone.")
    return Words(text, tokens)


def syntax_error(near: str) -> StatementError:
    place = f"near '{near[:80]}'" if near else "at its end"
    return StatementError(f"You have an error in your SQL syntax {place}.")


def with_depths(tokens: Sequence[Token]) -> Iterator[tuple[int, Token]]:
    """Each token with the number of brackets that are open after it."""
    depth = 0
    for token in tokens:
        depth += _DEPTH.get(token.token_type, 0)
        yield depth, token


def value_tokens(value: object, place: Token) -> list[Token]:
    return [
        Token(kind, text, place.line, place.col, place.start, place.end)
        for kind, text in _spelled(value)
    ]


def _spelled(value: object) -> list[tuple[TokenType, str]]:
    match value:
        case int() | float() | Decimal() if math.isfinite(value):
            size = f"{abs(value):.17e}" if isinstance(value, float) else f"{abs(Decimal(value)):f}"
            return [(TokenType.DASH, "-")] * (value < 0) + [(TokenType.NUMBER, size)]
        case str():
            return [(TokenType.STRING, value)]
        case bytes():
            return [(TokenType.HEX_STRING, value.hex())]
        case datetime():
            return [(TokenType.TIMESTAMPTZ, "TIMESTAMP"), (TokenType.STRING, str(value))]
        case date():
            return [(TokenType.DATE, "DATE"), (TokenType.STRING, str(value))]
        case timedelta():
            call = [(TokenType.VAR, "SEC_TO_TIME"), (TokenType.L_PAREN, "(")]
            return [*call, *_spelled(value.total_seconds()), (TokenType.R_PAREN, ")")]
        case time():
            return [(TokenType.TIME, "TIME"), (TokenType.STRING, str(value))]
    return [(TokenType.NULL, "NULL")]


def keyword(token: Token) -> str:
    return "" if token.token_type in _QUOTED else token.text.upper()


@cache
def _tokenizer(ansi_quotes: bool, escapes: bool) -> type[Tokenizer]:
    quotes = ["'"] if ansi_quotes else ["'", '"']
    settings = {
        "QUOTES": quotes,
        "IDENTIFIERS": ["`", '"'] if ansi_quotes else ["`"],
        "STRING_ESCAPES": [*quotes, "\\"] if escapes else quotes,
        "DROP_UNKNOWN_ESCAPES": escapes,
    }
    return type("ModalTokenizer", (MySQL.Tokenizer,), settings)


@cache
def _comments(escapes: bool) -> re.Pattern[str]:
    """Finds block comments, and all that may hide one."""
    inside = r"(?:[^{0}\\]++|\\.)*+" if escapes else "[^{0}]*+"
    quoted = "|".join(f"{quote}{inside.format(quote)}{quote}?" for quote in "'\"")
    block = r"/\*(?P<mark>!(?P<version>\d{5,6})?|\+)?(?P<body>.*?)(?P<end>\*/|\Z)"
    return re.compile(rf"{quoted}|`[^`]*+`?|(?:#|--\s)[^\n]*|{block}", re.DOTALL)


def _opened(found: re.Match[str]) -> str:
    """MySQL runs what is in /*! */, unless it is meant for a later version."""
    if not found["mark"] or not found["end"]:
        return found[0]
    runs = found["mark"] != "+" and int(found["version"] or 0) <= VERSION_NUMBER
    return f" {found['body']} " if runs else " "
