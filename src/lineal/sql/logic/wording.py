"""The text of statements, for what the flow of values does not show."""

import re
from collections.abc import Iterator

from lineal.sql.cursor import Cursor
from lineal.sql.logic.notes import Notes, Written
from lineal.sql.passages import NUMBER, STRING
from lineal.sql.script.inert import is_inert
from lineal.sql.statements.queries import QUERY_STARTS, WRITES
from lineal.sql.word_sets import word_set

_PIECE = re.compile(r"""'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/|\{#.*?#\}|\w+|\S""", re.DOTALL)
# They say what a write does with its rows.
_VERBS = WRITES | word_set(
    "OVERWRITE IGNORE MATCHED SOURCE CONFLICT NOTHING DUPLICATE TRUNCATE PARTITION DEFAULT"
)
_AROUND_ITS_TABLES = word_set("LEFT RIGHT FULL ANTI SEMI NOT ELSE DESC LIMIT TOP WHERE")
_VALUES = frozenset((STRING, NUMBER, "NULL", "TRUE", "FALSE", "-"))
_TOLD_BY_THE_FLOW = QUERY_STARTS | WRITES | word_set("CREATE ALTER DROP COMMENT TRUNCATE (")


def plain_words(text: str) -> tuple[str, ...]:
    """Without layout, comments and the letter case of unquoted words."""
    pieces = (p for p in _PIECE.findall(text) if not p.startswith(("--", "/*", "{#")))
    return tuple(piece if piece[0] in "'\"" else piece.lower() for piece in pieces)


def words_of(cursor: Cursor) -> tuple[str, ...]:
    return tuple(_word(cursor, index) for index in range(cursor.index, cursor.end))


def _word(cursor: Cursor, index: int) -> str:
    word = cursor.words[index]
    return word + cursor.passage.tokens[index].text if word in (STRING, NUMBER, '"') else word


def manner(write: Written) -> tuple[str, ...]:
    """Whether it inserts, replaces or deletes, and the values that only its text holds."""
    statement = write.statement
    if write.rows is None:
        return words_of(statement)
    if write.query is not None or statement.word in ("CREATE", "ALTER"):
        return ()
    return tuple(_manner(write))


def _manner(write: Written) -> Iterator[str]:
    statement, words = write.statement, write.statement.words
    verb = statement.from_(statement.find(WRITES))
    is_insert = verb.word in ("INSERT", "REPLACE", "UPSERT")
    if is_insert and not write.assignments:
        every = range(statement.index, statement.end)
        yield from (_word(statement, index) for index in every if words[index] in _VALUES)
    if is_insert:
        yield str(len(verb.after("VALUES").before("ON", "RETURNING").items()))
    for index in verb.positions():
        if words[index] in _VERBS or (not is_insert and words[index] in _AROUND_ITS_TABLES):
            yield words[index]
        if words[index] in ("PARTITION", "LIMIT", "TOP", "CONFLICT") and verb.from_(index).peek():
            following = verb.from_(index + 1)
            if following.word == "(" or not is_insert:
                yield from words_of(
                    following.cut(following.passage.closers.get(index + 1, index + 1) + 1)
                )


def steering(notes: Notes, write: Written) -> tuple[object, ...]:
    """For a write inside a routine or a block: the conditions, calls and assignments around it."""
    frame = write.frame
    if frame.job is None and not (frame.in_block or frame.conditional):
        return ()
    others = (
        words_of(statement)
        for statement, own in notes.statements
        if own.job is frame.job and statement.word not in _TOLD_BY_THE_FLOW
        if not is_inert(statement)
    )
    return frame.conditional, *dict.fromkeys(others)
