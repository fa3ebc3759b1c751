"""Repairs inside an expression. Each is called with the index of the word that suggests it."""

from sqlglot.parser import Parser
from sqlglot.tokenizer_core import Token, TokenType

from lineal.sql.dialects import KEYWORD_ARGUMENTS
from lineal.sql.passages import NUMBER, QUOTED, STRING
from lineal.sql.repairs.draft import Draft, token

_AFTER_VALUE = frozenset((",", "WHEN", "THEN", "ELSE", "AS", "FROM"))
_AFTER_NAME = frozenset(
    (
        *(",", ")", "", "AS", "FROM", "IS", "IN", "/", "*", "=", "<", ">", "<=", ">=", "<>", "!="),
        *("END", "ASC", "DESC", "GROUP BY", "ORDER BY", "HAVING", "LIMIT"),
    )
)
_XML_OPTIONS = frozenset(("RETURNING", "WELLFORMED", "PRESERVE", "STRIP"))


def python_parameter(draft: Draft, index: int) -> None:
    """`%s` and `%(name)s` become `(NULL)`, which also fits after IN and VALUES."""
    if not (draft.starts_operand(index) and draft.touches_next(index)):
        return
    if draft[index + 1] == "(" and draft[index + 3] == ")":
        draft.replace(index, index + 5, "( NULL )")
    elif draft[index + 1] in ("S", "D", "F"):
        draft.replace(index, index + 2, "( NULL )")


def numbered_parameter(draft: Draft, index: int) -> None:
    """`:1` and `?1` become named parameters, whose name is the number."""
    if draft.starts_operand(index) and draft.touches_next(index) and draft[index + 1] == NUMBER:
        draft.replace(index, index + 1, "( :")
        draft.retype(index + 1, TokenType.VAR)
        draft.insert(index + 2, ")")


def refused_parameter(draft: Draft, index: int) -> None:
    """A style of parameter that this dialect's parser lacks, or lacks in this place."""
    if not draft.starts_operand(index) or not index <= draft.failed <= index + 2:
        return
    if draft[index] == "?":
        draft.replace(index, index + 1, "( NULL )")
    elif draft.touches_next(index) and (draft[index + 1] == NUMBER or draft[index + 1].isalnum()):
        draft.replace(index, index + 2, "( NULL )")


def assignment_in_branch(draft: Draft, index: int) -> None:
    """`THEN @v := x` needs parentheses."""
    if draft[index - 2] == "@" and draft[index - 3] in ("WHEN", "THEN", "ELSE"):
        draft.insert(index - 2, "(")
        draft.insert(draft.until(index, _AFTER_VALUE), ")")


def compound_assignment(draft: Draft, index: int) -> None:
    """`SELECT @v += x`."""
    if draft[index - 2] == "@" and draft[index + 1] == "=":
        draft.insert(index, "=", *draft.tokens[index - 2 : index])
        draft.replace(index + 1, index + 2)


def cast_type(draft: Draft, index: int) -> None:
    """`::oid[]`, and a type that is named like a keyword."""
    end = index + 2
    while draft[end] == ".":
        end += 2
    is_array = draft[end] == "[" and draft[end + 1] == "]"
    if is_array or draft.failed == index + 1:
        while draft[end] == "[" and draft[end + 1] == "]":
            end += 2
        draft.replace(index + 1, end, "TEXT")


def character_set(draft: Draft, index: int) -> None:
    """`TRANSLATE(x USING NCHAR_CS)`."""
    if draft[index + 1] == "(" and draft[using := draft.until(index + 2, ["USING"])] == "USING":
        draft.replace(index, index + 1, "TRIM")
        draft.replace(using, draft.until(using))


def keyword_as_name(draft: Draft, index: int) -> None:
    """A column that is named like a word which only other engines reserve."""
    if draft[index + 1] in _AFTER_NAME and (
        draft.starts_operand(index) or draft[index - 1] == "AS"
    ):
        draft.retype(index, TokenType.VAR)


