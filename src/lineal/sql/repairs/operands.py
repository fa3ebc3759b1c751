"""Repairs inside an expression. Each is called with the index of the word that suggests it."""

from sqlglot.tokenizer_core import TokenType

from lineal.sql.passages import NUMBER, QUOTED, STRING
from lineal.sql.repairs.draft import Draft

_AFTER_VALUE = frozenset((",", "WHEN", "THEN", "ELSE", "AS", "FROM"))
_AFTER_NAME = frozenset((",", ")", "", "AS", "FROM", "IS", "IN", "/", "*", "=", "<", ">", "END"))


def bind_parameter(draft: Draft, index: int) -> None:
    """`%s`, `%(name)s`, `:1` and `?1` become `(NULL)`, which also fits after IN and VALUES."""
    if not (draft.starts_operand(index) and draft.touches_next(index)):
        return
    if draft[index] != "%":
        length = 2 if draft[index + 1] == NUMBER else 0
    elif draft[index + 1] == "(":
        length = 5 if draft[index + 3] == ")" else 0
    else:
        length = 2 if draft[index + 1] in ("S", "D", "F") else 0
    if length:
        draft.replace(index, index + length, "( NULL )")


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


def unexpected_arguments(draft: Draft, index: int) -> None:
    """A user's function that shares its name with one for which the parser counts arguments."""
    name = draft.tokens[index - 1] if index else None
    if name is None or name.token_type is not TokenType.VAR or draft.failed < index:
        return
    closer = draft.until(index + 1)
    unfinished = not draft[closer - 1].isalnum() and draft[closer - 1] not in (")", QUOTED, STRING)
    if draft.failed - closer in (0, 1) and (closer == index + 1 or not unfinished):
        draft.retype(index - 1, TokenType.IDENTIFIER)


def subscripted_column(draft: Draft, index: int) -> None:
    """`"array"[1]` and `list[1]` would be read as constructors, and the column lost."""
    if index and draft[index - 2] != ".":
        name = draft.tokens[index - 1].text.upper()
        if name == "LIST" or (name == "ARRAY" and draft[index - 1] == QUOTED):
            draft.insert(index - 1, "(")
            draft.insert(index, ")")
