"""Cuts a statement's tokens into the pieces that evidence quotes: items, keys and predicates.

sqlglot records no span for an expression, and printing a tree again would be slow and would not
be the author's text.
"""

from bisect import bisect_right

_PREDICATES = frozenset(("WHERE", "ON", "HAVING", "QUALIFY", "PREWHERE", "CONNECT BY"))
_JOIN_WORDS = frozenset(("LEFT", "RIGHT", "FULL", "INNER", "OUTER", "CROSS", "NATURAL"))
_CLAUSES = _PREDICATES | {
    *("SELECT", "FROM", "JOIN", "GROUP BY", "ORDER BY", "UNION", "INTERSECT", "EXCEPT", "MINUS"),
    *("LIMIT", "SET", "INTO", "VALUES", "WINDOW", "WHEN", "THEN", "USING", "RETURNING", "OUTPUT"),
    *(
        "OFFSET",
        "FETCH",
        "APPLY",
        "LATERAL",
        "START WITH",
        "SORT BY",
        "CLUSTER BY",
        "DISTRIBUTE BY",
        "\\",
    ),
}
_QUERY_STARTS = frozenset(("SELECT", "WITH", "FROM"))
_SOURCES = frozenset(("FROM", "JOIN"))
_OPENERS = frozenset((*"([{", "CASE"))
_CLOSERS = frozenset((*")]}", "END"))
_NOTABLE = _CLAUSES | _JOIN_WORDS | _OPENERS | _CLOSERS | {",", "AND", "BETWEEN", "DISTINCT"}

_Frame = tuple[list[int], str, int]


class Segments:
    def __init__(self, words: list[str], start: int, end: int) -> None:
        self._words = words
        self._end = end
        self._current = [start, end]
        self._cuts = [start]
        self._owners = [self._current]
        self._enclosing: dict[int, list[int]] = {}
        self._outer: list[_Frame] = []
        self._clause = ""
        self._depth = 0
        self._in_between = False
        for i in [i for i in range(start, end) if words[i] in _NOTABLE]:
            word = words[i]
            if word == ",":
                if not self._depth:
                    self._clause = "FROM" if self._clause == "ON" else self._clause
                    self._begin(i, i + 1)
            elif word == ")":
                self._close(i)
            else:
                self._read(
                    i, words[i - 1] if i > start else "", words[i + 1] if i + 1 < end else ""
                )

    def _read(self, i: int, before: str, after: str) -> None:
        word = self._words[i]
        if word == "(" and self._holds_clauses(before, after):
            self._outer.append((self._current, self._clause, self._depth))
            self._clause, self._depth = "FROM" if self._clause in _SOURCES else "", 0
            self._current = [i, i]
            self._begin(i, i + 1)
        elif before == "." and word.isalpha():
            return
        elif word in _OPENERS:
            self._depth += 1
        elif word in _CLOSERS:
            self._close(i)
        elif not self._depth:
            self._separate(i, before, after)

    def _holds_clauses(self, before: str, after: str) -> bool:
        """Whether a parenthesis is around a query, a row of VALUES or a join."""
        if after in _QUERY_STARTS or self._depth:
            return after in _QUERY_STARTS
        is_join = self._clause in _SOURCES and before in ("FROM", "JOIN", ",", "(")
        return is_join or self._clause == "VALUES"

    def _close(self, i: int) -> None:
        if self._depth:
            self._depth -= 1
        elif self._words[i] == ")" and self._outer:
            self._current[1] = i
            self._current, self._clause, self._depth = self._outer.pop()
            self._cuts.append(i)
            self._owners.append(self._current)

    def _separate(self, i: int, before: str, after: str) -> None:
        word = self._words[i]
        if word == "BETWEEN":
            self._in_between = True
        elif word == "AND" and (self._in_between or self._clause not in _PREDICATES):
            self._in_between = False
        elif _separates(word, before, after):
            self._clause = word if word in _CLAUSES else self._clause
            start = self._past_modifiers(i + 1) if self._clause == "SELECT" else i + 1
            self._begin(i, i if word == "USING" else start)

    def _past_modifiers(self, i: int) -> int:
        """Passes over what stands between SELECT and its first item."""
        words = self._words[i : min(i + 7, self._end)]
        if len(words) < 3 or words[0] not in ("TOP", "AS"):
            return i
        length = 4 if words[1] == "(" else 2
        length += words[length : length + 1] == ["PERCENT"]
        return i + length + 2 * (words[length : length + 2] == ["WITH", "TIES"])

    def _begin(self, previous_end: int, start: int) -> None:
        self._current[1] = previous_end
        self._current = [start, self._end]
        if self._outer:
            self._enclosing[start] = self._outer[-1][0]
        self._cuts.append(start)
        self._owners.append(self._current)

    def around(self, index: int, enclosing: bool) -> tuple[int, int]:
        """The piece that holds a token or, with `enclosing`, the one that holds its subquery."""
        own = self._owners[bisect_right(self._cuts, index) - 1]
        start, end = self._enclosing.get(own[0], own) if enclosing else own
        return start, end


def _separates(word: str, before: str, after: str) -> bool:
    if word in _JOIN_WORDS:
        return after != "("
    if word == "DISTINCT":
        return before == "SELECT"
    if word == "FROM":
        return before != "DISTINCT"
    if word == "OFFSET":
        return after.isdecimal()
    if word == "EXCEPT":
        return before != "*"
    return before != "AS" or word in ("SELECT", "VALUES")
