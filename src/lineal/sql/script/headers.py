"""The heads of CREATE PROCEDURE, FUNCTION, TRIGGER and the like, up to their bodies."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lineal.sql.cursor import Cursor
from lineal.sql.passages import STRING
from lineal.sql.script.nodes import Node, RoutineNode, Simple

if TYPE_CHECKING:
    from lineal.sql.script.blocks import Blocks

_KINDS = {
    "PROCEDURE": "procedure",
    "PROC": "procedure",
    "FUNCTION": "function",
    "MACRO": "function",
    "TRIGGER": "trigger",
    "RULE": "trigger",
    "PACKAGE": "package",
    "BODY": "package",
    "EVENT": "task",
    "TASK": "task",
    "PIPE": "task",
}
_MODIFIERS = frozenset(
    [
        "OR",
        "REPLACE",
        "ALTER",
        "EDITIONABLE",
        "NONEDITIONABLE",
        "TEMP",
        "TEMPORARY",
        "SECURE",
        "CONSTRAINT",
        "TABLE",
        "AGGREGATE",
        "TYPE",
        "FORCE",
    ]
)
_BODY_STARTS = frozenset(
    [
        "BEGIN",
        "DECLARE",
        "INSERT",
        "UPDATE",
        "DELETE",
        "REPLACE",
        "SELECT",
        "SET",
        "CALL",
        "IF",
        "WHILE",
        "LOOP",
        "REPEAT",
        "CASE",
        "RETURN",
        "TRUNCATE",
        "CREATE",
        "DROP",
        "MERGE",
        "SIGNAL",
    ]
)
_OWN_BATCH = ("PROC", "PROCEDURE", "FUNCTION", "TRIGGER", "VIEW")


def routine(blocks: Blocks) -> Node | None:
    """None, with the cursor where it was, if no routine starts here."""
    cursor = blocks.cursor
    probe = cursor.copy()
    verb = probe.take("CREATE", "ALTER")
    while probe.word in _MODIFIERS and (
        probe.word not in ("TABLE", "TYPE") or probe.peek() in ("FUNCTION", "BODY")
    ):
        probe.skip()
    if probe.take("DEFINER ="):
        probe.until(*_KINDS, "VIEW", ";")
    word = probe.skip()
    if word not in _KINDS or (verb == "ALTER" and blocks.rules.needs_semicolons):
        return None
    if probe.word in ("TRIGGER", "SESSION", "TABLE", "NOTIFICATION") and word == "EVENT":
        return None
    probe.take("BODY")
    probe.take("IF NOT EXISTS")
    start = cursor.index
    cursor.index = probe.index
    node = RoutineNode(_KINDS[word], cursor.name(), cursor, cursor)
    if cursor.word == "(":
        node.parameters = cursor.group().items()
    node.header = cursor.copy()
    if blocks.rules.needs_semicolons:
        _read_body(blocks, node, word)
    else:
        _read_batch_body(blocks, node)
    node.whole = Cursor(cursor.passage, start, cursor.index)
    return node


def _read_batch_body(blocks: Blocks, node: RoutineNode) -> None:
    """In T-SQL a body runs from AS to the end of the batch."""
    cursor, words = blocks.cursor, blocks.cursor.words
    for index in cursor.positions():
        part_of_head = words[index - 1] in ("EXECUTE", "EXEC") or words[index - 2] == "@"
        if (words[index] == "AS" and not part_of_head) or words[index] in ("BEGIN", "RETURN"):
            break
    else:
        raise cursor.failure("Expected AS")
    node.header = cursor.cut(index)
    if node.header.word == "@":
        node.parameters = node.header.copy().until("WITH").items()
    cursor.take("AS")
    while cursor and not _starts_batch(cursor):
        if not cursor.take(";"):
            node.body.append(blocks.statement())


def _starts_batch(cursor: Cursor) -> bool:
    probe = cursor.copy()
    return bool(probe.take("CREATE OR ALTER", "CREATE", "ALTER") and probe.word in _OWN_BATCH)


def _read_body(blocks: Blocks, node: RoutineNode, word: str) -> None:
    cursor = blocks.cursor
    if node.kind == "trigger":
        cursor.until("DO" if word == "RULE" else "ON", ";")
    start = _body_start(cursor, node)
    node.header.end = cursor.index = start
    opener = cursor.take("AS", "IS", "DO ALSO", "DO INSTEAD", "DO", "COMPOUND TRIGGER")
    outer, blocks.procedural = blocks.procedural, True
    if cursor.word == STRING:
        node.text = cursor.copy().cut(cursor.index + 1)
        node.header.end = blocks.simple().end
    elif word == "RULE" and cursor.word == "(":
        end = _closing_across_statements(cursor)
        inside = Cursor(cursor.passage, cursor.index + 1, end)
        node.body = type(blocks)(inside, blocks.rules, True).script()
        cursor.index = end + 1
    elif opener in ("AS", "IS", "COMPOUND TRIGGER") and blocks.rules.client == "sqlplus":
        node.body = _sectioned_body(blocks)
    elif cursor and cursor.word != ";":
        blocks.skip_label()
        node.body = [blocks.statement()]
    blocks.procedural = outer


def _closing_across_statements(cursor: Cursor) -> int:
    depth = 0
    for index in range(cursor.index, cursor.end):
        depth += (cursor.words[index] == "(") - (cursor.words[index] == ")")
        if not depth:
            return index
    raise cursor.failure("Expected )")


def _body_start(cursor: Cursor, node: RoutineNode) -> int:
    words = cursor.words
    for index in cursor.positions():
        here, before = words[index], words[index - 1]
        after = words[index + 1] if index + 1 < cursor.end else ""
        if here == ";" or (here == "DO" and node.kind != "procedure") or here == "COMPOUND":
            return index
        if node.kind == "trigger":
            if here == "EXECUTE" or (here in _BODY_STARTS and before not in (".", "ON")):
                if not (here == "REPLACE" and after == "("):
                    return index
        elif here in ("AS", "IS") and before != "EXECUTE":
            return index
        elif (here == "RETURN" and _returns_a_type(cursor, index)) or (
            here == "SET" and cursor.copy().until(";").after("AS '", "BEGIN ATOMIC")
        ):
            continue
        elif (
            node.kind != "task" and (here in _BODY_STARTS or (after == ":" and here.isidentifier()))
        ) or (
            here == "WITH" and node.kind == "procedure" and words[index + 2 : index + 3] == ["AS"]
        ):
            return index
    return cursor.end


def _returns_a_type(cursor: Cursor, index: int) -> bool:
    """Oracle says RETURN where others say RETURNS, and keep RETURN for the body."""
    return "RETURNS" not in cursor.words[cursor.index : index]


def _sectioned_body(blocks: Blocks) -> list[Node]:
    cursor = blocks.cursor
    if cursor.word in ("LANGUAGE", "EXTERNAL"):
        return [Simple(blocks.simple())]
    declarations = blocks.section()
    if cursor.word == "BEGIN":
        return [blocks.block(declarations)]
    cursor.expect("END")
    cursor.until(";")
    return declarations
