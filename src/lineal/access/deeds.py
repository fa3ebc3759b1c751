"""What the audit log says of a deed, and what it leaves out."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from lineal.access.callers import Caller
from lineal.sql.redaction import MASK, redacted, without_credentials

LONGEST_TEXT = 300
_LONGEST_SQL = 2_000
_MOST_ITEMS = 20
_SECRET_NAME = re.compile(r"(?:^|_)(?:values?|subjects?|secrets?|password|token|key)$")
_URL = re.compile(r"://\S+")
_SETTING = re.compile(r"((?:password|passwd|pwd|secret|token|api_?key)=)[^\s;&]+", re.IGNORECASE)
_UNPRINTABLE = re.compile("[\0\ud800-\udfff]")
# Double quotes too, since SQLite reads them as a string where no column has that name.
_SQL_TOKEN = re.compile(
    r"""(?P<comment>--[^\n]*|/\*.*?(?:\*/|\Z))|(?P<name>`[^`]*`|\[[^\]]*\]|[^\W\d][\w$]*)"""
    r"""|(?:'[^']*'?)+|(?:"[^"]*"?)+|\.?\d[\w.]*""",
    re.DOTALL,
)


class Actor(NamedTuple):
    """A name is `claimed` unless a token proved it, or the server acted on its own schedule."""

    name: str
    standing: Literal["authenticated", "claimed", "server"] = "claimed"
    token_id: str = ""


@dataclass(frozen=True, slots=True)
class Deed:
    """One that is `reported` is a client's word: the store did not see it happen."""

    action: str
    subject: str = ""
    details: Mapping[str, object] = field(default_factory=dict)
    reported: bool = False


def actor_of(caller: Caller) -> Actor:
    if caller.token:
        return Actor(caller.name, "authenticated", caller.token.id)
    return Actor(caller.name, "server" if caller.is_server else "claimed")


def safe_text(text: str, longest: int = LONGEST_TEXT) -> str:
    # Cut well past what is kept, or a secret could lose the ending by which it is known.
    text = _UNPRINTABLE.sub("\ufffd", text[: longest + 1_000])
    text = _SETTING.sub(rf"\1{MASK}", redacted(_URL.sub(lambda m: without_credentials(m[0]), text)))
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def details_json(details: Mapping[str, object]) -> str:
    kept = {name: _safe(name, value) for name, value in details.items()}
    return json.dumps(kept, ensure_ascii=False, separators=(",", ":"))


def _safe(name: str, value: object) -> object:
    if _SECRET_NAME.search(name):
        return MASK
    if name == "sql":
        return safe_text(_without_literals(str(value)), _LONGEST_SQL)
    if isinstance(value, list | tuple | set | frozenset):
        items = [*value]
        more = [f"… and {len(items) - _MOST_ITEMS:,} more"] * (len(items) > _MOST_ITEMS)
        return [*map(_plain, items[:_MOST_ITEMS]), *more]
    return _plain(value)


def _plain(value: object) -> object:
    """What is nested is unknown, and so is left out."""
    if value is None or isinstance(value, int):
        return value
    return "…" if isinstance(value, Mapping | list | tuple | bytes) else safe_text(str(value))


def _without_literals(sql: str) -> str:
    masked = _SQL_TOKEN.sub(lambda token: token["name"] or (" " if token["comment"] else "?"), sql)
    return " ".join(masked.split())
