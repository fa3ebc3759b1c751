"""A statement's tokens under repair. Edits leave the other tokens' positions as they are."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from sqlglot.tokenizer_core import Token, TokenType
from sqlglot.tokens import Tokenizer

from lineal.sql.passages import NUMBER, QUOTED, STRING
from lineal.sql.rules import Rules

_OPENERS = frozenset(("(", "[", "{", "CASE"))
_CLOSERS = frozenset((")", "]", "}", "END"))
_OPERAND_ENDS = _CLOSERS | {NUMBER, QUOTED, STRING, "NULL", "TRUE", "FALSE", "?"}
_BEFORE_OPERANDS = frozenset(
    (
        *("SELECT", "DISTINCT", "WHERE", "ON", "HAVING", "QUALIFY", "AND", "OR", "NOT", "IN", "IS"),
        *("BETWEEN", "LIKE", "ILIKE", "RLIKE", "REGEXP", "CASE", "WHEN", "THEN", "ELSE", "TOP"),
        *("LIMIT", "OFFSET", "FIRST", "NEXT", "VALUES", "INTERVAL", "FROM", "ZONE", "ESCAPE"),
        *("GROUP BY", "ORDER BY", "PARTITION BY"),
    )
)


class Draft:
    """Indexes always mean the original tokens. `failed` is that of the one the parser refused."""

    def __init__(self, tokens: list[Token], words: list[str], rules: Rules, failed: int) -> None:
        self.tokens = tokens
        self.words = words
        self.rules = rules
        self.failed = failed
        self._inserted: dict[int, list[Token]] = defaultdict(list)
        self._dropped: set[int] = set()

    def __getitem__(self, index: int) -> str:
        return self.words[index] if 0 <= index < len(self.words) else ""

    @property
    def changed(self) -> bool:
        return bool(self._inserted or self._dropped)

    def is_dropped(self, index: int) -> bool:
        return index in self._dropped

    def starts_operand(self, index: int) -> bool:
        before = self[index - 1]
        is_operator = not before[:1].isalnum() and before[:1] != "_"
        return before in _BEFORE_OPERANDS or (is_operator and before not in _OPERAND_ENDS)

    def items(self, start: int, end: int) -> list[list[Token]]:
        """The tokens of each item of a list."""
        commas = [i for i in self.level(start) if i < end and self[i] == ","]
        bounds = zip([start - 1, *commas], [*commas, end], strict=True)
        return [self.tokens[before + 1 : after] for before, after in bounds]

    def touches_next(self, index: int) -> bool:
        following = self.tokens[index + 1 : index + 2]
        return bool(following) and following[0].start <= self.tokens[index].end + 1

    def level(self, start: int) -> Iterator[int]:
        """The indexes from here that are in no further bracket, ending with the closing one."""
        depth = 0
        for index in range(start, len(self.words)):
            word = self.words[index]
            if not depth:
                yield index
            depth += (word in _OPENERS) - (word in _CLOSERS)
            if depth < 0:
                return
        yield len(self.words)

    def until(self, start: int, words: Collection[str] = ()) -> int:
        """The first of these words at this level, or else the level's end."""
        index = start
        for index in self.level(start):
            if self[index] in words:
                break
        return index

    def insert(self, index: int, *pieces: str | Token) -> None:
        """A string is keywords, marks and plain names with spaces between them."""
        near = self.tokens[min(index, len(self.tokens) - 1)]
        for piece in pieces:
            made = [piece] if isinstance(piece, Token) else [token(w, near) for w in piece.split()]
            self._inserted[index] += made

    def replace(self, start: int, end: int, *pieces: str | Token) -> None:
        self._dropped.update(range(start, end))
        self.insert(start, *pieces)

    def retype(self, index: int, kind: TokenType) -> None:
        old = self.tokens[index]
        self.replace(index, index + 1, Token(kind, old.text, old.line, old.col, old.start, old.end))

    def result(self) -> list[Token]:
        tokens: list[Token] = []
        for index, original in enumerate(self.tokens):
            tokens += self._inserted.get(index, ())
            if index not in self._dropped:
                tokens.append(original)
        return tokens + self._inserted.get(len(self.tokens), [])


def token(word: str, near: Token) -> Token:
    """A token that the text does not have, placed where a real one begins."""
    kind = Tokenizer.KEYWORDS.get(word) or Tokenizer.SINGLE_TOKENS.get(word, TokenType.VAR)
    return Token(kind, word, near.line, near.col, near.start, near.start)
