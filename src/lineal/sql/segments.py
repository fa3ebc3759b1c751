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
}
_QUERY_STARTS = frozenset(("SELECT", "WITH", "FROM"))
_NOTABLE = _CLAUSES | _JOIN_WORDS | {*"()[]{},", "CASE", "END", "AND", "BETWEEN", "DISTINCT"}

_Frame = tuple[list[int], str, int]


class Segments:
    def __init__(self, words: list[str], start: int, end: int) -> None:
        current = [start, end]
        self._cuts = [start]
        self._owners = [current]
        self._enclosing: dict[int, list[int]] = {}
        outer: list[_Frame] = []
        clause, depth, between = "", 0, False
        for i in [i for i in range(start, end - 1) if words[i] in _NOTABLE] + [end - 1]:
            word = words[i]
            before = words[i - 1] if i > start else ""
            after = words[i + 1] if i + 1 < end else ""
            if word == "(" and (after in _QUERY_STARTS or (clause == "VALUES" and not depth)):
                outer.append((current, clause, depth))
                current, clause, depth = self._begin(i + 1, end, outer), "", 0
            elif before == "." or word not in _NOTABLE:
                continue
            elif word in ("(", "[", "{", "CASE"):
                depth += 1
            elif word in (")", "]", "}", "END"):
                if depth:
                    depth -= 1
                elif word == ")" and outer:
                    current[1] = i
                    current, clause, depth = outer.pop()
                    self._cuts.append(i)
                    self._owners.append(current)
            elif depth:
                continue
            elif word == "BETWEEN":
                between = True
            elif word == "AND" and (between or clause not in _PREDICATES):
                between = False
            elif _separates(word, before, after):
                clause = word if word in _CLAUSES else clause
                current[1] = i
                current = self._begin(i if word == "USING" else i + 1, end, outer)

    def _begin(self, start: int, end: int, outer: list[_Frame]) -> list[int]:
        segment = [start, end]
        if outer:
            self._enclosing[start] = outer[-1][0]
        self._cuts.append(start)
        self._owners.append(segment)
        return segment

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
    return not (word == "EXCEPT" and before == "*") and before != "AS"
