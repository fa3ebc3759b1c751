"""When two tags mean the same, and which speak of personal data."""

import re
from functools import lru_cache

from lineal.model.errors import LinealError
from lineal.model.tags import FIELD_MARK

_LONGEST = 100
_PARTS = re.compile(r"\s*[.:/=]\s*")
_WORDS = re.compile(r"[^\W_]+")
_CLAIM = re.compile(r"^(?:is|has|contains?)[_ -]")
_YES = frozenset({"true", "yes"})
_NO = frozenset({"false", "no", "none", "0"})
_DENIALS = frozenset({"no", "non", "not"})
_PERSONAL = frozenset({"pii", "phi", "pci", "spi", "spii", "personal", "personaldata", "gdpr"})
_SENSITIVE = frozenset({"sensitive", "confidential", "restricted", "secret", "hipaa", "ccpa"})
# In `classification:pii` the value is the tag.
CLASS_KEYS = frozenset(
    {"classification", "data_classification", "sensitivity", "data_class", "privacy", "policy"}
)


def checked_tag(typed: str) -> str:
    tag = typed.strip().removeprefix("#")
    if not _WORDS.search(tag) or len(tag) > _LONGEST or not tag.isprintable() or FIELD_MARK in tag:
        hint = f"Give up to {_LONGEST} printable characters, such as pii or pii.email."
        raise LinealError(f"{typed[:_LONGEST]!r} cannot be a tag.", hint)
    return tag


@lru_cache(maxsize=4096)
def parts(tag: str) -> tuple[str, ...]:
    """`PII`, `contains_pii` and `pii:true` have the same."""
    found = _PARTS.split(_CLAIM.sub("", tag.strip().casefold()))
    return tuple(found[:-1] if len(found) > 1 and found[-1] in _YES else found)


def is_denial(tag: str) -> bool:
    """`pii:false` says that something is not pii."""
    own = parts(tag)
    return len(own) > 1 and own[-1] in _NO


@lru_cache(maxsize=4096)
def covers(wide: str, tag: str) -> bool:
    """`pii` covers `pii`, `pii.email` and `classification:pii`, but not `pii:false`."""
    wanted, own = parts(wide), parts(tag)
    if is_denial(tag):
        return wanted == own
    return own[: len(wanted)] == wanted or (
        own[0] in CLASS_KEYS and own[1 : len(wanted) + 1] == wanted
    )


def is_personal(tag: str) -> bool:
    return _speaks_of(tag, _PERSONAL)


def is_sensitive(tag: str) -> bool:
    """Whether its words alone make it a classification."""
    is_class = parts(tag)[0] in CLASS_KEYS and not is_denial(tag)
    return is_class or _speaks_of(tag, _PERSONAL | _SENSITIVE)


def is_class_key(key: str) -> bool:
    """Whether a key of dbt's `meta` states a class, which `gdpr_reviewed` does not."""
    words = set(_WORDS.findall(key)) - {"data", "info", "information"}
    return key in CLASS_KEYS or (len(words) == 1 and words <= _PERSONAL | _SENSITIVE)


def is_public(tag: str) -> bool:
    return covers("public", tag)


def _speaks_of(tag: str, known: frozenset[str]) -> bool:
    words = set(_WORDS.findall(tag.casefold()))
    return bool(words & known) and not (words & {*_DENIALS, "free"} or is_denial(tag))
