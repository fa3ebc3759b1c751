"""From text to a script's structure: whole files, and the SQL inside strings."""

import re
from typing import NamedTuple

from msgspec import structs

from lineal.model.problems import Code
from lineal.sql.cursor import Cursor
from lineal.sql.failures import ParseFailure, StatementError
from lineal.sql.inputs import Text
from lineal.sql.positions import Lines
from lineal.sql.script.blocks import Blocks
from lineal.sql.script.clients import batches
from lineal.sql.script.nodes import Broken, Node
from lineal.sql.script.substitutions import substituted
from lineal.sql.session import Session

_MAX_TOKENIZER_RESTARTS = 20
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_SAMPLE_CHARS = 4_096
_BINARY_SHARE = 0.05


class Stretch(NamedTuple):
    """Some SQL, and where it starts in its file. A `pinned` one is not in the file as such."""

    text: str
    lines: Lines
    start: int = 0
    pinned: bool = False


def read_file(session: Session, text: Text) -> list[Node]:
    if is_binary(text.sql):
        passage, _ = session.passage("", Lines(text), 0)
        message, hint = "This is binary data, not SQL", "Leave the file out of the scan."
        return [Broken(StatementError(Code.UNREADABLE_FILE, message, hint, passage.base))]
    sql = substituted(text.sql, session.rules, session.settings.variables)
    lines = Lines(structs.replace(text, sql=sql))
    stretches = (Stretch(batch, lines, start) for start, batch in batches(sql, session.rules))
    return [node for stretch in stretches for node in read(session, stretch)]


def is_binary(text: str) -> bool:
    sample = text[:_SAMPLE_CHARS]
    return len(_CONTROL_CHARACTER.findall(sample)) > len(sample) * _BINARY_SHARE


def read(session: Session, stretch: Stretch, procedural: bool = False) -> list[Node]:
    """After a string that never ends, it goes on at the next line that ends a statement."""
    text, lines, start, pinned = stretch
    nodes: list[Node] = []
    for restarts_left in reversed(range(_MAX_TOKENIZER_RESTARTS)):
        passage, failed_at = session.passage(text, lines, start, pinned)
        cursor = Cursor(passage)
        if failed_at is None:
            return nodes + Blocks(cursor, session.rules, procedural).script()
        cursor.end = max((i for i, word in enumerate(passage.words) if word == ";"), default=0)
        nodes += Blocks(cursor, session.rules, procedural).script()
        message = "A string, quoted name or comment starts here and never ends"
        message += "" if restarts_left else "; the rest is not read"
        nodes.append(Broken(ParseFailure(message, passage.base + failed_at)))
        resume = text.find(";\n", failed_at) + 1
        if not resume:
            break
        text, start = text[resume:], start if pinned else start + resume
    return nodes


def read_string(session: Session, cursor: Cursor) -> list[Node]:
    """The statements in the string that comes next."""
    return read(session, _inside_string(cursor), procedural=True)


def embedded_query(session: Session, cursor: Cursor) -> Cursor:
    """The tokens of the query in the string that comes next."""
    passage, failed_at = session.passage(*_inside_string(cursor))
    if failed_at is not None or not passage.words:
        raise cursor.failure("Expected a query")
    passage.mark_statement(0, len(passage.words))
    return Cursor(passage).until(";")


def _inside_string(cursor: Cursor) -> Stretch:
    passage, token = cursor.passage, cursor.token
    offset = passage.text.find(token.text, token.start, token.end + 1)
    if offset >= 0 or passage.pinned:
        start = passage.file_offset(passage.base + offset)
        return Stretch(token.text, passage.lines, start, passage.pinned)
    # Escapes were taken out of it, so it is given lines of its own.
    line, column = passage.lines.locate(passage.file_offset(cursor.at))
    padded = Text(passage.lines.file, " " * column + token.text, first_line=line)
    return Stretch(token.text, Lines(padded), column)
