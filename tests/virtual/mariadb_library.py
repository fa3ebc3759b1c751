"""Prepared statements through MariaDB's C library, since PyMySQL has none."""

import ctypes as c
import ctypes.util
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pytest
from pymysql.constants import FIELD_TYPE

_CURSOR_TYPE, _PREFETCH_ROWS, _CHARSET_NAME, _NO_DATA, _WIDTH = 1, 2, 7, 100, 400
_Bound = tuple[int, bytes] | None


class StatementError(Exception):
    """Its arguments are the number, the SQLSTATE and the message."""


class _Bind(c.Structure):
    _fields_ = (
        *((name, c.c_void_p) for name in ("length", "is_null", "buffer", "error")),
        ("internal", c.c_void_p * 4),
        *((name, c.c_ulong) for name in ("buffer_length", "offset", "length_value")),
        *((name, c.c_uint) for name in ("flags", "pack_length", "buffer_type")),
        *((name, c.c_bool) for name in ("failed", "is_unsigned", "is_long", "null_value")),
        ("extension", c.c_void_p),
    )


def moment(kind: int, *parts: int, negative: bool = False) -> _Bound:
    """A MYSQL_TIME, from the year down to the microsecond."""
    return kind, struct.pack("6IL?i", *parts, *[0] * (7 - len(parts)), negative, 0)


class Statement:
    def __init__(self, library: c.CDLL, connection: c.c_void_p, sql: str) -> None:
        self._library, self._handle = library, c.c_void_p(library.mysql_stmt_init(connection))
        self.do("prepare", sql.encode(), c.c_ulong(len(sql.encode())))
        self.parameters = library.mysql_stmt_param_count(self._handle)
        self.columns = library.mysql_stmt_field_count(self._handle)

    def do(self, name: str, *arguments: Any) -> bool:
        """Whether there was data."""
        status = getattr(self._library, f"mysql_stmt_{name}")(self._handle, *arguments) & 0xFF
        if status not in (0, _NO_DATA):
            parts = ("errno", "sqlstate", "error")
            raise StatementError(
                *(getattr(self._library, f"mysql_stmt_{part}")(self._handle) for part in parts)
            )
        return status == 0

    def use_cursor(self, rows: int) -> None:
        self.do("attr_set", _CURSOR_TYPE, c.byref(c.c_ulong(1)))
        self.do("attr_set", _PREFETCH_ROWS, c.byref(c.c_ulong(rows)))

    def bind(self, *values: _Bound) -> None:
        self._values = [value or (FIELD_TYPE.NULL, b"") for value in values]
        self._buffers = [c.create_string_buffer(data) for _, data in self._values]
        binds = (_Bind * len(values))()
        for bind, (kind, data), buffer in zip(binds, self._values, self._buffers, strict=True):
            bind.buffer_type, bind.is_unsigned = kind & 0xFF, kind > 0xFF
            bind.buffer, bind.buffer_length = c.addressof(buffer), len(data)
        self.do("bind_param", binds)

    def run(self) -> Iterator[tuple[str | None, ...]]:
        """The library reads each binary value by its column's type, and spells it."""
        self.do("execute")
        count = self._library.mysql_stmt_field_count(self._handle)
        cells = [(c.create_string_buffer(_WIDTH), c.c_bool()) for _ in range(count)]
        binds = (_Bind * count)()
        for bind, (buffer, is_null) in zip(binds, cells, strict=True):
            bind.buffer_type, bind.buffer_length = FIELD_TYPE.STRING, _WIDTH
            bind.buffer, bind.is_null = c.addressof(buffer), c.addressof(is_null)
        self.do("bind_result", binds)
        while self.do("fetch"):
            yield tuple(None if is_null else buffer.value.decode() for buffer, is_null in cells)


class Client:
    def __init__(self, library: c.CDLL, port: int, user: str) -> None:
        self.library, self.handle = library, c.c_void_p(library.mysql_init(None))
        library.mysql_options(self.handle, _CHARSET_NAME, b"utf8mb4")
        where = (b"127.0.0.1", user.encode(), None, b"lineal", port, None, c.c_ulong(0))
        assert library.mysql_real_connect(self.handle, *where)

    def prepare(self, sql: str) -> Statement:
        return Statement(self.library, self.handle, sql)


@contextmanager
def c_client(port: int, user: str = "ana") -> Iterator[Client]:
    if not (name := ctypes.util.find_library("mariadb")):
        pytest.skip("MariaDB's client library (libmariadb3) is not installed")
    library = c.CDLL(name)
    for function in (library.mysql_init, library.mysql_stmt_init, library.mysql_real_connect):
        function.restype = c.c_void_p
    library.mysql_stmt_error.restype = library.mysql_stmt_sqlstate.restype = c.c_char_p
    client = Client(library, port, user)
    try:
        yield client
    finally:
        library.mysql_close(client.handle)