def content_test(draft: Draft, index: int) -> None:
    """`IS DOCUMENT`, `IS NFC NORMALIZED` and `IS OF (type)` only test their left side."""
    start = end = index + 1 + (draft[index + 1] == "NOT")
    if draft[start] == "OF":
        end = draft.until(draft.until(start, ["("]) + 1) + 1
    elif draft[start] in ("DOCUMENT", "NORMALIZED") or draft[start + 1] == "NORMALIZED":
        end = start + 1 + (draft[start + 1] == "NORMALIZED")
    if end > start:
        draft.replace(start, end, "NULL")


def named_subexpressions(draft: Draft, index: int) -> None:
    """`WITH(a AS x, b AS y, result)` becomes subqueries, each of which adds one name."""
    if draft[index + 1] != "(" or draft[index + 3] != "AS":
        return
    closer = draft.until(index + 2)
    *definitions, result = draft.items(index + 2, closer)
    source: list[str | Token] = ["( SELECT )"]
    for name, _, *value in (each for each in definitions if len(each) > 2):
        source = ["( SELECT * ,", *value, "AS", name, "FROM", *source, ")"]
    draft.replace(index, closer + 1, "( SELECT", *result, "FROM", *source, ")")


def applied_function(draft: Draft, index: int) -> None:
    """`* APPLY sum`."""
    if draft[index - 1] not in ("CROSS", "OUTER") and draft[index + 1].isidentifier():
        draft.insert(index + 1, "(")
        draft.insert(index + 2, ")")


def unexpected_arguments(draft: Draft, index: int) -> None:
    """A user's function that shares its name with one for which the parser counts arguments."""
    name = draft[index - 1]
    if (
        not name.isidentifier()
        or not draft.starts_operand(index - 1)
        or draft.starts_operand(index)
    ):
        return
    if index < draft.failed and draft.failed - draft.until(index + 1) in (0, 1):
        _hide_name(draft, index - 1)


def subscripted_column(draft: Draft, index: int) -> None:
    """`"array"[1]` and `list[1]` would be read as constructors, and the column lost."""
    name = draft.tokens[index - 1].text.upper() if index else ""
    if name not in ("LIST", "ARRAY"):
        return
    is_subscript = draft[index + 1] != "]" and draft[draft.until(index + 1, [","])] != ","
    is_column = name == "LIST" or draft[index - 1] == QUOTED or draft[index - 2] == "."
    if is_column and is_subscript:
        start = index - 1
        while start > 1 and draft[start - 1] == ".":
            start -= 2
        draft.insert(start, "(")
        draft.insert(index, ")")


def json_arrow(draft: Draft, index: int) -> None:
    """`f(document -> 'key')` would be read as a lambda, and the column lost."""
    name = draft[index - 1]
    if draft[index - 2] not in ("(", ",") or not (name.isidentifier() or name == QUOTED):
        return
    if draft.rules.arrows == "either":
        body = draft.words[index + 1 : draft.until(index, [","])]
        is_json = body[:1] == [STRING] and name not in body
    else:
        is_json = draft.rules.arrows == "json"
    if is_json:
        draft.insert(index - 1, "( (")
        draft.insert(index, ") )")


def date_part_column(draft: Draft, index: int) -> None:
    """The `unit` of `date_trunc(unit, x)` would be read as a keyword, and the column lost."""
    if draft.rules.date_parts_are_values and draft[index + 1] == "(" and draft[index + 2] != STRING:
        draft.insert(index + 2, "(")
        draft.insert(draft.until(index + 2, [","]), ")")


