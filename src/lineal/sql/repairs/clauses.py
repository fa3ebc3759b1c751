"""Repairs of FROM and WITH clauses. Each is called with the index of the word that suggests it."""

from sqlglot.tokenizer_core import Token
from sqlglot.tokens import Tokenizer

from lineal.sql.dialects import KEYWORD_ARGUMENTS
from lineal.sql.passages import STRING
from lineal.sql.repairs.draft import Draft, token

ADDED_COLUMNS = "__added_columns__"

_STAR_MODIFIERS = {"SET": "REPLACE", "DROP": "EXCEPT", "RENAME": "RENAME"}
_VERSION_KINDS = frozenset(("BRANCH", "TAG", "COMMIT", "SNAPSHOT", "REF", "REFERENCE"))


def function_first_in_join(draft: Draft, index: int) -> None:
    """`(unnest(a) u JOIN t ...)` gets a table without columns in front."""
    in_from = draft[index - 1] == "(" and draft[index - 2] in ("FROM", "JOIN", ",", "(")
    if in_from and draft[draft.until(index, ["JOIN"])] == "JOIN":
        draft.insert(index, "( SELECT ) AS __nothing__ CROSS JOIN")


def using_alias(draft: Draft, index: int) -> None:
    """`USING (id) AS j` becomes a lateral subquery of the shared columns."""
    closer = draft.until(index + 2)
    if draft[index + 1] == "(" and draft[closer + 1] == "AS" and draft.failed >= closer:
        names = draft.tokens[index + 2 : closer]
        draft.insert(closer + 1, "LEFT SEMI JOIN LATERAL ( SELECT", *names, ")")


def table_version(draft: Draft, index: int) -> None:
    """`t AT BRANCH main`."""
    if draft[index + 1] in _VERSION_KINDS:
        draft.replace(index, index + 3)


def streamed_function(draft: Draft, index: int) -> None:
    """`FROM STREAM read_files(...)`."""
    if draft[index - 1] in ("FROM", "JOIN") and draft[index + 2] == "(":
        draft.replace(index, index + 1)


def table_argument(draft: Draft, index: int) -> None:
    """`f(TABLE t)` and `f(MODEL m)`, where the parser does not know `f`."""
    is_argument = draft[index - 1] in ("(", ",", "=>") and draft[index + 1] not in ("(", ",", ")")
    end = draft.until(index, [","])
    if is_argument and index <= draft.failed + 2 and draft.failed <= end:
        draft.replace(index, index + 1, "( SELECT * FROM")
        draft.insert(end, ")")


def sort_operator(draft: Draft, index: int) -> None:
    """`ORDER BY a USING >`."""
    if draft[index + 1] in ("<", ">", "<=", ">="):
        draft.replace(index, index + 2)


def search_and_cycle(draft: Draft, index: int) -> None:
    """The columns that SEARCH and CYCLE add to a CTE become a CTE after it.

    The parser takes only one such clause, with one key, and only after the last CTE.
    """
    items: list[str | Token] = []
    end = index
    while draft[index - 1] == ")" and (clause := _added_columns(draft, end)):
        keys, names, end = clause
        for name in names:
            items += [",", "COALESCE (", *keys, ") AS", name]
    if items:
        draft.replace(index, end, f", {ADDED_COLUMNS} AS ( SELECT", *items[1:], ")")


def _added_columns(draft: Draft, index: int) -> tuple[list[Token], list[Token], int] | None:
    """A clause's keys, the names that it adds, and its end."""
    searches = draft[index] == "SEARCH" and draft[index + 1] in ("DEPTH", "BREADTH")
    if not searches and draft[index] != "CYCLE":
        return None
    first = last = index + (4 if searches else 1)
    while draft[last + 1] == ",":
        last += 2
    if draft[last + 1] != "SET" or not draft[last + 2]:
        return None
    names, end = [draft.tokens[last + 2]], last + 3
    if draft[end] == "TO":
        end += 4
    if draft[end] == "USING" and draft[end + 1]:
        names.append(draft.tokens[end + 1])
        end += 2
    return draft.tokens[first : last + 1], names, end


