"""Reads a range of tokens from left to right.

Statements are taken apart here, and only their queries and expressions go to sqlglot: vendors
add options to DDL faster than any grammar, and sqlglot drops what it does not know.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import cache
from typing import NamedTuple

from sqlglot.tokenizer_core import Token

from lineal.sql.failures import ParseFailure
from lineal.sql.passages import NUMBER, QUOTED, STRING, Passage

_NAME_PREFIXES = frozenset("#@$")
_NAME_GLUE = frozenset(("-", "@", "#", "$", "*"))
_GENERIC_TYPES = frozenset(("STRUCT", "ARRAY", "MAP", "UNIONTYPE", "TABLE"))
_MAX_SHOWN_CHARS = 40


def phrases(text: str) -> tuple[str, ...]:
    return tuple(text.split(", "))


@cache
def _first_words(wanted: tuple[str, ...]) -> frozenset[str]:
    """With the phrases' longer beginnings, which the tokenizer may have made one word."""
    pieces = [phrase.split(" ") for phrase in wanted]
    return frozenset(" ".join(each[: n + 1]) for each in pieces for n in range(len(each)))


class Part(NamedTuple):
    """One part of a dotted name."""

    text: str
    quoted: bool = False


class Cursor:
    __slots__ = ("end", "index", "passage", "words")

    def __init__(self, passage: Passage, start: int = 0, end: int | None = None) -> None:
        self.passage = passage
        self.words = passage.words
        self.index = start
        self.end = len(self.words) if end is None else end

    def __bool__(self) -> bool:
        return self.index < self.end

    def __len__(self) -> int:
        return max(self.end - self.index, 0)

    @property
    def word(self) -> str:
        return self.words[self.index] if self.index < self.end else ""

    @property
    def token(self) -> Token:
        tokens = self.passage.tokens
        return tokens[max(min(self.index, self.end - 1, len(tokens) - 1), 0)]

    @property
    def tokens(self) -> list[Token]:
        return self.passage.tokens[self.index : self.end]

    @property
    def at(self) -> int:
        return self.passage.base + self.token.start

    @property
    def text(self) -> str:
        return self.passage.between(self.index, self.end)

    @property
    def at_name(self) -> bool:
        word = self.word
        return (
            word == QUOTED
            or word[:1].isalpha()
            or word[:1] in ("_", "#", "@", "$")
            or self._at_digits
        )

    @property
    def _at_digits(self) -> bool:
        """MySQL's names may start with digits."""
        return self.word != NUMBER and self.word[:1].isdigit()

    @property
    def is_group(self) -> bool:
        """Whether all that is left is one pair of parentheses."""
        return self.word == "(" and self.passage.closers.get(self.index) == self.end - 1

    def peek(self, ahead: int = 1) -> str:
        index = self.index + ahead
        return self.words[index] if 0 <= index < self.end else ""

    def copy(self) -> Cursor:
        return Cursor(self.passage, self.index, self.end)

    def from_(self, index: int) -> Cursor:
        return Cursor(self.passage, index, self.end)

    def cut(self, end: int) -> Cursor:
        """The tokens up to `end`, which are passed over."""
        taken = Cursor(self.passage, self.index, end)
        self.index = end
        return taken

    def rest(self) -> Cursor:
        return self.cut(self.end)

    def skip(self) -> str:
        """Passes over one token, or a whole bracketed group."""
        word = self.word
        self.index = min(self.passage.closers.get(self.index, self.index) + 1, self.end)
        return word

    def take(self, *wanted: str) -> str:
        """Passes over the first of these phrases that comes next, and returns it."""
        if self.word not in _first_words(wanted):
            return ""
        for phrase in wanted:
            index, left = self.index, phrase + " "
            while left and index < self.end and left.startswith(self.words[index] + " "):
                left = left[len(self.words[index]) + 1 :]
                index += 1
            if not left:
                self.index = index
                return phrase
        return ""

    def sees(self, *wanted: str) -> str:
        return self.copy().take(*wanted)

    def expect(self, *wanted: str) -> str:
        if phrase := self.take(*wanted):
            return phrase
        raise self.failure(f"Expected {' or '.join(wanted)}")

    def failure(self, message: str) -> ParseFailure:
        found = f"found {self.token.text[:_MAX_SHOWN_CHARS]!r}" if self else "the statement ends"
        return ParseFailure(f"{message}, but {found}", self.at)

    def positions(self) -> Iterator[int]:
        """Indexes outside brackets and CASE expressions."""
        index, closers = self.index, self.passage.closers
        while index < self.end:
            yield index
            index = closers.get(index, index) + 1

    def find(self, wanted: Collection[str]) -> int:
        """The index of the first of these words outside brackets, or the end."""
        words = self.words
        for index in self.positions():
            if words[index] in wanted and (index == self.index or words[index - 1] != "."):
                return index
        return self.end

    def semicolon(self) -> int:
        """The index of the next semicolon, even inside brackets, or the end."""
        try:
            return self.words.index(";", self.index, self.end)
        except ValueError:
            return self.end

    def has(self, *wanted: str) -> bool:
        return self.find(wanted) < self.end

    def until(self, *wanted: str) -> Cursor:
        return self.cut(self.find(wanted))

    def before(self, *wanted: str) -> Cursor:
        """Like `until`, for phrases."""
        first_words = _first_words(wanted)
        for index in self.positions():
            if self.words[index] in first_words and self.from_(index).take(*wanted):
                return self.cut(index)
        return self.rest()

    def after(self, *wanted: str) -> Cursor:
        """What follows the first of these phrases outside brackets; empty if none is there."""
        probe = self.copy()
        probe.before(*wanted)
        probe.take(*wanted)
        return probe

    def group(self) -> Cursor:
        """The inside of the parentheses that come next."""
        if self.word != "(":
            raise self.failure("Expected (")
        closer = self.passage.closers.get(self.index, self.end)
        if closer >= self.end:
            raise ParseFailure("This ( is never closed", self.at)
        inside = Cursor(self.passage, self.index + 1, closer)
        self.index = closer + 1
        return inside

    def items(self) -> list[Cursor]:
        """The rest, cut at commas. Those inside a type's angle brackets do not count."""
        found, angles, words = [], 0, self.words
        for index in list(self.positions()):
            if words[index] == "<" and words[index - 1] in _GENERIC_TYPES:
                angles += 1
            elif words[index] == ">" and angles:
                angles -= 1
            elif words[index] == "," and not angles:
                found.append(self.cut(index))
                self.index += 1
        return [item for item in (*found, self.rest()) if item]

    def string(self) -> str | None:
        if self.word != STRING:
            return None
        text = self.token.text
        self.index += 1
        return text

    def name(self) -> list[Part]:
        """A dotted name, with its `#` or `@` and BigQuery's dashes."""
        parts = [self._part()]
        while self.word == "." or self._follows_dotted_number():
            self.take(".")
            parts.append(Part("") if self.word == "." else self._part())
        return parts

    def unbroken(self) -> str:
        """The text up to the next blank, such as a stage with its path."""
        start = self.index
        self.index += 1
        while self._touches() and self.word not in (",", "(", ")", ";"):
            self.index += 1
        return self.passage.between(start, self.index)

    def _part(self) -> Part:
        if self.word in (QUOTED, STRING):
            text = self.token.text
            self.index += 1
            return Part(text, True)
        if not self.at_name and not (self.word == NUMBER and self.peek(-1) == "."):
            raise self.failure("Expected a name")
        start = self.index
        self.index += 1
        while self._touches() and self._continues_name():
            self.index += 1
        return Part(self.passage.between(start, self.index).rstrip("."))

    def _continues_name(self) -> bool:
        if self._follows_dotted_number():
            return False
        previous = self.peek(-1)
        if previous in _NAME_GLUE or previous in _NAME_PREFIXES or previous == NUMBER:
            return self.word == NUMBER or (self.at_name and self.word != QUOTED) or self.word == "-"
        # In `a*=2` the sign is an operator.
        return self.word in _NAME_GLUE and self.peek() != "="

    def _follows_dotted_number(self) -> bool:
        """In `project-1.dataset` the tokenizer gives the dot to the number."""
        return (
            self._touches()
            and self.peek(-1) == NUMBER
            and self.passage.tokens[self.index - 1].text.endswith(".")
        )

    def _touches(self) -> bool:
        tokens = self.passage.tokens
        return self.index < self.end and tokens[self.index].start == tokens[self.index - 1].end + 1
