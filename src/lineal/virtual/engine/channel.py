"""What passes between Lineal and a child that runs DuckDB.

A message is a head, which is a list of plain values, and a body. The child unpickles the bodies
that it gets. Lineal takes nothing from it but plain values and Arrow.
"""

import struct
from typing import IO, Any

import msgspec
import pyarrow as pa

_SIZES = struct.Struct("<QQ")


def send(pipe: IO[bytes], head: list[Any], body: Any = b"") -> None:
    packed = msgspec.msgpack.encode(head)
    pipe.write(_SIZES.pack(len(packed), len(body)) + packed)
    pipe.write(body)
    pipe.flush()


def receive(pipe: IO[bytes]) -> tuple[list[Any], bytes]:
    """It raises EOFError once the other side has gone."""
    head, body = _SIZES.unpack(_exactly(pipe, _SIZES.size))
    return msgspec.msgpack.decode(_exactly(pipe, head)), _exactly(pipe, body)


def _exactly(pipe: IO[bytes], size: int) -> bytes:
    if len(data := pipe.read(size)) < size:
        raise EOFError
    return data


def packed(batch: pa.RecordBatch) -> pa.Buffer:
    """With its schema and dictionaries, so that it can be read alone."""
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, batch.schema) as writer:
        writer.write_batch(batch)
    return sink.getvalue()


def unpacked(body: bytes) -> pa.RecordBatch:
    return pa.ipc.open_stream(body).read_next_batch()
