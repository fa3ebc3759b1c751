"""The heads of CREATE PROCEDURE, FUNCTION, TRIGGER and the like, up to their bodies."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lineal.sql.cursor import Cursor
from lineal.sql.passages import STRING
from lineal.sql.script.nodes import Node, RoutineNode
from lineal.sql.word_sets import word_set

if TYPE_CHECKING:
    from lineal.sql.script.blocks import Blocks

KINDS = {
    **dict.fromkeys(("PROCEDURE", "PROC"), "procedure"),
    **dict.fromkeys(("FUNCTION", "MACRO"), "function"),
    **dict.fromkeys(("TRIGGER", "RULE"), "trigger"),
    **dict.fromkeys(("PACKAGE", "BODY"), "package"),
    **dict.fromkeys(("EVENT", "TASK", "PIPE", "FLOW", "ALERT"), "task"),
}
_MODIFIERS = word_set(
    "OR REPLACE ALTER EDITIONABLE NONEDITIONABLE TEMP TEMPORARY SECURE CONSTRAINT AGGREGATE FORCE "
    "EXTERNAL DATA METRIC PUBLIC PRIVATE"
)
_BODY_STARTS = word_set(
    "BEGIN DECLARE INSERT UPDATE DELETE REPLACE SELECT SET CALL IF WHILE LOOP REPEAT CASE RETURN "
    "TRUNCATE CREATE DROP MERGE SIGNAL ALTER PREPARE"
)
_NOT_ROUTINES = ("EVENT TRIGGER", "EVENT SESSION", "EVENT TABLE", "EVENT NOTIFICATION")
_OPENERS = ("AS", "IS", "DO ALSO", "DO INSTEAD", "DO", "COMPOUND TRIGGER", "THEN")
_OWN_BATCH = word_set("PROC PROCEDURE FUNCTION TRIGGER VIEW")


def routine(blocks: Blocks) -> Node | None:
    """None, with the cursor where it was, if no routine starts here."""
    cursor, start = blocks.cursor, blocks.cursor.index
    fills_batch = blocks.language.routine_body == "batch"
    if cursor.word == "WITH":
        return (
            _anonymous(blocks) if cursor.peek(2) == "AS" and cursor.peek(3) == "PROCEDURE" else None
        )
    probe = cursor.copy()
    if probe.take("CREATE", "ALTER") == "ALTER" and not fills_batch:
        return None
    _skip_modifiers(probe)
    if (
        probe.word not in KINDS
        or probe.sees(*_NOT_ROUTINES)
        or (fills_batch and probe.word == "RULE")
    ):
        return None
    word = probe.skip()
    probe.take("BODY")
    probe.take("IF NOT EXISTS")
    cursor.index = probe.index
    node = RoutineNode(KINDS[word], word, cursor.name(), cursor, cursor)
    if cursor.word == "(":
        node.parameters = cursor.group().items()
    node.header = cursor.copy()
    outer, blocks.procedural = blocks.procedural, True
    try:
        (_read_batch_body if fills_batch else _read_body)(blocks, node)
    finally:
        blocks.procedural = outer
    node.whole = Cursor(cursor.passage, start, cursor.index)
    return node


def _anonymous(blocks: Blocks) -> Node:
    """Snowflake's `WITH name AS PROCEDURE ... AS 'body'`, which the CALL follows."""
    cursor, whole = blocks.cursor, blocks.cursor.copy()
    cursor.skip()
    name = cursor.name()
    cursor.expect("AS PROCEDURE")
    parameters, header = cursor.group().items(), cursor.before("AS '", ";")
    cursor.expect("AS")
    text = cursor.cut(cursor.index + 1)
    whole.end = cursor.index
    node = RoutineNode("procedure", "PROCEDURE", name, whole, header, parameters, text=text)
    node.language = header.after("LANGUAGE").word
    return node


def _skip_modifiers(cursor: Cursor) -> None:
    while cursor.word in _MODIFIERS or cursor.sees("TABLE FUNCTION", "TYPE BODY"):
        cursor.skip()
    if cursor.take("DEFINER ="):
        cursor.until(*KINDS, "VIEW", ";")


