"""Patches as `git apply` takes them."""

import base64
import difflib
import hashlib
import re
import string
import zlib

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_BYTES_A_LINE = 52
_LENGTHS = string.ascii_uppercase + string.ascii_lowercase


def patch_of(path: str, before: bytes | None, after: bytes | None) -> str:
    """None is no file. What is not UTF-8 gets a binary patch, which keeps its bytes."""
    old, new = _quoted(f"a/{path}"), _quoted(f"b/{path}")
    head = f"diff --git {old} {new}\n"
    head += "new file mode 100644\n" if before is None else ""
    head += "deleted file mode 100644\n" if after is None else ""
    lines = _lines(before), _lines(after)
    if lines[0] is None or lines[1] is None:
        index = f"index {blob_id(before)}..{blob_id(after)}\n"
        return f"{head}{index}GIT binary patch\n{_literal(after)}{_literal(before)}"
    names = "/dev/null" if before is None else old, "/dev/null" if after is None else new
    hunks = difflib.unified_diff(lines[0], lines[1], *names)
    return head + "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in hunks
    )


def _lines(data: bytes | None) -> list[str] | None:
    try:
        return None if b"\0" in (data or b"") else _LINE.findall((data or b"").decode())
    except UnicodeDecodeError:
        return None


def _quoted(path: str) -> str:
    if re.fullmatch(r"[\w./+-]+", path, re.ASCII):
        return path
    plain = (chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:03o}" for b in path.encode())
    return f'"{"".join(plain)}"'


def blob_id(data: bytes | None) -> str:
    if data is None:
        return "0" * 40
    return hashlib.sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()


def _literal(data: bytes | None) -> str:
    packed = zlib.compress(data or b"")
    rows = (packed[i : i + _BYTES_A_LINE] for i in range(0, len(packed), _BYTES_A_LINE))
    lines = (
        f"{_LENGTHS[len(row) - 1]}{base64.b85encode(row, pad=True).decode()}\n" for row in rows
    )
    return f"literal {len(data or b'')}\n{''.join(lines)}\n"
