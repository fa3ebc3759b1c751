"""Where each statement of a file lies, and what it writes, without resolving it."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from lineal.schemas.view import SchemaView
from lineal.sql.cursor import Cursor
from lineal.sql.failures import ParseFailure
from lineal.sql.inputs import Settings, Text
from lineal.sql.limits import with_deep_stack
from lineal.sql.naming import dotted
from lineal.sql.positions import Lines
from lineal.sql.script.blocks import Blocks
from lineal.sql.script.clients import batches
from lineal.sql.session import Session
from lineal.sql.word_sets import word_set

_DEFINING = word_set("CREATE ALTER DROP")
_WRITING = word_set("INSERT INTO MERGE UPDATE DELETE TRUNCATE COPY")
_NO_WRITE_AFTER = word_set("FOR DO THEN ON KEY AFTER BEFORE OF OR GRANT REVOKE , .")
_NO_RELATION = ("AS", "ON", "(", ";", "FUNCTION", "PROCEDURE", "PROC", "COLUMN", "CONSTRAINT")
_BEFORE_NAME = ("IF NOT EXISTS", "IF EXISTS", "ONLY", "IGNORE", "OVERWRITE", "TABLE", "FROM")
_TEMPORARY = word_set("TEMP TEMPORARY VOLATILE")


class Target(NamedTuple):
    """`name` is dotted and in lower case. A temporary table or a variable is `fleeting`."""

    name: str
    written: str
    fleeting: bool = False


class Span(NamedTuple):
    """The statement is `text[start:end]`. Its semicolon, if it has one, ends at `stop`."""

    start: int
    end: int
    stop: int
    verb: str
    targets: tuple[Target, ...]
    batch: int


@lru_cache(maxsize=16)
def spans_of(text: str, dialect: str) -> tuple[Span, ...] | None:
    """None where the text cannot be cut: a quote never ends, or a template decides."""
    return None if "{%" in text else with_deep_stack(lambda: _spans(text, dialect))


def _spans(text: str, dialect: str) -> tuple[Span, ...] | None:
    session = Session(Settings(dialect), SchemaView(lambda _: None))
    found: list[Span] = []
    for start, batch in batches(text, session.rules):
        passage, failed_at = session.passage(batch, Lines(Text("", text)), start)
        if failed_at is not None:
            return None
        cursor = Cursor(passage)
        blocks = Blocks(cursor, session.rules)
        while cursor:
            first = cursor.index
            if not cursor.take(";"):
                blocks.statement()
                found.append(_span(Cursor(passage, first, cursor.index), start))
    return tuple(found)


def _span(statement: Cursor, offset: int) -> Span:
    tokens = statement.tokens
    last = tokens[-2] if statement.words[statement.end - 1] == ";" else tokens[-1]
    ends = offset + last.end + 1, offset + tokens[-1].end + 1
    targets = tuple(dict.fromkeys(_targets(statement)))
    return Span(offset + tokens[0].start, *ends, statement.word, targets, offset)


def _targets(statement: Cursor) -> Iterator[Target]:
    if statement.word in ("SET", "DECLARE"):
        yield from _named(statement.from_(statement.index + 1), fleeting=True)
    for index in range(statement.index, statement.end):
        word, rest = statement.words[index], statement.from_(index + 1)
        if word in _DEFINING:
            head = rest.until("TABLE", "VIEW", *_NO_RELATION)
            if rest.take("TABLE", "VIEW"):
                yield from _named(rest, head.has(*_TEMPORARY))
        elif word in _WRITING and (index == statement.index or _starts_write(rest)):
            yield from _named(_unaliased(rest) if word in ("UPDATE", "DELETE") else rest, False)


def _starts_write(rest: Cursor) -> bool:
    return rest.peek(-2) not in _NO_WRITE_AFTER and rest.peek(-1) != "COPY"


def _unaliased(rest: Cursor) -> Cursor:
    """For `UPDATE o SET … FROM orders o`."""
    alias, sources = rest.word, rest.from_(rest.index + 1).until(";")
    while sources := sources.after("FROM", "JOIN"):
        table = sources.copy()
        if any(_named(table, False)) and (table.take("AS"), table.word)[1] == alias:
            return sources
    return rest


def _named(cursor: Cursor, fleeting: bool) -> Iterator[Target]:
    while cursor.take(*_BEFORE_NAME):
        pass
    start = cursor.index
    if cursor.word == "INTO" or not cursor.at_name:
        return
    try:
        name = dotted(cursor.name()).lower()
    except ParseFailure:
        return
    written = cursor.passage.between(start, cursor.index)
    yield Target(name, written, fleeting or name.startswith(("#", "@")))
