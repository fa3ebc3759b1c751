"""The text of statements, for what the flow of values does not show."""

import re
from collections.abc import Iterator

from lineal.sql.cursor import Cursor
from lineal.sql.logic.notes import Notes, Written
from lineal.sql.passages import NUMBER, QUOTED, STRING
from lineal.sql.script.inert import is_inert
from lineal.sql.statements.queries import QUERY_STARTS, WRITES
from lineal.sql.word_sets import word_set

_PIECE = re.compile(r"""'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/|\{#.*?#\}|\w+|\S""", re.DOTALL)
# They say what a write does with its rows.
_VERBS = WRITES | word_set(
    "OVERWRITE IGNORE MATCHED SOURCE CONFLICT NOTHING DUPLICATE TRUNCATE PARTITION DEFAULT"
)
_AROUND_ITS_TABLES = word_set("LEFT RIGHT FULL ANTI SEMI NOT ELSE DESC LIMIT TOP WHERE")
_VALUES = word_set("NULL TRUE FALSE + - * / < >") | {STRING, NUMBER}
_TOLD_BY_THE_FLOW = QUERY_STARTS | WRITES | word_set("CREATE ALTER DROP COMMENT TRUNCATE DO (")
_CALLS = ("EXEC", "EXECUTE", "CALL")
_ROUTINES = ("PROCEDURE", "PROC", "FUNCTION", "TRIGGER")
_OF_A_COPY = ("CLONE", "COPY")


def plain_words(text: str) -> tuple[str, ...]:
    """Without layout, comments and the letter case of unquoted words."""
    pieces = (p for p in _PIECE.findall(text) if not p.startswith(("--", "/*", "{#")))
    return tuple(piece if piece[0] in "'\"" else piece.lower() for piece in pieces)


def words_of(cursor: Cursor) -> tuple[str, ...]:
    return tuple(_word(cursor, index) for index in range(cursor.index, cursor.end))


def _word(cursor: Cursor, index: int) -> str:
    word = cursor.words[index]
    return word + cursor.passage.tokens[index].text if word in (STRING, NUMBER, QUOTED) else word


def manner(notes: Notes, write: Written) -> tuple[str, ...]:
    """Whether it inserts, replaces or deletes, and the values that only its text holds."""
    statement = write.statement
    if write.rows is None:
        return words_of(statement)
    if write.query is None and statement.word not in ("CREATE", "ALTER"):
        return (*_verbs(statement), *_unparsed(notes, statement))
    rest = statement.after(*_OF_A_COPY)
    is_checked = "EXPECT" in statement.words[statement.index : statement.end]
    return tuple(_unparsed(notes, statement if is_checked else rest))


def _verbs(statement: Cursor) -> Iterator[str]:
    verb = statement.from_(statement.find(WRITES))
    is_insert = verb.word in ("INSERT", "REPLACE", "UPSERT")
    if is_insert:
        yield str(len(verb.after("VALUES").before("ON", "RETURNING").items()))
        yield from words_of(verb.after("REPLACE WHERE").until("SELECT", "WITH", "VALUES"))
    for word in map(verb.words.__getitem__, verb.positions()):
        if word in _VERBS or (not is_insert and word in _AROUND_ITS_TABLES):
            yield word


def _unparsed(notes: Notes, statement: Cursor) -> Iterator[str]:
    for index, token in enumerate(statement.tokens, statement.index):
        if statement.words[index] in _VALUES and id(token) not in notes.parsed:
            yield _word(statement, index)


def steering(notes: Notes, write: Written) -> tuple[object, ...]:
    """The calls around a write and, in a routine or a block, its conditions and assignments."""
    frame = write.frame
    is_inside = frame.job is not None or frame.in_block or frame.conditional
    found = []
    for statement, own in notes.statements:
        is_own = is_inside and own.job is frame.job and statement.word not in _TOLD_BY_THE_FLOW
        if statement.word in _CALLS or (is_own and not is_inert(statement)):
            found.append(words_of(statement))
        elif frame.job and statement.at <= frame.job.at <= statement.from_(statement.end).at:
            header = statement.after(*_ROUTINES)
            found.append(words_of(header.until("AS", "IS", "BEGIN", "DO", "COMMENT", STRING)))
    return frame.conditional, *dict.fromkeys(found)
