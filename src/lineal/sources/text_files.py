"""Reads the text files that people save, gzipped or not."""

import gzip
import io
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lineal.model.errors import LinealError

MAX_FILE_BYTES = 200 * 2**20
_CHUNK_BYTES = 2**18
_USUAL_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def relative(file: Path, folder: Path) -> str:
    """With forward slashes. `relative_to` alone would take as long as reading the file."""
    text, start = str(file), f"{folder}{os.sep}"
    inside = text[len(start) :] if text.startswith(start) else str(file.relative_to(folder))
    return inside.replace(os.sep, "/")


def read_text(file: Path, encoding: str = "") -> str:
    hint = "Split it, or leave its rows out (pg_dump --schema-only)."
    return decode(read_bytes(file, MAX_FILE_BYTES, hint), file.name, encoding)


def read_bytes(file: Path, limit: int, hint: str) -> bytes:
    chunks: list[bytes] = []
    with opened(file) as stream:
        while chunk := stream.read(_CHUNK_BYTES):
            chunks.append(chunk)
            if len(chunks) * _CHUNK_BYTES > limit:
                raise LinealError(f"{file.name} is larger than {limit // 2**20:,} MB.", hint)
    return b"".join(chunks)


def read_head(file: Path, size: int) -> bytes:
    with opened(file) as stream:
        return stream.read(size)


def unmarked(head: bytes) -> bytes:
    """Without a byte-order mark or UTF-16's padding, so that ASCII signs can be looked for."""
    return head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")


@contextmanager
def opened(file: Path) -> Iterator[io.BufferedIOBase]:
    try:
        with gzip.open(file) if file.name.endswith(".gz") else file.open("rb") as stream:
            yield stream
    except (OSError, EOFError, zlib.error) as error:
        message = f"Cannot read {file.name}: {getattr(error, 'strerror', None) or error}."
        raise LinealError(message, "Check the path, the file and its permissions.") from None


def encoding_of(data: bytes) -> str:
    """For a file that is read in parts. A stray byte in a log must not cost the rest of it."""
    from charset_normalizer import from_bytes

    match = from_bytes(data, cp_isolation=_USUAL_ENCODINGS, threshold=10).best()
    return match.encoding if match else "utf_8"


def decode(data: bytes, name: str, encoding: str = "") -> str:
    """With every kind of line ending as a line feed."""
    from charset_normalizer import from_bytes

    match = from_bytes(
        data, cp_isolation=[encoding] if encoding else _USUAL_ENCODINGS, threshold=10
    ).best()
    if match is None or "\0" in str(match):
        expected = encoding or "UTF-8, UTF-16 or Windows-1252"
        hint = "If it is text, name its encoding with `encoding:` in lineal.yml."
        raise LinealError(f"{name} is not text in {expected}.", hint)
    return io.StringIO(str(match), newline=None).read()
