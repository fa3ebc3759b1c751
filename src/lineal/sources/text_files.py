"""Reads the text files that people save."""

import io
from pathlib import Path

from lineal.model.errors import LinealError

MAX_FILE_BYTES = 200 * 2**20
_USUAL_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_text(file: Path, encoding: str = "") -> str:
    try:
        if file.stat().st_size > MAX_FILE_BYTES:
            message = f"{file.name} is larger than {MAX_FILE_BYTES // 2**20} MB."
            raise LinealError(message, "Split it, or leave its rows out (pg_dump --schema-only).")
        return decode(file.read_bytes(), file.name, encoding)
    except OSError as error:
        raise LinealError(
            f"Cannot read {file.name}: {error.strerror}.", "Check the path and its permissions."
        ) from None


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