def ordered_pivot(draft: Draft, index: int) -> None:
    """The statement `PIVOT t ON ... ORDER BY ...` becomes a subquery of one that sorts."""
    if draft[index - 1] in ("", "(", ")") and draft.failed > index:
        end = draft.until(index, ["ORDER BY", "LIMIT"])
        if end == draft.failed and draft[draft.until(index, ["ON"])] == "ON":
            draft.insert(index, "SELECT * FROM (")
            draft.insert(end, ")")


def pipe_operator(draft: Draft, index: int) -> None:
    """SET, DROP and RENAME after `|>` are modifiers of a star."""
    operator, end = draft[index + 1], draft.until(index + 1, ["|>"])
    if operator not in _STAR_MODIFIERS:
        return
    pieces: list[str | Token] = []
    for item in draft.items(index + 2, end):
        pieces += [",", *item[2:], "AS", *item[:1]] if operator == "SET" else [",", *item]
    draft.replace(index + 1, end, f"SELECT * {_STAR_MODIFIERS[operator]} (", *pieces[1:], ")")


def interrupted_keyword(draft: Draft, index: int) -> None:
    """With a comment inside it, `ORDER BY` is two tokens."""
    phrase = f"{draft[index - 1]} {draft[index]}"
    if phrase in Tokenizer.KEYWORDS:
        draft.replace(index - 1, index + 1, token(phrase, draft.tokens[index - 1]))


def path_with_offset(draft: Draft, index: int) -> None:
    """`FROM t, t.items AS item WITH OFFSET` gets its UNNEST written out."""
    if draft[index - 1] != "WITH":
        return
    end = next((i for i in (index - 1, index - 2, index - 3) if draft[i - 2] == "."), 0)
    start = end - 1
    while draft[start - 1] == ".":
        start -= 2
    if draft[start - 1] in (",", "JOIN", "FROM") and draft[end] != ")":
        draft.insert(start, "UNNEST (")
        draft.insert(end, ")")


def partitioned_join(draft: Draft, index: int) -> None:
    """`t PARTITION BY (k) RIGHT JOIN u` fills in rows, and changes no column."""
    closer = draft.until(index + 2)
    if draft[index + 1] == "(" and draft[closer + 1] in ("LEFT", "RIGHT", "FULL", "ON"):
        draft.replace(index, closer + 1)


def optimizer_hint(draft: Draft, index: int) -> None:
    """A hint reads nothing, whatever is in it."""
    draft.replace(index, index + 1)


def outer_join_mark(draft: Draft, index: int) -> None:
    """`a.id = b.id(+)` reads what the plain comparison does."""
    if not draft.rules.parser:
        draft.replace(index, index + 1)


def outer_join_operator(draft: Draft, index: int) -> None:
    """`a.id *= b.id` and `a.id =* b.id`. After a variable it is an assignment."""
    if abs(draft.failed - index) > 2 or draft[index - 3] == "@":
        return
    for star in (index - 1, index + 1):
        if draft[star] == "*" and draft.touches_next(min(star, index)):
            draft.replace(star, star + 1)


def minus(draft: Draft, index: int) -> None:
    if draft[index + 1] in ("SELECT", "(", "ALL") and 0 <= draft.failed - index <= 3:
        draft.replace(index, index + 1, "EXCEPT")


def sorted_group(draft: Draft, index: int) -> None:
    """`GROUP BY a DESC`."""
    for each in draft.level(index + 1):
        if draft[each] in ("ASC", "DESC") and each == draft.failed:
            draft.replace(each, each + 1)


def watermark(draft: Draft, index: int) -> None:
    """`WATERMARK ts DELAY OF INTERVAL 1 HOUR`."""
    if draft[index + 2] == "DELAY" and draft[index + 4] == "INTERVAL":
        has_unit = draft[index + 5] != STRING or draft[index + 6].lower() in KEYWORD_ARGUMENTS
        draft.replace(index, index + 6 + has_unit)
