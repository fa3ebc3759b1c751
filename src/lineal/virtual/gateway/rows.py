"""Turns a batch into the packets of its rows, in the text or the binary format."""

from collections.abc import Sequence
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from lineal.virtual.gateway.seam import Column
from lineal.virtual.gateway.values import BYTES, as_fixed, as_text, joined, plain, unsigned
from lineal.virtual.gateway.wire import FULL_PACKET, Wire

MOST_ROWS = 16_384
_SEQUENCES = pa.array([(number % 256) << 24 for number in range(MOST_ROWS + 256)], pa.int64())
_NULL = pa.scalar(b"\xfb", BYTES)
_UNUSED_BITS = 2


def text_rows(batch: pa.RecordBatch, columns: Sequence[Column], codec: str) -> pa.Array:
    pairs = zip(batch.columns, columns, strict=True)
    texts = [as_text(plain(values, column), column, codec) for values, column in pairs]
    lengths, parts = _lengths(*texts).fill_null(_NULL), []
    for place, each in enumerate(texts):
        parts += [lengths.slice(place * len(batch), len(batch)), each]
    return joined(*parts, nulls="replace")


def binary_rows(batch: pa.RecordBatch, columns: Sequence[Column], codec: str) -> pa.Array:
    plains = [plain(values, column) for values, column in zip(batch.columns, columns, strict=True)]
    parts = []
    for values, column in zip(plains, columns, strict=True):
        if (fixed := as_fixed(values, column)) is None:
            texts = as_text(values, column, codec)
            parts += [_lengths(texts), texts]
        else:
            parts.append(fixed)
    return joined(b"\0", *_null_bitmap(plains), *parts, nulls="replace")


def _null_bitmap(columns: Sequence[pa.Array]) -> list[pa.Array]:
    bits: dict[int, list[pa.Array]] = {}
    for place, values in enumerate(columns, _UNUSED_BITS):
        bits.setdefault(place // 8, []).append(pc.if_else(values.is_null(), 1 << place % 8, 0))
    return [unsigned(reduce(pc.add, each), 1) for each in bits.values()]


def _lengths(*texts: pa.Array) -> pa.Array:
    """Of several columns at once, since a short result's cost is the number of calls."""
    lengths = pc.binary_length(pa.chunked_array(texts)).combine_chunks()
    encoded, longest = unsigned(lengths, 1), pc.max(lengths).as_py() or 0
    for least, mark, width in ((251, b"\xfc", 2), (2**16, b"\xfd", 3), (2**24, b"\xfe", 8)):
        if longest >= least:
            longer = joined(mark, pc.binary_slice(unsigned(lengths, 8), 0, width))
            encoded = pc.if_else(pc.greater_equal(lengths, least), longer, encoded)
    return encoded


def write_rows(wire: Wire, rows: pa.Array) -> None:
    """At least one row, and at most `MOST_ROWS`."""
    lengths = pc.binary_length(rows)
    if pc.max(lengths).as_py() >= FULL_PACKET:
        for row in rows:
            wire.write(row.as_py())
        return
    headers = unsigned(pc.add(lengths, _SEQUENCES.slice(wire.sequence, len(rows))), 4)
    size = pc.sum(lengths).as_py() + 4 * len(rows)
    packets = joined(headers, rows).buffers()[2]
    wire.write_framed(memoryview(packets).cast("B")[:size], len(rows))
