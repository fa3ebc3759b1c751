"""What the gateway sends to one client."""

from collections.abc import Iterable, Sequence

import pyarrow as pa
from mysql_mimic import packets
from mysql_mimic.types import (
    Capabilities,
    ServerStatus,
    str_len,
    uint_1,
    uint_2,
    uint_4,
    uint_len,
)

from lineal.virtual.gateway import rows
from lineal.virtual.gateway.charsets import BINARY, codec_of, collation_of
from lineal.virtual.gateway.seam import Column, SqlError
from lineal.virtual.gateway.statements import Conversation
from lineal.virtual.gateway.wire import Wire

_LONGEST_MESSAGE = 2_000


def error_packet(error: SqlError, codec: str = "utf-8") -> bytes:
    message = str(error)[:_LONGEST_MESSAGE].encode(codec, "replace")
    return b"\xff" + uint_2(error.code) + b"#" + error.state.encode() + message


class Replies:
    def __init__(self, wire: Wire, capabilities: Capabilities, conversation: Conversation) -> None:
        self.wire = wire
        self._capabilities = capabilities
        self._has_eof = Capabilities.CLIENT_DEPRECATE_EOF not in capabilities
        self._conversation = conversation

    @property
    def _codec(self) -> str:
        return codec_of(self._conversation.results_charset)

    def _status(self, more: int) -> ServerStatus:
        if self._conversation.autocommit:
            more |= ServerStatus.SERVER_STATUS_AUTOCOMMIT
        if not self._conversation.backslash_escapes:
            more |= ServerStatus.SERVER_STATUS_NO_BACKSLASH_ESCAPES
        return ServerStatus(more)

    def ok(self, status: int = 0) -> None:
        self.wire.write(packets.make_ok(self._capabilities, self._status(status)))

    def end(self, status: int = 0) -> None:
        if self._has_eof:
            self.wire.write(packets.make_eof(self._capabilities, self._status(status)))
        else:
            self.wire.write(packets.make_ok(self._capabilities, self._status(status), eof=True))

    def error(self, error: SqlError) -> None:
        self.wire.write(error_packet(error, self._codec))

    def header(self, columns: Sequence[Column], cursor_status: int = 0) -> None:
        self.wire.write(uint_len(len(columns)))
        self.definitions(columns, cursor_status)

    def definitions(self, columns: Sequence[Column], cursor_status: int = 0) -> None:
        for column in columns:
            self.wire.write(self.definition(column))
        if columns and (self._has_eof or cursor_status):
            self.end(cursor_status)

    def definition(self, column: Column, table: str = "") -> bytes:
        """mysql-mimic's cannot give a collation, or a name that its character set lacks."""
        names = ("def", "", table, table, column.name, column.name)
        is_text = column.collation != BINARY
        return b"".join(
            [
                *(str_len(name.encode(self._codec, "replace")) for name in names),
                b"\x0c",
                uint_2(collation_of(self._conversation.results_charset) if is_text else BINARY),
                uint_4(column.length) + uint_1(column.type) + uint_2(column.flags),
                uint_1(column.decimals) + uint_2(0),
            ]
        )

    def rows(
        self, batches: Iterable[pa.RecordBatch], columns: Sequence[Column], is_binary: bool
    ) -> None:
        encode = rows.binary_rows if is_binary else rows.text_rows
        for batch in batches:
            try:
                rows.write_rows(self.wire, encode(batch, columns, self._codec))
            except OverflowError:
                message = "A date or a length of time is out of range. Cast its column to text."
                raise SqlError(message, 1292, "22007") from None
