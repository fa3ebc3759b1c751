"""An agent sends its answers on to a model's provider, so salts and keys are masked too."""

import re

from lineal.access.masking import without_secrets
from lineal.sql.redaction import MASK

_KEYED_CALL = re.compile(
    r"\b(?:\w{0,20}(?:crypt|hash|hmac|digest|fingerprint)\w{0,20}|md5\w{0,20}|sha\d*(?:_\w+)?)\(",
    re.IGNORECASE,
)
_TOKEN = re.compile(r"(?:'[^']*'?)+|[()]")
# Such as the '-' between the parts of a surrogate key, with its quotes.
_LONGEST_SEPARATOR = 4


def masked(text: str) -> str:
    """Other literals stay, since a filter's values say what a table means."""
    text = without_secrets(text)
    if not (first := _KEYED_CALL.search(text)):
        return text
    rest, depth = text[first.start() :], 0
    opened = {call.end() for call in _KEYED_CALL.finditer(rest)}

    def token(match: re.Match[str]) -> str:
        nonlocal depth
        if match[0] == "(":
            depth += bool(depth or match.end() in opened)
        elif match[0] == ")":
            depth -= bool(depth)
        return f"'{MASK}'" if depth and len(match[0]) > _LONGEST_SEPARATOR else match[0]

    return text[: first.start()] + _TOKEN.sub(token, rest)
