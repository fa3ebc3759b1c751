"""DuckDB's own reading of a query, so that what is checked is what DuckDB would run."""

import json
import re
import threading
from functools import cache
from typing import Any

from lineal.model.errors import LinealError, missing_extra

MAX_BYTES = 2**20
ONE_SELECT = "Give a single SELECT: virtual datasets can only be read."
_SERIALIZE = "SELECT json_serialize_sql(?::VARCHAR, skip_null := true)"
_LOCK = threading.Lock()
_ODD_SPACE = r"[\xa0\u2000-\u200f\u202f\u205f\u2060\u3000\ufeff]"
_TEXT_OR_ODD_SPACE = re.compile(
    rf"""'[^']*+'?|"[^"]*+"?|--[^\n]*|(\$\w*+\$).*?(?:\1|\Z)|(?P<space>{_ODD_SPACE})""", re.DOTALL
)

Node = dict[str, Any]


@cache
def _parser() -> Any:
    try:
        import duckdb
    except ImportError:
        raise missing_extra("Querying virtual datasets", "virtual") from None
    off = ("autoload_known_extensions", "enable_external_access", "python_enable_replacements")
    return duckdb.connect(config={"threads": 1, **dict.fromkeys(off, False)})


def with_plain_spaces(sql: str) -> str:
    """DuckDB would do the same, and then count its positions in the shorter text."""
    return _TEXT_OR_ODD_SPACE.sub(lambda found: " " if found["space"] else found[0], sql)


def statement_of(sql: str) -> Node:
    """Positions in it count bytes of UTF-8."""
    _check_text(sql)
    with _LOCK:
        [(text,)] = _parser().execute(_SERIALIZE, [sql]).fetchall()
    try:
        parsed = json.loads(text)
    except RecursionError:
        raise _too_deep() from None
    if parsed["error"]:
        raise _refusal(sql, parsed)
    if len(statements := parsed["statements"]) != 1:
        raise LinealError(f"The SQL holds {len(statements)} statements.", ONE_SELECT)
    return dict(statements[0])


def keywords_in(sql: str) -> list[tuple[int, bytes]]:
    """Each with its position, in lower case."""
    import duckdb

    text, kind = sql.encode(), duckdb.token_type.keyword
    starts = [at for at, each in duckdb.tokenize(sql) if each == kind]
    return [(at, text[at : at + 40].lower().replace(b"(", b" ").split()[0]) for at in starts]


def without_semicolons(sql: str) -> str:
    """One statement, as it can stand in brackets."""
    import duckdb

    text, kind = bytearray(sql.encode()), duckdb.token_type.operator
    for at, each in duckdb.tokenize(sql) if ";" in sql else ():
        if each == kind and text[at : at + 1] == b";":
            text[at : at + 1] = b" "
    return text.decode()


def _check_text(sql: str) -> None:
    # DuckDB would stop reading at a null character.
    if "\0" in sql or (text := sql.encode(errors="replace")).decode() != sql:
        raise LinealError("The SQL holds a character that is not text.", "Remove it.")
    if len(text) > MAX_BYTES:
        raise LinealError(f"The SQL is longer than {MAX_BYTES // 2**20} MB.", "Shorten it.")


def _refusal(sql: str, parsed: Node) -> LinealError:
    if parsed["error_type"] == "parser":
        if "position" not in parsed and "depth" in parsed["error_message"]:
            return _too_deep()
        number = sql.count("\n", 0, int(parsed.get("position", 0))) + 1
        line = f" on line {number}" if "position" in parsed else ""
        message = f"The SQL cannot be read{line}: {parsed['error_message'].rstrip('.')}."
        return LinealError(message, "Write it in DuckDB's dialect.")
    if any(word in (b"pivot", b"pivot_wider") for _, word in keywords_in(sql)):
        hint = "List the values, as in PIVOT orders ON status IN ('open', 'paid')."
        return LinealError("Only a SELECT whose columns are known beforehand can be run.", hint)
    return LinealError("Only a SELECT can be run.", ONE_SELECT)


def _too_deep() -> LinealError:
    return LinealError("The query is nested too deeply.", "Split it into CTEs.")