def _read_batch_body(blocks: Blocks, node: RoutineNode) -> None:
    cursor = blocks.cursor
    start = next((i for i in cursor.positions() if _opens_batch_body(cursor.from_(i))), None)
    if start is None:
        raise cursor.failure("Expected AS")
    node.header = cursor.cut(start)
    if node.header.word == "@":
        node.parameters = node.header.copy().until("WITH").items()
    cursor.take("AS")
    if cursor.sees("EXTERNAL NAME"):
        node.language = blocks.simple().word
    while cursor and not _starts_batch(cursor):
        if not cursor.take(";"):
            node.body.append(blocks.statement())


def _opens_batch_body(here: Cursor) -> bool:
    if here.word == "AS":
        return here.peek(-1) not in ("EXECUTE", "EXEC") and here.peek(-2) != "@"
    return here.word in ("BEGIN", "RETURN") and here.peek(-1) != "@"


def _starts_batch(cursor: Cursor) -> bool:
    probe = cursor.copy()
    return bool(probe.take("CREATE OR ALTER", "CREATE", "ALTER") and probe.word in _OWN_BATCH)


def _read_body(blocks: Blocks, node: RoutineNode) -> None:
    cursor = blocks.cursor
    if node.kind == "trigger":
        cursor.until("DO" if node.keyword == "RULE" else "ON", ";")
    head = Cursor(cursor.passage, cursor.index, cursor.semicolon())
    in_sections = blocks.language.routine_body == "section"
    starts = (i for i in head.positions() if _opens_body(head.from_(i), head, node, in_sections))
    node.header.end = cursor.index = next(starts, head.end)
    opener = cursor.take(*_OPENERS)
    node.gives_table = node.keyword in ("MACRO", "FUNCTION") and bool(cursor.take("TABLE"))
    if cursor.word == STRING:
        node.text = cursor.copy().cut(cursor.index + 1)
        node.header.end = blocks.simple().end
    elif node.keyword == "RULE" and cursor.word == "(":
        end = _closing_across_statements(cursor)
        inside = Cursor(cursor.passage, cursor.index + 1, end)
        node.body = type(blocks)(inside, blocks.rules, True).script()
        cursor.index = end + 1
    elif opener and in_sections:
        _read_section(blocks, node)
    elif cursor and cursor.word != ";":
        blocks.skip_label()
        node.body = [blocks.statement()]
    if language := node.header.after("LANGUAGE"):
        # `LANGUAGE sql SECURITY DEFINER` has the one token SQL SECURITY.
        node.language = language.token.text.upper().partition(" ")[0]


def _closing_across_statements(cursor: Cursor) -> int:
    depth = 0
    for index in range(cursor.index, cursor.end):
        depth += (cursor.words[index] == "(") - (cursor.words[index] == ")")
        if not depth:
            return index
    raise cursor.failure("Expected )")


def _opens_body(here: Cursor, head: Cursor, node: RoutineNode, in_sections: bool) -> bool:
    word, before = here.word, here.peek(-1)
    is_label = here.peek() == ":" and word.isidentifier()
    if before == ".":
        return False
    if node.kind == "task":
        return word in ("DO", "THEN") or (word == "AS" and before != "EXECUTE")
    if node.kind == "trigger":
        starts = word in _BODY_STARTS and before != "ON" and not here.sees("REPLACE (")
        return starts or is_label or word in ("DO", "EXECUTE", "COMPOUND")
    if word in ("AS", "IS"):
        return before not in ("EXECUTE", "SELF")
    if word == "RETURN":
        # PL/SQL says RETURN where others say RETURNS, and keep RETURN for the body.
        return not in_sections and (head.has("RETURNS") or not head.has("IS", "BEGIN"))
    if word == "SET":
        # Before a body, it is PostgreSQL's setting for the routine.
        rest = head.from_(here.index)
        rest.before("AS '", "BEGIN ATOMIC", "RETURN")
        return before != "CHARACTER" and not rest
    return word in _BODY_STARTS or is_label or (word == "WITH" and here.peek(2) == "AS")


def _read_section(blocks: Blocks, node: RoutineNode) -> None:
    cursor = blocks.cursor
    if cursor.word in ("LANGUAGE", "EXTERNAL"):
        external = blocks.simple()
        external.take("LANGUAGE")
        node.language = external.word
        return
    node.body = blocks.section()
    if cursor.take("END"):
        cursor.until(";")
    else:
        node.body = [blocks.block(node.body)]
