"""What the audit log says of a deed, and what it leaves out."""

import json
from collections.abc import Mapping
from typing import Literal, NamedTuple

from lineal import access

LONGEST_TEXT = 300
_LONGEST_SQL = 2_000
_MOST_ITEMS = 20
# A text with none of these holds no secret that a pattern would find, and needs none compiled.
_SIGNS = frozenset("@='\"?;")
_SECRET_ENDINGS = {"value", "values", "subject", "subjects", "secret", "password", "token", "key"}


class Actor(NamedTuple):
    """A name is `claimed` unless a token proved it, or the server acted on its own schedule."""

    name: str
    standing: Literal["authenticated", "claimed", "server"] = "claimed"
    token_id: str = ""


class Deed(NamedTuple):
    """One that is `reported` is a client's word: the store did not see it happen."""

    action: str
    subject: str = ""
    details: Mapping[str, object] = {}
    reported: bool = False


def safe_text(text: str, longest: int = LONGEST_TEXT) -> str:
    if not text.isprintable() or not _SIGNS.isdisjoint(text):
        # Cut well past what is kept, or a secret could lose the ending by which it is known.
        text = access.masking.without_secrets(text[: longest + 1_000])
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def details_json(details: Mapping[str, object]) -> str:
    kept = {name: _safe(name, value) for name, value in details.items()}
    return json.dumps(kept, ensure_ascii=False, separators=(",", ":"))


def _safe(name: str, value: object) -> object:
    if name.rpartition("_")[2] in _SECRET_ENDINGS:
        return "***"
    if name == "sql":
        return safe_text(access.masking.without_literals(str(value)), _LONGEST_SQL)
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
