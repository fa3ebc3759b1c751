"""Takes passwords and keys out of an event before it is stored."""

import re
from functools import lru_cache
from typing import Any

from lineal.sql.redaction import MASK, redacted

# Whatever `scrubbed` changes holds one of these, which are far quicker to look for.
_SIGNS = (
    *(b"@", b"passw", b"pwd", b"secret", b"token", b"credential", b"authorization"),
    *(b"identified by", b"environmentvariables", b"spark_properties", b"\\u0000"),
)
_KEY = re.compile(rb"key(?:(?<=[stier]key)|(?<=[stier][._-]key))")
_SIGNATURE = re.compile(rb"sig(?:nature)?=")
_MAY_CHANGE = re.compile(r"""[@='\0]""").search
_SETTINGS = ("environmentVariables", "spark_properties")
_SECRET_NAME = re.compile(
    r"passw(or)?d|pwd$|secret|token$|credentials?$|authorization$"
    r"|(access|account|api|private|master)[._-]?key",
    re.IGNORECASE,
)
_MEMBER = re.compile(r'("([^"]{1,200})"\s*:\s*")(?:[^"\\]|\\.)*+')
_ASSIGNED = re.compile(
    r"((?:(?:password|pwd|secret|token)\w{0,20}|\bsig|\bsignature)=)[^\s;&'\"]+", re.IGNORECASE
)
# In SQL, `ON a.token_id=b.id` and `SET token=s.token` name columns and give nothing away.
_COMPARISON = re.compile(
    r"\b(?:on|and|or|not|where|when|having)[\s(]++[\w.]++=(?=[a-z_(?:%$@]|\d{1,3}\b)"
    r"|\b(\w++)=(?=\w++\.\1\b|\w++\()",
    re.IGNORECASE,
)
_SPARED_SIGN = "\uffff"


def may_hold_secrets(body: bytes) -> bool:
    text = body.lower()
    if any(map(text.__contains__, _SIGNS)) or (b"key" in text and _KEY.search(text)):
        return True
    return b"=" in text and _SIGNATURE.search(text) is not None


def scrubbed(value: Any) -> Any:
    """NUL goes too, since PostgreSQL's text cannot hold it."""
    if isinstance(value, str):
        if not _MAY_CHANGE(value):
            return value
        return _ASSIGNED.sub(rf"\1{MASK}", redacted(value)).replace("\0", "\ufffd")
    if isinstance(value, list):
        return [*map(scrubbed, value)]
    if not isinstance(value, dict):
        return value
    clean = {}
    for key, item in value.items():
        if not _is_special(key):
            clean[key] = scrubbed(item)
        elif key in _SETTINGS:
            clean[key] = _masked(scrubbed(item))
        elif key == "query":
            clean[key] = _scrubbed_sql(item)
        elif key == "parameters" and isinstance(item, list):
            clean[key] = [*map(_scrubbed_parameter, item)]
        else:
            is_secret = item and isinstance(item, str) and _SECRET_NAME.search(key)
            clean[key.replace("\0", "\ufffd")] = MASK if is_secret else scrubbed(item)
    return clean


@lru_cache(maxsize=4096)
def _is_special(key: str) -> bool:
    is_known = key in (*_SETTINGS, "query", "parameters")
    return is_known or "\0" in key or _SECRET_NAME.search(key) is not None


def _scrubbed_parameter(pair: Any) -> Any:
    is_pair = isinstance(pair, dict) and pair.get("value")
    is_secret = is_pair and _SECRET_NAME.search(f"{pair.get('key') or pair.get('name')}")
    return scrubbed(pair | {"value": MASK} if is_secret else pair)


def _scrubbed_sql(sql: Any) -> Any:
    clean = scrubbed(sql)
    if clean == sql or not isinstance(sql, str):
        return clean
    spared = _COMPARISON.sub(lambda match: match[0][:-1] + _SPARED_SIGN, sql)
    return scrubbed(spared).replace(_SPARED_SIGN, "=")


def _masked(value: Any, key: str = "") -> Any:
    """Any setting may be a secret, whatever it is called, so only the names stay."""
    if isinstance(value, dict):
        return {name: _masked(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [*map(_masked, value)]
    return value if key in ("name", "_producer", "_schemaURL") else MASK


def scrubbed_text(text: str) -> str:
    """For what is not JSON. Where settings begin it cannot tell where they end, so it stops."""
    kept = re.split("|".join(f"(?<={name})" for name in _SETTINGS), text, maxsplit=1)[0]
    masked = _MEMBER.sub(lambda m: m[1] + MASK if _SECRET_NAME.search(m[2]) else m[0], kept)
    return str(scrubbed(masked.encode(errors="backslashreplace").decode()))
