"""A tokenised stretch of SQL: a batch, a routine's body or a dynamic string."""

from bisect import bisect_right
from operator import attrgetter
from typing import NamedTuple

from sqlglot.tokenizer_core import Token, TokenType

from lineal.sql.limits import MAX_EXPRESSION_CHARS, MAX_NESTING
from lineal.sql.positions import Lines
from lineal.sql.redaction import redacted
from lineal.sql.segments import Segments

STRING = "'"
QUOTED = '"'
NUMBER = "0"
# Added to an `at` inside a subquery to quote the expression that the subquery is part of.
ENCLOSING = 1 << 48

_STAND_INS = {
    **{kind: STRING for kind in TokenType if kind.name.endswith("STRING")},
    TokenType.IDENTIFIER: QUOTED,
    TokenType.NUMBER: NUMBER,
}
_OPENERS = {"(": ")", "[": "]", "{": "}", "CASE": "END"}
_PREFIXES = frozenset(("NOT", "-", "+", "~", "!", "@"))
_NESTING = frozenset((*_OPENERS, *_OPENERS.values(), *_PREFIXES, ";"))
# How much of a long expression is quoted around the place in it.
_TOKENS_BEFORE, _TOKENS_AFTER = 12, 30
_start = attrgetter("start")


class Place(NamedTuple):
    file: str
    line: int
    column: int
    expression: str


def token_words(tokens: list[Token]) -> list[str]:
    """Keywords in upper case, and a stand-in for each kind of literal."""
    stand_in = _STAND_INS.get
    return [stand_in(token.token_type) or token.text.upper() for token in tokens]


class Passage:
    """`words` mirrors the tokens.

    An `at` is an offset plus `base`, which sets this passage apart from the script's others.
    `start` is where the text begins in its file; a `pinned` text is not in the file as such.
    """

    def __init__(
        self, text: str, tokens: list[Token], base: int, lines: Lines, start: int, pinned: bool
    ) -> None:
        self.text = text
        self.tokens = tokens
        self.base = base
        self.lines = lines
        self.start = start
        self.pinned = pinned
        self.words = token_words(tokens)
        self.closers: dict[int, int] = {}
        self.too_deep: list[int] = []
        self._match_brackets()
        self._statements: list[tuple[int, int]] = []
        self._segments: dict[int, Segments] = {}
        self._texts: dict[tuple[int, int], str] = {}

    def _match_brackets(self) -> None:
        words = self.words
        open_at: list[int] = []
        prefixes, last_prefix = 0, -2
        for i in [i for i, word in enumerate(words) if word in _NESTING]:
            word = words[i]
            if word in _PREFIXES:
                prefixes = prefixes + 1 if last_prefix == i - 1 else 1
                last_prefix = i
                if prefixes == MAX_NESTING:
                    self.too_deep.append(i)
            elif word == ";":
                open_at.clear()
            elif i and words[i - 1] == "." and word in ("CASE", "END"):
                continue
            elif word in _OPENERS:
                open_at.append(i)
                if len(open_at) == MAX_NESTING + 1:
                    self.too_deep.append(i)
            else:
                while word != "END" and open_at and words[open_at[-1]] == "CASE":
                    open_at.pop()
                if open_at and _OPENERS[words[open_at[-1]]] == word:
                    self.closers[open_at.pop()] = i

    def mark_statement(self, start: int, end: int) -> None:
        """Keeps quoted expressions from running on into the next statement."""
        index = bisect_right(self._statements, (start, end))
        if not index or self._statements[index - 1] != (start, end):
            self._statements.insert(index, (start, end))

    def starts_line(self, index: int) -> bool:
        return self.text.find("\n", self.tokens[index - 1].end, self.tokens[index].start) >= 0

    def word_at(self, at: int) -> str:
        return self.words[self._index(at - self.base)] if self.words else ""

    def _index(self, offset: int) -> int:
        return max(bisect_right(self.tokens, offset, key=_start) - 1, 0)

    def file_offset(self, at: int) -> int:
        return self.start if self.pinned else self.start + at - self.base

    def place(self, at: int, enclosing: bool = False) -> Place:
        line, column = self.lines.locate(self.file_offset(at))
        return Place(self.lines.file, line, column, self._expression(at - self.base, enclosing))

    def _expression(self, offset: int, enclosing: bool) -> str:
        index = self._index(offset)
        number = bisect_right(self._statements, (index, len(self.tokens) + 1)) - 1
        if number < 0 or index >= self._statements[number][1]:
            return ""
        start, end = self._statements[number]
        if start not in self._segments:
            self._segments[start] = Segments(self.words, start, end)
        first, last = self._segments[start].around(index, enclosing)
        if (first, last) not in self._texts:
            self._texts[first, last] = redacted(self.between(first, last))
        text = self._texts[first, last]
        if len(text) <= MAX_EXPRESSION_CHARS:
            return text
        near, far = max(first, index - _TOKENS_BEFORE), min(last, index + _TOKENS_AFTER)
        excerpt = redacted(self.between(near, far))[:MAX_EXPRESSION_CHARS]
        return f"{'… ' if near > first else ''}{excerpt}{' …' if far < last else ''}"

    def between(self, start: int, end: int) -> str:
        """These tokens as written, on one line and without comments."""
        if start >= end:
            return ""
        tokens = self.tokens
        text = self.text[tokens[start].start : tokens[end - 1].end + 1]
        if "\n" not in text and "/*" not in text and "  " not in text:
            return text
        pieces, previous = [], tokens[start].start
        for token in tokens[start:end]:
            gap = " " if token.start > previous else ""
            previous = token.end + 1
            pieces.append(gap + self.text[token.start : previous])
        return "".join(pieces).replace("\n", " ")
