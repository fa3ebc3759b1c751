"""How each entry of the audit log is bound to those before it."""

import hmac
import json
import os
from hashlib import sha256
from typing import NamedTuple

from lineal.store.audit_log import Link

KEY_VARIABLE = "LINEAL_AUDIT_KEY"


class Anchor(NamedTuple):
    """An entry's number and hash, which stand for the whole log up to there."""

    number: int
    hash: str

    def __str__(self) -> str:
        return f"{self.number}:{self.hash}"


def anchor_in(text: str | None) -> Anchor | None:
    number, _, digest = (text or "").strip().lower().partition(":")
    is_number = number.isdecimal() and len(number) < 19 and int(number) > 0
    is_hash = len(digest) == 64 and not digest.strip("0123456789abcdef")
    return Anchor(int(number), digest) if is_number and is_hash else None


def sealing_key() -> bytes:
    return os.fsencode(os.environ.get(KEY_VARIABLE, ""))


def hash_of(link: Link) -> str:
    """Of every field before `hash`. A row that was tampered with can hold any type."""
    return sha256(json.dumps(link[:-2], separators=(",", ":"), default=repr).encode()).hexdigest()


def seal_of(digest: str, key: bytes) -> str:
    return hmac.new(key, digest.encode(), sha256).hexdigest() if key else ""


def finished(link: Link) -> Link:
    digest = hash_of(link)
    return link._replace(hash=digest, seal=seal_of(digest, sealing_key()))
