"""One connection's prepared statements and their cursors."""

from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import count

from mysql_mimic.types import (
    ColumnType,
    ComStmtExecuteFlags,
    ServerStatus,
    read_uint_1,
    read_uint_2,
    read_uint_4,
    uint_2,
    uint_4,
)

from lineal.virtual.gateway.parameters import Bindings
from lineal.virtual.gateway.running import Result
from lineal.virtual.gateway.seam import MAX_PACKET_BYTES, Column, SqlError
from lineal.virtual.gateway.talking import Talk
from lineal.virtual.gateway.wire import Payload

MOST_STATEMENTS = 2_000
# Each holds one of the engine's processes.
MOST_CURSORS = 2
_MOST_FIELDS = 2**16 - 1
_PARAMETER = Column("?", ColumnType.VAR_STRING, 0)


@dataclass(slots=True)
class _Statement:
    sql: str
    bindings: Bindings
    cursor: Result | None = None
    running: ExitStack = field(default_factory=ExitStack)

    def close_cursor(self) -> None:
        self.cursor = None
        self.running.close()


class PreparedStatements:
    def __init__(self, talk: Talk) -> None:
        self._talk, self._replies = talk, talk.replies
        self._statements: dict[int, _Statement] = {}
        self._numbers = count(1)

    def prepare(self, payload: Payload) -> None:
        sql, held = self._talk.text(payload), self._statements.values()
        if len(held) >= MOST_STATEMENTS or sum(len(s.sql) for s in held) > MAX_PACKET_BYTES:
            raise SqlError("Too many statements are prepared. Close some.", 1461, "42000")
        parameters, columns = self._talk.shape_of(sql)
        if max(parameters, len(columns)) > _MOST_FIELDS:
            raise SqlError(f"A statement may have {_MOST_FIELDS:,} parameters or columns.", 1390)
        number = next(self._numbers)
        self._statements[number] = _Statement(sql, Bindings(parameters))
        counts = uint_2(len(columns)) + uint_2(parameters)
        self._replies.wire.write(b"\0" + uint_4(number) + counts + bytes(3))
        self._replies.definitions([_PARAMETER] * parameters)
        self._replies.definitions(columns)

    def add_part(self, payload: Payload) -> None:
        if statement := self._statements.get(read_uint_4(payload)):
            room = MAX_PACKET_BYTES - sum(s.bindings.size for s in self._statements.values())
            statement.bindings.add_part(read_uint_2(payload), payload.read(), room)

    def execute(self, payload: Payload) -> None:
        statement = self._statement(payload)
        flags, _iterations = read_uint_1(payload), read_uint_4(payload)
        statement.close_cursor()
        values = statement.bindings.read(payload, self._talk.conversation.client_charset)
        cursors = sum(each.cursor is not None for each in self._statements.values())
        # The protocol lets a server send the whole result instead of opening a cursor.
        if not flags & ComStmtExecuteFlags.CURSOR_TYPE_READ_ONLY or cursors >= MOST_CURSORS:
            self._talk.answer(statement.sql, values)
        elif result := statement.running.enter_context(self._talk.result(statement.sql, values)):
            statement.cursor = result
            self._replies.header(result.columns, ServerStatus.SERVER_STATUS_CURSOR_EXISTS)
        else:
            self._replies.ok()

    def fetch(self, payload: Payload) -> None:
        statement = self._statement(payload)
        most, cursor = read_uint_4(payload), statement.cursor
        if cursor is None:
            raise SqlError("The statement has no open cursor.", 1421)
        statement.cursor = None
        with statement.running as running:
            self._talk.runner.check()
            self._replies.rows(cursor.take(most), cursor.columns, is_binary=True)
            if not cursor.is_over:
                statement.cursor, statement.running = cursor, running.pop_all()
        if cursor.is_over:
            self._replies.end(ServerStatus.SERVER_STATUS_LAST_ROW_SENT)
        else:
            self._replies.end(ServerStatus.SERVER_STATUS_CURSOR_EXISTS)

    def reset(self, payload: Payload) -> None:
        statement = self._statement(payload)
        statement.bindings.reset()
        statement.close_cursor()
        self._replies.ok()

    def forget(self, payload: Payload) -> None:
        if statement := self._statements.pop(read_uint_4(payload), None):
            statement.close_cursor()

    def close(self) -> None:
        with ExitStack() as closing:
            for statement in self._statements.values():
                closing.callback(statement.close_cursor)

    def _statement(self, payload: Payload) -> _Statement:
        if (statement := self._statements.get(read_uint_4(payload))) is None:
            raise SqlError("Unknown prepared statement.", 1243)
        return statement