def xml_keywords(draft: Draft, index: int) -> None:
    """Leaves a plain list of arguments in XMLSERIALIZE, XMLQUERY and their like."""
    if draft[index + 1] != "(":
        return
    start, closer = index + 2, draft.until(index + 2)
    if draft[start] in ("CONTENT", "DOCUMENT") and draft[start + 1] not in (",", ")", "AS"):
        draft.replace(start, start + 1)
    elif draft[start] == "NAME":
        draft.replace(start, start + 2, "NULL")
    passing = draft.until(start, ["PASSING"])
    if passing < closer:
        draft.replace(passing, passing + (3 if draft[passing + 1] == "BY" else 1), ",")
    options = draft.until(start, _XML_OPTIONS if passing < closer else _XML_OPTIONS | {"AS"})
    draft.replace(options, closer)


def identity_function(draft: Draft, index: int) -> None:
    """In T-SQL's `IDENTITY(int, 1, 1)` the type would be read as a column."""
    if draft[index + 1] == "(" and draft.rules.identity_takes_type:
        draft.replace(index + 2, draft.until(index + 2), "NULL")


def keyword_argument(draft: Draft, index: int) -> None:
    """In `datediff(day, a, b)` a keyword would be read as a column, and perhaps the reverse."""
    positions = draft.rules.keyword_arguments[draft[index].lower()]
    if draft[index + 1] != "(":
        return
    ends = [i for i in draft.level(index + 2) if draft[i] in (",", ")")]
    spans = list(zip([index + 2, *(end + 1 for end in ends)], ends, strict=False))
    candidates = [spans[position] for position in positions if position < len(spans)]
    if len(candidates) < len(positions):
        return
    keywords = _keywords_among(draft, candidates)
    if keywords:
        # Of `day` and `d`, the short one is more likely a column.
        draft.replace(*max(keywords, key=lambda span: len(draft[span[0]])), "NULL")
    if keywords or (draft.rules.units_move and draft[index] != "CONVERT"):
        _hide_name(draft, index)


def _keywords_among(draft: Draft, spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    if any(draft[start] == STRING for start, _ in spans):
        return []
    words = [
        (start, end)
        for start, end in spans
        if (end == start + 1 and draft[start].lower() in KEYWORD_ARGUMENTS)
        or (draft[start] == "WEEK" and draft[start + 2].endswith("DAY"))
    ]
    is_type = draft.tokens[spans[0][0]].token_type in Parser.TYPE_TOKENS
    return words or (spans if len(spans) == 1 and is_type else [])


def _hide_name(draft: Draft, index: int) -> None:
    """A space after a function's name keeps the parser from finding it in its tables."""
    draft.replace(index, index + 1, token(f"{draft[index]} ", draft.tokens[index]))


def keyword_as_function(draft: Draft, index: int) -> None:
    """`window(ts, '1 hour')` and `window.start`."""
    if draft[index + 1] in ("(", ".") and draft.starts_operand(index):
        draft.retype(index, TokenType.VAR)


def xml_extraction(draft: Draft, index: int) -> None:
    """`EXTRACT(document, '/path')` has no date part."""
    comma = draft.until(index + 2, [","])
    has_path = draft[comma] == "," and draft[comma + 1] == STRING
    if draft[index + 1] == "(" and has_path and draft[index - 1] != ".":
        _hide_name(draft, index)


def parsed_as_type(draft: Draft, index: int) -> None:
    """`PARSE(x AS date USING culture)`."""
    if draft[index + 1] == "(" and draft[using := draft.until(index + 2, ["USING"])] == "USING":
        draft.replace(index, index + 1, "CONCAT")
        draft.replace(draft.until(index + 2, ["AS", "USING"]), using + 1, ",")


def unique_values(draft: Draft, index: int) -> None:
    """`COUNT(UNIQUE x)`."""
    if draft[index - 1] == "(":
        draft.replace(index, index + 1, "DISTINCT")


def local_time(draft: Draft, index: int) -> None:
    """`ts AT LOCAL`."""
    if draft[index + 1] == "LOCAL":
        draft.replace(index, index + 2, "+ NULL")
